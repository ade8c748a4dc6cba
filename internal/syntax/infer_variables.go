package syntax

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sparklift/internal/source"
	"sparklift/internal/syntax/form"
)

func (f *File) typeOfVariable(v *Node) Type {
	switch holder := v.Parent; {
	case v.Type != nil:
		if t := f.TypeOf(v.Type); t.Known() || f.Language != source.Python {
			t.Written = v.Type
			return t.instance()
		}
	case holder.Is(Lambda) && v.Has(Param):
		return f.parameterOfFunction(holder, slices.Index(holder.Args, v))
	case holder.Is(Func) && v.Has(Param) && f.Language == source.Python:
		return f.typeOfPythonParameter(holder, v)
	case v.Value == nil:
		return f.typeOfPatternVariable(v)
	}
	if t := f.TypeOf(v.Value); t.Known() || f.Language != source.Python || !v.Value.Is(Constant) {
		return t
	}
	// "model = None" only makes room for what a branch or function assigns later.
	for _, other := range f.declaredIn(v.Scope(), v.Name) {
		if t := f.TypeOf(other); t.Known() {
			return t.guessedIf(true)
		}
	}
	return Type{}
}

// typeOfPatternVariable knows the variables of loops, and those that take a tuple apart.
func (f *File) typeOfPatternVariable(v *Node) Type {
	holder := v.Parent
	switch {
	case holder.Form == form.TuplePattern && f.Language == source.Scala:
		if whole := f.typeOfPatternVariable(holder); strings.HasPrefix(whole.Name, "scala.Tuple") {
			return whole.Arg(slices.Index(holder.Args, v)).guessedIf(whole.Guessed)
		}
	case holder.Form == form.CaseClassPattern:
		return f.typeOfField(holder, slices.Index(holder.Args, v))
	case holder.Form == form.PatternDefinition:
		return f.TypeOf(cmp.Or(holder.Type, holder.Value))
	case holder.Form == form.PatternList && holder.Parent.Is(Assign):
		values := f.tupleGivenBy(holder.Parent.Value)
		isStarred := func(n *Node) bool { return n.Name == "*" && n.Is(Unary) }
		if values.Is(List) && len(values.Args) == len(holder.Args) && !slices.ContainsFunc(values.Args, isStarred) {
			return f.TypeOf(values.Args[slices.Index(holder.Args, v)])
		}
	case holder.Form == form.CaseClause && holder.Parent.Is(Lambda):
		return f.parameterOfFunction(holder.Parent, 0)
	case len(holder.Body) < 2 || holder.Body[0] != v:
	case holder.Form == form.Enumerator && strings.Contains(string(f.Text[v.End:holder.Body[1].Start]), "="):
		return f.TypeOf(holder.Body[1])
	case holder.Form == form.Enumerator, holder.Form == form.ForStatement, holder.Form == form.ForInClause:
		return elementOf(f.TypeOf(holder.Body[1]))
	}
	return Type{}
}

// tupleGivenBy looks into a call of a function that has one result.
func (f *File) tupleGivenBy(value *Node) *Node {
	value = value.Bare()
	if function := f.DefinitionOf(value.Callee()); value.Is(Call) && function.Is(Func) {
		if results := function.file.ResultsOf(function); len(results) == 1 && results[0] != nil {
			return results[0].Bare()
		}
	}
	return value
}

// typeOfField returns the type at a position of Scala's Some(x), or of a pattern of one of the project's case classes.
func (f *File) typeOfField(pattern *Node, position int) Type {
	class := f.DefinitionOf(pattern.Target)
	if class == nil && IsOneOf(pattern.Target.Name, "Some Success") {
		return elementOf(f.typeOfPatternVariable(pattern))
	}
	if !class.Is(Class) || len(class.file.DeclarationsBeside(class)) > 1 { // a companion may have its own unapply
		return Type{}
	}
	if fields := class.Parameters(0); len(fields) == len(pattern.Args) && position >= 0 {
		return f.TypeOf(fields[position])
	}
	return Type{}
}

// typeOfPythonParameter takes self from the class, and other parameters from the function's calls, if they agree.
func (f *File) typeOfPythonParameter(function, parameter *Node) (t Type) {
	position, guessed := slices.Index(function.Args, parameter), false
	if class := function.Scope(); class.Is(Class) {
		if position == 0 && parameter.Name == "self" {
			return Type{Class: class}
		}
		if position == 0 && parameter.Name == "cls" {
			return Type{Class: class, Static: true}
		}
		position--
		if function.Name == "__init__" {
			function = class
		}
	}
	uses := f.Uses(function)
	if len(uses) == 0 && f.hasFewImporters() {
		uses = Memo(f, "callers of "+strconv.Itoa(function.Start), func() []*Node {
			callers, _ := f.UsesElsewhere(function)
			return callers
		})
	}
	for _, use := range uses {
		argument := use.CallOf().Arg(position, parameter.Name)
		given := f.TypeOf(argument)
		guessed = guessed || !given.Known() && argument != nil && !argument.Is(Constant) && !function.Contains(use.Span)
		if t.Known() && given.Known() && given.Name != t.Name {
			return Type{}
		}
		if given.Known() {
			t = given
		}
	}
	return t.guessedIf(guessed)
}

// mayHoldAnother reports whether a use of a Python variable may see a value of another type, which another branch assigned.
func (f *File) mayHoldAnother(variable, use *Node) bool {
	if f.Language != source.Python || !variable.Is(Var) || variable.Parent.Parent == nil || variable.Parent.Parent.Contains(use.Span) {
		return false
	}
	assignments := f.DeclarationsBeside(variable)
	before := slices.Index(assignments, variable) - 1
	return before >= 0 && !assignments[before].Value.Is(Constant) && f.TypeOf(assignments[before]).Name != f.TypeOf(variable).Name
}

// hasFewImporters reports whether it is worth parsing all the files that import a Python module, to learn one type.
func (f *File) hasFewImporters() bool {
	const most = 32
	if f.workspace == nil {
		return false
	}
	_, few := f.workspace.Mentioning(ModuleName(f.Path), most)
	return few
}

// attributeOf returns the first telling assignment to self.name in a Python class or those that it extends.
func (f *File) attributeOf(class *Node, name string) *Node {
	for classes, i := []*Node{class}, 0; i < len(classes) && f.Language == source.Python; i++ {
		assignments := classes[i].file.attributes.get(scopedName{classes[i], name})
		if len(assignments) > 0 {
			return assignments[max(0, slices.IndexFunc(assignments, func(n *Node) bool { return f.TypeOf(n).Known() }))]
		}
		for _, supertype := range classes[i].Args {
			if parent := f.TypeOf(supertype).Class; parent != nil && !slices.Contains(classes, parent) {
				classes = append(classes, parent)
			}
		}
	}
	return nil
}
