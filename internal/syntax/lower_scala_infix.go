package syntax

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sparklift/internal/edit"
)

// scalaInfix groups a chain of operators by Scala's precedence, which the grammar ignores.
func (l *lowering) scalaInfix(r raw) *Node {
	var steps []raw
	for ; r.kind() == "infix_expression"; r = r.field("left") {
		steps = append(steps, r)
	}
	operands, operators := []*Node{l.lower(r)}, []raw(nil)
	reduce := func() {
		n, step := len(operands), operators[len(operators)-1]
		operands, operators = append(operands[:n-2], l.scalaOperation(step, operands[n-2], operands[n-1])), operators[:len(operators)-1]
	}
	for _, step := range slices.Backward(steps) {
		name := step.field("operator").text()
		for len(operators) > 0 {
			pending := scalaPrecedence(operators[len(operators)-1].field("operator").text())
			if pending < scalaPrecedence(name) || pending == scalaPrecedence(name) && strings.HasSuffix(name, ":") {
				break
			}
			reduce()
		}
		right := l.lower(step.field("right"))
		if right == nil {
			right = l.node(Other, step.field("operator"))
		}
		operands, operators = append(operands, right), append(operators, step)
	}
	for len(operators) > 0 {
		reduce()
	}
	return operands[0]
}

const letterPrecedence = 1

// scalaPrecedence follows section 6.12.3 of the language specification.
func scalaPrecedence(operator string) int {
	first, _ := utf8.DecodeRuneInString(operator)
	switch {
	case unicode.IsLetter(first) || first == '`':
		return letterPrecedence
	case isAssignmentOperator(operator):
		return 0
	}
	levels := []string{"|", "^", "&", "=!", "<>", ":", "+-", "*/%"}
	for i, level := range levels {
		if strings.ContainsRune(level, first) {
			return letterPrecedence + 1 + i
		}
	}
	return letterPrecedence + 1 + len(levels)
}

// scalaOperation reads "a foo b" as the call that it is, and leaves symbols as operators.
func (l *lowering) scalaOperation(step raw, left, right *Node) *Node {
	n := l.named(Binary, step, step.field("operator"))
	n.Start, n.Target = left.Start, left
	if scalaPrecedence(n.Name) != letterPrecedence {
		n.End, n.Value = right.End, right
		return n
	}
	n.Kind, n.Flags, n.End = Select, Infix, n.NameSpan.End
	call := l.node(Call, step)
	call.Span, call.Flags, call.Target = edit.Span{Start: left.Start, End: right.End}, Infix, n
	switch {
	case right.Grammar == "tuple_expression":
		call.Args = right.Args
	case right.Kind == Paren && right.Value != nil:
		call.Args = []*Node{right.Value}
	case right.Grammar != "unit":
		call.Args = []*Node{right}
	}
	return call
}
