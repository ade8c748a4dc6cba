package sql

import (
	"iter"
	"slices"
	"strings"

	"sparklift/internal/edit"
)

// TokenKind says what a token is.
type TokenKind uint8

// The kinds of token.
const (
	SymbolToken TokenKind = iota
	WordToken
	QuotedToken // a name in backticks
	StringToken
	NumberToken
	HoleToken // a placeholder, or a word that holds one
)

// Token is one piece of SQL that is no blank and no comment.
type Token struct {
	Kind TokenKind
	// Holed marks a string or quoted name that holds a placeholder.
	Holed bool
	// closer is how many tokens further an opening bracket is closed.
	closer int32
	edit.Span
	// Text is in lower case, with its quotes.
	Text string
}

// IsName reports whether the token can name something.
func (t Token) IsName() bool {
	return t.Kind == WordToken || t.Kind == QuotedToken || t.Kind == HoleToken
}

// Tokens is a run of tokens that holds whole brackets. Its methods never look inside these.
type Tokens []Token

// At returns the token at i, or the zero token outside the run.
func (ts Tokens) At(i int) Token {
	if i < 0 || i >= len(ts) {
		return Token{}
	}
	return ts[i]
}

// Span returns the bytes from the first token to the last.
func (ts Tokens) Span() edit.Span {
	return edit.Span{Start: ts.At(0).Start, End: ts.At(len(ts) - 1).End}
}

// Next returns the index after the token at i, or after the brackets that it opens.
func (ts Tokens) Next(i int) int { return min(i+int(ts.At(i).closer)+1, max(len(ts), i+1)) }

// Are reports whether the given words or symbols stand at i.
func (ts Tokens) Are(i int, texts ...string) bool {
	for k, text := range texts {
		if ts.At(i+k).Text != text {
			return false
		}
	}
	return true
}

// IsAny reports whether one of the words or symbols stands at i.
func (ts Tokens) IsAny(i int, texts ...string) bool { return slices.Contains(texts, ts.At(i).Text) }

// After returns the index after the first place where the words stand, or -1.
func (ts Tokens) After(texts ...string) int {
	for i := 0; i < len(ts); i = ts.Next(i) {
		if ts.Are(i, texts...) && !ts.Are(i-1, ".") {
			return i + len(texts)
		}
	}
	return -1
}

// Has reports whether the words stand in the run.
func (ts Tokens) Has(texts ...string) bool { return ts.After(texts...) >= 0 }

// Inside returns what the round brackets at i hold, or nil if none open there.
func (ts Tokens) Inside(i int) Tokens {
	if !ts.Are(i, "(") {
		return nil
	}
	return ts[i+1 : max(i+1, min(i+int(ts[i].closer), len(ts)))]
}

// Entries yields the parts between commas, of a list in which angle brackets belong to types.
func (ts Tokens) Entries() iter.Seq[Tokens] {
	return func(yield func(Tokens) bool) {
		start, angles := 0, 0
		for i := 0; i < len(ts); i = ts.Next(i) {
			switch ts[i].Text {
			case "<":
				angles++
			case ">":
				angles--
			case ",":
				if angles <= 0 {
					if !yield(ts[start:i]) {
						return
					}
					start = i + 1
				}
			}
		}
		if start < len(ts) {
			yield(ts[start:])
		}
	}
}

// NameAt reads a dotted name, in lower case and without backticks, and returns the index after it.
func (ts Tokens) NameAt(i int) (name string, next int) {
	if !ts.At(i).IsName() {
		return "", i
	}
	parts := []string{strings.Trim(ts[i].Text, "`")}
	for i++; ts.Are(i, ".") && ts.At(i+1).IsName(); i += 2 {
		parts = append(parts, strings.Trim(ts[i+1].Text, "`"))
	}
	return strings.Join(parts, "."), i
}
