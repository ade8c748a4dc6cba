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
	for i, b := range text {
		switch rest := text[i+1:]; {
		case b == '$' && len(rest) > 0 && (rest[0] == '"' || rest[0] == '(') && (i == 0 || text[i-1] != '$'):
			masked[i] = 'S' // the grammar knows no name "$", as in $"column" and $(param)
		case b == '\\' && bytes.HasPrefix(rest, []byte(`"""`)):
			masked[i] = 'S' // nor that a backslash escapes nothing in triple quotes
		}
	}
	return masked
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
