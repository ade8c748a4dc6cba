package syntax

import (
	"cmp"
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/source"
	"sparklift/internal/spark"
)

// Spell returns how code at the place of at can name a qualified type or
// function, and the edits, if any, that import it.
func (f *File) Spell(qualified string, at *Node) (string, []edit.Edit) {
	name := lastName(qualified)
	switch {
	case f.Sees(qualified, at):
		return name, nil
	case f.IsFree(name, at) && cmp.Or(f.spelled[name], qualified) == qualified:
		f.spelled[name] = qualified
		return name, f.AddImport(f.ImportStatement(qualified, ""), at)
	case f.Language != source.Python:
		return qualified, nil
	}
	return qualified, f.AddImport("import "+parentName(qualified), at)
}

// Probe returns a name as if it were written at the place of at, to ask what it would mean there.
func Probe(name string, at *Node) *Node {
	return &Node{Kind: Ident, Name: name, Parent: at.Parent, Span: edit.Span{Start: at.Start, End: at.Start}}
}

// Sees reports whether the last part of a qualified name means that name at the place of at.
func (f *File) Sees(qualified string, at *Node) bool {
	ref := Probe(lastName(qualified), at)
	t := f.infer(ref)
	return f.QualifiedName(ref) == qualified || t.Static && t.Name == canonical(qualified)
}

// IsFree reports whether importing name would change the meaning of nothing in the file.
func (f *File) IsFree(name string, at *Node) bool {
	declares := func(n *Node) bool { return n.Name == name }
	for _, kind := range []Kind{Var, Func, Class, Import} {
		if slices.ContainsFunc(f.All(kind), declares) {
			return false
		}
	}
	return f.QualifiedName(Probe(name, at)) == "" && !slices.ContainsFunc(f.named.get(name), func(n *Node) bool { return n.Kind == Ident })
}

// ImportStatement returns the statement that imports a qualified name, under an alias if one is given.
func (f *File) ImportStatement(qualified, alias string) string {
	parent, name := parentName(qualified), lastName(qualified)
	switch {
	case f.Language == source.Python && alias != "":
		return "from " + parent + " import " + name + " as " + alias
	case f.Language == source.Python:
		return "from " + parent + " import " + name
	case f.Language == source.Scala && alias != "":
		return "import " + parent + ".{" + name + " => " + alias + "}"
	case f.Language == source.Scala:
		return "import " + qualified
	case len(spark.LookupKind(qualified, spark.KindMember)) > 0:
		return "import static " + qualified + ";"
	}
	return "import " + qualified + ";"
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
	if anchor == nil {
		first := edit.LineAt(f.Text, f.Root.Body[0].Start)
		return []edit.Edit{edit.Insert(first.Start, statement+edit.Newline(f.Text))}
	}
	return []edit.Edit{f.AddLineAfter(anchor, statement)}
}

// AddLineAfter returns the edit that puts a statement on a line of its own after another.
func (f *File) AddLineAfter(anchor *Node, statement string) edit.Edit {
	end := edit.LineAt(f.Text, anchor.End).End
	if rest := strings.TrimLeft(string(f.Text[anchor.End:end]), " \t;"); rest != "" && rest[0] != '#' && !strings.HasPrefix(rest, "//") {
		return edit.Insert(anchor.End, "; "+statement) // code follows on the line, and may need it
	}
	return edit.Insert(end, edit.Newline(f.Text)+edit.IndentAt(f.Text, anchor.Start)+statement)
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
