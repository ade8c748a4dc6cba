package hosted

import (
	"slices"
	"strings"

	"sparklift/internal/source"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

// allArguments also returns those of Scala's later lists, and those of a constant of Java's enum.
func allArguments(call *syntax.Node) []*syntax.Node {
	if call.Form == form.EnumConstant {
		return call.Body
	}
	arguments := call.Args
	for next := call.CallOf(); next != nil && call.File().Language == source.Scala; next = next.CallOf() {
		arguments = slices.Concat(arguments, next.Args)
	}
	return arguments
}

func positionOf(parameter *syntax.Node) int {
	owner := parameter.Parent
	if !parameter.Has(syntax.Param) {
		owner = parameter.Scope()
	}
	parameters := parametersOf(owner)
	position := slices.Index(parameters, parameter)
	if position >= 0 && parameter.File().Language == source.Python && syntax.IsOneOf(parameters[0].Name, "self cls") {
		position--
	}
	return position
}

// argumentFor returns what a call gives to a parameter of the function that it calls.
func argumentFor(call, parameter *syntax.Node) *syntax.Node {
	if call == nil {
		return nil
	}
	return (&syntax.Node{Args: allArguments(call)}).Arg(positionOf(parameter), parameter.Name)
}

// argumentsFor is argumentFor for a parameter that may take any number of them.
func argumentsFor(call, parameter *syntax.Node) []*syntax.Node {
	if arguments, first := allArguments(call), positionOf(parameter); isVariadic(parameter) && 0 <= first && first < len(arguments) {
		return slices.DeleteFunc(slices.Clone(arguments[first:]), func(arg *syntax.Node) bool { return arg.Is(syntax.NamedArg) })
	}
	if argument := argumentFor(call, parameter); argument != nil {
		return []*syntax.Node{argument}
	}
	return nil
}

func isVariadic(parameter *syntax.Node) bool {
	f := parameter.File()
	switch f.Language {
	case source.Python:
		before := f.Text[:parameter.NameSpan.Start]
		return len(before) > 2 && before[len(before)-1] == '*' && before[len(before)-2] != '*'
	case source.Java:
		return strings.Contains(f.Source(parameter), "...")
	}
	return parameter.Type.IsForm(form.RepeatedParameterType)
}
