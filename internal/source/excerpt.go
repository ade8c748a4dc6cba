package source

import (
	"sort"
	"strings"

	"sparklift/internal/edit"
)

// Excerpt is text taken out of a host, such as a notebook's cells or the SQL in
// a string, with the way back to the host's bytes.
type Excerpt struct {
	Language Language
	Text     []byte
	// IsFile marks a cell that the notebook saves, and does not run.
	IsFile bool
	pieces []piece
}

// Origin says where a piece of an excerpt stands in its host.
type Origin struct {
	edit.Span
	// Cell is the number of the notebook cell, from 1.
	Cell int
	// Quoting is shared by the pieces that one edit may span. Nil forbids edits.
	Quoting *Quoting
}

// Quoting writes text as the host needs it at some place.
type Quoting struct {
	// Quote reports false for text that cannot be written there.
	Quote func(text string) (string, bool)
}

type piece struct {
	Origin
	text edit.Span
}

// Append adds text that stands for origin. If both have the same length they
// map byte by byte; otherwise, as with an escape, the piece is indivisible.
func (e *Excerpt) Append(text string, origin Origin) {
	start := len(e.Text)
	e.Text = append(e.Text, text...)
	if text != "" {
		e.pieces = append(e.pieces, piece{origin, edit.Span{Start: start, End: len(e.Text)}})
	}
}

// pieceAt returns the index of the piece that holds the byte at offset, or the last one.
func (e *Excerpt) pieceAt(offset int) int {
	return min(sort.Search(len(e.pieces), func(i int) bool { return e.pieces[i].text.End > offset }), len(e.pieces)-1)
}

// hostOffset maps an offset at or in the piece. Inside an indivisible piece it gives outer, and false.
func (p piece) hostOffset(offset, outer int) (int, bool) {
	switch {
	case offset == p.text.End:
		return p.End, true
	case offset == p.text.Start || p.text.Len() == p.Len():
		return p.Start + offset - p.text.Start, true
	}
	return outer, false
}

// locate maps a span, and reports whether replacing the result replaces exactly the span.
// An insertion between two pieces goes into the later one, unless that is a hole or the insertion closes what stands before it.
func (e *Excerpt) locate(span edit.Span, closes bool) (Origin, bool) {
	first := e.pieceAt(span.Start)
	isBetween := span.Len() == 0 && first > 0 && e.pieces[first].text.Start == span.Start
	if isBetween && (e.pieces[first].Quoting == nil || closes && e.pieces[first-1].Quoting != nil) {
		first--
	}
	last := max(first, e.pieceAt(span.End-1))
	origin := e.pieces[first].Origin
	start, exactStart := e.pieces[first].hostOffset(span.Start, origin.Start)
	end, exactEnd := e.pieces[last].hostOffset(span.End, e.pieces[last].End)
	exact := exactStart && exactEnd && origin.Quoting != nil
	for _, p := range e.pieces[first : last+1] {
		exact = exact && p.Quoting == origin.Quoting
	}
	if end < start { // the pieces were assembled out of order
		end, exact = origin.End, false
	}
	origin.Span = edit.Span{Start: start, End: end}
	return origin, exact
}

// Locate returns the host's bytes for a span of the excerpt.
func (e *Excerpt) Locate(span edit.Span) Origin {
	origin, _ := e.locate(span, false)
	return origin
}

// HostEdit turns an edit of the excerpt into one of the host, if it can be written there.
func (e *Excerpt) HostEdit(change edit.Edit) (edit.Edit, bool) {
	origin, exact := e.locate(e.lastLineDeleted(change).Span, closesExpression(change.Text))
	if !exact {
		return edit.Edit{}, false
	}
	text, ok := origin.Quoting.Quote(change.Text)
	return edit.Replace(origin.Span, text), ok
}

// closesExpression knows the ends of SQL's rewrites, such as "), 0)" and an alias.
func closesExpression(text string) bool {
	return strings.Count(text, ")") > strings.Count(text, "(") || strings.HasPrefix(text, " AS ")
}
