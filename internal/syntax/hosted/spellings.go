package hosted

import (
	"slices"
	"strings"

	"sparklift/internal/syntax"
)

// spelled is one value that a string or a path may have. A part that is not known stands as ${name}.
type spelled struct {
	text string
	// isContent marks what was read from the file whose path is text.
	isContent bool
}

// invocation binds a function's parameters to what one call gives them.
type invocation struct {
	function, call *syntax.Node
	arguments      map[*syntax.Node]*syntax.Node
	caller         *invocation
}

// invoke binds the arguments of a call, which may have several lists of them.
func invoke(function, call *syntax.Node, caller *invocation) *invocation {
	in := &invocation{function, call, map[*syntax.Node]*syntax.Node{}, caller}
	if !call.Is(syntax.Call) {
		return in
	}
	for _, parameter := range function.Args {
		in.arguments[parameter] = argumentFor(call, parameter)
	}
	return in
}

// argument returns what a parameter is bound to, and the invocation in which that is written.
func (in *invocation) argument(parameter *syntax.Node) (value *syntax.Node, caller *invocation, isBound bool) {
	for ; in != nil; in = in.caller {
		if in.function == parameter.Parent {
			return in.arguments[parameter], in.caller, true
		}
	}
	return nil, nil, false
}

// speller works out the names of tables and the paths of files.
type speller struct {
	*syntax.File
	// callersOf, if set, gives an unbound parameter the values of all these uses of its function.
	callersOf func(function *syntax.Node) []*syntax.Node
	// arguments, if set, are those that the script is run with.
	arguments []string
	active    map[*syntax.Node]bool
	steps     int
	// metFilter is set, if watchesFilters is, once a condition was seen that may skip some of several files.
	watchesFilters, metFilter bool
}

const (
	maxSpellings = 256
	maxSteps     = 20_000
)

func newSpeller(f *syntax.File, callersOf func(*syntax.Node) []*syntax.Node) *speller {
	return &speller{File: f, callersOf: callersOf, active: map[*syntax.Node]bool{}}
}

// placeholderFor names an unknown value after the variable that holds it.
func placeholderFor(n *syntax.Node) string {
	if n.Is(syntax.Index) && len(n.Args) == 1 && n.Args[0].Is(syntax.String) { // as in config["db"]
		return "${" + n.Target.Dotted() + "." + strings.Trim(n.File().Source(n.Args[0]), `"'{}`) + "}"
	}
	return "${" + n.Bare().Dotted() + "}"
}

func unknown(n *syntax.Node) []spelled { return []spelled{{text: placeholderFor(n)}} }

// spell returns at least one value.
func (s *speller) spell(n *syntax.Node, in *invocation) []spelled {
	if n.Is(syntax.NamedArg) {
		n = n.Value
	}
	if s.steps++; n.File() == nil || s.active[n] || s.steps > maxSteps {
		return unknown(nil)
	}
	s.active[n] = true
	defer delete(s.active, n)
	values := s.spellBare(n.Bare(), in)
	if len(values) == 0 || len(values) > maxSpellings {
		return unknown(n)
	}
	s.metFilter = s.metFilter || s.watchesFilters && s.maySkipSome(n.Bare(), values)
	return values
}

func (s *speller) spellAll(nodes []*syntax.Node, in *invocation) (values []spelled) {
	for _, n := range nodes {
		for _, value := range s.spell(n, in) {
			if !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
	}
	return values
}

func (s *speller) spellBare(n *syntax.Node, in *invocation) []spelled {
	if a := newAssembler(s.File); a.isText(n, 0) {
		a.value(n, treatment{shared: alwaysShared, home: n})
		return s.fillHoles(textOf(a.pieces), a.holes, in)
	}
	if argument, isKnown := s.scriptArgument(n); isKnown {
		return []spelled{{text: argument}}
	}
	if assignment := onlyAssignment(n); assignment != nil {
		return unlessOpaque(s.spell(assignment.Value, nil))
	}
	if choices := choicesOf(n); choices != nil {
		return s.chooseAmong(n, choices, in)
	}
	switch definition := s.DefinitionOf(n.Callee()); {
	case isSum(n):
		return concatenate(s.spell(n.Target, in), "", s.spell(n.Value, in))
	case n.Is(syntax.Binary) && n.Name == "/":
		return concatenate(s.spell(n.Target, in), "/", s.spell(n.Value, in))
	case n.Is(syntax.Binary) && n.Name == "%":
		return contentsOf(s.spell(n.Target, in))
	case n.Dotted() == "__file__":
		return []spelled{{text: "/" + n.File().Path}}
	case definition.Is(syntax.Func):
		return s.spellAll(returnedBy(definition), invoke(definition, n, in))
	case definition.Is(syntax.Var) && !n.Is(syntax.Call):
		return s.spellVariable(definition, n, in)
	case n.Is(syntax.Call), n.Is(syntax.New), n.Is(syntax.Select):
		return s.spellLibraryCall(n, in)
	}
	return nil
}

// chooseAmong takes a member of a collection only from one that is written out.
func (s *speller) chooseAmong(n *syntax.Node, choices []*syntax.Node, in *invocation) []spelled {
	values := s.spellAll(choices, in)
	if n.Is(syntax.Index) && len(values) == 1 && strings.HasPrefix(values[0].text, "${") && !values[0].isContent {
		return nil
	}
	return values
}

func (s *speller) fillHoles(text string, holes []hole, in *invocation) []spelled {
	values := []spelled{{}}
	for {
		before, index, after := cutPlaceholder(text, len(holes))
		if index < 0 {
			return concatenate(values, before, []spelled{{}})
		}
		filling := []spelled{{text: holes[index].placeholder()}}
		if holes[index].value != nil {
			filling = s.spell(holes[index].value, in)
		}
		values, text = concatenate(values, before, filling), after
	}
}

// concatenate joins each value with each other. Text around a file's content leaves it that file's content.
func concatenate(starts []spelled, separator string, ends []spelled) (joined []spelled) {
	if contents := contentsOf(slices.Concat(starts, ends)); len(contents) > 0 {
		return contents
	}
	if len(starts)*len(ends) > maxSpellings {
		return unknown(nil)
	}
	for _, start := range starts {
		for _, end := range ends {
			joined = append(joined, spelled{text: start.text + separator + end.text})
		}
	}
	return joined
}

func contentsOf(values []spelled) []spelled {
	return slices.DeleteFunc(slices.Clone(values), func(value spelled) bool { return !value.isContent })
}

func (s *speller) spellVariable(variable, use *syntax.Node, in *invocation) []spelled {
	if variable.Has(syntax.Param) && variable.Parent.Is(syntax.Func) {
		return unlessOpaque(s.spellParameter(variable, in))
	}
	return unlessOpaque(s.spellAll(s.assignedTo(variable, use), in))
}

// unlessOpaque drops a variable's value of which nothing is known, since the variable's own name says more.
func unlessOpaque(values []spelled) []spelled {
	if len(values) == 1 && !values[0].isContent && isOnePlaceholder(values[0].text) {
		return nil
	}
	return values
}

// onlyAssignment returns what gives Python's self.name its value, if its file has one such place and that is in its class.
func onlyAssignment(attribute *syntax.Node) *syntax.Node {
	if !attribute.Is(syntax.Select) || attribute.Target.Dotted() != "self" {
		return nil
	}
	written := slices.DeleteFunc(attribute.File().Named(attribute.Name), func(use *syntax.Node) bool {
		return !use.Is(syntax.Select) || !use.IsAssigned() && !use.Parent.Is(syntax.List)
	})
	if len(written) != 1 || !written[0].Parent.Is(syntax.Assign) || written[0].Target.Dotted() != "self" {
		return nil
	}
	if written[0].Enclosing(syntax.Class) != attribute.Enclosing(syntax.Class) {
		return nil
	}
	return written[0].Parent
}

func isOnePlaceholder(text string) bool {
	return strings.HasPrefix(text, "${") && strings.IndexByte(text, '}') == len(text)-1
}

func (s *speller) spellParameter(parameter *syntax.Node, in *invocation) (values []spelled) {
	argument, caller, isBound := in.argument(parameter)
	switch {
	case isBound && argument == nil:
		return s.spell(parameter.Value, nil)
	case isBound:
		return s.spell(argument, caller)
	case s.callersOf == nil:
		return nil
	}
	for _, use := range s.callersOf(parameter.Parent) {
		if call := use.CallOf(); call != nil {
			values = append(values, s.spellParameter(parameter, invoke(parameter.Parent, call, nil))...)
		} else if each := use.Parent; each.Is(syntax.Call) && each.Target.Is(syntax.Select) { // as in paths.foreach(run)
			values = append(values, s.spell(each.Target.Target, nil)...)
		}
	}
	return values
}

// assignedTo returns all that a use of a variable may hold. A nil stands for something that is not in view.
func (s *speller) assignedTo(variable, use *syntax.Node) []*syntax.Node {
	switch home := variable.File(); {
	case s.ConstantNamed(use) != nil:
		return []*syntax.Node{variable.Value}
	case variable.Has(syntax.Param):
		return []*syntax.Node{receiverOfLambda(variable.Parent)}
	case variable.Value == nil && isLoopVariable(variable):
		return []*syntax.Node{loopedOver(variable)}
	default:
		var values []*syntax.Node
		for _, declaration := range home.DeclarationsBeside(variable) {
			values = append(values, declaration.Value)
		}
		follower := newFollower(s.File)
		usage := follower.usageOf(variable)
		if len(usage.appended) > 0 {
			values = append(values, nil)
		}
		return slices.Concat(values, usage.assigned, usage.appended)
	}
}

// receiverOfLambda returns the collection or resource whose members a lambda is given, or nil.
func receiverOfLambda(lambda *syntax.Node) *syntax.Node {
	for lambda.Parent.Is(syntax.Block) {
		lambda = lambda.Parent
	}
	call := lambda.Parent
	switch {
	case !call.Is(syntax.Call):
		return nil
	case call.Target.Is(syntax.Call): // as in Using(resource) { ... }
		return call.Target.Arg(0, "")
	case call.Target.Is(syntax.Select) && syntax.IsOneOf(call.Target.Name, visitsMembers):
		return call.Target.Target
	}
	return nil
}
