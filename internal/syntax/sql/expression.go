package sql

import (
	"slices"
	"strings"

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

// written returns the name at i in its own letter case, without backticks.
func (p *parser) written(i int) string {
	text := p.Source(p.ts[i].Span)
	if p.ts[i].Kind == QuotedToken {
		return strings.ReplaceAll(strings.TrimSuffix(text[1:], "`"), "``", "`")
	}
	return text
}

// operand reads nothing at the end of an item, and then returns an empty node.
func (p *parser) operand() *Node {
	token, start := p.token(), p.here()
	switch {
	case p.atItemEnd():
		return p.node(Other, "", start)
	case token.Kind == StringToken:
		return p.stringLiteral()
	case token.Kind == NumberToken:
		p.at++
		return p.node(Number, token.Text, start)
	case token.IsName():
		return p.named()
	case token.Text == "(":
		return p.bracketed()
	case token.Text == "*":
		p.at++
		return p.node(Star, "", start)
	case token.Text == ":" && p.ts.At(p.at+1).Kind == WordToken:
		p.at += 2
		return p.node(Hole, "", start)
	}
	p.at = p.ts.Next(p.at)
	return p.node(Other, "", start)
}

// stringLiteral joins the strings that follow each other, as Spark does.
func (p *parser) stringLiteral() *Node {
	var value strings.Builder
	var flags Flags
	start := p.here()
	for ; p.token().Kind == StringToken; p.at++ {
		if value.WriteString(p.Value(p.token())); p.token().Holed {
			flags = Holed
		}
	}
	n := p.node(String, value.String(), start)
	n.Flags = flags
	return n
}

func (p *parser) bracketed() *Node {
	start := p.here()
	if p.ts.Are(p.ts.Next(p.at), "->") {
		var parameters []*Node
		p.within(func() { parameters = p.list() })
		return p.lambda(start, parameters)
	}
	if startsQuery(p.ts.Inside(p.at)) {
		return p.subquery()
	}
	var items []*Node
	p.within(func() { items = p.list() })
	return p.node(Paren, "", start, items...)
}

func (p *parser) lambda(start int, parameters []*Node) *Node {
	p.at++
	outer := len(p.parameters)
	p.parameters = append(p.parameters, parameters[:min(len(parameters), 3)]...)
	body := p.expression(0)
	p.parameters = p.parameters[:outer]
	return p.node(Lambda, "", start, append(parameters, body)...)
}

func (p *parser) named() *Node {
	token, next, start := p.token(), p.ts.At(p.at+1), p.here()
	switch token.Text {
	case "null", "true", "false":
		p.at++
		return p.node(Constant, token.Text, start)
	case "case":
		return p.choice()
	case "interval":
		if n := p.interval(); n != nil {
			return n
		}
	case "date", "timestamp", "x":
		if next.Kind == StringToken && (token.Text != "x" || next.Start == token.End) {
			p.at++
			return p.node(Typed, token.Text, start, p.stringLiteral())
		}
	case "current_date", "current_timestamp":
		if next.Text != "(" {
			p.at++
			return p.node(Call, token.Text, start)
		}
	}
	kind, first := Column, p.at
	name := p.written(p.at)
	if p.at++; next.Text == "." {
		parts := []string{name}
		for ; p.ts.Are(p.at, ".") && p.ts.At(p.at+1).IsName(); p.at += 2 {
			parts = append(parts, p.written(p.at+1))
		}
		name = strings.Join(parts, ".")
	}
	if slices.ContainsFunc(p.ts[first:p.at], func(t Token) bool { return t.Kind == HoleToken || t.Holed }) {
		kind = Hole
	}
	switch {
	case p.take(".", "*"):
		return p.node(Star, name, start)
	case p.token().Text == "(" && !isConnective(token.Text):
		return p.call(strings.ToLower(name), start)
	case p.token().Text == "->":
		return p.lambda(start, []*Node{p.node(kind, name, start)})
	}
	n := p.node(kind, name, start)
	head, _, _ := strings.Cut(name, ".")
	if slices.ContainsFunc(p.parameters, func(parameter *Node) bool { return strings.EqualFold(parameter.Name, head) }) {
		n.Flags = Bound
	}
	return n
}

// isConnective knows the words before a bracket that call nothing.
func isConnective(word string) bool {
	switch word {
	case "as", "by", "when", "then", "else", "and", "or", "for", "lateral", "distinct":
		return true
	}
	return false
}

func (p *parser) call(name string, start int) *Node {
	var (
		args  []*Node
		flags Flags
		kind  = Call
	)
	p.within(func() {
		switch as := p.ts.After("as"); {
		case (name == "cast" || name == "try_cast") && as > 1:
			if name == "try_cast" {
				flags = Try
			}
			kind, name, p.ts = Cast, typeText(p.ts[as:]), p.ts[:as-1]
		case name == "extract" && p.ts.Are(1, "from"):
			p.at = 1
			args, p.at = []*Node{p.node(Constant, p.ts[0].Text, p.ts[0].Start)}, 2
		case p.take("distinct"):
			flags = Distinct
		case startsQuery(p.ts):
			args = []*Node{p.query()}
		}
		args = append(args, p.list()...)
	})
	if kind == Call && len(args) == 1 && isCastFunction(name) {
		kind = Cast
	}
	if kind == Cast && len(args) != 1 {
		kind = Other
	}
	n := p.node(kind, name, start, args...)
	n.Flags = flags
	return p.window(n)
}

func isCastFunction(name string) bool {
	switch name {
	case "boolean", "tinyint", "smallint", "int", "bigint", "float", "double", "decimal", "date", "timestamp", "binary", "string":
		return true
	}
	return false
}

// window reads the FILTER, IGNORE NULLS and OVER that may follow a call.
func (p *parser) window(call *Node) *Node {
	var args []*Node
	end := p.at
	for {
		if p.ts.Are(p.at, "filter", "(") || p.ts.Are(p.at, "over", "(") {
			p.at++
			p.within(func() { args = append(args, p.list()...) })
		} else if p.ts.Are(p.at, "over") && p.ts.At(p.at+1).IsName() {
			p.at += 2
		} else if !p.take("ignore", "nulls") && !p.take("respect", "nulls") {
			break
		}
	}
	if p.at == end {
		return call
	}
	return p.node(Over, "", call.Start, append([]*Node{call}, args...)...)
}

func (p *parser) choice() *Node {
	var args []*Node
	var flags Flags
	start := p.here()
	if p.at++; !p.ts.Are(p.at, "when") {
		args, flags = []*Node{p.expression(0)}, Switch
	}
	for p.take("when") {
		args = append(args, p.expression(0))
		p.take("then")
		args = append(args, p.expression(0))
	}
	if p.take("else") {
		args = append(args, p.expression(0))
	}
	if !p.take("end") {
		return p.node(Other, "", start, args...)
	}
	n := p.node(Case, "", start, args...)
	n.Flags = flags
	return n
}

func unitOf(word string) string {
	switch unit := strings.TrimSuffix(word, "s"); unit {
	case "year", "month", "week", "day", "hour", "minute", "second", "millisecond", "microsecond":
		return unit
	}
	return ""
}

// interval returns nil where the word is a column's name.
func (p *parser) interval() *Node {
	var units []*Node
	start, first := p.here(), p.at
	for p.at++; ; {
		at := p.at
		if p.ts.IsAny(at, "+", "-") {
			at++
		}
		kind, unit := p.ts.At(at).Kind, unitOf(p.ts.At(at+1).Text)
		if unit == "" || kind != NumberToken && kind != StringToken && kind != HoleToken {
			break
		}
		value := p.prefixed()
		if p.at = at + 2; p.ts.Are(p.at, "to") && unitOf(p.ts.At(p.at+1).Text) != "" {
			unit, p.at = unit+" to "+unitOf(p.ts[p.at+1].Text), p.at+2
		}
		units = append(units, p.node(Unit, unit, value.Start, value))
	}
	if token := p.token(); len(units) == 0 && token.Kind == StringToken { // INTERVAL '1 day 2 hours'
		p.at++
		for word := range strings.FieldsSeq(strings.Trim(token.Text, `'"`)) {
			if unitOf(word) != "" {
				units = append(units, p.node(Unit, unitOf(word), token.Start))
			}
		}
	} else if len(units) == 0 {
		p.at = first
		return nil
	}
	return p.node(Interval, "", start, units...)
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
	if p.token().Text == "(" && p.at > before && isNameList(p.ts.Inside(p.at)) {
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
