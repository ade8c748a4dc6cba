package sql

import (
	"sparklift/internal/edit"
)

// parser reads one run of tokens at a time; within enters the run inside brackets.
type parser struct {
	*Script
	ts      Tokens
	at      int
	depth   int
	tooDeep bool
	// assigns marks a statement in which SET starts a clause.
	assigns    bool
	parameters []*Node // of the lambdas around this place
}

// The levels at which operators bind.
const (
	orLevel = iota + 1
	andLevel
	notLevel
	predicateLevel
	comparisonLevel
	bitOrLevel
	bitXorLevel
	bitAndLevel
	sumLevel
	productLevel
	signLevel
)

func levelOf(operator string) int {
	switch operator {
	case "or":
		return orLevel
	case "and":
		return andLevel
	case "between", "in", "is", "like", "ilike", "rlike", "regexp":
		return predicateLevel
	case "=", "==", "<=>", "<>", "!=", "<", "<=", ">", ">=", "!<", "!>":
		return comparisonLevel
	case "|":
		return bitOrLevel
	case "^":
		return bitXorLevel
	case "&":
		return bitAndLevel
	case "+", "-", "||":
		return sumLevel
	case "*", "/", "%", "div":
		return productLevel
	}
	return 0
}

// IsComparison reports whether n is a Binary such as = or <.
func (n *Node) IsComparison() bool { return n.Is(Binary) && levelOf(n.Name) == comparisonLevel }

func (p *parser) more() bool { return p.at < len(p.ts) && !p.tooDeep }

func (p *parser) token() Token { return p.ts.At(p.at) }

func (p *parser) take(texts ...string) bool {
	if !p.ts.Are(p.at, texts...) {
		return false
	}
	p.at += len(texts)
	return true
}

// here is where the next node starts.
func (p *parser) here() int {
	if p.at < len(p.ts) {
		return p.ts[p.at].Start
	}
	return p.ts.Span().End
}

// node makes a node that reaches from start to the last token read.
func (p *parser) node(kind Kind, name string, start int, args ...*Node) *Node {
	return p.Add(kind, name, edit.Span{Start: start, End: max(start, p.ts.At(p.at-1).End)}, args...)
}

// within runs read on the tokens inside the brackets that open here, and passes over them.
func (p *parser) within(read func()) {
	outer, after := p.ts, p.ts.Next(p.at)
	p.ts, p.at = outer[p.at+1:max(p.at+1, min(p.at+int(outer[p.at].closer), len(outer)))], 0
	if len(p.ts) > 0 {
		read()
	}
	p.ts, p.at = outer, after
}

func (p *parser) expression(level int) *Node {
	p.depth++
	defer func() { p.depth-- }()
	if p.tooDeep = p.tooDeep || p.depth > 2*MaxDepth; p.tooDeep {
		return p.node(Other, "", p.here())
	}
	left := p.prefixed()
	for p.more() {
		negated := p.ts.IsAny(p.at, "not", "!") && levelOf(p.ts.At(p.at+1).Text) == predicateLevel
		operator := p.token().Text
		if negated {
			operator = p.ts[p.at+1].Text
		}
		if levelOf(operator) <= level {
			break
		}
		if p.at++; negated {
			p.at++
		}
		if left = p.operation(left, operator); negated {
			left.Flags |= Negated
		}
	}
	return left
}

func (p *parser) operation(left *Node, operator string) *Node {
	switch operator {
	case "between":
		low := p.expression(predicateLevel)
		p.take("and")
		return p.node(Between, "", left.Start, left, low, p.expression(predicateLevel))
	case "in":
		list := p.expression(signLevel)
		if list.Kind != Paren {
			return p.node(In, "", left.Start, left, list)
		}
		list.Kind, list.Start, list.Args = In, left.Start, append([]*Node{left}, list.Args...)
		return list
	case "is":
		var flags Flags
		if p.take("not") || p.take("!") {
			flags = Negated
		}
		args, what := []*Node{left}, p.token().Text
		if p.take("distinct", "from") {
			args = append(args, p.expression(predicateLevel))
		} else if p.token().Kind == WordToken {
			p.at++
		}
		n := p.node(Is, what, left.Start, args...)
		n.Flags = flags
		return n
	}
	return p.node(Binary, operator, left.Start, left, p.expression(levelOf(operator)))
}

func (p *parser) prefixed() *Node {
	start := p.here()
	switch operator := p.token().Text; operator {
	case "not", "!":
		p.at++
		return p.node(Unary, "not", start, p.expression(notLevel))
	case "+", "-", "~":
		p.at++
		return p.node(Unary, operator, start, p.expression(signLevel))
	}
	n := p.operand()
	for p.more() && n.Len() > 0 {
		switch {
		case p.token().Text == "[":
			args := []*Node{n}
			p.within(func() { args = append(args, p.list()...) })
			n = p.node(Index, "", start, args...)
		case p.token().Text == "." && p.ts.At(p.at+1).IsName():
			p.at += 2
			n = p.node(Field, p.written(p.at-1), start, n)
		case p.token().Text == "::" && p.ts.At(p.at+1).Kind == WordToken:
			from := p.at + 1
			if p.at += 2; p.token().Text == "(" {
				p.at = p.ts.Next(p.at)
			}
			n = p.node(Cast, typeText(p.ts[from:p.at]), start, n)
		default:
			return n
		}
	}
	return n
}

// list reads all that is left as items between commas.
func (p *parser) list() (items []*Node) {
	for p.more() {
		if !p.take(",") {
			items = append(items, p.item(func() bool { return p.ts.Are(p.at, ",") }))
		}
	}
	return items
}

// item reads an expression with its alias, and whatever else stands before the end.
func (p *parser) item(atEnd func() bool) *Node {
	start := p.here()
	return p.rest(start, p.aliased(p.expression(0), atEnd), atEnd)
}

func (p *parser) rest(start int, first *Node, atEnd func() bool) *Node {
	if !p.more() || atEnd() {
		return first
	}
	parts := []*Node{first}
	for p.more() && !atEnd() {
		if _, size := p.clauseHere(); size > 0 || isConnective(p.token().Text) {
			p.at += max(size, 1)
		} else {
			parts = append(parts, p.expression(0))
		}
	}
	return p.node(Other, "", start, parts...)
}

func (p *parser) aliased(n *Node, atEnd func() bool) *Node {
	if n.Len() == 0 || !p.more() || p.atItemEnd() {
		return n
	}
	before, name, args := p.at, "", []*Node{n}
	explicit := p.take("as")
	if p.token().IsName() && (explicit || !isConnective(p.token().Text) || p.token().Text == "lateral" && !p.ts.Are(p.at+1, "(")) {
		name, p.at = p.written(p.at), p.at+1
	}
	isCall := !explicit && IsBuiltIn(p.ts[p.at-1].Text) // as in SELECT ${columns} f(a, b)
	if p.token().Text == "(" && p.at > before && !isCall && isNameList(p.ts.Inside(p.at)) {
		p.within(func() { args = append(args, p.list()...) })
	} else if name == "" || !explicit && p.more() && !atEnd() {
		p.at = before
		return n
	}
	return p.node(Alias, name, n.Start, args...)
}

func isNameList(ts Tokens) bool {
	for i, token := range ts {
		if i%2 == 0 && !token.IsName() || i%2 == 1 && token.Text != "," {
			return false
		}
	}
	return true
}
