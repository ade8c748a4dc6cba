package sql

import (
	"slices"
	"strings"
)

// RejectsNull reports whether the condition n is never true where the column is NULL.
func (n *Node) RejectsNull(column string) bool {
	return n.anyOperand("and", func(test *Node) bool { return test.testsNull(column, true) })
}

// takesNull reports whether the condition n is always true where the column is NULL.
func (n *Node) takesNull(column string) bool {
	return n.anyOperand("or", func(test *Node) bool { return test.testsNull(column, false) })
}

// anyOperand looks at the operands of a chain of one operator.
func (n *Node) anyOperand(operator string, wanted func(*Node) bool) bool {
	for n = n.Bare(); n.Is(Binary, operator); n = n.Arg(0).Bare() {
		if n.Arg(1).anyOperand(operator, wanted) {
			return true
		}
	}
	return wanted(n)
}

// testsNull finds "column IS NULL", or its negation.
func (n *Node) testsNull(column string, negated bool) bool {
	if n.Is(Unary, "not") {
		return n.Arg(0).Bare().testsNull(column, !negated)
	}
	isTest := n.Is(Is, "null") && n.Has(Negated) == negated || n.Is(Call, "isnull") && !negated || n.Is(Call, "isnotnull") && negated
	operand := n.Arg(0).Bare()
	return isTest && operand.Is(Column) && strings.EqualFold(operand.Name, column)
}

// maxGuards is how far above a column the conditions that guard it are looked for.
const maxGuards = 64

// NeverNull reports whether the value of n counts only where it is not NULL.
func (s *Script) NeverNull(n *Node) bool {
	switch n = n.Bare(); {
	case n.Is(Call, "coalesce", "nvl", "ifnull"):
		return slices.ContainsFunc(n.Args, s.NeverNull)
	case n.Is(Call, "array", "map", "collect_list", "collect_set"), n.Is(String), n.Is(Number):
		return true
	case n.Is(Over), n.Is(Cast) && n.Arg(0).Is(Call, "array", "map"):
		return s.NeverNull(n.Arg(0))
	case !n.Is(Column) || n.Has(Bound):
		return false
	}
	for at, steps := n, 0; at != n.Item && at.Parent != nil && steps < maxGuards; at, steps = at.Parent, steps+1 {
		if guards(at.Parent, at, n.Name) {
			return true
		}
	}
	return isFilteredByWhere(s, n) || s.Host != nil && s.Host.ExcludesNull(n)
}

// guards reports whether user ignores its operand where the column is NULL.
func guards(user, operand *Node, column string) bool {
	switch {
	case user.Is(Binary, "and"):
		return user.RejectsNull(column)
	case user.Is(Binary, "or"):
		return user.takesNull(column)
	}
	return user.SkipsWhere(operand, func(test *Node, negated bool) bool { return test.testsNull(column, negated) })
}

// SkipsWhere reports whether n is an IF or a CASE that never takes an operand in some case. tests says whether a condition
// is true in that case or, if negated is set, whether it is not.
func (n *Node) SkipsWhere(operand *Node, tests func(condition *Node, negated bool) bool) bool {
	if !n.Is(Call, "if") && (!n.Is(Case) || n.Has(Switch)) {
		return false
	}
	rejects := func(condition *Node) bool { return tests(condition, true) }
	takes := func(condition *Node) bool { return tests(condition, false) }
	position := slices.Index(n.Args, operand)
	for i := 0; i < position; i += 2 {
		isItsResult := i+1 == position
		if isItsResult && n.Args[i].anyOperand("and", rejects) || !isItsResult && n.Args[i].anyOperand("or", takes) {
			return true
		}
	}
	return false
}

func isFilteredByWhere(s *Script, column *Node) bool {
	block := column.Block()
	if !column.Clause().Is(Clause, "select", "group by") || s.Code != nil {
		return false
	}
	if keys := block.Find("group by"); keys != nil {
		makesNulls := func(t Token) bool { return t.Text == "rollup" || t.Text == "cube" || t.Text == "sets" }
		if slices.ContainsFunc(s.TokensIn(keys.Span), makesNulls) {
			return false
		}
	}
	return slices.ContainsFunc(block.Items("where"), func(n *Node) bool { return n.RejectsNull(column.Name) })
}
