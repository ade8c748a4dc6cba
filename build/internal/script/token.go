// Package script reads build scripts without running them. Scala, Groovy, Kotlin, Python and TOML
// share one tolerant tokenizer, a tree of brackets, and an evaluator of the expressions that give versions.
package script

import (
	"slices"

	"sparklift/internal/edit"
)

// Kind says what a token is.
type Kind uint8

// The kinds of token.
const (
	Name Kind = iota + 1
	Number
	Operator
	String // Text is the quote; Kids are Chars and, for holes, Groups
	Chars
	Group // Text is the opening bracket
)

// Token is a word, a string, or brackets with what is between them.
type Token struct {
	Kind Kind
	// Newline is set on the first token of a line.
	Newline bool
	edit.Span
	Text string
	Kids Tokens
}

// Is reports whether the token is one of the names, operators or opening brackets.
func (t Token) Is(texts ...string) bool {
	return t.Kind != String && t.Kind != Chars && slices.Contains(texts, t.Text)
}

// Word returns a name, or the content of a string without holes.
func (t Token) Word() string {
	if t.Kind == Name {
		return t.Text
	}
	if t.Kind == String && len(t.Kids) == 1 && t.Kids[0].Kind == Chars {
		return t.Kids[0].Text
	}
	return ""
}

// Tokens are neighbours in one pair of brackets.
type Tokens []Token

// At returns a token, or the zero token beyond either end.
func (ts Tokens) At(i int) Token {
	if i < 0 || i >= len(ts) {
		return Token{}
	}
	return ts[i]
}

// Last returns the last token.
func (ts Tokens) Last() Token { return ts.At(len(ts) - 1) }

// Span returns the bytes from the first token to the last.
func (ts Tokens) Span() edit.Span { return edit.Span{Start: ts.At(0).Start, End: ts.Last().End} }

// Index returns the position of the first token that is one of texts, or -1.
func (ts Tokens) Index(texts ...string) int {
	for i := range ts {
		if ts[i].Is(texts...) {
			return i
		}
	}
	return -1
}

// Split cuts at each of the separators, and leaves out empty parts.
func (ts Tokens) Split(separators ...string) (parts []Tokens) {
	for len(ts) > 0 {
		end := ts.Index(separators...)
		if end < 0 {
			return append(parts, ts)
		}
		if end > 0 {
			parts = append(parts, ts[:end])
		}
		ts = ts[end+1:]
	}
	return parts
}

// Expression returns the tokens from start up to a comma or the end of the statement.
func (ts Tokens) Expression(start int) Tokens {
	start = min(start, len(ts))
	end := start
	for end < len(ts) && !ts[end].Is(",", ";") && (end == start || !ts.startsStatement(end)) {
		end++
	}
	return ts[start:end]
}

func (ts Tokens) startsStatement(i int) bool {
	if ts[i].Is("case") {
		return true
	}
	before := ts.At(i - 1)
	continued := before.Kind == Operator && !before.Is("!!", "*", "++") || before.Is("else") || ts.At(i-2).Is("if") ||
		ts[i].Kind == Operator && !ts[i].Is("!", "@") || ts[i].Is("else", "match")
	return ts[i].Newline && !continued
}

// Statements cuts the content of a block or a file into its statements.
func (ts Tokens) Statements() (statements []Tokens) {
	for i := 0; i < len(ts); {
		statement := ts.Expression(i)
		if len(statement) > 0 {
			statements = append(statements, statement)
		}
		i += max(1, len(statement))
	}
	return statements
}

// OperandAfter returns the operand that starts at a position, such as a.b("c").d.
func (ts Tokens) OperandAfter(start int) Tokens {
	if start >= len(ts) || ts[start].Kind == Operator {
		return nil
	}
	end := start + 1
	for {
		switch next := ts.At(end); {
		case next.Is(".") && ts.At(end+1).Kind == Name:
			end += 2
		case next.Is("(", "[") && !next.Newline:
			end++
		default:
			return ts[start:end]
		}
	}
}

// OperandBefore returns the operand that ends just before a position.
func (ts Tokens) OperandBefore(end int) Tokens {
	if end == 0 || ts[end-1].Kind == Operator {
		return nil
	}
	start := end - 1
	for {
		switch before := ts.At(start - 1); {
		case before.Is(".") && start >= 2:
			start -= 2
		case ts[start].Is("(", "[") && before.End == ts[start].Start && start > 0 && before.Kind != Operator:
			start--
		default:
			return ts[start:end]
		}
	}
}

// Cursor is a token with the brackets around it.
type Cursor struct {
	Tokens
	I      int
	Parent *Cursor
}

// Here returns the token at an offset from the cursor's.
func (c *Cursor) Here(offset int) Token { return c.At(c.I + offset) }

// Label returns the name before a group, such as "dependencies" or "Seq", skipping the arguments before a block.
func (c *Cursor) Label() string {
	if c == nil {
		return ""
	}
	before := c.Here(-1)
	if c.Here(0).Is("{") && before.Is("(") {
		before = c.Here(-2)
	}
	return before.Word()
}

// Within reports whether a group around the cursor has one of the labels.
func (c *Cursor) Within(labels ...string) bool {
	for outer := c.Parent; outer != nil; outer = outer.Parent {
		if slices.Contains(labels, outer.Label()) {
			return true
		}
	}
	return false
}

// Walk visits every token outside strings. The cursor is valid during the visit only.
func (ts Tokens) Walk(visit func(*Cursor)) { ts.walk(nil, visit) }

func (ts Tokens) walk(parent *Cursor, visit func(*Cursor)) {
	c := &Cursor{Tokens: ts, Parent: parent}
	for c.I = range ts {
		visit(c)
		if ts[c.I].Kind == Group {
			ts[c.I].Kids.walk(c, visit)
		}
	}
}
