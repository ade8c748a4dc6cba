package syntax

import (
	"strings"
	"sync"

	"sparklift/internal/edit"
	"sparklift/internal/source"
)

// lowering turns a grammar's tree into Nodes. Each language handles its own
// forms; whatever it passes over becomes Other, so nothing inside is lost.
type lowering struct {
	tree    *tree
	special func(*lowering, raw) *Node
	slab    []Node
	taken   []*slab
}

// slab is a batch of nodes. They are most of what checking allocates, so File.Release hands them on.
type slab [128]Node

var slabs = sync.Pool{New: func() any { return new(slab) }}

func newLowering(language source.Language, t *tree) *lowering {
	l := &lowering{tree: t, special: (*lowering).scala}
	switch language {
	case source.Java:
		l.special = (*lowering).java
	case source.Python:
		l.special = (*lowering).python
	}
	return l
}

func (l *lowering) root() *Node {
	root := l.group(Block, raw{l.tree, 0})
	root.Span = edit.Span{End: len(l.tree.text)}
	return root
}

func (l *lowering) lower(r raw) *Node {
	if !r.present() {
		return nil
	}
	if n := l.special(l, r); n != nil {
		return n
	}
	switch r.kind() {
	case "identifier", "type_identifier", "this", "super":
		return l.named(Ident, r, r)
	case "parenthesized_expression":
		return l.wrap(Paren, r, r.part(0))
	case "return_statement", "return_expression":
		return l.wrap(Return, r, r.part(0))
	}
	return l.group(Other, r)
}

func (l *lowering) node(kind Kind, r raw) *Node {
	if len(l.slab) == 0 {
		fresh := slabs.Get().(*slab)
		l.slab, l.taken = fresh[:], append(l.taken, fresh)
	}
	n := &l.slab[0]
	l.slab = l.slab[1:]
	n.Kind, n.Span, n.Grammar = kind, r.span(), r.kind()
	return n
}

func (l *lowering) named(kind Kind, r, name raw) *Node {
	n := l.node(kind, r)
	n.Name, n.NameSpan = strings.Trim(name.text(), "`"), name.span()
	if !name.present() {
		n.NameSpan = edit.Span{Start: n.Start, End: n.Start}
	}
	return n
}

func (l *lowering) group(kind Kind, r raw) *Node {
	n := l.node(kind, r)
	n.Body = l.each(r)
	return n
}

func (l *lowering) each(r raw) (nodes []*Node) {
	for part := range r.parts() {
		nodes = append(nodes, l.lower(part))
	}
	return nodes
}

func (l *lowering) wrap(kind Kind, r, value raw) *Node {
	n := l.node(kind, r)
	n.Value = l.lower(value)
	return n
}

func (l *lowering) list(r raw) *Node {
	n := l.node(List, r)
	n.Args = l.each(r)
	return n
}

func (l *lowering) member(r, target, name raw) *Node {
	n := l.named(Select, r, name)
	n.Target = l.lower(target)
	return n
}

func (l *lowering) generic(r, base, arguments raw) *Node {
	n := l.lower(base)
	if n != nil {
		n.End, n.TypeArgs = r.span().End, l.each(arguments)
	}
	return n
}

func (l *lowering) variable(r, name, declaredType, value raw, flags Flags) *Node {
	n := l.named(Var, r, name)
	n.Type, n.Value, n.Flags = l.lower(declaredType), l.lower(value), flags
	return n
}

// binary reads the operator as the first token after the left operand.
func (l *lowering) binary(r, left, right raw) *Node {
	var operator raw
	for token := range r.tokens() {
		if token.index > left.index && !token.isComment() {
			operator = token
			break
		}
	}
	n := l.named(Binary, r, operator)
	n.Target, n.Value = l.lower(left), l.lower(right)
	if n.Name == "=" {
		n.Kind = Assign
	}
	return n
}

func (l *lowering) unary(r raw) *Node {
	n := l.named(Unary, r, raw{r.tree, min(r.index+1, len(r.tree.nodes)-1)})
	n.Value = l.lower(r.part(0))
	return n
}

// imported makes an Import of path, whose last name is written at name.
func (l *lowering) imported(r raw, path string, name, alias raw) *Node {
	n := l.named(Import, r, name)
	n.Path = path
	if alias.present() {
		n.Name, n.Flags = alias.text(), Aliased
	}
	return n
}

func (l *lowering) wildcard(kind Kind, r raw, path string) *Node {
	n := l.named(kind, r, r)
	n.Name, n.Path = "*", path
	return n
}

// dotted returns a qualified name without the blanks that may stand in it.
func (r raw) dotted() string { return strings.Join(strings.Fields(r.text()), "") }

func (r raw) lastPart() (last raw) {
	for part := range r.parts() {
		last = part
	}
	return last
}

func qualify(prefix, name string) string {
	if prefix == "" {
		return name
	}
	return prefix + "." + name
}

func lastName(qualified string) string { return qualified[strings.LastIndexByte(qualified, '.')+1:] }

func parentName(qualified string) string {
	return qualified[:max(0, strings.LastIndexByte(qualified, '.'))]
}
