package hosted

import (
	"slices"
	"strings"

	"sparklift/internal/source"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

// tracer follows what a sink is given back to where it is written, in whichever file.
type tracer struct {
	*assembler
	followed map[visit]bool
	// yield takes each string that is found.
	yield func(text)
	// reached, if set, is told of each parameter and each member of a class to which other files may give a string.
	reached func(inlet, route)
}

func newTracer(f *syntax.File) tracer {
	return tracer{assembler: newAssembler(f), followed: map[visit]bool{}}
}

// inlet is a parameter, or a class and the name of its member.
type inlet struct {
	declaration *syntax.Node
	member      string
}

// follow yields each string that n may be.
func (t *tracer) follow(n *syntax.Node, r route) {
	if n = n.Bare(); n == nil || t.followed[r.at(n)] || r.picks.count() > maxPicks || r.in.depth() > maxCalls {
		return
	}
	t.followed[r.at(n)] = true
	if t.followCollection(n, r) || t.followMember(n, r) {
		return
	}
	if choices := choicesOf(n); choices != nil {
		t.followAll(choices, r.choosingIn(n))
		return
	}
	declaration := t.DefinitionOf(n.Callee())
	switch {
	case declaration.IsForm(form.EnumConstant):
		t.followObject(declaration, r)
	case isGetterCall(n, declaration):
		field := strings.TrimPrefix(n.Target.Name, "get")
		t.follow(n.Target.Target, r.picking(byField, strings.ToLower(field[:1])+field[1:]).loosened())
	case declaration.Is(syntax.Func), declaration.Is(syntax.Var) && !n.Is(syntax.Call) && !isFieldOfValue(n, declaration):
		t.followDeclared(declaration, n, r)
	case declaration.Is(syntax.Var) && t.followApplied(declaration, n, r), t.followObject(n, r), t.followLibrary(n, r):
	case r.picks == "":
		t.yield(text{[]*syntax.Node{n}, r})
	case !r.wantsField(): // the string may not be the one that is picked
		t.yield(text{[]*syntax.Node{n}, r.loosened()})
	}
}

func (t *tracer) followAll(nodes []*syntax.Node, r route) {
	for _, n := range nodes {
		t.follow(n, r)
	}
}

// followApplied is for a variable that is called: a lambda, or one of Scala's collections.
func (t *tracer) followApplied(variable, call *syntax.Node, r route) bool {
	switch {
	case !call.Is(syntax.Call):
		return false
	case variable.Value.Is(syntax.Lambda):
		r.in = invoke(variable.Value, call, r.in)
		t.followAll(returnedBy(variable.Value), r.sharedBy(t.sharingOf(variable, call.Target, true)))
	case len(call.Args) == 1 && call.File().Language == source.Scala:
		t.follow(call.Target, t.indexedBy(call.Args[0], r))
	default:
		return false
	}
	return true
}

// followLibrary goes through the calls that fill a template, lay it out or join its pieces, unless the text is written in place.
func (t *tracer) followLibrary(n *syntax.Node, r route) bool {
	if passed := t.passedOnBy(n); passed != nil {
		t.follow(passed, r)
		return true
	}
	if t.isText(n, 0) {
		return false
	}
	if pieces := piecesOf(n); pieces != nil {
		t.followAll(pieces, r.toPiece())
		return true
	}
	outer := r.format
	template := t.unwrap(n, &r.treatment)
	if template == nil {
		return false
	}
	if r.format != outer {
		r.format.args = nil // another use of the template may fill it otherwise
	}
	others := slices.DeleteFunc(slices.Collect(n.Children()), func(child *syntax.Node) bool { return child.Contains(template.Span) })
	t.follow(template, r.filledBy(others))
	return true
}

// passedOnBy returns the value whose text, or whose statements, a call gives unchanged.
func (t *tracer) passedOnBy(call *syntax.Node) *syntax.Node {
	method := call.Callee()
	if !method.Is(syntax.Select) {
		if call.Is(syntax.Call) && syntax.IsOneOf(method.Name, "str list tuple sorted reversed") {
			return call.Arg(0, "")
		}
		return nil
	}
	separator, _, _ := t.PlainString(call.Arg(0, "sep"))
	trimsVariable := syntax.IsOneOf(method.Name, "trim strip") && method.Target.Is(syntax.Ident) && len(call.Args) == 0
	if syntax.IsOneOf(method.Name, keepsMembers) || trimsVariable || method.Name == "split" && separator == ";" {
		return method.Target
	}
	return nil
}

const keepsMembers = "toString result values items iteritems itervalues entrySet toList toSeq toArray toMap stream asScala par " +
	"reverse distinct filter filterNot"

// piecesOf returns the strings, or the collection of them, that an expression puts together.
func piecesOf(n *syntax.Node) []*syntax.Node {
	switch callee := n.Callee(); {
	case isSum(n):
		return []*syntax.Node{n.Target, n.Value}
	case !callee.Is(syntax.Select):
	case callee.Name == "mkString":
		return []*syntax.Node{callee.Target}
	case callee.Dotted() == "String.join" && len(n.Args) == 2, callee.Name == "join" && callee.Target.Is(syntax.String):
		return n.Args[max(0, len(n.Args)-1):]
	}
	return nil
}

// followDeclared yields the strings that a use of a variable or a function may be.
func (t *tracer) followDeclared(declaration, use *syntax.Node, r route) {
	r = r.sharedBy(t.sharingOf(declaration, use.Callee(), true))
	if declaration.Is(syntax.Func) {
		r.in = invoke(declaration, use, r.in)
		results := returnedBy(declaration)
		if len(results) > 1 {
			r = r.choosingIn(declaration)
		}
		t.followAll(results, r)
		return
	}
	wasFollowed := t.followed[r.at(declaration)]
	t.followed[r.at(declaration)] = true
	var values []value
	if t.ConstantNamed(use) != nil {
		values = []value{{declaration.Value, r}}
	} else if !wasFollowed {
		values = t.valuesOf(declaration, use, r)
	}
	if len(values) > 1 && !declaration.Has(syntax.Param) {
		for i := range values {
			values[i].route = values[i].choosingIn(declaration.Scope())
		}
	}
	u := t.usageOf(declaration)
	if !wasFollowed {
		t.followStored(u.stored, r)
	}
	switch {
	case len(u.appended) == 0 || len(values) == 1 && isCollection(values[0].Node):
		for _, value := range values {
			t.follow(value.Node, value.route)
		}
		t.followAll(u.appended, r)
	case wasFollowed:
	case len(values) == 1:
		if r = values[0].route; len(u.sinks) > 1 {
			r.shared = alwaysShared
		}
		t.yield(text{append([]*syntax.Node{values[0].Node}, u.appended...), r})
	default:
		t.followAll(u.appended, r.toPiece())
		for _, value := range values {
			t.follow(value.Node, value.toPiece())
		}
	}
}

// choicesOf returns the branches of a condition, or the members of a collection.
func choicesOf(n *syntax.Node) []*syntax.Node {
	switch {
	case n.Is(syntax.List):
		return n.Args
	case n.Is(syntax.Unary) && n.Name == "*", n.Is(syntax.Cast), n.Is(syntax.Return):
		return []*syntax.Node{n.Value}
	case n.Is(syntax.Call) && syntax.IsOneOf(n.Target.Name, listsMembers):
		return n.Args
	case n.Is(syntax.Index):
		return []*syntax.Node{n.Target}
	case n.IsForm(form.Dictionary, form.ArrayInitializer, form.Set):
		return n.Body
	case n.IsForm(form.Comprehension, form.BareComprehension, form.TryExpression):
		return n.Body[:min(1, len(n.Body))]
	case n.IsForm(form.Pair, form.ArrayCreationExpression), n.Is(syntax.Block) && len(n.Body) > 0:
		return n.Body[max(0, len(n.Body)-1):]
	case n.Form == form.ConditionalExpression && len(n.Body) == 3:
		return []*syntax.Node{n.Body[0], n.Body[2]}
	case n.IsForm(form.IfExpression, form.TernaryExpression) && len(n.Body) > 1:
		return n.Body[1:]
	case n.Form == form.MatchExpression && len(n.Body) == 2:
		return n.Body[1].Body
	}
	return nil
}

type value struct {
	*syntax.Node
	route
}

// valuesOf returns what a variable or a parameter may be given.
func (t *tracer) valuesOf(variable, use *syntax.Node, r route) (values []value) {
	add := func(r route, nodes ...*syntax.Node) {
		for _, n := range nodes {
			if n != nil {
				values = append(values, value{n, r})
			}
		}
	}
	switch {
	case variable.Has(syntax.Param):
		return t.argumentsOf(variable, r)
	case variable.Value == nil && isBound(variable):
		return boundTo(variable, r)
	case variable.File().Language == source.Python:
		for _, other := range variable.File().DeclarationsBeside(variable) {
			if !other.Is(syntax.Var) {
				continue
			}
			shared := t.sharingOf(other, use, true)
			if other != variable && len(t.usageOf(other).appended) > 0 {
				shared = alwaysShared
			}
			if other.Has(syntax.Param) {
				values = append(values, t.argumentsOf(other, r.sharedBy(shared))...)
			} else {
				add(r.sharedBy(shared), other.Value)
			}
			t.followed[r.at(other)] = true
		}
	default:
		add(r, variable.Value)
		add(r, t.usageOf(variable).assigned...)
	}
	return values
}

// argumentsOf returns what the call that is being followed gives to a parameter, or else what all calls in its file do.
func (t *tracer) argumentsOf(parameter *syntax.Node, r route) (values []value) {
	function := parameter.Parent
	add := func(call *syntax.Node, r route) {
		arguments := argumentsFor(call, parameter)
		for _, argument := range arguments {
			values = append(values, value{argument, r.filledByOthers(call, arguments)})
		}
	}
	if parameter.Value != nil {
		values = append(values, value{parameter.Value, r})
	}
	for in := r.in; in != nil; in = in.caller {
		if in.function == function {
			r.in = in.caller
			add(in.call, r)
			return values
		}
	}
	if function.Is(syntax.Lambda) && !function.Parent.Is(syntax.Var) {
		return boundTo(parameter, r)
	}
	if isConstructor(function) {
		r = r.loosened()
	}
	if t.reached != nil {
		t.reached(inlet{declaration: parameter}, r)
	}
	for _, call := range t.callsOf(function) {
		add(call, r.throughCall(call, function))
	}
	return values
}

// filledByOthers notes a call's other arguments, which its function may put into the text.
func (r route) filledByOthers(call *syntax.Node, texts []*syntax.Node) route {
	if r.format == nil && r.markers == nil {
		return r
	}
	holdsText := func(arg *syntax.Node) bool { return slices.Contains(texts, arg) || slices.Contains(texts, arg.Value) }
	return r.filledBy(slices.DeleteFunc(slices.Clone(allArguments(call)), holdsText))
}

// callsOf returns the calls, in its own file, of a function, a named lambda or a constructor.
func (t *tracer) callsOf(function *syntax.Node) (calls []*syntax.Node) {
	if isConstructor(function) {
		return slices.DeleteFunc(constructions(function.File()), func(call *syntax.Node) bool { return t.constructorOf(call) != function })
	}
	if function.Is(syntax.Lambda) {
		function = function.Parent
	}
	for _, use := range t.Uses(function) {
		if call := use.CallOf(); call != nil {
			calls = append(calls, call)
		}
	}
	return calls
}

func returnedBy(function *syntax.Node) (results []*syntax.Node) {
	if function.Is(syntax.Lambda) {
		return function.File().ResultsOf(function)
	}
	if function.File().Language == source.Scala {
		results = append(results, function.Value)
	}
	for n := range function.Descendants() {
		if n.Is(syntax.Return) && n.Enclosing(syntax.Func) == function {
			results = append(results, n.Value)
		}
	}
	return results
}
