package python

import (
	"fmt"
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

const unpackingMessage = "a parameter is not unpacked in Python 3"

func (t *port) tupleParameters() {
	for _, function := range slices.Concat(t.file.All(syntax.Lambda), t.file.All(syntax.Func)) {
		patterns := slices.DeleteFunc(slices.Clone(function.Args), func(n *syntax.Node) bool { return !n.Is(syntax.List) })
		if len(patterns) == 0 || function.Is(syntax.Func) && len(function.Value.Body) == 0 {
			continue
		}
		fix, remedy := portable(), ""
		var unpackings []string
		for i, name := range t.namesFor(function) {
			written := t.withoutDefault(patterns[i])
			fix.Edits = append(fix.Edits, edit.Replace(written, t.apart(patterns[i])+name))
			switch {
			case t.soleVariable(patterns[i]) != nil:
			case function.Is(syntax.Lambda):
				fix.Edits = append(fix.Edits, t.subscripts(patterns[i], name)...)
				if doubt := t.doubtAboutSubscripts(function, patterns[i]); doubt != "" {
					fix.Safe, remedy = false, doubt
				}
			default:
				unpackings = append(unpackings, t.spellPattern(patterns[i])+" = "+name)
			}
		}
		if len(unpackings) > 0 {
			fix.Edits = append(fix.Edits, t.insertFirst(function, strings.Join(unpackings, t.separator(function.Value.Body[0]))))
		}
		if function.Is(syntax.Lambda) && t.readsVariablesByName(function) {
			fix, remedy = nil, "The lambda looks its variables up by name. Unpack them in a def."
		}
		t.refused(t.withoutDefault(patterns[0]), unpackingMessage, fix, remedy)
	}
}

// readsVariablesByName finds locals(), vars() and eval, which would miss the variables that subscripts replace.
func (t *port) readsVariablesByName(lambda *syntax.Node) bool {
	return slices.ContainsFunc(t.builtinCalls("locals", "vars", "eval"), func(call *syntax.Node) bool {
		return lambda.Contains(call.Span) && (len(call.Args) == 0 || call.Target.Name == "eval" && len(call.Args) == 1)
	})
}

// doubtAboutSubscripts says why a lambda that indexes its argument may not do what it did by unpacking it, or is empty.
func (t *port) doubtAboutSubscripts(lambda, pattern *syntax.Node) string {
	for part := range pattern.Descendants() {
		if !part.Is(syntax.List) || t.soleVariable(part) != nil {
			continue
		}
		passed := t.infer().bound(part)
		if passed.mayLackIndex || passed.is(dict) {
			return "What is passed has no positions. Make it a tuple first, or unpack it in a def."
		}
		if passed.is(list) && t.isKeptByInnerLambda(lambda, part) {
			return "An inner lambda would read the list when it is called, and see its changes. Unpack it in a def."
		}
	}
	if slices.ContainsFunc(t.usesOfFunction(lambda), t.catchesValueError) {
		return "The ValueError for a tuple of another length is caught, and subscripts do not raise it. Unpack it in a def."
	}
	return ""
}

// isKeptByInnerLambda reports whether one of a pattern's variables is read by an inner lambda that may be called later.
func (t *port) isKeptByInnerLambda(lambda, pattern *syntax.Node) bool {
	isReadLater := func(use *syntax.Node) bool {
		inner := use.Enclosing(syntax.Lambda)
		return inner != lambda && callTaking(inner) == nil
	}
	return slices.ContainsFunc(pattern.Args, func(variable *syntax.Node) bool {
		return variable.Is(syntax.Var) && slices.ContainsFunc(t.uses(variable), isReadLater)
	})
}

func (t *port) catchesValueError(n *syntax.Node) bool {
	namesIt := func(clause *syntax.Node) bool {
		return clause.Form == form.ExceptClause && len(clause.Body) > 1 && strings.Contains(t.file.Source(caughtBy(clause)), "ValueError")
	}
	for ; n.Parent != nil; n = n.Parent {
		if outer := n.Parent; outer.Form == form.TryStatement && n == outer.Body[0] && slices.ContainsFunc(outer.Body, namesIt) {
			return true
		}
	}
	return false
}

func (t *port) withoutDefault(pattern *syntax.Node) edit.Span {
	span := pattern.Span
	if pattern.Value != nil {
		span.End = span.Start + strings.LastIndexByte(string(t.Text[span.Start:pattern.Value.Start]), ')') + 1
	}
	return span
}

// soleVariable returns the name in (a), which unpacks nothing, or nil.
func (t *port) soleVariable(pattern *syntax.Node) *syntax.Node {
	for pattern.Is(syntax.List) && t.isParenthesized(pattern) {
		pattern = pattern.Args[0]
	}
	if pattern.Is(syntax.Var) {
		return pattern
	}
	return nil
}

// namesFor names each of a function's patterns after its variables. An inner function's names differ from those around it.
func (t *port) namesFor(function *syntax.Node) []string {
	return remembered(t.parameterNames, function, func() []string { return t.chooseNames(function) })
}

func (t *port) chooseNames(function *syntax.Node) (names []string) {
	var taken []string
	for outer := function.Enclosing(syntax.Lambda); outer != nil; outer = outer.Enclosing(syntax.Lambda) {
		taken = append(taken, t.namesFor(outer)...)
	}
	for _, pattern := range function.Args {
		if !pattern.Is(syntax.List) {
			continue
		}
		if sole := t.soleVariable(pattern); sole != nil {
			names = append(names, sole.Name)
			continue
		}
		name := t.freshName(function, nameOfPattern(pattern))
		for slices.Contains(taken, name) || slices.Contains(names, name) {
			name = t.freshName(function, name+"_")
		}
		names = append(names, name)
	}
	return names
}

func nameOfPattern(pattern *syntax.Node) string {
	var parts []string
	for _, item := range pattern.Args {
		parts = append(parts, item.Name)
	}
	const longest = 16
	switch joined := strings.Join(parts, "_"); {
	case joined == "k_v":
		return "kv"
	case len(parts) == 2 && len(joined) <= longest && !slices.Contains(parts, "") && !slices.Contains(parts, "_"):
		return joined
	case len(parts) == 2:
		return "pair"
	}
	return "item"
}

// subscripts returns the edits that read a pattern's variables from the whole.
func (t *port) subscripts(pattern *syntax.Node, whole string) (edits []edit.Edit) {
	if pattern.Is(syntax.Var) {
		// Of two with one name, such as _, the last counts.
		if namesakes := t.file.DeclarationsBeside(pattern); namesakes[len(namesakes)-1] == pattern {
			for _, use := range t.uses(pattern) {
				edits = append(edits, edit.Replace(use.Span, whole))
			}
		}
		return edits
	}
	if t.isParenthesized(pattern) {
		return t.subscripts(pattern.Args[0], whole)
	}
	for i, item := range pattern.Args {
		edits = append(edits, t.subscripts(item, fmt.Sprintf("%s[%d]", whole, i))...)
	}
	return edits
}

// spellPattern writes a pattern on one line, without its outer parentheses.
func (t *port) spellPattern(pattern *syntax.Node) string {
	if t.isParenthesized(pattern) {
		return t.spellPattern(pattern.Args[0])
	}
	var items []string
	for _, item := range pattern.Args {
		if sole := t.soleVariable(item); sole != nil {
			items = append(items, sole.Name)
		} else {
			items = append(items, "("+t.spellPattern(item)+")")
		}
	}
	if len(items) == 1 {
		return items[0] + ","
	}
	return strings.Join(items, ", ")
}
