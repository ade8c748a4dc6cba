package hosted

import (
	"slices"
	"strings"

	"sparklift/internal/source"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

// followMember follows the use of a class's member to what subclasses make of it, and Python's self.query to what is assigned
// to it. It reports whether that is all.
func (t *tracer) followMember(n *syntax.Node, r route) bool {
	name := n.Callee()
	if !name.Is(syntax.Ident) && !name.Is(syntax.Select) {
		return false
	}
	definition, isOnSelf := t.DefinitionOf(name), name.Is(syntax.Select) && isSelf(name.Target)
	isMember := definition != nil && definition.Scope().Is(syntax.Class)
	switch around := name.Enclosing(syntax.Class); {
	case around != nil && (isOnSelf || isMember && name.Is(syntax.Ident)):
		t.followOverrides(around, name.Name, r.loosened())
	case isMember:
		t.followOverrides(definition.Scope(), name.Name, r.loosened())
	}
	return n == name && isOnSelf && n.File().Language == source.Python && t.followAttribute(n, r)
}

func isSelf(n *syntax.Node) bool {
	return n.Is(syntax.Ident) && syntax.IsOneOf(n.Name, "self this cls")
}

func (t *tracer) followOverrides(class *syntax.Node, name string, r route) {
	if class.Has(syntax.Singleton) {
		return
	}
	if t.reached != nil {
		t.reached(inlet{class, name}, r)
	}
	for _, m := range slices.Concat(membersOfSubclasses(class.File())[name], membersOfSubclasses(t.File)[name]) {
		if slices.Contains(t.ancestorsOf(m.class), class) {
			t.followAll(m.values(), r)
		}
	}
}

// followAttribute reports whether anything is assigned to an attribute.
func (t *tracer) followAttribute(n *syntax.Node, r route) bool {
	a := attributeOf(n.File(), n.Name)
	if len(a.values) == 0 {
		return false
	}
	if assignment := a.values[0].Parent; !t.followed[r.at(assignment)] {
		t.followed[r.at(assignment)] = true
		t.followAll(a.values, r.sharedBy(a.shared))
	}
	return true
}

// attribute is what a file of Python does with all attributes of one name.
type attribute struct {
	values []*syntax.Node
	shared sharing
}

func attributeOf(f *syntax.File, name string) attribute {
	return syntax.Memo(f, "attribute "+name, func() (a attribute) {
		var reads []*syntax.Node
		for _, use := range f.Named(name) {
			switch {
			case !use.Is(syntax.Select):
			case use.IsAssigned() && use.Parent.Is(syntax.Assign):
				a.values = append(a.values, use.Parent.Value)
			default:
				reads = append(reads, use)
			}
		}
		a.shared = func() bool {
			return slices.ContainsFunc(reads, func(use *syntax.Node) bool { return !reachesSink(use) && !isLogged(use) })
		}
		return a
	})
}

// member is a field or a method of a class, or an assignment to an attribute of Python's self.
type member struct {
	class, declaration *syntax.Node
}

func (m member) values() []*syntax.Node {
	if m.declaration.Is(syntax.Func) {
		return returnedBy(m.declaration)
	}
	return []*syntax.Node{m.declaration.Value}
}

// membersOfSubclasses returns, by name, the members of those classes of a file that extend another.
func membersOfSubclasses(f *syntax.File) map[string][]member {
	return syntax.Memo(f, "members of subclasses", func() map[string][]member {
		members := map[string][]member{}
		for _, n := range slices.Concat(f.All(syntax.Var), f.All(syntax.Func), f.All(syntax.Assign)) {
			class, name := n.Enclosing(syntax.Class), n.Name
			if class == nil || len(class.Args) == 0 || n.Value == nil {
				continue
			}
			if n.Is(syntax.Assign) && n.Target.Is(syntax.Select) && isSelf(n.Target.Target) {
				name = n.Target.Name
			} else if n.Is(syntax.Assign) || n.Scope() != class {
				continue
			}
			members[name] = append(members[name], member{class, n})
		}
		return members
	})
}

// ancestorsOf returns the project's classes that a class extends, the nearest first.
func (f *follower) ancestorsOf(class *syntax.Node) []*syntax.Node {
	classes := []*syntax.Node{class}
	for i := 0; i < len(classes); i++ {
		for _, supertype := range classes[i].Args {
			if parent := f.TypeOf(supertype).Class; parent.Is(syntax.Class) && !slices.Contains(classes, parent) {
				classes = append(classes, parent)
			}
		}
	}
	return classes[1:]
}

// isFieldOfValue tells step.sql, whose value depends on the step, from a constant of a class or a module.
func isFieldOfValue(use, variable *syntax.Node) bool {
	hasOwnValue := variable.Value != nil && !variable.Has(syntax.Param)
	return use.Is(syntax.Select) && !isSelf(use.Target) && !hasOwnValue
}

// followObject follows a field to the object that has it, and there to the argument of that name.
func (t *tracer) followObject(n *syntax.Node, r route) bool {
	field, rest, picksField := r.pick(byField)
	switch {
	case n.Is(syntax.Select) && isSelf(n.Target):
		return false
	case n.Is(syntax.Select) && n.Name == "value" && n.File().Language == source.Python: // of an Enum
		t.follow(n.Target, r.loosened())
	case n.Is(syntax.Select) && !keepsText(n.Name) && !syntax.IsOneOf(n.Name, keepsMembers+" mkString"):
		t.follow(n.Target, r.picking(byField, n.Name).loosened())
	case picksField && (n.Is(syntax.Call) || n.Is(syntax.New) || n.Form == form.EnumConstant):
		argument := n.Arg(-1, field)
		for _, parameter := range parametersOf(t.constructorOf(n)) {
			if parameter.Name == field || t.isStoredIn(field, parameter) {
				argument = argumentFor(n, parameter)
			}
		}
		t.follow(argument, rest)
		return argument != nil
	default:
		return false
	}
	return true
}

func (f *follower) isStoredIn(field string, parameter *syntax.Node) bool {
	return slices.ContainsFunc(f.Uses(parameter), func(use *syntax.Node) bool {
		return use.Parent.Is(syntax.Assign) && use.Parent.Value == use && use.Parent.Target.Name == field
	})
}

// isGetterCall knows Java's step.getSql(). Its method is nil if that is generated, or out of view.
func isGetterCall(call, method *syntax.Node) bool {
	isOfValue := call.Is(syntax.Call) && len(call.Args) == 0 && call.Target.Is(syntax.Select) && !isSelf(call.Target.Target)
	if !isOfValue || call.File().Language != source.Java {
		return false
	}
	if field, isGetter := strings.CutPrefix(call.Target.Name, "get"); !isGetter || field == "" {
		return false
	}
	if !method.Is(syntax.Func) {
		return true
	}
	results := returnedBy(method)
	if len(results) != 1 {
		return false
	}
	field := method.File().DefinitionOf(results[0])
	return field.Is(syntax.Var) && field.Value == nil
}

// isConstructor takes the owner of a parameter, which in Scala may be the class itself.
func isConstructor(function *syntax.Node) bool {
	return function.Is(syntax.Class) || function.Is(syntax.Func) && syntax.IsOneOf(function.Name, "__init__ <init>")
}

// constructions returns what may call a constructor that the same file declares.
func constructions(f *syntax.File) []*syntax.Node {
	return slices.Clone(syntax.Memo(f, "constructions", func() []*syntax.Node {
		names := map[string]bool{"super": true, "__init__": true}
		for _, class := range f.All(syntax.Class) {
			names[class.Name] = true
		}
		return slices.DeleteFunc(slices.Concat(f.All(syntax.Call), f.All(syntax.New)), func(n *syntax.Node) bool {
			return n.Target == nil || !names[n.Target.Name]
		})
	}))
}

// constructorOf returns the constructor that a call runs, or else the class whose fields take its arguments. It may be nil.
func (f *follower) constructorOf(call *syntax.Node) *syntax.Node {
	var classes []*syntax.Node
	switch around := call.Enclosing(syntax.Class); {
	case call.Form == form.EnumConstant:
		classes = append(classes, around)
	case call.Target == nil:
	case around != nil && callsSuper(call):
		classes = f.ancestorsOf(around)
	default:
		if class := f.DefinitionOf(call.Target); class.Is(syntax.Class) {
			classes = append([]*syntax.Node{class}, f.ancestorsOf(class)...)
		}
	}
	for _, class := range classes {
		for _, m := range class.Body {
			if m.Is(syntax.Func) && (m.Name == "__init__" || m.Name == "<init>" && len(m.Args) == len(allArguments(call))) {
				return m
			}
		}
		if len(parametersOf(class)) > 0 {
			return class
		}
	}
	return nil
}

// callsSuper knows Java's super(...) and Python's super().__init__(...).
func callsSuper(call *syntax.Node) bool {
	callee := call.Target
	if callee.Name == "__init__" {
		callee = callee.Target.Callee()
	}
	return callee != nil && callee.Name == "super"
}

// parametersOf also returns those of a Scala class, and the fields of a Python class that takes them as a dataclass does.
func parametersOf(function *syntax.Node) (parameters []*syntax.Node) {
	if !function.Is(syntax.Class) {
		if function == nil {
			return nil
		}
		return function.Args
	}
	for _, m := range function.Body {
		if m.Form == form.ExpressionStatement && len(m.Body) == 1 && m.Body[0].Is(syntax.Var) && m.Body[0].Type != nil {
			parameters = append(parameters, m.Body[0])
		} else if m.Has(syntax.Param) {
			parameters = append(parameters, m)
		}
	}
	return parameters
}
