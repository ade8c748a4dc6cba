package syntax

import (
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/source"
)

// Spell returns how code at the place of at can name a qualified type or
// function, and the edits, if any, that import it.
func (f *File) Spell(qualified string, at *Node) (string, []edit.Edit) {
	name := lastName(qualified)
	probe := &Node{Kind: Ident, Name: name, Parent: at.Parent, Span: edit.Span{Start: at.Start, End: at.Start}}
	if known := f.TypeOf(probe); known.Name == canonical(qualified) {
		return name, nil
	}
	nameIsFree := f.Lookup(name, probe) == nil && f.TypeOf(probe).Name == "" && len(f.named[name]) == 0
	switch {
	case nameIsFree && f.Language == source.Scala:
		return name, f.AddImport("import "+qualified, at)
	case nameIsFree && f.Language == source.Java:
		return name, f.AddImport("import "+qualified+";", at)
	case f.Language != source.Python:
		return qualified, nil
	case nameIsFree:
		return name, f.AddImport("from "+parentName(qualified)+" import "+name, at)
	}
	return qualified, f.AddImport("import "+parentName(qualified), at)
}

// AddImport returns the edit that adds an import statement above at, beside the
// import at the top level that is most like it.
func (f *File) AddImport(statement string, at *Node) []edit.Edit {
	var anchor *Node
	best := -1
	for _, n := range f.Root.Body {
		if n.End > at.Start {
			break
		}
		likeness := 0
		if n.Kind == Imports {
			likeness = 1 + commonPrefix(f.Source(n), statement)
		}
		if (n.Kind == Imports || n.Kind == Package || f.isPythonPreamble(n)) && likeness >= best {
			anchor, best = n, likeness
		}
	}
	newline := edit.Newline(f.Text)
	if anchor == nil {
		first := edit.LineAt(f.Text, f.Root.Body[0].Start)
		return []edit.Edit{edit.Insert(first.Start, statement+newline)}
	}
	end := edit.LineAt(f.Text, anchor.End).End
	if rest := strings.TrimLeft(string(f.Text[anchor.End:end]), " \t;"); rest != "" && rest[0] != '#' && !strings.HasPrefix(rest, "//") {
		end = anchor.End // code follows on the line, and may need the import
	}
	return []edit.Edit{edit.Insert(end, newline+edit.IndentAt(f.Text, anchor.Start)+statement)}
}

// isPythonPreamble knows what must stay above every import.
func (f *File) isPythonPreamble(n *Node) bool {
	isDocstring := n == f.Root.Body[0] && len(n.Body) == 1 && n.Body[0].Is(String)
	return f.Language == source.Python && (isDocstring || n.Grammar == "future_import_statement")
}

func commonPrefix(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// RemoveImport returns the edit that takes one imported name out of its statement.
func (f *File) RemoveImport(imported *Node) edit.Edit {
	statement := imported.Parent
	if len(statement.Body) == 1 {
		span := statement.Span
		if f.Language == source.Python && statement.Parent.Parent != nil && len(statement.Parent.Body) == 1 {
			return edit.Replace(span, "pass")
		}
		if span.End < len(f.Text) && f.Text[span.End] == ';' {
			span.End++
		}
		return edit.DeleteLines(f.Text, span)
	}
	return RemoveItem(statement.Body, imported)
}

// RemoveItem returns the edit that takes item out of a list separated by commas.
func RemoveItem(items []*Node, item *Node) edit.Edit {
	for i, n := range items {
		switch {
		case n != item:
		case i+1 < len(items):
			return edit.Delete(edit.Span{Start: item.Start, End: items[i+1].Start})
		case i > 0:
			return edit.Delete(edit.Span{Start: items[i-1].End, End: item.End})
		}
	}
	return edit.Delete(item.Span)
}
