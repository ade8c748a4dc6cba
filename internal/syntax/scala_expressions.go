package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

func (p scalaParser) expression() *Node {
	if p.opensIndentation() {
		return p.block()
	}
	return p.expressionIn(false)
}

// expressionIn is told whether it reads a block's statement, where a lambda takes the rest of the block.
func (p scalaParser) expressionIn(inBlock bool) *Node {
	defer p.deeper().shallower()
	if p.scala3 && p.word == "inline" && p.peek(1) == "if" {
		p.take()
	}
	switch p.word {
	case "if":
		n := p.group(Other, "if_expression", p.take(), p.condition("then"), p.expression())
		if p.word == ";" && p.peek(1) == "else" {
			p.take()
		}
		if p.accept("else") {
			n.Body = append(n.Body, p.expression())
		}
		return p.finish(n)
	case "while":
		return p.group(Other, "while_expression", p.take(), p.condition("do"), p.expression())
	case "do":
		start, body := p.take(), p.expression()
		p.accept(";")
		p.expect("while")
		return p.group(Other, "do_while_expression", start, body, p.parenthesized())
	case "try":
		return p.try()
	case "for":
		return p.forExpression()
	case "throw":
		return p.group(Other, "throw_expression", p.take(), p.expression())
	case "return":
		n := p.node(Return, "return_expression", p.take())
		if p.breaks == 0 && (p.startsOperand(p.i) || p.kind == tokenKeyword && IsOneOf(p.word, "if while do try for throw")) {
			n.Value = p.expression()
		}
		return p.finish(n)
	case "implicit":
		return p.lambda(p.take(), inBlock)
	}
	if p.startsLambda(p.i, inBlock) {
		return p.lambda(p.here(), inBlock)
	}
	n := p.infix()
	for p.accept("match") {
		n = p.group(Other, "match_expression", n.Start, n, p.block())
	}
	switch p.word {
	case "=":
		return p.operation(Assign, n, p.expression)
	case ":":
		return p.ascription(n)
	}
	return n
}

// condition reads that of an if or a while, which Scala 3 may end with a keyword.
func (p scalaParser) condition(keyword string) *Node {
	for i := p.i; p.scala3 && p.at(i).kind != tokenCloser && !IsOneOf(p.wordAt(i), "if while") && (p.word != "(" || p.at(i).indent == 0); i = p.past(i) {
		if p.wordAt(i) == keyword {
			defer p.expect(keyword)
			return p.expression()
		}
	}
	return p.parenthesized()
}

func (p scalaParser) try() *Node {
	n := p.group(Other, "try_expression", p.take(), p.expression())
	if p.word == "catch" {
		start := p.take()
		if p.atCase() && !p.opensIndentation() {
			n.Body = append(n.Body, p.group(Other, "catch_clause", start, p.caseClause()))
		} else {
			n.Body = append(n.Body, p.group(Other, "catch_clause", start, p.expression()))
		}
	}
	if p.word == "finally" {
		n.Body = append(n.Body, p.group(Other, "finally_clause", p.take(), p.expression()))
	}
	return p.finish(n)
}

func (p scalaParser) forExpression() *Node {
	start := p.take()
	all := p.node(Other, "enumerators", p.here())
	read := func() {
		p.repeat(func() bool { return p.word == "yield" || p.word == "do" }, func() {
			if !p.accept(";") {
				all.Body = append(all.Body, p.enumerator())
			}
		})
	}
	switch {
	case p.opensIndentation() && p.word != "(":
		p.indented(read)
	case p.scala3 && (p.kind != tokenOpener || p.wordAt(p.past(p.i)) == "<-"):
		read()
	case p.word == "(":
		p.enclosed("(", read)
	default:
		p.enclosed("{", read)
	}
	if p.finish(all); !p.accept("yield") && p.scala3 {
		p.accept("do")
	}
	return p.group(Block, "for_expression", start, all, p.expression())
}

func (p scalaParser) enumerator() *Node {
	if p.word == "if" {
		return p.guard()
	}
	start := p.here()
	if !p.accept("val") {
		p.accept("case")
	}
	pattern := p.typedPattern()
	if !p.accept("<-") {
		p.expect("=")
	}
	return p.group(Other, "enumerator", start, pattern, p.expression())
}

func (p scalaParser) guard() *Node { return p.group(Other, "guard", p.take(), p.infix()) }

// startsLambda looks at the tokens from i. In a block, a lone parameter may have a type without parentheses.
func (p scalaParser) startsLambda(i int, inBlock bool) bool {
	first := p.wordAt(i)
	if p.at(i).kind != tokenName && first != "_" && first != "(" {
		return false
	}
	if i = p.past(i); inBlock && first != "(" && p.wordAt(i) == ":" {
		for i++; p.at(i).kind <= tokenOperator && (p.at(i).breaks == 0 || p.wordAt(i) == "with" || IsOneOf(p.wordAt(i-1), "with :")) || IsOneOf(p.wordAt(i), ". # @ ( [ {"); {
			i = p.past(i)
		}
	}
	return p.wordAt(i) == "=>" || p.scala3 && p.wordAt(i) == "?=>"
}

func (p scalaParser) lambda(start int, inBlock bool) *Node {
	binding := func(grammar string, declaredType func() *Node) *Node {
		if p.setAside(p.modifiers()...); p.word == "_" {
			p.kind = tokenName
		}
		n := p.variable(grammar, p.here(), Param)
		if p.accept(":") {
			n.Grammar, n.Type = "binding", declaredType()
		}
		return p.finish(n)
	}
	n := p.node(Lambda, "lambda_expression", start)
	if p.word == "(" {
		n.Args = p.list("(", func() *Node { return binding("binding", p.parameterType) })
	} else {
		n.Args = []*Node{binding("identifier", p.infixType)}
	}
	if !p.accept("?=>") {
		p.expect("=>")
	}
	if !inBlock {
		n.Value = p.expression()
	} else if rest := p.group(Block, "lambda_body", p.here(), p.statements(nil, true)...); len(rest.Body) == 1 && p.onOneLine(start, rest.Start) {
		n.Value = rest.Body[0]
	} else {
		n.Value, p.taken = rest, max(p.taken, rest.End)
	}
	return p.finish(n)
}

func (p scalaParser) onOneLine(start, end int) bool {
	return !strings.Contains(p.text[start:end], "\n")
}

func (p scalaParser) ascription(value *Node) *Node {
	p.take()
	n := p.wrap(Cast, "ascription_expression", value.Start, value)
	switch {
	case p.word == "_" && p.peek(1) == "*":
		start := p.take()
		p.take()
		n.Type = p.node(Other, "repeated_parameter_type", start)
	case p.word == "@":
		n.Type = p.annotation()
		p.skipAnnotations()
	default:
		n.Type = p.typ()
	}
	return p.finish(n)
}

func (p scalaParser) atOperator() bool {
	return p.atName() && (p.breaks == 0 || p.scala3 && p.kind == tokenOperator && p.at(p.i+1).start > p.end && p.at(p.i+1).breaks == 0) && (!p.scala3 || p.word != "then")
}

func (p scalaParser) startsOperand(i int) bool {
	switch word := p.wordAt(i); p.at(i).kind {
	case tokenKeyword:
		return IsOneOf(word, "_ new true false null")
	case tokenOpener:
		return word != "["
	case tokenMark, tokenCloser:
		return false
	}
	return true
}

// infix reads operands and the operators between and after them.
func (p scalaParser) infix() *Node {
	n := p.operands(0)
	if !p.atOperator() {
		return n
	}
	if p.scala3 && p.word == "*" {
		return p.splat(n)
	}
	return p.postfix(n)
}

// splat reads Scala 3's form of ": _*".
func (p scalaParser) splat(value *Node) *Node {
	star := p.node(Other, "repeated_parameter_type", p.take())
	n := p.wrap(Cast, "ascription_expression", value.Start, value)
	n.Type = star
	return n
}

func (p scalaParser) postfix(target *Node) *Node {
	n := p.leaf(Select, "postfix_expression")
	n.Start, n.Target, n.Flags = target.Start, target, Infix
	return n
}

func (p scalaParser) operands(loosest int) *Node {
	left := p.prefixed()
	for p.atOperator() {
		next, precedence := p.i+1, scalaPrecedence(p.word)
		if p.wordAt(next) == "[" {
			next = p.past(next)
		}
		if precedence < loosest || !p.startsOperand(next) || p.linesEnd && p.at(next).breaks > 1 {
			break
		}
		tighter := precedence + 1
		if strings.HasSuffix(p.word, ":") {
			tighter = precedence
		}
		var typeArgs []*Node
		left = p.operation(Binary, left, func() *Node {
			if p.word == "[" {
				typeArgs = p.subscripts(p.typ)
			}
			return p.operands(tighter)
		})
		if left.TypeArgs = typeArgs; precedence == letterPrecedence {
			left = p.infixCall(left)
		}
	}
	return left
}

// infixCall turns the operation "a foo b" into the call that it is. Symbols stay operators.
func (p scalaParser) infixCall(n *Node) *Node {
	call, right := p.apply(Call, "infix_expression", n.Start, n, nil), n.Value
	n.Kind, n.Flags, n.Value, n.End, call.Flags = Select, Infix, nil, n.NameSpan.End, Infix
	switch {
	case right.Grammar == "tuple_expression":
		call.Args = right.Args
	case right.Kind == Paren:
		call.Args = []*Node{right.Value}
	case right.Grammar != "unit":
		call.Args = []*Node{right}
	}
	return call
}

const letterPrecedence = 1

// scalaPrecedence follows section 6.12.3 of the language specification.
func scalaPrecedence(operator string) int {
	first, _ := utf8.DecodeRuneInString(operator)
	switch {
	case unicode.IsLetter(first) || first == '`' || first == '_' || first == '$':
		return letterPrecedence
	case isAssignmentOperator(operator):
		return 0
	}
	levels := [...]string{"|", "^", "&", "=!", "<>", ":", "+-", "*/%"}
	for i, level := range levels {
		if strings.ContainsRune(level, first) {
			return letterPrecedence + 1 + i
		}
	}
	return letterPrecedence + 1 + len(levels)
}

func (p scalaParser) atNegativeNumber() bool {
	return p.word == "-" && p.at(p.i+1).kind == tokenNumber && p.at(p.i+1).start == p.end
}

func (p scalaParser) prefixed() *Node {
	if p.kind == tokenOperator && len(p.word) == 1 && strings.Contains("+-~!", p.word) && p.startsOperand(p.i+1) && !p.atNegativeNumber() {
		return p.operation(Unary, nil, p.prefixed)
	}
	return p.suffixed(p.operand())
}

func (p scalaParser) operand() *Node {
	switch p.kind {
	case tokenName:
		return p.identifier()
	case tokenOperator:
		if !p.atNegativeNumber() {
			return p.identifier()
		}
		start := p.take()
		n := p.leaf(Number, "number")
		n.Start, n.NameSpan.Start, n.Name = start, start, p.text[start:n.End]
		return n
	case tokenNumber:
		return p.leaf(Number, "number")
	case tokenString:
		return p.literal(String, "string", p.holeCode)
	case tokenQuoted:
		return p.quoted()
	}
	switch p.word {
	case "_":
		return p.leaf(Ident, "identifier")
	case "true", "false", "null":
		return p.leaf(Constant, "constant")
	case "new":
		return p.instance()
	case "(":
		return p.parenthesized()
	case "{":
		return p.block()
	}
	return p.missing()
}

// holeCode reads the inside of $name, or that of ${...}, which is a block.
func (p scalaParser) holeCode() []*Node {
	if !p.linesEnd {
		return []*Node{p.identifier()}
	}
	block := p.blockContent(p.taken - 1)
	block.End = int(p.end)
	return []*Node{block}
}

func (p scalaParser) quoted() *Node {
	switch {
	case p.word[0] == '<':
		n := p.literal(Other, "xml", p.holeCode)
		for p.kind == tokenQuoted && p.word[0] == '<' {
			n.Body = append(n.Body, p.literal(Other, "xml", p.holeCode))
		}
		return p.finish(n)
	case len(p.word) > 1 && !strings.HasSuffix(p.word, "'"):
		return p.node(Other, "symbol_literal", p.take())
	}
	return p.node(Other, "character_literal", p.take())
}

// suffixed reads the selections and calls after n.
func (p scalaParser) suffixed(n *Node) *Node {
	takesArguments := n.Kind != Block && n.Kind != Lambda && n.Kind != New
	for ; ; takesArguments = true {
		switch {
		case p.accept("."):
			if p.scala3 && p.accept("match") {
				n = p.group(Other, "match_expression", n.Start, n, p.block())
			} else {
				n = p.member("field_expression", n)
			}
		case p.word == "[":
			n = p.withTypeArgs(n)
		case takesArguments && p.onSameLine("("):
			n = p.apply(Call, "call_expression", n.Start, n, p.arguments())
		case takesArguments && p.opensBraces():
			n = p.apply(Call, "call_expression", n.Start, n, []*Node{p.block()})
		case p.scala3 && p.word == ":" && p.startsColonArgument():
			p.take()
			n = p.apply(Call, "call_expression", n.Start, n, []*Node{p.expression()})
		case p.onSameLine("_"):
			return p.postfix(n)
		default:
			return n
		}
	}
}

// startsColonArgument knows Scala 3's "f:" and "f: x =>" at the end of a line.
func (p scalaParser) startsColonArgument() bool {
	next := p.i + 1
	if p.at(next).indent == 0 && p.startsLambda(next, false) {
		next = p.past(next) + 1
	}
	return p.at(next).indent > max(p.margin, 1)
}

func (p scalaParser) arguments() []*Node {
	return p.list("(", func() *Node {
		if p.word == "using" && p.scala3 && p.startsOperand(p.i+1) {
			p.take()
		}
		n := p.expressionIn(false)
		if n.Kind == Assign && n.Target.Kind == Ident {
			n.Kind, n.Name, n.NameSpan, n.Target = NamedArg, n.Target.Name, n.Target.NameSpan, nil
		}
		return n
	})
}

func (p scalaParser) parenthesized() *Node {
	start := p.here()
	switch items := p.list("(", func() *Node { return p.expressionIn(false) }); len(items) {
	case 0:
		return p.node(Other, "unit", start)
	case 1:
		return p.wrap(Paren, "parenthesized_expression", start, items[0])
	default:
		return p.apply(List, "tuple_expression", start, nil, items)
	}
}

func (p scalaParser) instance() *Node {
	start := p.take()
	class := p.node(Class, "template_body", p.here())
	n := p.supertypes(class)
	if n == nil {
		n = p.node(New, "", start)
	}
	// Further lists of arguments are calls on the instance.
	furtherCalls, end := class.Body, p.i
	if p.opensBraces() && len(class.Body) == 0 {
		class.Start = p.here()
	}
	p.template(class)
	if n.Grammar, n.Start = "instance_expression", start; len(class.Args) > 0 {
		n.Target = class.Args[0]
	}
	if len(class.Args) != 1 || p.i > end || len(furtherCalls) > 0 && furtherCalls[0].Grammar != "arguments" {
		n.Value = p.finish(class)
		return p.finish(n)
	}
	if len(furtherCalls) == 0 {
		return p.finish(n)
	}
	for _, arguments := range furtherCalls {
		n = p.apply(Call, "call_expression", start, n, arguments.Body)
		n.End = arguments.End
	}
	return n
}

func (p scalaParser) block() *Node {
	start := p.here()
	var n *Node
	if p.scala3 && p.atCase() && p.indent > 0 && p.indent >= p.margin { // cases need not be indented under their match
		p.indented(func() { n = p.caseBlock(start) })
	} else {
		p.body(func() { n = p.blockContent(start) })
	}
	if n == nil {
		return p.missing()
	}
	return p.finish(n)
}

// blockContent gives a Lambda for case clauses, and for { x => ... }.
func (p scalaParser) blockContent(start int) *Node {
	if p.atCase() {
		return p.caseBlock(start)
	}
	body := p.statements(nil, true)
	if len(body) == 1 && body[0].Grammar == "lambda_expression" {
		body[0].Start, body[0].Grammar = start, "block"
		return body[0]
	}
	return p.group(Block, "block", start, body...)
}

func (p scalaParser) caseBlock(start int) *Node {
	n := p.node(Lambda, "case_block", start)
	for n.Flags = Cases; p.atCase(); {
		n.Body = append(n.Body, p.caseClause())
	}
	return n
}

func (p scalaParser) caseClause() *Node {
	linesEnd := p.linesEnd
	p.linesEnd = false
	start := p.take()
	body := []*Node{p.pattern()}
	if p.word == "if" {
		body = append(body, p.guard())
	}
	p.linesEnd = linesEnd
	if p.expect("=>"); p.opensIndentation() && !p.atCase() {
		p.indented(func() { body = p.statements(body, true) })
	} else if p.margin > 0 && !p.atCase() && !p.atEnd() {
		body = appendNode(body, p.statement(true))
	} else {
		body = p.statements(body, true)
	}
	return p.group(Block, "case_clause", start, body...)
}
