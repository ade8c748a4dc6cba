package syntax

import (
	"cmp"
	"iter"
	"slices"
	"unsafe"

	"sparklift/internal/edit"
	"sparklift/internal/source"
)

// File is parsed code. It resolves lazily, and is not safe for concurrent use.
type File struct {
	// Path is set once the file has joined a Workspace.
	Path     string
	Language source.Language
	Text     []byte
	Root     *Node
	Comments []edit.Span
	// Damage holds the places that did not parse.
	Damage []edit.Span
	// Interactive says that spark, sc and sqlContext are predefined, as in a notebook. Set it before asking for types.
	Interactive bool

	// text is Text, and plainText that as the scanner reads it.
	text, plainText string
	*storage
	workspace *Workspace
	// base is the place of the file's first byte among those of its workspace.
	base int
	// spelled holds the names that Spell has given away, since fixes are applied together.
	spelled map[string]string

	declaredNames  nameSet
	lastUndeclared *Node
	lastOwner      Type
}

// bytesPerToken is about what real code has.
const bytesPerToken = 7

// Parse reads Scala, Java or Python. It fails only past the limits; code that does not parse is Damage.
// The text must never change afterwards, since the names of nodes share its memory.
func Parse(language source.Language, text []byte) (*File, error) {
	return parseFile(language, text, false, idleStorage.Get().(*storage))
}

// parseFile skims Scala and Java if it is asked to.
func parseFile(language source.Language, text []byte, skims bool, nodes *storage) (*File, error) {
	if len(text) > MaxCodeSize {
		return nil, errTooLarge
	}
	f := &File{Language: language, Text: text, storage: nodes, spelled: map[string]string{}}
	f.text = unsafe.String(unsafe.SliceData(text), len(text))
	f.plainText, f.skims = withPlainBlanks(f.text), skims && language != source.Python
	err := withinLimits(func() {
		whole := edit.Span{End: len(text)}
		scanned, read := f.read(whole)
		f.Comments, f.Damage = scanned.comments, scanned.damage
		f.Root = &Node{Kind: Block, Span: whole, Body: read.top}
		f.link(f.Root, f.Root, 0)
		f.linkAside(read)
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}

func withinLimits(parse func()) (err error) {
	defer func() {
		if cause := recover(); cause == errTooDeep { //nolint:errorlint // it is never wrapped
			err = errTooDeep
		} else if cause != nil {
			panic(cause)
		}
	}()
	parse()
	return nil
}

// read scans and parses a span of the text.
func (f *File) read(span edit.Span) (*scanner, reading) {
	scan, parse := scanScala, parseScala
	switch f.Language {
	case source.Java:
		scan, parse = scanJava, parseJava
	case source.Python:
		scan, parse = scanPython, parsePython
	}
	tokens := idleTokens.Get().(*[]token)
	defer idleTokens.Put(tokens)
	s := &scanner{text: f.plainText[:span.End], at: span.Start, next: scan, tokens: slices.Grow((*tokens)[:0], span.Len()/bytesPerToken)}
	s.scan()
	*tokens = s.tokens
	return s, parse(s, f.storage)
}

// linkAside adds what a reading has beside its statements.
func (f *File) linkAside(read reading) {
	f.Damage = append(f.Damage, read.damage...)
	for _, n := range read.aside {
		if n.Parent == nil {
			n.Parent, f.Root.Args = f.Root, append(f.Root.Args, n)
			f.link(n, f.Root, 1)
		}
	}
}

// Release lets later files reuse the nodes, none of which may be used afterwards. Calling it is optional.
func (f *File) Release() {
	f.release()
	f.storage = nil
}

func (f *File) link(n, scope *Node, depth int) {
	if depth > MaxDepth {
		panic(errTooDeep)
	}
	n.file = f
	f.byKind[n.Kind] = append(f.byKind[n.Kind], n)
	switch n.Kind {
	case Ident, Select:
		f.named.add(scopedName{name: n.Name}, n)
	case Var, Func, Class, Import, Package:
		if n.Name == "_" && f.Language == source.Scala { // it binds nothing, and a later _ is a placeholder
			break
		}
		f.declare(scope, n)
		if n.isUnread {
			f.unread = append(f.unread, n)
		}
	}
	if f.Language == source.Python && n.Kind == Assign && n.Target.Is(Select) && n.Target.Target.Dotted() == "self" {
		f.attributes.add(scopedName{n.Enclosing(Class), n.Target.Name}, n)
	}
	if n.isScope() {
		scope = n
	}
	for _, child := range [...]*Node{n.Target, n.Type} {
		if child != nil {
			f.adopt(n, child, scope, depth)
		}
	}
	for _, child := range n.TypeArgs {
		f.adopt(n, child, scope, depth)
	}
	for _, child := range n.Args {
		f.adopt(n, child, scope, depth)
	}
	if n.Value != nil {
		f.adopt(n, n.Value, scope, depth)
	}
	for _, child := range n.Body {
		f.adopt(n, child, scope, depth)
	}
}

func (f *File) adopt(n, child, scope *Node, depth int) {
	switch {
	case child == nil:
	case child.Parent == nil: // Java's "int a, b" shares its type
		child.Parent = n
		f.link(child, scope, depth+1)
	case n.Kind == New && n.Target == child:
		child.Parent = n // a superclass belongs to its constructor's call
	}
}

// Memo computes something once for a file. A computation that asks for itself gets the zero value.
func Memo[T any](f *File, key string, compute func() T) T {
	if _, known := f.memos[key]; !known {
		var zero T
		f.memos[key] = zero
		f.memos[key] = compute()
	}
	return f.memos[key].(T)
}

// Source returns the text of a node.
func (f *File) Source(n *Node) string { return f.fileOf(n).text[n.Start:n.End] }

// All returns the nodes of one kind.
func (f *File) All(kind Kind) []*Node {
	if kind != Package {
		f.readBodies()
	}
	return slices.Clip(f.byKind[kind])
}

// Named returns each Ident and Select with one of the names, in the order of the text.
func (f *File) Named(names ...string) (found []*Node) {
	f.readBodies()
	for _, name := range names {
		found = append(found, f.named.get(scopedName{name: name})...)
	}
	slices.SortFunc(found, func(a, b *Node) int { return cmp.Compare(a.NameSpan.Start, b.NameSpan.Start) })
	return found
}

// NamesIn returns each Ident and Select whose name, or the name that it was imported from, is wanted.
func (f *File) NamesIn(wanted func(name string) bool) []*Node {
	var names []string
	f.readBodies()
	for i := range f.named.entries {
		if name := f.named.entries[i].name; wanted(name) {
			names = append(names, name)
		}
	}
	for _, imported := range f.All(Import) {
		if imported.Has(Aliased) && wanted(lastName(imported.Path)) && !slices.Contains(names, imported.Name) {
			names = append(names, imported.Name)
		}
	}
	return f.Named(names...)
}

// Members yields the uses of the named members of a Spark type or module, which
// owner gives as for Type.Is: Members("Dataset", "filter"), Members("functions", "udf").
func (f *File) Members(owner string, names ...string) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for _, ref := range f.References(names...) {
			if found, name := f.MemberOf(ref); found.Is(owner) && slices.Contains(names, name) && !yield(ref) {
				return
			}
		}
	}
}

// References is Named, with the uses of imports that rename one of the names.
func (f *File) References(names ...string) []*Node {
	names = slices.Clip(names)
	for _, imported := range f.All(Import) {
		if imported.Has(Aliased) && slices.Contains(names, lastName(imported.Path)) && !slices.Contains(names, imported.Name) {
			names = append(names, imported.Name)
		}
	}
	return f.Named(names...)
}

// Damaged reports whether span touches code that did not parse.
func (f *File) Damaged(span edit.Span) bool {
	return slices.ContainsFunc(f.Damage, func(damage edit.Span) bool {
		// The parser's guess about the rest of a damaged line is not to be trusted either.
		return edit.LineAt(f.Text, damage.Start).Start <= span.End && span.Start <= edit.LineAt(f.Text, damage.End).End
	})
}

// NodeAround returns the smallest node that holds a span.
func (f *File) NodeAround(span edit.Span) *Node {
	for n := f.Root; ; {
		outer := n
		for child := range outer.Children() {
			if child.Contains(span) {
				n = child
				break
			}
		}
		if n == outer {
			return n
		}
	}
}

// HasComment reports whether a comment stands in span.
func (f *File) HasComment(span edit.Span) bool { return slices.ContainsFunc(f.Comments, span.Overlaps) }
