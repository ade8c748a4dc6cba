package traced

import (
	"cmp"
	"slices"

	"sparklift/internal/edit"
)

// File is a build file with the changes that are planned for it.
type File struct {
	// Path is absolute.
	Path string
	Text string
	// Outside marks a file that is read only because another refers to it. It is never changed.
	Outside bool
	// Inert spans, such as comments, say nothing about the build.
	Inert []edit.Span

	// Revision is shared by the files of a project. It counts their changes, after which an Expr may give another value.
	Revision *int

	changes map[edit.Span]change
	// held spans give a value that is as it should be, so no later move may change them.
	held    map[edit.Span]bool
	removed []edit.Span
}

type change struct {
	// text is the new value, and source how it is written.
	text, source string
	// whole marks the change of a site.
	whole bool
}

// At returns a place in the file.
func (f *File) At(span edit.Span) Place { return Place{f, span} }

// Source returns the bytes at the place, before any change.
func (p Place) Source() string { return p.File.Text[p.Start:p.End] }

// Replace plans to put text at the place.
func (p Place) Replace(text string) { p.set(change{text: text, source: text}) }

// Append plans to insert text at an empty place, after what is inserted there already.
func (p Place) Append(text string) { p.Replace(p.File.changes[p.Span].text + text) }

// Refer plans to put source, which gives the value text, in place of the site.
func (s Site) Refer(source, text string) { s.set(change{text: text, source: source, whole: true}) }

func (p Place) set(c change) {
	if p.File.changes == nil {
		p.File.changes = map[edit.Span]change{}
	}
	p.File.changes[p.Span] = c
	*p.File.Revision++
}

// Remove plans to delete the place, with any changes in it.
func (p Place) Remove() {
	p.File.removed = append(p.File.removed, p.Span)
	*p.File.Revision++
}

// Removed reports whether the place is to be deleted.
func (p Place) Removed() bool {
	return slices.ContainsFunc(p.File.removed, func(span edit.Span) bool { return span.Contains(p.Span) })
}

func (p Place) hold() {
	if p.File.held == nil {
		p.File.held = map[edit.Span]bool{}
	}
	p.File.held[p.Span] = true
}

func (p Place) free() bool { return p.File != nil && !p.File.Outside && !p.File.held[p.Span] }

// Discard forgets the planned changes.
func (f *File) Discard() {
	f.changes, f.held, f.removed = nil, nil, nil
	*f.Revision++
}

// Edits returns the planned changes in order. What lies in a larger change gives way to it.
func (f *File) Edits() (edits []edit.Edit) {
	var all []edit.Edit
	for span, c := range f.changes {
		if c.source != f.Text[span.Start:span.End] {
			all = append(all, edit.Replace(span, c.source))
		}
	}
	for _, span := range f.removed {
		all = append(all, edit.Delete(span))
	}
	slices.SortFunc(all, func(a, b edit.Edit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End), cmp.Compare(a.Text, b.Text))
	})
	for _, e := range all {
		if last := len(edits) - 1; last < 0 || e.Start >= edits[last].End {
			edits = append(edits, e)
		} else if edits[last].Text == "" {
			edits[last].End = max(edits[last].End, e.End) // neighbours in a list may share a comma
		}
	}
	return edits
}
