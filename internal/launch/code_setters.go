package launch

import (
	"slices"

	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

// useOf returns where a collection's entries are used: where it stands, or at the one use of its variable.
func (r codeReader) useOf(collection *syntax.Node) *syntax.Node {
	use := collection.Outer()
	if variable := constantHolding(use); variable != nil {
		if uses := r.Uses(variable); len(uses) == 1 && !r.IsUsedElsewhere(variable) {
			use = uses[0].Outer()
		}
	}
	if view := use.Selected(); view != nil && view.Name == "items" {
		return view.Applied()
	}
	return use
}

// setterInLoopOver returns the call that sets a collection's entries one by one, or nil.
func (r codeReader) setterInLoopOver(collection *syntax.Node) *syntax.Node {
	use := r.useOf(collection)
	loop := use.Parent
	if method := use.Selected(); method != nil && syntax.IsOneOf(method.Name, "foreach forEach foldLeft") {
		loop = method.Applied().Applied()
	} else if !loop.IsForm(form.ForStatement) {
		return nil
	}
	for n := range loop.Descendants() {
		isSetter := n.Is(syntax.Call) && n.Target.Is(syntax.Select) && syntax.IsOneOf(n.Target.Name, setters)
		if isSetter && len(n.Args) == 2 && !n.Args[0].Is(syntax.String) {
			return n
		}
	}
	return nil
}

// setterInHelper returns the call by which a function of the project sets the key that it is given, and the argument after the key.
func (r codeReader) setterInHelper(key *syntax.Node) (setter, value *syntax.Node) {
	call := key.Parent
	position := slices.Index(call.Args, key)
	if !call.Is(syntax.Call) || position < 0 || position+1 == len(call.Args) {
		return nil, nil
	}
	helper, value := r.DefinitionOf(call.Target), call.Args[position+1]
	if !helper.Is(syntax.Func) {
		return nil, nil
	}
	if len(helper.Args) > 0 && helper.Args[0].Name == "self" {
		position++
	}
	if position >= len(helper.Args) {
		return nil, nil
	}
	for _, use := range r.Uses(helper.Args[position]) {
		if inner := use.Parent; inner.Is(syntax.Call) && inner.Arg(0, "") == use && syntax.IsOneOf(inner.Target.Name, setters) {
			return inner, value
		}
	}
	return nil, nil
}

// setterTaking returns the call of setAll or config that a collection is handed to, or nil.
func (r codeReader) setterTaking(collection *syntax.Node) *syntax.Node {
	argument := r.useOf(collection)
	if argument.Parent.Is(syntax.NamedArg) {
		argument = argument.Parent
	}
	if call := argument.Parent; call.Is(syntax.Call) && call.Target.Is(syntax.Select) && syntax.IsOneOf(call.Target.Name, "setAll config") {
		return call
	}
	return nil
}
