package hosted

import (
	"slices"
	"strings"

	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

// The parts of a condition that skips only what is no SQL: other kinds of file, blank statements and comments.
const (
	harmlessMembers = "endswith endsWith startswith startsWith suffix splitext fnmatch name getName getFileName getPath toString str " +
		"lower toLowerCase is_file isfile isFile isRegularFile is_dir isdir isDirectory exists os path join Files " +
		"strip lstrip rstrip trim len length isEmpty nonEmpty isBlank isspace None _"
	harmlessTexts = ".sql *.sql sql .hql *.hql hql -- ;"
	// filteringCalls take a function that chooses among the members of a collection.
	filteringCalls = "filter filterNot withFilter collect listFiles newDirectoryStream takeWhile dropWhile"
)

// maySkipSome reports whether an expression may leave out some of the files that its values name.
func (s *speller) maySkipSome(n *syntax.Node, values []spelled) bool {
	isGlob := strings.ContainsAny(values[0].text, "*?")
	switch definition := s.DefinitionOf(n); {
	case len(values) == 1 && !isGlob:
		return false
	case n.Is(syntax.Index):
		return !values[0].isContent && (isGlob || n.Arg(0, "").IsForm(form.Slice))
	case definition.Is(syntax.Var):
		return isChosenAmong(definition)
	}
	return filters(n)
}

// isChosenAmong reports whether a condition that may skip a file of SQL looks at a variable, or at one that is made from it.
func isChosenAmong(variable *syntax.Node) bool {
	const maxVariables = 64
	made := []*syntax.Node{variable}
	for i := 0; i < min(len(made), maxVariables); i++ {
		for _, use := range variable.File().Uses(made[i]) {
			condition, taker := takerOf(use)
			losesMember := use.Selected() != nil && syntax.IsOneOf(use.Selected().Name, "remove removeIf discard pop")
			if losesMember || condition != nil && !isHarmless(condition, made) {
				return true
			}
			if taker != nil && !slices.Contains(made, taker) {
				made = append(made, taker)
			}
		}
	}
	return false
}

// takerOf returns the condition that holds a use, or the variable that takes its value. What a query gives is not followed.
func takerOf(use *syntax.Node) (condition, variable *syntax.Node) {
	for n := use; n.Parent != nil && !n.Is(syntax.Block); n = n.Parent {
		switch parent := n.Parent; {
		case parent.Is(syntax.Call) && parent.Target.Name == "sql":
			return nil, nil
		case parent.Is(syntax.Var):
			return nil, parent
		case isConditionOf(parent, n):
			return n, nil
		}
	}
	return nil, nil
}

func isConditionOf(parent, n *syntax.Node) bool {
	switch parent.Form {
	case form.IfStatement, form.IfExpression, form.IfClause, form.Guard, form.TernaryExpression,
		form.MatchExpression, form.MatchStatement, form.SwitchExpression:
		return parent.Body[0] == n
	case form.ConditionalExpression:
		return len(parent.Body) > 1 && parent.Body[1] == n
	}
	isElif := parent.Parent.IsForm(form.IfStatement) && parent.Form == 0 && len(parent.Body) == 2
	return isElif && parent.Body[0] == n
}

// isHarmless reports whether a condition holds nothing but the given variables, its own parameters and harmless parts.
func isHarmless(condition *syntax.Node, variables []*syntax.Node) bool {
	if condition.Parent.IsForm(form.MatchExpression, form.MatchStatement, form.SwitchExpression) {
		return false
	}
	file := condition.File()
	for n := range condition.Descendants() {
		switch n.Kind {
		case syntax.String:
			if text, _, isPlain := file.PlainString(n); !isPlain || text != "" && !syntax.IsOneOf(strings.ToLower(text), harmlessTexts) {
				return false
			}
		case syntax.Ident, syntax.Select:
			declaration := file.DeclarationOf(n)
			isOwn := declaration != nil && (slices.Contains(variables, declaration) || condition.Contains(declaration.Span))
			if !isOwn && !syntax.IsOneOf(n.Name, harmlessMembers) {
				return false
			}
		}
	}
	return true
}

// filters reports whether a call may drop files of SQL from a collection.
func filters(call *syntax.Node) bool {
	if !call.Is(syntax.Call) || !syntax.IsOneOf(call.Target.Name, filteringCalls) {
		return false
	}
	predicate := call.Arg(0, "")
	if call.Target.Name == "newDirectoryStream" {
		predicate = call.Arg(1, "")
	}
	isCollector := call.Target.Name == "collect" && predicate.Is(syntax.Call)
	return predicate != nil && !predicate.Is(syntax.String) && !isCollector && !isHarmless(predicate, nil)
}
