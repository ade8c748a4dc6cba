package sql

import "strings"

// startsQuery reports whether the tokens begin as a query does.
func startsQuery(ts Tokens) bool {
	switch ts.At(0).Text {
	case "select":
		return true
	case "with", "from", "values":
		return len(ts) > 1 && (ts[1].Kind != SymbolToken || ts[1].Text == "(")
	case "(":
		return isSetOperator(ts.At(ts.Next(0)).Text)
	}
	return false
}

func isSetOperator(word string) bool {
	return word == "union" || word == "intersect" || word == "except" || word == "minus"
}

// clauseHere returns the clause that starts at this token, and the number of its keywords.
func (p *parser) clauseHere() (name string, size int) {
	token, next := p.token(), p.ts.At(p.at+1)
	if token.Kind != WordToken {
		return "", 0
	}
	switch name = token.Text; name {
	case "select", "from", "where", "having", "on", "using", "union", "intersect":
		return name, 1
	case "limit", "qualify", "except", "minus":
		if next.Kind != SymbolToken && next.Text != "from" && next.Text != "as" || next.Text == "(" {
			return name, 1
		}
	case "group", "order", "sort", "cluster", "distribute":
		if next.Text == "by" {
			return name + " by", 2
		}
	case "lateral":
		if next.Text == "view" {
			return "lateral view", 2
		}
	case "insert":
		if next.Text == "into" || next.Text == "overwrite" {
			return name, 1
		}
	case "pivot", "unpivot":
		if next.Text == "(" {
			return "pivot", 1
		}
	case "window":
		if p.ts.Are(p.at+2, "as", "(") {
			return name, 1
		}
	case "set":
		if p.assigns {
			return name, 1
		}
	case "join", "natural", "inner", "cross", "left", "right", "full", "semi", "anti":
		for size < 4 && p.ts.IsAny(p.at+size, "natural", "inner", "cross", "left", "right", "full", "outer", "semi", "anti") {
			size++
		}
		if p.ts.Are(p.at+size, "join") {
			return "join", size + 1
		}
	}
	return "", 0
}

func (p *parser) atItemEnd() bool {
	_, size := p.clauseHere()
	return !p.more() || size > 0 || p.ts[p.at].Text == ","
}

func (p *parser) subquery() (n *Node) {
	start := p.here()
	p.within(func() { n = p.query() })
	n.Start, n.End = start, p.ts[p.at-1].End
	return n
}

// query reads all that is left.
func (p *parser) query() *Node {
	var blocks, clauses []*Node
	start, operator := p.here(), ""
	closeBlock := func() {
		if len(clauses) > 0 {
			blocks, clauses = append(blocks, p.node(Block, operator, clauses[0].Start, clauses...)), nil
		}
	}
	for p.more() {
		from := p.here()
		name, size := p.clauseHere()
		if size == 0 && p.ts.IsAny(p.at, "with", "values") {
			name, size = p.token().Text, 1
		}
		if isSetOperator(name) {
			closeBlock()
			operator, p.at = name, p.at+1
			_ = p.take("all") || p.take("distinct")
			continue
		}
		p.at += size
		clauses = append(clauses, p.clause(name, from))
	}
	closeBlock()
	return p.node(Query, "", start, blocks...)
}

func (p *parser) clause(name string, start int) *Node {
	var flags Flags
	read := func() *Node { return p.item(p.atItemEnd) }
	switch name {
	case "select":
		if !p.take("all") && p.take("distinct") {
			flags = Distinct
		}
	case "insert":
		for p.at++; p.more() && !startsQuery(p.ts[p.at:]) && !startsQuery(p.ts.Inside(p.at)); {
			p.at = p.ts.Next(p.at)
		}
		return p.node(Clause, name, start)
	case "with":
		p.take("recursive")
		return p.node(Clause, name, start, p.namedQueries()...)
	case "from", "join":
		read = p.source
	case "set":
		read = p.assignment
	}
	var items []*Node
	for p.more() {
		if _, size := p.clauseHere(); size > 0 {
			break
		}
		if !p.take(",") {
			items = append(items, read())
		}
	}
	n := p.node(Clause, name, start, items...)
	n.Flags = flags
	return n
}

// assignment keeps the = of UPDATE SET from passing for a comparison.
func (p *parser) assignment() *Node {
	start := p.here()
	if _, next := p.ts.NameAt(p.at); p.ts.Are(next, "=") {
		p.at = next + 1
	}
	return p.rest(start, p.expression(0), p.atItemEnd)
}

func (p *parser) namedQueries() (named []*Node) {
	for p.token().IsName() {
		start, name := p.here(), p.written(p.at)
		var columns []*Node
		if p.at++; p.token().Text == "(" && !startsQuery(p.ts.Inside(p.at)) {
			p.within(func() { columns = p.list() })
		}
		if p.take("as"); p.token().Text != "(" {
			break
		}
		named = append(named, p.node(Alias, name, start, append([]*Node{p.bracketed()}, columns...)...))
		if !p.take(",") {
			break
		}
	}
	return named
}

// source reads an item of FROM.
func (p *parser) source() (n *Node) {
	start := p.here()
	if p.ts.Are(p.at, "lateral", "(") {
		p.at++
	}
	if p.ts.Are(p.at, "values") && startsQuery(p.ts[p.at:]) {
		var rows []*Node
		for p.at++; len(rows) == 0 || p.take(","); {
			rows = append(rows, p.expression(0))
		}
		n = p.node(Values, "", start, rows...)
	} else if n = p.operand(); n.Kind == Column {
		n.Kind, n.Name = Table, strings.ToLower(n.Name)
	}
	if p.ts.Are(p.at, "tablesample", "(") {
		p.at = p.ts.Next(p.at + 1)
	}
	return p.rest(start, p.aliased(n, p.atItemEnd), p.atItemEnd)
}
