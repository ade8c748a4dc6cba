package python

import (
	"slices"

	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

const (
	// writers are the functions and methods that write to the terminal.
	writers = "print show printSchema explain pprint print_exc print_stack"
	// mutators change a list, a dictionary or a set in place.
	mutators = "pop popitem popleft append extend insert remove sort reverse clear update setdefault add discard"
)

// partsOf cuts a print before each item that needs the earlier ones to be written already.
// The statement wrote each item before it computed the next, and the function computes them all first.
func (t *port) partsOf(p printing) (parts []printing) {
	rest := p
	for i := 1; i < len(rest.items); i++ {
		if t.isShown(p) && t.mayPrint(rest.items[i], map[*syntax.Node]bool{}) || t.mayChange(rest.items[i], rest.items[:i]) {
			part := rest
			part.items, part.isOpen = rest.items[:i], true
			parts = append(parts, part)
			rest.items, i = rest.items[i:], 0
		}
	}
	return append(parts, rest)
}

// mayPrint reports whether the file shows that computing a node writes to the terminal.
func (t *port) mayPrint(root *syntax.Node, seen map[*syntax.Node]bool) bool {
	for n := range root.Descendants() {
		if n.Form == form.PrintStatement || n.Is(syntax.Call) && t.callMayPrint(n, seen) {
			return true
		}
	}
	return false
}

func (t *port) callMayPrint(call *syntax.Node, seen map[*syntax.Node]bool) bool {
	if syntax.IsOneOf(call.Target.Name, writers) || method(call) == "write" && t.isTerminal(call.Target.Target) {
		return true
	}
	return slices.ContainsFunc(t.file.All(syntax.Func), func(function *syntax.Node) bool {
		if function.Name != call.Target.Name || seen[function] {
			return false
		}
		seen[function] = true
		return t.mayPrint(function, seen)
	})
}

// mayChange reports whether an item calls a mutator of one of the earlier items.
func (t *port) mayChange(item *syntax.Node, earlier []*syntax.Node) bool {
	for call := range item.Descendants() {
		isEarlier := func(other *syntax.Node) bool { return t.file.Source(other) == t.file.Source(call.Target.Target) }
		if syntax.IsOneOf(method(call), mutators) && slices.ContainsFunc(earlier, isEarlier) {
			return true
		}
	}
	return false
}
