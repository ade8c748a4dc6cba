package syntax

func (p javaParser) block() *Node {
	n := p.node(Block, "block", p.here())
	p.enclosed("{", func() { n.Body = p.statements(nil, false) })
	return p.finish(n)
}

func (p javaParser) statement() *Node {
	defer p.deeper().shallower()
	var n *Node
	switch word := p.word; word {
	case "{":
		return p.block()
	case ";":
		return p.node(Other, "empty_statement", p.take())
	case "if":
		if n = p.group(Other, "if_statement", p.take(), p.parenthesized(), p.statement()); p.accept("else") {
			n.Body = append(n.Body, p.statement())
		}
		return p.finish(n)
	case "while", "synchronized":
		return p.group(Other, word+"_statement", p.take(), p.parenthesized(), p.statement())
	case "for":
		return p.forStatement()
	case "try":
		return p.try()
	case "switch":
		return p.switchExpression()
	case "do":
		start, body := p.take(), p.statement()
		p.expect("while")
		n = p.group(Other, "do_statement", start, body, p.parenthesized())
	case "return":
		if n = p.node(Return, "return_statement", p.take()); p.word != ";" {
			n.Value = p.expression()
		}
	case "break", "continue":
		if n = p.node(Other, "jump_statement", p.take()); p.kind == tokenName {
			p.take()
		}
	case "throw", "assert":
		n = p.group(Other, word+"_statement", p.take(), p.series(":", p.expression)...)
	default:
		switch next := p.peek(1); {
		case p.kind == tokenName && next == ":":
			start := p.take()
			p.take()
			return p.group(Other, "labeled_statement", start, p.statement())
		case word == "yield" && (p.at(p.i+1).kind != tokenMark && next != "[" || IsOneOf(next, "+ - ! ~ ++ --") && p.peek(2) != ";") && p.wordAt(p.i+2) != ")":
			n = p.group(Other, "yield_statement", p.take(), p.expression())
		default:
			n = p.group(Other, "expression_statement", p.here(), p.expression())
		}
	}
	p.expect(";")
	return p.finish(n)
}

// variablesOrExpressions reads the declaration that may stand in the parentheses of a for or a try, or else expressions.
func (p javaParser) variablesOrExpressions() []*Node {
	start, annotations := p.here(), p.modifiers()
	if p.startsVariable() {
		return []*Node{p.variables(start, p.typ(), annotations)}
	}
	return p.series(",", p.expression)
}

func (p javaParser) clauses() (clauses []*Node) {
	p.repeat(func() bool { return p.word == ":" }, func() {
		if !p.accept(";") {
			if clauses = append(clauses, p.variablesOrExpressions()...); p.word != ";" && p.word != ":" && !p.atEnd() {
				p.fail()
			}
		}
	})
	return clauses
}

func (p javaParser) forStatement() *Node {
	n := p.node(Block, "for_statement", p.take())
	p.enclosed("(", func() {
		if n.Body = p.clauses(); len(n.Body) == 1 && n.Body[0].Grammar == "local_variable_declaration" && p.accept(":") {
			p.setAside(n.Body[0].Args...)
			element := n.Body[0].Body[0]
			element.Flags, element.Grammar = 0, "identifier"
			n.Grammar, n.Body = "enhanced_for_statement", []*Node{element, p.expression()}
		}
	})
	n.Body = append(n.Body, p.statement())
	return p.finish(n)
}

func (p javaParser) try() *Node {
	n := p.node(Other, "try_statement", p.take())
	if p.word == "(" {
		n.Kind, n.Grammar = Block, "try_with_resources_statement"
		p.enclosed("(", func() { n.Body = p.clauses() })
	}
	for n.Body = append(n.Body, p.block()); p.word == "catch"; {
		n.Body = append(n.Body, p.catch())
	}
	if p.word == "finally" {
		n.Body = append(n.Body, p.group(Other, "finally_clause", p.take(), p.block()))
	}
	return p.finish(n)
}

func (p javaParser) catch() *Node {
	start := p.take()
	var caught *Node
	p.enclosed("(", func() {
		p.setAside(p.modifiers()...)
		types := p.group(Other, "catch_type", p.here(), p.series("|", p.typ)...)
		caught = p.declared("catch_formal_parameter", types.Start, types)
		caught.Flags = Param
	})
	if caught == nil {
		caught = p.missing()
	}
	return p.group(Block, "catch_clause", start, caught, p.block())
}

func (p javaParser) switchExpression() *Node {
	start, value := p.take(), p.parenthesized()
	cases := p.node(Block, "switch_block", p.here())
	atLabel := func() bool { return p.word == "case" || p.word == "default" }
	p.enclosed("{", func() {
		p.repeat(nil, func() {
			n := p.node(Other, "switch_case", p.here())
			if p.accept("case") {
				n.Body = p.series(",", p.label)
			} else {
				p.expect("default")
			}
			if p.accept("->") {
				n.Body = append(n.Body, p.statement())
			} else {
				p.expect(":")
				n.Body = append(n.Body, p.statements(atLabel, false)...)
			}
			cases.Body = append(cases.Body, p.finish(n))
		})
	})
	return p.group(Other, "switch_expression", start, value, p.finish(cases))
}

func (p javaParser) label() *Node {
	end := p.pastType(p.i, 0)
	switch {
	case p.word == "default":
		return p.node(Other, "default", p.take())
	case end == 0 || p.at(end).kind != tokenName && p.wordAt(end) != "(":
		return p.conditional()
	}
	n := p.pattern()
	if p.accept("when") {
		n = p.group(Other, "guard", n.Start, n, p.conditional())
	}
	return n
}

// pattern reads a type, with the variable or the record's components that may follow it.
func (p javaParser) pattern() *Node {
	defer p.deeper().shallower()
	p.setAside(p.modifiers()...)
	switch matched := p.typ(); {
	case p.word == "(":
		return p.group(Other, "record_pattern", matched.Start, append([]*Node{matched}, p.list("(", p.pattern)...)...)
	case p.kind == tokenName:
		return p.declared("type_pattern", matched.Start, matched)
	default:
		return matched
	}
}
