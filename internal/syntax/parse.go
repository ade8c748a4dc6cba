package syntax

import (
	"fmt"
	"strings"

	"sparklift/internal/edit"
)

// Limits on code, far above what compilers accept.
const (
	MaxCodeSize = 16 << 20
	MaxDepth    = 5000
)

var (
	errTooLarge = fmt.Errorf("the code is larger than the limit of %d MiB; split it, or list it in [check] exclude", MaxCodeSize>>20)
	errTooDeep  = fmt.Errorf("the code is nested more deeply than the limit of %d levels; list the file in [check] exclude", MaxDepth)
)

// reading is what a parser makes of the tokens.
type reading struct {
	top []*Node
	// aside holds what has no place in the model, such as a type's annotations. The names in it are still uses.
	aside  []*Node
	damage []edit.Span
}

// parser is what the three languages share: a place among the tokens, and ways to make nodes.
// Where the code is wrong it notes the damage and reads on, so a function that returns a Node always does.
// Only the function that takes an opener takes its closer.
type parser struct {
	text   string
	tokens []token
	nodes  *storage
	reading

	i int
	token
	word string
	// taken is where the last token ended.
	taken int
	// margin is the indentation of the block being read. A line that starts left of it looks like a closer.
	margin int32
	// linesEnd is false between brackets in which a line break means nothing.
	linesEnd bool
	depth    int
}

func newParser(s *scanner, nodes *storage) *parser {
	p := &parser{text: s.text, tokens: s.tokens, nodes: nodes, linesEnd: true}
	p.load()
	return p
}

func (p *parser) load() {
	p.token, p.word = p.tokens[p.i], p.wordAt(p.i)
	if !p.linesEnd {
		p.breaks = 0
	}
	if 0 < p.indent && p.indent < p.margin {
		p.kind, p.word = tokenCloser, ""
	}
}

// at returns a token by its index; past the last comes the end of the text.
func (p *parser) at(i int) *token { return &p.tokens[min(i, len(p.tokens)-1)] }

func (p *parser) wordAt(i int) string {
	t := p.at(i)
	switch word := p.text[t.start:t.end]; word {
	case "⇒":
		return "=>"
	case "←":
		return "<-"
	default:
		return word
	}
}

// past returns the index of the token after the one at i, and after all that it encloses.
func (p *parser) past(i int) int { return int(p.at(i).last) + 1 }

func (p *parser) peek(n int) string { return p.wordAt(p.i + n) }

func (p *parser) here() int { return int(p.start) }

func (p *parser) span() edit.Span { return edit.Span{Start: int(p.start), End: int(p.end)} }

func (p *parser) atEnd() bool { return p.kind == tokenCloser }

// take moves past one token, and returns where it starts.
func (p *parser) take() (start int) {
	if start = p.here(); p.end > p.start {
		p.taken = int(p.end)
	}
	p.i = min(p.i+1, len(p.tokens)-1)
	p.load()
	return start
}

// skip moves past one token and all that it encloses.
func (p *parser) skip() {
	end := int(p.end)
	p.i = int(p.last)
	p.load()
	p.take()
	p.taken = max(p.taken, end)
}

func (p *parser) accept(word string) bool {
	if p.word != word {
		return false
	}
	p.take()
	return true
}

func (p *parser) expect(word string) {
	if !p.accept(word) {
		p.fail()
	}
}

// fail notes that something else belongs between the last token and this one.
func (p *parser) fail() {
	gap := edit.Span{Start: min(p.taken, p.here()), End: p.here()}
	if last := len(p.damage) - 1; last < 0 || p.damage[last].End != gap.End {
		p.damage = append(p.damage, gap)
	}
}

// repeat calls read until the closer, or until done, and gets past any token that read cannot take.
func (p *parser) repeat(done func() bool, read func()) {
	for !p.atEnd() && (done == nil || !done()) {
		before := p.i
		if read(); p.i == before {
			p.fail()
			p.skip()
		}
	}
}

// enclosed reads what stands between the given opener and its closer.
func (p *parser) enclosed(opener string, read func()) {
	if p.word != opener || p.kind != tokenOpener {
		p.fail()
		return
	}
	closer, margin, linesEnd := int(p.last), p.margin, p.linesEnd
	p.margin, p.linesEnd = 0, strings.HasSuffix(opener, "{")
	p.take()
	if read(); p.i != closer {
		p.damage = append(p.damage, edit.Span{Start: p.here(), End: int(p.at(closer).start)})
		p.i = closer
		p.load()
	}
	p.margin, p.linesEnd = margin, linesEnd
	p.take()
}

// indented reads the lines that start at or right of this token.
func (p *parser) indented(read func()) {
	margin, linesEnd := p.margin, p.linesEnd
	p.margin, p.linesEnd = p.indent, true
	read()
	p.margin, p.linesEnd = margin, linesEnd
	p.load()
}

// items reads a list with commas up to the closer. It leaves out the items that are nil.
func (p *parser) items(item func() *Node) (items []*Node) {
	p.repeat(nil, func() {
		if items = appendNode(items, item()); !p.accept(",") && !p.atEnd() {
			p.fail()
		}
	})
	return items
}

// list reads items between brackets.
func (p *parser) list(opener string, item func() *Node) (items []*Node) {
	p.enclosed(opener, func() { items = p.items(item) })
	return items
}

// subscripts reads items between square brackets, which cannot be empty.
func (p *parser) subscripts(item func() *Node) []*Node {
	items := p.list("[", item)
	if len(items) == 0 {
		p.fail()
		return []*Node{p.node(Other, "missing", p.taken)}
	}
	return items
}

// series reads one item, and another after each separator.
func (p *parser) series(separator string, item func() *Node) []*Node {
	items := []*Node{item()}
	for p.accept(separator) {
		items = append(items, item())
	}
	return items
}

func (p *parser) setAside(nodes ...*Node) { p.aside = append(p.aside, nodes...) }

func appendNode(nodes []*Node, n *Node) []*Node {
	if n == nil {
		return nodes
	}
	return append(nodes, n)
}

// deeper bounds the recursion: defer p.deeper().shallower() stands on each cycle of the grammar.
func (p *parser) deeper() *parser {
	if p.depth++; p.depth > MaxDepth {
		panic(errTooDeep)
	}
	return p
}

func (p *parser) shallower() { p.depth-- }

// node makes a node of the text from start to the last token.
func (p *parser) node(kind Kind, grammar string, start int) *Node {
	n := p.nodes.newNode()
	n.Kind, n.Grammar, n.Start = kind, grammar, start
	return p.finish(n)
}

// finish makes a node reach to the last token.
func (p *parser) finish(n *Node) *Node {
	n.End = max(n.Start, p.taken)
	return n
}

// group makes a node of its Body. Arguments are worked out in order, so group(Other, "x", p.take(), p.expression()) reads both.
func (p *parser) group(kind Kind, grammar string, start int, body ...*Node) *Node {
	n := p.node(kind, grammar, start)
	n.Body = body
	return n
}

func (p *parser) wrap(kind Kind, grammar string, start int, value *Node) *Node {
	n := p.node(kind, grammar, start)
	n.Value = value
	return n
}

// apply makes a Call, Index, New or List.
func (p *parser) apply(kind Kind, grammar string, start int, target *Node, args []*Node) *Node {
	n := p.node(kind, grammar, start)
	n.Target, n.Args = target, args
	return n
}

// missing stands where the code lacks something.
func (p *parser) missing() *Node {
	p.fail()
	p.taken = max(p.taken, p.here())
	return p.node(Other, "missing", p.here())
}

// leaf makes a node that is named by this token, whatever that is.
func (p *parser) leaf(kind Kind, grammar string) *Node {
	name, span := p.word, p.span()
	if len(name) > 2 && name[0] == '`' {
		name = name[1 : len(name)-1]
	}
	n := p.node(kind, grammar, p.take())
	n.Name, n.NameSpan = name, span
	return n
}

func (p *parser) atName() bool { return p.kind == tokenName || p.kind == tokenOperator }

// named makes a node that starts at start and is named by the name that must stand here.
func (p *parser) named(kind Kind, grammar string, start int) *Node {
	var n *Node
	if p.atName() {
		n = p.leaf(kind, grammar)
	} else {
		n = p.missing()
		n.Kind, n.Grammar, n.NameSpan = kind, grammar, n.Span
	}
	n.Start = start
	return n
}

func (p *parser) identifier() *Node {
	if !p.atName() {
		return p.missing()
	}
	return p.leaf(Ident, "identifier")
}

func (p *parser) variable(grammar string, start int, flags Flags) *Node {
	n := p.named(Var, grammar, start)
	n.Flags = flags
	return n
}

// member reads the name after a dot.
func (p *parser) member(grammar string, target *Node) *Node {
	if !p.atName() {
		p.fail()
		return p.group(Other, "missing", target.Start, target)
	}
	n := p.named(Select, grammar, target.Start)
	n.Target = target
	return n
}

// operation reads the operator that is here, and then its last operand. That of a Unary has no left.
func (p *parser) operation(kind Kind, left *Node, right func() *Node) *Node {
	defer p.deeper().shallower()
	n := p.leaf(kind, "operation")
	if n.Target, n.Value = left, right(); left != nil {
		n.Start = left.Start
	}
	return p.finish(n)
}

// literal reads a string, and with hole the code in each of its holes.
func (p *parser) literal(kind Kind, grammar string, hole func() []*Node) *Node {
	span, last := p.span(), int(p.last)
	var holes []*Node
	for p.take(); p.i <= last; {
		n := p.node(Other, "interpolation", p.here())
		p.enclosed(p.word, func() { n.Body = hole() })
		holes = append(holes, p.finish(n))
	}
	p.taken = span.End
	return p.group(kind, grammar, span.Start, holes...)
}

// path reads names joined by dots, and returns them with the place of the last. It stops before a dot that no name follows.
func (p *parser) path() (path string, last edit.Span) {
	start, tidy := p.here(), true
	for p.atName() {
		last, tidy = p.span(), tidy && p.word[0] != '`' && (p.here() == start || p.here() == last.End+1)
		p.take()
		if next := p.at(p.i + 1); p.word != "." || next.kind != tokenName && next.kind != tokenOperator || p.peek(1) == "*" {
			break
		}
		p.take()
	}
	if last.End == 0 {
		return "", p.missing().Span
	}
	if path = p.text[start:last.End]; !tidy {
		path = strings.Join(strings.FieldsFunc(path, func(r rune) bool { return r <= ' ' || r == '`' || r == '\\' }), "")
	}
	return path, last
}

// imported makes an Import of path, whose last name is written at name. It reads the alias that may follow one of the words.
func (p *parser) imported(start int, path string, name edit.Span, aliasWords string) *Node {
	n := p.node(Import, "import", start)
	n.Name, n.NameSpan, n.Path = lastName(path), name, path
	if p.word != "" && p.breaks == 0 && IsOneOf(p.word, aliasWords) {
		if p.take(); p.atName() || p.word == "_" {
			n.Name, n.Flags = p.leaf(Ident, "identifier").Name, Aliased
		} else {
			p.fail()
		}
	}
	return p.finish(n)
}

// wildcard reads the token that imports every member of path.
func (p *parser) wildcard(start int, path string) *Node {
	n := p.leaf(Import, "import")
	n.Start, n.Name, n.Path = start, "*", path
	return n
}

// packageClause reads "package a.b", which brings the package's members into scope like an import.
func (p *parser) packageClause(start int) *Node {
	p.take()
	path, _ := p.path()
	n := p.node(Package, "package", start)
	n.Name, n.NameSpan, n.Path = "*", n.Span, path
	return n
}
