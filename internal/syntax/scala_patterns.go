package syntax

import (
	"unicode"
	"unicode/utf8"
)

// The names that a pattern binds are Vars without values.

func (p scalaParser) pattern() *Node {
	n := p.typedPattern()
	if !p.accept("|") {
		return n
	}
	return p.apply(List, "alternative_pattern", n.Start, nil, append([]*Node{n}, p.series("|", p.typedPattern)...))
}

func (p scalaParser) typedPattern() *Node {
	if p.peek(1) != ":" || p.kind != tokenName && p.word != "_" {
		return p.boundPattern()
	}
	n := p.leaf(Var, "typed_pattern")
	p.take()
	n.Type = p.compoundType()
	return p.finish(n)
}

func (p scalaParser) boundPattern() *Node {
	defer p.deeper().shallower()
	n := p.simplePattern()
	parts, grammar := []*Node{n}, "infix_pattern"
	if p.accept("@") {
		parts, grammar = append(parts, p.boundPattern()), "capture_pattern"
	}
	for p.atOperator() && p.word != "|" {
		if operator := p.identifier(); p.startsOperand(p.i) {
			parts = append(parts, operator, p.simplePattern())
		} else if operator.Name != "*" {
			p.fail()
		}
	}
	if len(parts) == 1 {
		return n
	}
	return p.apply(List, grammar, n.Start, nil, parts)
}

func (p scalaParser) simplePattern() *Node {
	first, _ := utf8.DecodeRuneInString(p.word)
	switch next := p.peek(1); {
	case p.word == "(":
		return p.apply(List, "tuple_pattern", p.here(), nil, p.list("(", p.pattern))
	case p.kind == tokenName && (unicode.IsLower(first) || first == '_') && next != "." && next != "(" && next != "[":
		return p.leaf(Var, "identifier")
	case p.kind == tokenString || p.kind == tokenQuoted && first == '<':
		return p.literal(String, "string", func() []*Node { return p.items(p.pattern) })
	}
	n := p.simpleType()
	if p.word == "(" {
		return p.apply(Call, "case_class_pattern", n.Start, n, p.list("(", p.pattern))
	}
	return n
}
