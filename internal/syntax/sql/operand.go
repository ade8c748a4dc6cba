package sql

import (
	"slices"
	"strings"
)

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
