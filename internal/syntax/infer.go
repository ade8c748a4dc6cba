package syntax

import (
	"slices"
	"strings"

	"sparklift/internal/source"
	"sparklift/internal/spark"
)

// TypeOf infers the type of an expression, or resolves a written type, from the project and the API index.
// The type of a Func or Lambda is that of its result.
func (f *File) TypeOf(n *Node) Type {
	if n == nil {
		return Type{}
	}
	f = f.fileOf(n)
	if n.typeSlot == 0 {
		f.types = append(f.types, Type{}) // ends cycles
		n.typeSlot = int32(len(f.types))
		t := f.infer(n)
		f.types[n.typeSlot-1] = t
	}
	return f.types[n.typeSlot-1]
}

func (f *File) infer(n *Node) Type {
	switch n.Kind {
	case Ident, Select:
		t := f.withTypeArgs(n, f.typeOfName(n))
		if companion, isEmpty := strings.CutSuffix(t.Name, ".empty"); isEmpty && n.CallOf() == nil && strings.HasPrefix(companion, "scala.") {
			return Type{Name: companion, Args: t.Args}
		}
		if t.Static && f.appliesUnseen(n) && len(membersOf(t, "apply", nil)) > 0 {
			return f.resultOfMembers(membersOf(t, "apply", nil), n)
		}
		return t
	case Var:
		return f.typeOfVariable(n)
	case Func, Lambda, Cast:
		if n.Type != nil {
			return f.TypeOf(n.Type).instance()
		}
		return f.resultOf(n)
	case Class:
		if n.Has(Alias) {
			return f.TypeOf(n.Args[0])
		}
		return Type{Class: n, Static: true}
	case Import:
		if imported := f.importedFromProject(n, n); imported != nil {
			return f.TypeOf(imported)
		}
		if n.Has(Module) {
			return Type{Name: n.Name, Static: true}
		}
		return f.TypeOfPath(n.Path, n)
	case New:
		return f.TypeOf(n.Target).instance()
	case Call:
		return f.typeOfCall(n)
	case Paren, NamedArg:
		return f.TypeOf(n.Value)
	case Block:
		if n.isModule() {
			return Type{Class: n, Static: true}
		}
		return f.typeOfBlock(n)
	case Binary, Unary:
		return f.typeOfOperation(n)
	case Index:
		return f.typeOfIndex(n)
	case List:
		return f.typeOfList(n)
	case Assign:
		if f.Language == source.Scala {
			return Type{Name: UnitType}
		}
		return f.TypeOf(n.Value)
	}
	return f.typeOfLiteral(n)
}

// appliesUnseen finds Scala's Encoder[T] as a value, which calls apply with implicit arguments alone.
func (f *File) appliesUnseen(ref *Node) bool {
	isValue := ref.Selected() != nil || ref.Parent != nil && ref.Parent.Value == ref
	return f.Language == source.Scala && len(ref.TypeArgs) > 0 && isValue
}

func (f *File) withTypeArgs(ref *Node, t Type) Type {
	if !t.Static {
		return t
	}
	if t.Written = ref; len(ref.TypeArgs) > 0 {
		t.Args = nil
		for _, arg := range ref.TypeArgs {
			written := f.TypeOf(arg).instance()
			written.Written = arg
			t.Args = append(t.Args, written)
		}
	}
	return t
}

func (f *File) typeOfName(ref *Node) Type {
	if ref.Kind == Select {
		return f.typeOfSelection(ref)
	}
	if declaration := f.DefinitionOf(ref); declaration != nil {
		return f.typeOfDeclared(declaration, ref)
	}
	if owner, _ := f.MemberOf(ref); owner.Known() {
		return f.typeOfMember(owner, ref.Name, ref)
	}
	switch {
	case ref.Name == "this":
		return Type{Class: ref.Enclosing(Class)}
	case ref.Name == "implicitly" && len(ref.TypeArgs) == 1:
		return f.TypeOf(ref.TypeArgs[0]).instance()
	case ref.Name == "_" && f.Language == source.Scala:
		return f.typeOfPlaceholder(ref)
	case isRootPackage(ref.Name) && f.Language != source.Python:
		return Type{Name: ref.Name, Static: true}
	}
	if ref.Selected() != nil && f.Language != source.Python && f.workspace != nil {
		if pkg := f.subpackage(ref.Name, ref); f.workspace.HasPackage(pkg.Name) && !isConventional(ref.Name) {
			return pkg
		}
	}
	if ref.Selected() != nil && f.Language == source.Scala && isCollectionPackage(ref) {
		return Type{Name: "scala.collection", Static: true}
	}
	if predefined := f.predefinedType(ref.Name); predefined != "" {
		return Type{Name: predefined, Static: true}
	}
	return f.typeByConvention(ref.Name, f.Interactive)
}

func (f *File) typeOfDeclared(declaration, ref *Node) Type {
	hasOwnValue := declaration.Value != nil && !declaration.Has(Param) && !isConventional(ref.Name)
	if t := f.TypeOf(declaration); t.Known() || hasOwnValue || declaration.Type != nil {
		return t.guessedIf(t.IsSpark() && f.Holds(declaration) && f.mayHoldAnother(declaration, ref))
	}
	return f.typeByConvention(ref.Name, false)
}

func (f *File) typeOfSelection(ref *Node) Type {
	owner, name := f.MemberOf(ref)
	if !owner.Known() {
		owner = f.TypeOf(ref.Target) // a package, where the member is the project's
	}
	if t := f.typeOfMember(owner, name, ref); t.Known() {
		return t
	}
	if owner.IsSpark() && !owner.Static && !mayHave(owner, name) {
		if t := f.TypeOf(f.ExtensionFor(ref)); t.Known() {
			return t.guessedIf(owner.Guessed)
		}
	}
	return f.typeByMemberName(ref)
}

// typeOfMember returns the type of owner.name as ref uses it. That of a method is its result's.
func (f *File) typeOfMember(owner Type, name string, ref *Node) Type {
	if owner.Static && name == "MODULE$" { // how Java reaches a Scala object
		return owner
	}
	if object, isObject := strings.CutSuffix(name, "$"); isObject && object != "" && owner.IsSpark() && owner.Static {
		name = object
	}
	declaration := f.projectMember(owner, name, ref)
	if t := f.TypeOf(declaration); t.Known() || declaration != nil && owner.Class == nil {
		return t
	}
	if owner.Class != nil {
		return f.TypeOf(f.attributeOf(owner.Class, name))
	}
	if owner.Name == "" {
		return f.typeOfCollectionMember(owner, name, ref)
	}
	qualified := owner.memberName(name)
	isType := slices.ContainsFunc(spark.Lookup(qualified), func(s spark.Symbol) bool {
		return s.Kind == spark.KindClass || s.Kind == spark.KindAlias || s.Kind == spark.KindPackage
	})
	gathers := (name == "collect" || name == "take") && (owner.Is("Dataset") || owner.Is("RDD"))
	if gathers && f.Language == source.Scala && !ref.CallOf().Arg(0, "").Is(Lambda) {
		return Type{Name: "scala.Array", Args: []Type{owner.unsettledArg(0)}, Guessed: owner.Guessed} // bytecode says Object
	}
	members := membersOf(owner, name, ref.CallOf())
	if len(members) > 0 && !isType {
		return f.resultOfMembers(members, ref).guessedIf(owner.Guessed)
	}
	switch {
	case owner.Name == "_root_":
		return Type{Name: name, Static: true}
	case owner.Static && !strings.Contains(qualified, "#"):
		return namedType(qualified)
	case f.Language == source.Python && owner.Is("Dataset") && !strings.HasPrefix(name, "_") && ref.CallOf() == nil:
		return f.columnType().guessedIf(owner.Guessed)
	}
	return f.typeOfCollectionMember(owner, name, ref)
}

func (f *File) typeOfCall(call *Node) Type {
	callee, t := call.Target, f.TypeOf(call.Target)
	switch {
	case t.Static && t.Class == nil && f.Language == source.Scala && len(membersOf(t, "apply", nil)) > 0:
		return f.resultOfMembers(membersOf(t, "apply", call), callee)
	case t.Static && t.Class.Has(Singleton):
		return f.applied(t.Class, call)
	case t.Static:
		return f.constructed(t, call)
	case f.Language != source.Scala || f.isMethod(callee):
		return t
	case callee.Is(Call) && !t.Is("Dataset"):
		return t // a further list of arguments
	case t.Is("UserDefinedFunction"), t.Is("Dataset") && len(call.Args) == 1 && f.TypeOf(call.Args[0]).Name == StringType:
		return f.columnType().guessedIf(t.Guessed)
	case callee.Is(Call):
		return t
	}
	return f.typeOfCollectionMember(t, "apply", callee)
}

// applied returns what calling a Scala object gives: the result of its apply, or an instance of the case class beside it.
func (f *File) applied(object, call *Node) Type {
	apply := f.classMember(object, "apply", call.Target, nil)
	if apply != nil && len(apply.Args) >= len(call.Args) {
		return f.TypeOf(apply)
	}
	for _, namesake := range object.file.declaredIn(object.Scope(), object.Name) {
		if namesake.Is(Class) && namesake != object {
			return Type{Class: namesake}
		}
	}
	return Type{}
}

// isMethod tells a call of a method from that of a value's apply.
func (f *File) isMethod(callee *Node) bool {
	if declaration := f.DefinitionOf(callee); declaration != nil && declaration.Kind != Import {
		return declaration.Kind == Func || declaration.Value.Bare().Is(Lambda)
	}
	owner, _ := f.MemberOf(callee)
	return owner.Known() || callee.Is(Select)
}
