package syntax

import (
	"strings"

	"sparklift/internal/source"
	"sparklift/internal/spark"
)

// TypeOf infers the type of an expression, or resolves a written type, from the file and the API index alone.
func (f *File) TypeOf(n *Node) Type {
	if n == nil {
		return Type{}
	}
	if known, seen := f.types[n]; seen {
		return known
	}
	f.types[n] = Type{} // ends cycles
	t := f.infer(n)
	f.types[n] = t
	return t
}

func (f *File) infer(n *Node) Type {
	switch n.Kind {
	case Ident, Select:
		return f.typeOfName(n)
	case Var, Func, Cast:
		if n.Type != nil {
			return f.TypeOf(n.Type).instance()
		}
		return f.TypeOf(n.Value)
	case Class:
		return Type{Class: n, Static: true}
	case Import:
		if n.Has(Module) {
			return Type{Name: n.Name, Static: true}
		}
		return namedType(n.Path)
	case Call, New:
		return f.TypeOf(n.Target).instance()
	case Paren:
		return f.TypeOf(n.Value)
	case String:
		return Type{Name: "java.lang.String"}
	case Number:
		return numberType(n.Name)
	}
	return Type{}
}

func namedType(qualified string) Type {
	t := parseType(spark.Unalias(qualified), nil)
	if !t.Known() {
		t.Name = qualified
	}
	t.Static = true
	return t
}

func (f *File) typeOfName(ref *Node) Type {
	if declaration := f.DeclarationOf(ref); declaration != nil && declaration.Kind != Import {
		return f.TypeOf(declaration)
	}
	owner, name := f.MemberOf(ref)
	for _, member := range spark.Members(owner.Name, name, owner.Static) {
		return parseType(member.Type, nil)
	}
	switch {
	case owner.Static && owner.Name != "":
		return namedType(owner.Name + "." + name)
	case ref.Kind == Ident && f.DeclarationOf(ref) != nil:
		return f.TypeOf(f.DeclarationOf(ref))
	case ref.Kind == Ident && ref.Name == "org" && f.Language != source.Python:
		return Type{Name: "org", Static: true}
	}
	return Type{}
}

// MemberOf returns the type, object or package that a name belongs to, and the name that it has there.
func (f *File) MemberOf(ref *Node) (owner Type, name string) {
	if ref.Kind == Select {
		return f.TypeOf(ref.Target), ref.Name
	}
	if declaration := f.Lookup(ref.Name, ref); declaration != nil {
		if declaration.Kind != Import || declaration.Has(Module) || !strings.Contains(declaration.Path, ".") {
			return Type{}, ref.Name
		}
		return namedType(parentName(declaration.Path)), lastName(declaration.Path)
	}
	for scope := ref.Scope(); scope != nil; scope = scope.Scope() {
		for _, wildcard := range f.declared[scopedName{scope, "*"}] {
			if len(spark.Lookup(wildcard.Path+"."+ref.Name))+len(spark.Members(wildcard.Path, ref.Name, true)) > 0 {
				return namedType(wildcard.Path), ref.Name
			}
		}
	}
	return Type{}, ref.Name
}

func numberType(literal string) Type {
	switch literal = strings.ToLower(literal); {
	case strings.HasSuffix(literal, "l"):
		return Type{Name: "java.lang.Long"}
	case strings.HasPrefix(literal, "0x") || !strings.ContainsAny(literal, ".edf"):
		return Type{Name: "java.lang.Integer"}
	case strings.HasSuffix(literal, "f"):
		return Type{Name: "java.lang.Float"}
	}
	return Type{Name: "java.lang.Double"}
}
