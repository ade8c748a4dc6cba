package syntax

import (
	"bytes"
	"iter"

	"sparklift/internal/edit"
)

// Property is one entry of a Java properties file, as it is written.
type Property struct{ Key, Value edit.Span }

// Properties yields the entries of a file such as spark-defaults.conf. A value runs over its continuation lines.
func Properties(text []byte) iter.Seq[Property] {
	const blanks = " \t\f"
	return func(yield func(Property) bool) {
		at := len(text) - len(bytes.TrimPrefix(text, []byte(edit.BOM)))
		for at < len(text) {
			at = len(text) - len(bytes.TrimLeft(text[at:], blanks+"\r\n"))
			if at == len(text) {
				return
			}
			isComment := text[at] == '#' || text[at] == '!'
			end := logicalLineEnd(text, at, !isComment)
			line := bytes.TrimRight(text[at:end], blanks+"\r")
			if length := bytes.IndexAny(line, blanks+"=:"); !isComment && length > 0 {
				value := bytes.TrimLeft(line[length:], blanks)
				if len(value) > 0 && (value[0] == '=' || value[0] == ':') {
					value = value[1:]
				}
				value = bytes.TrimLeft(value, blanks+"\\\r\n")
				if !yield(Property{edit.Span{Start: at, End: at + length}, edit.Span{Start: at + len(line) - len(value), End: at + len(line)}}) {
					return
				}
			}
			at = end
		}
	}
}

// logicalLineEnd returns the offset of the first line end that no backslash escapes.
func logicalLineEnd(text []byte, at int, continues bool) int {
	for ; at < len(text) && text[at] != '\n'; at++ {
		if continues && text[at] == '\\' {
			if at++; bytes.HasPrefix(text[at:], []byte("\r\n")) {
				at++
			}
		}
	}
	return min(at, len(text))
}
