package syntax

import (
	"slices"
	"strings"

	"sparklift/internal/syntax/form"
)

// ExpectedType returns the type that the place of an expression calls for, as far as it is written somewhere.
func (f *File) ExpectedType(n *Node) Type {
	n = n.Outer()
	parent := n.Parent
	switch {
	case parent == nil:
	case (parent.Is(Var) || parent.Is(Func)) && parent.Value == n:
		return f.TypeOf(parent.Type).instance()
	case parent.Is(Assign) && parent.Value == n:
		if variable := f.DefinitionOf(parent.Target); variable.Is(Var) {
			return f.TypeOf(variable).instance()
		}
	case parent.Is(Return) && parent.Enclosing(Func) != nil && parent.Enclosing(Func).Enclosing(Lambda) == parent.Enclosing(Lambda):
		return f.TypeOf(parent.Enclosing(Func).Type).instance()
	case parent.Is(Cast) && parent.Type.IsForm(form.RepeatedParameterType):
		return Type{Name: "scala.Seq"}
	case parent.Form == form.AscriptionExpression && parent.Value == n:
		return f.TypeOf(parent.Type).instance()
	case parent.GivesValueOf(n):
		return f.ExpectedType(parent)
	default:
		return f.expectedOfPart(n)
	}
	return Type{}
}

// GivesValueOf reports whether the value of a Scala block or branching expression may be that of one of its children.
func (n *Node) GivesValueOf(child *Node) bool {
	switch {
	case n.IsForm(form.Block, form.CaseClause) && n.Is(Block):
		isOnlyPattern := n.Form == form.CaseClause && len(n.Body) == 1
		return n.Parent != nil && !isOnlyPattern && n.Body[len(n.Body)-1] == child
	case n.Has(Cases):
		return n.Parent.IsForm(form.MatchExpression, form.CatchClause) && n.Parent.Body[len(n.Parent.Body)-1] == n
	case n.IsForm(form.IfExpression, form.MatchExpression):
		return n.Body[0] != child
	}
	return n.IsForm(form.TryExpression, form.CatchClause) && child.Form != form.FinallyClause
}

// expectedOfPart knows arguments, the parts of tuples, and the results of the functions that build collections.
func (f *File) expectedOfPart(n *Node) Type {
	switch parent := n.Parent; {
	case parent.Is(NamedArg):
		return f.expectedOfPart(parent)
	case parent.Form == form.TupleExpression:
		return partOfTuple(f.ExpectedType(parent), slices.Index(parent.Args, n))
	case parent.Is(Binary) && parent.Name == "->" && parent.Value == n:
		return partOfTuple(f.ExpectedType(parent), 1)
	case parent.Is(Binary) && parent.Name == "+=" && parent.Value == n:
		return elementOf(f.TypeOf(parent.Target))
	case parent.Is(Call) && parent.Target.Is(Select) && IsOneOf(parent.Target.Name, "map mapValues") && n.startsWithPlaceholder():
		return f.expectedOfResult(n)
	case parent.Is(Lambda) && (parent.Value == n || parent.Has(Cases)):
		return f.expectedOfResult(parent.Outer())
	case parent.Is(Select) && parent.Name == "getOrElse" && parent.CallOf() != nil && len(parent.CallOf().Args) == 1:
		return Type{Name: "scala.Option", Args: []Type{f.ExpectedType(parent.CallOf())}}
	case !parent.Is(Call) && !parent.Is(New) || parent.Target == n || !slices.Contains(parent.Args, n):
	case parent.Target.Is(Ident) && IsOneOf(parent.Target.Name, "Some Option Seq List Vector Map") && f.DefinitionOf(parent.Target) == nil:
		return itemOf(f.ExpectedType(parent))
	case parent.Target.Is(Select) && parent.Target.Name == "getOrElse" && n == parent.Args[len(parent.Args)-1]:
		return f.ExpectedType(parent)
	case IsOneOf(parent.Target.Name, "append prepend") && isCollection(f.TypeOf(parent.Target.Target)):
		return elementOf(f.TypeOf(parent.Target.Target))
	case parent.Target.Name == "StructType" && f.TypeOf(parent).Is("StructType"):
		return Type{Name: "scala.Seq"} // other companions, such as Row, take repeated arguments, which the index shows as a Seq too
	default:
		return f.ParameterType(parent, slices.Index(parent.Args, n))
	}
	return Type{}
}

// expectedOfResult returns what a function must give, from the call that it is passed to.
func (f *File) expectedOfResult(function *Node) Type {
	call := function.Parent
	if !call.Is(Call) || call.Target == function {
		return Type{}
	}
	switch callee := call.Target; {
	case callee.Is(Select) && callee.Name == "map":
		return itemOf(f.ExpectedType(call))
	case callee.Is(Select) && callee.Name == "mapValues":
		return partOfTuple(itemOf(f.ExpectedType(call)), 1)
	case callee.Name == "udf" && len(callee.TypeArgs) > 0:
		return f.TypeOf(callee.TypeArgs[0]).instance()
	case callee.Is(Call) && IsOneOf(callee.Target.Name, "foldLeft foldRight") && len(callee.Args) == 1:
		return f.typeOfFolded(callee)
	}
	return Type{}
}

func (n *Node) startsWithPlaceholder() bool {
	for n.Target != nil {
		n = n.Target
	}
	return n.Is(Ident) && n.Name == "_"
}

func partOfTuple(tuple Type, index int) Type {
	if !strings.HasPrefix(tuple.Name, "scala.Tuple") {
		return Type{}
	}
	return tuple.Arg(index)
}

// itemOf returns what one of Scala's collections or an RDD holds, which for a Map is a pair.
func itemOf(t Type) Type {
	switch {
	case t.Name == "scala.Map":
		return Type{Name: "scala.Tuple2", Args: t.Args}
	case t.Is("RDD"):
		return t.Arg(0)
	}
	return elementOf(t)
}

// ParameterType returns the declared type of the parameter that takes a call's nth argument.
func (f *File) ParameterType(call *Node, n int) (t Type) {
	if n < 0 {
		return Type{}
	}
	for i, overload := range f.parameterTypes(call, n) {
		// A Java overload beside a Scala one does not take Scala's collections.
		isJavas := func(t Type) bool { return strings.HasPrefix(t.Name, "java.") || t.Name == "scala.Array" || t.IsSpark() }
		switch {
		case i == 0 || !t.Known() || isJavas(t):
			t = overload
		case overload.Known() && overload.Name != t.Name && !isJavas(overload):
			return Type{}
		}
	}
	return t
}

// parameterTypes returns that type for each overload that may take the call.
func (f *File) parameterTypes(call *Node, n int) (types []Type) {
	arg, callee := call.Args[n], call.Target
	for ; callee.Is(Call); callee = callee.Target {
		n += len(callee.Args) // a declaration's lists of parameters are one
	}
	for _, parameters := range f.parameterLists(callee, len(call.Args)) {
		at := n
		if arg.Is(NamedArg) {
			at = slices.IndexFunc(parameters, func(parameter *Node) bool { return parameter.Name == arg.Name })
		}
		if 0 <= at && at < len(parameters) {
			written := parameters[at].Type
			if written.IsForm(form.RepeatedParameterType, form.LazyParameterType) && !arg.Is(Cast) {
				written = written.Body[0]
			}
			types = append(types, f.TypeOf(written).instance())
		}
	}
	if len(types) > 0 || arg.Is(NamedArg) {
		return types
	}
	owner, name := f.MemberOf(call.Target)
	for _, m := range membersOf(owner, name, call) {
		if n < len(m.Params) {
			types = append(types, parseType(m.Params[n], m.bound).settled())
		}
	}
	return types
}

// parameterLists returns the parameters of the project's methods or constructors that a name may call.
func (f *File) parameterLists(callee *Node, arguments int) (lists [][]*Node) {
	declaration := f.DefinitionOf(callee)
	if declaration == nil && callee.Is(Select) && callee.Name == "copy" {
		declaration = f.TypeOf(callee.Target).Class
	}
	if !declaration.Is(Func) && !declaration.Is(Class) {
		return nil
	}
	candidates := declaration.file.DeclarationsBeside(declaration)
	if declaration.Has(Singleton) {
		candidates = append(candidates, declaration.file.declaredIn(declaration, "apply")...)
	}
	for _, candidate := range candidates {
		if (candidate.Is(Func) || candidate.Is(Class)) && !candidate.Has(Singleton) {
			lists = append(lists, candidate.Parameters(arguments))
		}
	}
	exact := slices.DeleteFunc(slices.Clone(lists), func(parameters []*Node) bool { return len(parameters) != arguments })
	if len(exact) > 0 {
		return exact
	}
	return lists
}
