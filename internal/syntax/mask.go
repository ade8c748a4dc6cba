package syntax

import (
	"bytes"
	"unicode/utf8"

	"sparklift/internal/source"
)

// maskForGrammar returns a copy of text, of the same length, without the bytes
// that the grammars trip over. Names and strings are still read from the original.
func maskForGrammar(language source.Language, text []byte) []byte {
	masked := append(make([]byte, 0, len(text)+1), text...)
	if !utf8.Valid(masked) {
		for i := 0; i < len(masked); {
			r, size := utf8.DecodeRune(masked[i:])
			if r == utf8.RuneError && size == 1 {
				masked[i] = 'x'
			}
			i += size
		}
	}
	if language != source.Scala {
		return masked
	}
	joinBlockComments(masked)
	for i, b := range text {
		switch rest := text[i+1:]; {
		case masked[i] != b:
		case b == "⇒"[0] && bytes.HasPrefix(text[i:], []byte("⇒")):
			copy(masked[i:], "=> ")
		case b == "←"[0] && bytes.HasPrefix(text[i:], []byte("←")):
			copy(masked[i:], "<- ")
		case b == '=' && i > 0 && bytes.HasPrefix(text[i-1:], []byte(" => val ")):
			copy(masked[i-1:], "=>0;") // it takes no definition on a lambda's first line
		case b == '{':
			bracketTypedParameter(masked[i:])
		case b == '$' && len(rest) > 0 && (rest[0] == '"' || rest[0] == '(') && (i == 0 || text[i-1] != '$'):
			masked[i] = 'S' // it knows no name "$", as in $"column" and $(param)
		case b == '\\' && bytes.HasPrefix(rest, []byte(`"""`)):
			masked[i] = 'S' // nor that a backslash escapes nothing in triple quotes
		}
	}
	return masked
}

// bracketTypedParameter turns the blanks of "{ row: Row => " into the parentheses that the grammar needs.
func bracketTypedParameter(block []byte) {
	line, _, _ := bytes.Cut(block[:min(len(block), 200)], []byte("\n"))
	parameter, _, isLambda := bytes.Cut(line, []byte(" =>"))
	name, _, isTyped := bytes.Cut(parameter[min(2, len(parameter)):], []byte(":"))
	name = bytes.TrimSuffix(name, []byte(" "))
	isSelfType := string(name) == "self" || string(name) == "this"
	if isLambda && isTyped && block[1] == ' ' && !bytes.ContainsAny(name, " (") && !bytes.ContainsAny(parameter[1:], `{}="`) && !isSelfType {
		block[1], block[len(parameter)] = '(', ')'
	}
}

// joinBlockComments turns each Scala block comment that ends its line into one line comment.
// The grammar makes a node of every character in a block comment, which costs a third of all parsing.
func joinBlockComments(text []byte) {
	for i := 0; i < len(text); {
		next := bytes.IndexAny(text[i:], `"'/`)
		if next < 0 {
			return
		}
		i += next
		length := scalaTokenLength(text[i:])
		if comment, rest := text[i:i+length], text[i+length:]; bytes.HasPrefix(comment, []byte("/*")) && length > 3 && bytes.HasPrefix(bytes.TrimLeft(rest, " \t\r"), []byte("\n")) {
			for j := range comment {
				comment[j] = '/'
			}
		}
		i += length
	}
}

// scalaTokenLength measures the string, character or comment that text starts with. Anything else is one byte.
func scalaTokenLength(text []byte) int {
	switch {
	case bytes.HasPrefix(text, []byte(`"""`)):
		end := 3 + max(0, bytes.Index(text[3:], []byte(`"""`)))
		return len(text) - len(bytes.TrimLeft(text[end:], `"`))
	case bytes.HasPrefix(text, []byte("//")):
		return max(2, bytes.IndexByte(text, '\n'))
	case bytes.HasPrefix(text, []byte(`'"'`)) || bytes.HasPrefix(text, []byte(`'\"`)):
		return 3
	case text[0] == '"':
		for i := 1; i < len(text); i++ {
			switch text[i] {
			case '"', '\n':
				return i + 1
			case '\\':
				i++
			}
		}
		return len(text)
	case bytes.HasPrefix(text, []byte("/*")):
		for i, depth := 2, 1; i+1 < len(text); i++ {
			if text[i] == '/' && text[i+1] == '*' {
				i, depth = i+1, depth+1
			} else if text[i] == '*' && text[i+1] == '/' {
				if i, depth = i+1, depth-1; depth == 0 {
					return i + 1
				}
			}
		}
		return len(text)
	}
	return 1
}

// maxIndentations keeps the grammars' scanners within their fixed buffer, past which they abort the process.
const maxIndentations = 400

func tooDeepForScanner(text []byte) bool {
	var wider map[int]bool
	const common = 100
	for line := range bytes.Lines(text) {
		if width := len(line) - len(bytes.TrimLeft(line, " \t")); width > common {
			if wider == nil {
				wider = map[int]bool{}
			}
			wider[width] = true
		}
	}
	return common+len(wider) > maxIndentations
}
