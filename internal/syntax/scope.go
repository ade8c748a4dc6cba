package syntax

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
	"sort"
	"strings"

	"github.com/zeebo/xxh3"

	"sparklift/internal/source"
	"sparklift/internal/syntax/form"
)

type scopedName struct {
	scope *Node
	name  string
}

// nameBit spares most scopes a look into the map: they declare few names, and seldom a wildcard.
func nameBit(name string) uint16 {
	if name == "" || name == "*" {
		return 1
	}
	return 2 << ((uint(len(name)) + uint(name[0])) % 15)
}

// nameSet is a Bloom filter. It spares the names that a file does not declare a search of other files.
type nameSet [64]uint64

func (s *nameSet) slot(name string) (word *uint64, bit uint64) {
	hash := xxh3.HashString(name)
	return &s[hash%uint64(len(s))], 1 << (hash >> 58)
}

func (s *nameSet) add(name string) {
	word, bit := s.slot(name)
	*word |= bit
}

func (s *nameSet) mayHave(name string) bool {
	word, bit := s.slot(name)
	return *word&bit != 0
}

func (f *File) declare(scope, n *Node) {
	scope.declares |= nameBit(n.Name)
	scope.hasImports = scope.hasImports || n.Kind == Import
	f.declaredNames.add(n.Name)
	f.declared.add(scopedName{scope, n.Name}, n)
}

func (f *File) declaredIn(scope *Node, name string) []*Node {
	if scope == nil || scope.declares&nameBit(name) == 0 {
		return nil
	}
	return f.declared.get(scopedName{scope, name})
}

func (n *Node) isScope() bool {
	return n.Kind == Block || n.Kind == Class || n.Kind == Func || n.Kind == Lambda
}

// Scope returns the nearest scope above n, or nil for the root.
func (n *Node) Scope() *Node {
	for n = n.Parent; n != nil && !n.isScope(); {
		n = n.Parent
	}
	return n
}

// DeclarationOf returns the Var, Func, Class or Import that a name refers to, if that is in the name's own file.
// Of a Python name that is assigned several times, it is the last assignment before the use.
func (f *File) DeclarationOf(ref *Node) *Node {
	if f = f.fileOf(ref); ref == nil || !f.declaredNames.mayHave(ref.Name) {
		return nil
	}
	if declaration := f.declarationAnywhere(ref); f.Holds(declaration) {
		return declaration
	}
	return nil
}

// lookUpAnywhere returns what a name means at a place. Supertypes, wildcard imports and the file's package may give it from other files.
func (f *File) lookUpAnywhere(name string, from *Node) *Node {
	deferred := false // code in a function runs after the scopes around it are complete
	for scope := from.Scope(); scope != nil; scope = scope.Scope() {
		var found *Node
		switch {
		case scope.Kind != Class:
			found = f.choose(f.declaredIn(scope, name), from, deferred)
		case scope.listsAsSupertype(from):
		case f.Language != source.Python || !deferred:
			found = f.classMember(scope, name, from, nil)
		}
		if found != nil {
			return withBody(found)
		}
		deferred = deferred || scope.Kind == Func || scope.Kind == Lambda
	}
	found, known := f.undeclared[from]
	if !known {
		found = f.lookUpUndeclared(name, from)
		f.undeclared[from] = found
	}
	return found
}

// lookUpUndeclared follows each language's order. Java prefers the file's own package to a wildcard import, and Scala does not.
func (f *File) lookUpUndeclared(name string, from *Node) *Node {
	if name == "_" || name == "this" || name == "super" {
		return nil
	}
	if f.Language == source.Java {
		if found := f.ownPackageMember(name, from); found != nil {
			return found
		}
	}
	for wildcard := range f.wildcardsInView(from) {
		if found := f.wildcardMember(wildcard, name, from); found != nil {
			return found
		}
		if f.wildcardOwner(wildcard, name).Known() && wildcard.Is(Import) {
			return nil
		}
	}
	if f.Language == source.Scala {
		return f.ownPackageMember(name, from)
	}
	return nil
}

// wildcardsInView yields the wildcard imports and package clauses that bear on a place, the strongest first.
func (f *File) wildcardsInView(at *Node) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for scope := at.Scope(); scope != nil; scope = scope.Scope() {
			for _, wildcard := range slices.Backward(f.declaredIn(scope, "*")) {
				if wildcard.bearsOn(at) && !yield(wildcard) {
					return
				}
			}
		}
	}
}

func (n *Node) bearsOn(at *Node) bool {
	if n.file.Language == source.Scala {
		return n.End <= at.Start
	}
	return n.Start < at.Start || n.Scope().isModule()
}

// wildcardMember returns what a wildcard import takes from the project under a name.
func (f *File) wildcardMember(wildcard *Node, name string, from *Node) *Node {
	switch {
	case !wildcard.Is(Import) || wildcard.keepsOut(name):
		return nil
	case f.Language == source.Python:
		return f.starMember(wildcard, name, map[*File]bool{})
	}
	return f.projectMember(f.TypeOfPath(wildcard.Path, wildcard), name, from)
}

// keepsOut knows that Scala's {A => _, _} and {A => B, _} give no A.
func (n *Node) keepsOut(name string) bool {
	return slices.ContainsFunc(n.Parent.Body, func(sibling *Node) bool {
		return sibling.Has(Aliased) && lastName(sibling.Path) == name && parentName(sibling.Path) == n.Path
	})
}

// choose picks among the declarations of one name in one scope.
func (f *File) choose(candidates []*Node, from *Node, deferred bool) *Node {
	if len(candidates) == 0 {
		return nil
	}
	if f.Language == source.Java && len(candidates) < 8 {
		// Java keeps methods and variables apart.
		isCall := from.Parent.Is(Call) && from.Parent.Target == from
		candidates = slices.DeleteFunc(slices.Clone(candidates), func(c *Node) bool { return c.Kind != Import && c.Is(Func) != isCall })
		if len(candidates) == 0 {
			return nil
		}
	}
	if f.Language == source.Scala && len(candidates) == 2 && candidates[0].Is(Class) && candidates[1].Is(Class) {
		return chooseCompanion(candidates, from)
	}
	if isObject := func(c *Node) bool { return c.Has(Singleton) }; from.namesType() && slices.ContainsFunc(candidates, isObject) {
		// An object is no type, so it hides no imported class of its name.
		return f.choose(slices.DeleteFunc(slices.Clone(candidates), isObject), from, deferred)
	}
	before := sort.Search(len(candidates), func(i int) bool { return candidates[i].Start > from.Start })
	for i := before - 1; i >= 0; i-- {
		if c := candidates[i]; !c.Contains(from.Span) || c.Kind == Func || c.Kind == Class {
			return c
		}
	}
	first := candidates[0]
	comprehension := f.Language == source.Python && first.Scope().Parent != nil && first.Scope().Kind == Block
	isHoisted := f.Language != source.Python && (first.Kind == Func || first.Kind == Class || first.Scope().Parent == nil)
	if deferred || comprehension || first.Scope().Kind == Class || isHoisted {
		return first
	}
	return nil
}

// namesType knows the class after new, and the written type of a variable or a result.
func (n *Node) namesType() bool {
	return n.Parent != nil && (n.Parent.Type == n || n.CallOf().Is(New))
}

// chooseCompanion picks between a class and its companion: a selection, a call or an import means the object.
func chooseCompanion(classes []*Node, from *Node) *Node {
	wantsObject := from.Is(Import) || from.Selected() != nil || from.Parent.Is(Imports) || from.CallOf().Is(Call)
	if len(classes) > 1 && classes[0].Has(Singleton) != wantsObject {
		return classes[1]
	}
	return classes[0]
}

// classMember finds a member of a class of the project, or of the project's classes that it extends.
func (f *File) classMember(class *Node, name string, from *Node, visited map[*Node]bool) *Node {
	if visited[class] {
		return nil
	}
	if found := f.ownMember(class, name, from); found != nil {
		return withBody(found)
	}
	for _, supertype := range class.Args {
		if parent := f.TypeOf(supertype).Class; parent.Is(Class) {
			if visited == nil {
				visited = map[*Node]bool{}
			}
			visited[class] = true
			if found := f.classMember(parent, name, from, visited); found != nil {
				return found
			}
		}
	}
	return nil
}

func (f *File) ownMember(class *Node, name string, from *Node) *Node {
	candidates := class.file.declaredIn(class, name)
	if len(candidates) == 0 || f.fileOf(from) == class.file {
		return class.file.choose(candidates, from, true)
	}
	call := from.CallOf()
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(n *Node) bool {
		isOtherKind := class.file.Language == source.Java && f.Language == source.Java && !from.Is(Import) && n.Is(Func) != call.Is(Call)
		return n.Is(Import) || n.hasModifier("private") || isOtherKind
	})
	switch {
	case len(candidates) == 0:
		return nil
	case candidates[0].Is(Class):
		return chooseCompanion(candidates, from)
	}
	fitting := slices.IndexFunc(candidates, func(n *Node) bool { return call != nil && len(n.Args) == len(call.Args) })
	return candidates[max(0, fitting)]
}

// Uses returns the names in its own file that refer to a declaration.
func (f *File) Uses(declaration *Node) []*Node {
	f = f.fileOf(declaration)
	uses := slices.DeleteFunc(f.namesakesInReach(declaration), func(ref *Node) bool { return f.DeclarationOf(ref) != declaration })
	slices.SortFunc(uses, func(a, b *Node) int { return cmp.Compare(a.NameSpan.Start, b.NameSpan.Start) })
	return uses
}

// namesakesInReach leaves out the names outside a local's scope, since every function of a file may have a local of that name.
func (f *File) namesakesInReach(declaration *Node) (refs []*Node) {
	f.readBodiesAround(declaration)
	scope := declaration.Scope()
	isPrivate := scope != nil && declaration.isLocal() && !scope.Is(Class)
	for _, ref := range f.named.get(scopedName{name: declaration.Name}) {
		if !isPrivate || scope.Contains(ref.Span) {
			refs = append(refs, ref)
		}
	}
	return refs
}

// DeclarationsBeside returns a declaration, and the others of its name in its scope.
func (f *File) DeclarationsBeside(declaration *Node) []*Node {
	return slices.Clip(f.declaredIn(declaration.Scope(), declaration.Name))
}

// IsAssigned reports whether n is what an assignment, simple or compound, writes to.
func (n *Node) IsAssigned() bool {
	p := n.Parent
	if p == nil || p.Target != n {
		return false
	}
	return p.Kind == Assign || p.Kind == Binary && isAssignmentOperator(p.Name)
}

func isAssignmentOperator(name string) bool {
	return strings.HasSuffix(name, "=") && name[0] != '=' && name != "<=" && name != ">=" && name != "!=" && name != "!=="
}

// ValueOf follows names, within their file, to the one expression that they certainly hold. Any other node is its own value.
func (f *File) ValueOf(n *Node) *Node {
	f = f.fileOf(n)
	const maxSteps = 32
	for range maxSteps {
		n = n.Bare()
		declaration := f.DeclarationOf(n)
		if !declaration.Is(Var) || declaration.Value == nil || declaration.Has(Param) || !f.reaches(declaration, n) {
			break
		}
		n = declaration.Value
	}
	return n
}

func (f *File) isAssignedAgain(variable *Node) bool {
	assigns := func(ref *Node) bool {
		return ref.IsAssigned() && f.DeclarationOf(ref) == variable || f.isDeclaredGlobal(ref)
	}
	return slices.ContainsFunc(f.namesakesInReach(variable), assigns)
}

// isDeclaredGlobal reports whether a name stands in Python's global or nonlocal, which lets a function assign to it.
func (f *File) isDeclaredGlobal(ref *Node) bool {
	if f.Language != source.Python {
		return false
	}
	const longestStatement = 400
	before := f.Text[max(0, ref.Start-longestStatement):ref.Start]
	before = bytes.TrimLeft(before[bytes.LastIndexAny(before, "\n;:")+1:], " \t")
	return bytes.HasPrefix(before, []byte("global ")) || bytes.HasPrefix(before, []byte("nonlocal "))
}

// reaches reports whether use can see no value but the one that declaration gives.
func (f *File) reaches(declaration, use *Node) bool {
	if !declaration.Has(Mutable) {
		return true
	}
	if f.isAssignedAgain(declaration) {
		return false
	}
	if f.Language != source.Python || len(f.declaredIn(declaration.Scope(), declaration.Name)) == 1 {
		return true
	}
	// Of several assignments, the last one is certain if the use follows it in a straight line.
	statements := declaration.Parent.Parent
	for n := use; n != nil && n != statements; n = n.Parent {
		if n.Kind == Func || n.Kind == Lambda || n.Form == form.ForStatement || n.Form == form.WhileStatement {
			return false
		}
	}
	return statements != nil && statements.Contains(use.Span)
}
