package hosted

import (
	"slices"
	"strconv"
	"strings"

	"sparklift/internal/source"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

// A collection is followed as if it were each of its members. Only the entry of a dictionary and the item of a tuple are picked out.

const (
	listsMembers = "Seq List Array Vector Set Map ListMap ListBuffer ArrayBuffer Some Option asList of dict OrderedDict"
	// visitsMembers are the methods that give each member to a function, and keep none.
	visitsMembers = "foreach forEach map flatMap"
)

func isCollection(n *syntax.Node) bool {
	return n.Is(syntax.List) || n.Is(syntax.Call) && syntax.IsOneOf(n.Target.Name, listsMembers)
}

// followCollection reports whether n makes or reads a collection in a way that it has followed.
func (t *tracer) followCollection(n *syntax.Node, r route) bool {
	position, rest, picksPosition := r.pickPosition()
	switch {
	case n.Form == form.Pair && len(n.Body) == 2:
		t.followEntry(n.Body[0], n.Body[1], r)
	case n.Is(syntax.Binary) && n.Name == "->":
		t.followEntry(n.Target, n.Value, r)
	case n.Is(syntax.NamedArg):
		t.followEntry(n, n.Value, r)
	case picksPosition && t.isRow(n, position):
		t.follow(n.Arg(position, ""), rest)
	case n.Is(syntax.Index) && len(n.Args) == 1:
		t.follow(n.Target, t.indexedBy(n.Args[0], r))
	case n.Is(syntax.Binary) && n.Name == "++": // which also joins strings
		t.followAll([]*syntax.Node{n.Target, n.Value}, r.toPiece())
	case n.Is(syntax.Binary) && syntax.IsOneOf(n.Name, "or :+ +: ::"):
		t.followAll([]*syntax.Node{n.Target, n.Value}, r)
	case n.Is(syntax.Ident) && n.Name == "_" && n.File().Language == source.Scala:
		t.follow(visitedBy(placeholderFunction(n)), r)
	case n.Is(syntax.Select) && syntax.IsOneOf(n.Name, "_1 _2 _3 _4"):
		t.follow(n.Target, r.pickingPosition(int(n.Name[1]-'1')))
	default:
		return n.Is(syntax.Call) && t.followCollectionCall(n, r)
	}
	return true
}

// isRow tells a tuple, or a list that is used as one, from a list of those.
func (t *tracer) isRow(n *syntax.Node, position int) bool {
	return n.IsForm(form.Tuple, form.TupleExpression, form.ExpressionList) || n.Is(syntax.List) && t.isText(n.Arg(position, ""), 0)
}

func (t *tracer) followCollectionCall(call *syntax.Node, r route) bool {
	position, rest, picksPosition := r.pickPosition()
	name, isMethod := call.Target.Name, call.Target.Is(syntax.Select)
	const readsMembers = "enumerate zip get getOrElse getOrDefault getValue map flatMap"
	if !syntax.IsOneOf(name, readsMembers) || t.DefinitionOf(call.Target).Is(syntax.Func) {
		return false
	}
	switch {
	case name == "enumerate" && picksPosition:
		t.follow(call.Arg(position-1, ""), rest)
	case name == "zip" && picksPosition && !isMethod:
		t.follow(call.Arg(position, ""), rest)
	case !isMethod:
		return false
	case name == "getOrElse" && len(call.Args) == 1:
		t.followAll([]*syntax.Node{call.Target.Target, call.Args[0]}, r)
	case name == "getValue":
		t.follow(call.Target.Target, r.pickingPosition(1))
	case strings.HasPrefix(name, "get") && len(call.Args) > 0:
		t.follow(call.Target.Target, t.indexedBy(call.Args[0], r))
		t.follow(call.Arg(1, "default"), r)
	case name == "zip" || len(call.Args) != 1:
		return false
	case call.Args[0].Is(syntax.Lambda):
		t.followAll(returnedBy(call.Args[0]), r)
	default: // as in map(_.trim)
		t.follow(call.Args[0], r)
	}
	return true
}

// indexedBy returns the route to what an index is applied to.
func (t *tracer) indexedBy(index *syntax.Node, r route) route {
	if key, _, isKnown := t.PlainString(index); isKnown {
		return r.picking(byKey, key)
	}
	if position, err := strconv.Atoi(index.Name); err == nil && index.Is(syntax.Number) {
		return r.pickingPosition(position)
	}
	return r
}

// followEntry takes an entry of a dictionary. Its key is nil if that is not known.
func (t *tracer) followEntry(key, value *syntax.Node, r route) {
	if position, rest, ok := r.pickPosition(); ok {
		t.follow([]*syntax.Node{key, value}[min(position, 1)], rest)
		return
	}
	written, _, isKnown := t.PlainString(key)
	if key.Is(syntax.NamedArg) {
		written, isKnown = key.Name, true
	}
	if wanted, rest, picksKey := r.pick(byKey); !picksKey || !isKnown || written == wanted {
		t.follow(value, rest)
	}
}

// entry is what the program stores in a collection after it has made it. A list's has no key.
type entry struct{ key, value *syntax.Node }

// storedBy returns what a use of a variable stores in it.
func storedBy(use *syntax.Node) (stored entry, ok bool) {
	if index := use.Parent; index.Is(syntax.Index) && index.Target == use && index.IsAssigned() && index.Parent.Is(syntax.Assign) {
		return entry{index.Arg(0, ""), index.Parent.Value}, true
	}
	method := use.Selected()
	if method == nil {
		return entry{}, false
	}
	switch call := method.CallOf(); {
	case call == nil:
	case method.Name == "put" && len(call.Args) == 2:
		return entry{call.Args[0], call.Args[1]}, true
	case syntax.IsOneOf(method.Name, "add addAll extend") && len(call.Args) == 1:
		return entry{value: call.Args[0]}, true
	}
	return entry{}, false
}

func (t *tracer) followStored(stored []entry, r route) {
	for _, e := range stored {
		if e.key == nil {
			t.follow(e.value, r)
		} else {
			t.followEntry(e.key, e.value, r)
		}
	}
}

// isBound reports whether a variable takes its value from a loop, a pattern or the caller of a lambda.
func isBound(variable *syntax.Node) bool {
	return isLoopVariable(variable) || variable.Parent.Is(syntax.List) || variable.Parent.IsForm(form.CaseClause, form.CaseClassPattern)
}

// boundTo returns the collection or the tuple that such a variable is taken from.
func boundTo(variable *syntax.Node, r route) []value {
	for pattern := variable.Parent; pattern.Is(syntax.List) || pattern.Form == form.CaseClassPattern; pattern = pattern.Parent {
		position := slices.Index(pattern.Args, variable)
		if variable = pattern; pattern.Is(syntax.List) {
			r = r.pickingPosition(position)
		} else if fields := parametersOf(pattern.File().DefinitionOf(pattern.Target)); position < len(fields) {
			r = r.picking(byField, fields[position].Name).loosened()
		} else if pattern.Target.Name != "Some" {
			return nil
		}
	}
	var from *syntax.Node
	switch binder := variable.Parent; {
	case isLoopVariable(variable):
		from = binder.Body[1]
	case binder.Is(syntax.Assign), binder.Form == form.PatternDefinition:
		from = binder.Value
	case binder.Form == form.CaseClause:
		from, r = matchedBy(binder.Parent, r)
	case binder.Is(syntax.Lambda):
		if from = visitedBy(binder); len(binder.Args) > 1 { // Java gives a map's key and value apart
			r = r.pickingPosition(slices.Index(binder.Args, variable))
		}
	}
	if from == nil {
		return nil
	}
	return []value{{from, r}}
}

// matchedBy returns what the cases of Scala's match, foreach or foldLeft take apart.
func matchedBy(cases *syntax.Node, r route) (*syntax.Node, route) {
	user := cases.Parent
	if user.Form == form.MatchExpression {
		return user.Body[0], r
	}
	if user.Is(syntax.Call) && user.Target.Is(syntax.Call) && user.Target.Target.Name == "foldLeft" {
		if position, rest, ok := r.pickPosition(); ok && position == 1 {
			return user.Target.Target.Target, rest
		}
	}
	return visitedBy(cases), r
}

func isLoopVariable(variable *syntax.Node) bool {
	loop := variable.Parent
	isLoop := loop.IsForm(form.ForStatement, form.ForInClause, form.EnhancedForStatement, form.Enumerator)
	return isLoop && len(loop.Body) > 1 && loop.Body[0] == variable
}

// loopedOver returns the collection of a loop's variable, or of a lambda's parameter.
func loopedOver(variable *syntax.Node) *syntax.Node {
	if variable.Has(syntax.Param) {
		return visitedBy(variable.Parent)
	}
	return variable.Parent.Body[1]
}

// visitedBy returns the collection whose members a function is given where it is written, or nil.
func visitedBy(function *syntax.Node) *syntax.Node {
	if function == nil || !function.Parent.Is(syntax.Call) || function.Parent.Arg(0, "") != function {
		return nil
	}
	switch each := function.Parent; {
	case !syntax.IsOneOf(each.Target.Name, visitsMembers):
	case len(each.Args) == 2: // Python's map, and that of a pool of threads
		return each.Args[1]
	case each.Target.Is(syntax.Select):
		return each.Target.Target
	}
	return nil
}

// placeholderFunction returns the argument of which Scala's _ makes a function, or nil.
func placeholderFunction(placeholder *syntax.Node) *syntax.Node {
	for n := placeholder.Parent; n != nil && n.Parent != nil; n = n.Parent {
		if n.Parent.Is(syntax.Call) && n.Parent.Target != n && syntax.IsOneOf(n.Parent.Target.Name, visitsMembers) {
			return n
		}
	}
	return nil
}
