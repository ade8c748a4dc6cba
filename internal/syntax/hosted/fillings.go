package hosted

import (
	"slices"
	"strings"

	"sparklift/internal/syntax"
	"sparklift/internal/syntax/sql"
)

// FillingsOf follows the holes of n's text through the project's variables, functions and callers.
func (h host) FillingsOf(n *sql.Node) (texts []string, complete bool) {
	at := h.siteOf(n)
	if len(at.text.parts) == 0 {
		return nil, true
	}
	found, seen := h.fillings[at.text.parts[0]]
	if !seen {
		found = h.findFillings(at.text)
		h.fillings[at.text.parts[0]] = found
	}
	return found.texts, found.complete
}

// fillings are the strings that a text's holes are made from, in lower case.
type fillings struct {
	texts    []string
	complete bool
}

func (f *frames) findFillings(t text) (found fillings) {
	a := newAssembler(f.File)
	a.literals = map[*syntax.Node]bool{}
	a.assemble(sink{text: t})
	visited := map[*syntax.Node]bool{nil: true}
	for pending := slices.Concat(t.parts, t.fillers); len(pending) > 0; {
		n := pending[0]
		if pending = pending[1:]; visited[n] {
			continue
		}
		if visited[n] = true; len(visited) > maxSteps {
			return found
		}
		if n.Is(syntax.String) && !a.literals[n] {
			found.texts = append(found.texts, strings.ToLower(n.File().Source(n)))
		}
		pending = slices.AppendSeq(pending, n.Children())
		if n.Is(syntax.Ident) || n.Is(syntax.Select) {
			pending = append(pending, a.sourcesOf(n)...)
		}
	}
	found.complete = true
	return found
}

// sourcesOf returns the code that may give a name its value.
func (f *follower) sourcesOf(name *syntax.Node) (sources []*syntax.Node) {
	switch definition := f.DefinitionOf(name); {
	case definition.Is(syntax.Func):
		return []*syntax.Node{definition.Value}
	case definition.Is(syntax.Var):
		return f.sourcesOfVariable(definition)
	case definition != nil || !name.Is(syntax.Select):
		return nil
	}
	// A member that does not resolve may be any of its name in the file.
	for _, use := range name.File().Named(name.Name) {
		if use.IsAssigned() {
			sources = append(sources, use.Parent.Value)
		}
	}
	for _, method := range name.File().All(syntax.Func) {
		if method.Name == name.Name {
			sources = append(sources, method.Value)
		}
	}
	return sources
}

func (f *follower) sourcesOfVariable(variable *syntax.Node) []*syntax.Node {
	var sources []*syntax.Node
	for _, use := range f.Uses(variable) {
		sources = append(sources, givenTo(use)...)
	}
	for _, declaration := range variable.File().DeclarationsBeside(variable) {
		sources = append(sources, declaration.Value)
	}
	switch {
	case variable.Has(syntax.Param) && variable.Parent.Is(syntax.Func):
		for _, caller := range callersAnywhere(variable.Parent) {
			sources = append(sources, argumentFor(caller.CallOf(), variable))
		}
	case variable.Has(syntax.Param), isLoopVariable(variable):
		sources = append(sources, loopedOver(variable))
	}
	return sources
}

// givenTo returns what a use of a variable may put into it or into its members.
func givenTo(use *syntax.Node) []*syntax.Node {
	if use.Parent.Is(syntax.Index) && use.Parent.Target == use {
		use = use.Parent
	}
	if use.IsAssigned() {
		return []*syntax.Node{use.Parent.Value}
	}
	var values []*syntax.Node
	for method := use.Selected(); method != nil && syntax.IsOneOf(method.Name, addsMembers); method = method.Applied().Selected() {
		values = append(values, method.Applied().Args...)
	}
	return values
}

const addsMembers = "append appendAll extend insert add addAll put update setdefault"
