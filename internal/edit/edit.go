// Package edit changes bytes in files, and nothing around them.
package edit

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
)

// Span is the bytes from Start up to End.
type Span struct{ Start, End int }

// Len returns the number of bytes.
func (s Span) Len() int { return s.End - s.Start }

// Contains reports whether other lies within s.
func (s Span) Contains(other Span) bool { return s.Start <= other.Start && other.End <= s.End }

// Overlaps reports whether the spans share a byte, or an empty one lies strictly inside the other.
func (s Span) Overlaps(other Span) bool { return s.Start < other.End && other.Start < s.End }

// Edit replaces a span with Text.
type Edit struct {
	Span
	Text string
}

// Replace returns the edit that puts text in place of span.
func Replace(span Span, text string) Edit { return Edit{span, text} }

// Insert returns the edit that adds text at an offset.
func Insert(at int, text string) Edit { return Edit{Span{at, at}, text} }

// Delete returns the edit that removes span.
func Delete(span Span) Edit { return Edit{Span: span} }

// Apply returns data with the edits made. Equal edits count once, insertions at
// one offset keep their order, and edits that overlap are an error.
func Apply(data []byte, edits []Edit) ([]byte, error) {
	sorted := slices.Clone(edits)
	slices.SortStableFunc(sorted, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	result := make([]byte, 0, len(data)+len(data)/16)
	made := make(map[Edit]bool, len(sorted))
	copied := 0
	for _, e := range sorted {
		if made[e] {
			continue
		}
		made[e] = true
		if e.Start < copied || e.End < e.Start || e.End > len(data) {
			return nil, fmt.Errorf("the edit of bytes %d to %d overlaps another or leaves the file", e.Start, e.End)
		}
		result = append(append(result, data[copied:e.Start]...), e.Text...)
		copied = e.End
	}
	return append(result, data[copied:]...), nil
}

// Newline returns the line end that data uses, for lines added to it.
func Newline(data []byte) string {
	if end := bytes.IndexByte(data, '\n'); end > 0 && data[end-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// BOM is the mark that some editors put at the start of a UTF-8 file.
const BOM = "\ufeff"

// LineAt returns the line that holds offset, without its line end or a BOM.
func LineAt(data []byte, offset int) Span {
	line := Span{bytes.LastIndexByte(data[:offset], '\n') + 1, len(data)}
	if line.Start == 0 && bytes.HasPrefix(data, []byte(BOM)) {
		line.Start = len(BOM)
	}
	if n := bytes.IndexByte(data[offset:], '\n'); n >= 0 {
		line.End = offset + n
	}
	if line.End > line.Start && data[line.End-1] == '\r' {
		line.End--
	}
	return line
}

// IndentAt returns the blanks that start the line that holds offset.
func IndentAt(data []byte, offset int) string {
	span := LineAt(data, offset)
	line := data[span.Start:span.End]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// DeleteLines removes span, and the lines that it stands on if nothing else does.
func DeleteLines(data []byte, span Span) Edit {
	first, last := LineAt(data, span.Start), LineAt(data, span.End)
	if len(bytes.TrimSpace(data[first.Start:span.Start])) > 0 || len(bytes.TrimSpace(data[span.End:max(span.End, last.End)])) > 0 {
		return Delete(span)
	}
	return Delete(Span{first.Start, last.End + bytes.IndexByte(data[last.End:], '\n') + 1})
}
