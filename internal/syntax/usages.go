package syntax

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"sparklift/internal/search"
	"sparklift/internal/source"
)

// maxUsers is the most files that are read for the uses of one declaration.
const maxUsers = 2000

// UsesElsewhere returns the names in the project's other files that refer to a declaration.
// They are not complete if a name there may refer to it and does not resolve, or a subclass there overrides it.
func (f *File) UsesElsewhere(declaration *Node) (uses []*Node, complete bool) {
	f = f.fileOf(declaration)
	if declaration.isLocal() || f.workspace == nil {
		return nil, true
	}
	var paths []string
	if complete = true; declaration.IsExported() {
		paths, complete = f.workspace.possibleUsers(f, declaration)
	}
	if f.skims { // not all uses in its own file have been seen
		paths = append(paths, f.Path)
	}
	for _, path := range paths {
		user := f.workspace.Open(path)
		if user == nil { // a notebook, or code past the limits
			complete = false
			continue
		}
		complete = complete && !user.overridesMember(declaration) && !user.reflectsOn(declaration.Scope())
		for _, ref := range user.References(declaration.Name) {
			switch definition := user.DefinitionOf(ref); {
			case definition.isSameAs(declaration):
				uses = append(uses, ref)
			case definition == nil && !user.belongsToLibrary(ref):
				complete = false
			}
		}
	}
	return uses, complete
}

// UsesInProject is Uses and UsesElsewhere together, for a declaration of any file.
// Those in f are nodes of f itself, and not of the second reading that other files refer to.
func (f *File) UsesInProject(declaration *Node) (uses []*Node, complete bool) {
	uses, complete = f.UsesElsewhere(declaration)
	if !f.Holds(declaration) {
		uses = slices.DeleteFunc(uses, f.IsRereadIn)
		for _, ref := range f.References(declaration.Name) {
			if f.DefinitionOf(ref) == declaration {
				uses = append(uses, ref)
			}
		}
	}
	return append(f.Uses(declaration), uses...), complete
}

// IsRereadIn reports whether a node is from the second reading of f, which other files refer to.
func (f *File) IsRereadIn(n *Node) bool { return n.file != f && n.file.Path == f.Path }

// Overridden returns the member of one of the project's supertypes that a member takes the place of, or nil.
func (f *File) Overridden(member *Node) *Node {
	probe := Probe(member.Name, member)
	if member.Is(Func) && member.file.Language == source.Java { // which keeps its methods apart from its fields
		probe.Parent = &Node{Kind: Call, Target: probe, Args: member.Args, Parent: probe.Parent, file: member.file}
	}
	if class := member.Scope(); class.Is(Class) {
		for _, supertype := range class.Args {
			if parent := f.TypeOf(supertype).Class; parent.Is(Class) {
				if found := member.file.classMember(parent, member.Name, probe, nil); found != nil {
					return found
				}
			}
		}
	}
	return nil
}

var reflecting = []string{"getattr", "vars", "getmembers", "__dict__"}

// mayReflectOn looks only for the readers of constants, since most files of Python have a getattr.
func mayReflectOn(declaration *Node, text []byte) bool {
	return declaration.file.Language == source.Python && declaration.Is(Var) && search.Has(text, reflecting...)
}

// reflectsOn reports whether Python reads the members of a module or a class by names that it computes.
func (f *File) reflectsOn(owner *Node) bool {
	if f.Language != source.Python {
		return false
	}
	return slices.ContainsFunc(f.Named(reflecting...), func(ref *Node) bool {
		subject := ref.CallOf().Arg(0, "")
		if ref.Name == "__dict__" {
			subject = ref.Target
		}
		class := f.TypeOf(subject).Class
		return class != nil && class.file.Path == owner.file.Path && class.Start == owner.Start && class.Kind == owner.Kind
	})
}

// IsOverridden reports whether a subclass in the project may take the place of a member.
func (f *File) IsOverridden(member *Node) bool {
	if f = f.fileOf(member); !member.Scope().Is(Class) || member.Scope().Has(Singleton) {
		return false
	}
	if isOverriddenHere := f.overridesMember(member); isOverriddenHere || f.workspace == nil {
		return isOverriddenHere
	}
	paths, _ := f.workspace.possibleUsers(f, member)
	return slices.ContainsFunc(paths, func(path string) bool {
		user := f.workspace.Open(path)
		return user != nil && user.overridesMember(member)
	})
}

func (f *File) overridesMember(declaration *Node) bool {
	return declaration.Scope().Is(Class) && slices.ContainsFunc(f.All(Class), func(class *Node) bool {
		members := f.declaredIn(class, declaration.Name)
		return len(members) > 0 && f.Overridden(members[0]).isSameAs(declaration)
	})
}

// IsUsedElsewhere reports whether another file of the project may refer to a declaration.
func (f *File) IsUsedElsewhere(declaration *Node) bool {
	uses, complete := f.UsesElsewhere(declaration)
	return len(uses) > 0 || !complete
}

func (f *File) belongsToLibrary(ref *Node) bool {
	owner, _ := f.MemberOf(ref)
	return owner.IsSpark() || isStandard(owner)
}

// IsExported reports whether other files can refer to a declaration.
func (n *Node) IsExported() bool {
	return !n.isLocal() && !n.hasModifier("private")
}

// isSameAs compares by names, since the file that is checked is parsed once more where others refer to it.
func (n *Node) isSameAs(other *Node) bool {
	if n == nil || n.Kind != other.Kind || n.file.Path != other.file.Path {
		return false
	}
	for n != nil && other != nil && n.Name == other.Name {
		n, other = n.Scope(), other.Scope()
	}
	return n == nil && other == nil
}

// possibleUsers returns the files that hold a declaration's name and can reach it, also through a subclass or a re-export.
func (w *Workspace) possibleUsers(home *File, declaration *Node) (paths []string, complete bool) {
	owners, seen := home.namesToReach(declaration), map[string]bool{home.Path: true}
	for i := 0; i < len(owners); i++ {
		mentioning, all := w.mentioning(owners[i], home)
		if !all || len(seen) > maxUsers {
			return nil, false
		}
		for _, path := range mentioning {
			if seen[path] {
				continue
			}
			seen[path] = true
			text, err := w.Read(path)
			if err != nil {
				continue // it is gone
			}
			usesName := search.Has(text, declaration.Name)
			if usesName || mayReflectOn(declaration, text) {
				paths = append(paths, path)
			}
			if !MayPassOn(path, text, owners[i], usesName) {
				continue
			}
			if _, isKnown := w.owners[path]; !isKnown {
				w.owners[path] = OutlineOf(path, text).Owners
			}
			for _, name := range w.owners[path] {
				if !slices.Contains(owners, name) {
					owners = append(owners, name)
				}
			}
		}
	}
	return paths, true
}

func (w *Workspace) mentioning(owner string, home *File) (paths []string, all bool) {
	for _, class := range home.declaredIn(home.Root, owner) {
		if class.Is(Class) && home.Language != source.Python {
			return w.MayUseClass(qualify(home.packageOf(class), owner), home.Path, maxUsers)
		}
	}
	return w.Mentioning(owner, maxUsers)
}

// namesToReach returns the names of which another file needs one to get at a declaration.
func (f *File) namesToReach(declaration *Node) []string {
	if f.Language == source.Python {
		return []string{ModuleName(f.Path)}
	}
	top := declaration
	for !top.Scope().isModule() {
		top = top.Scope()
	}
	if top.Name == strings.ToLower(top.Name) {
		return []string{top.Name, lastName(f.packageOf(top))} // only imports and package clauses are searched for such words
	}
	return []string{top.Name}
}

// MayPassOn reports whether a file may offer to others a name that it has from owner: as a subclass, or as a Python module.
func MayPassOn(path string, text []byte, owner string, usesName bool) bool {
	if source.LanguageOf(path) == source.Python {
		return usesName || search.Has(text, "import *") || strings.HasSuffix(path, "__init__.py")
	}
	return slices.ContainsFunc([]string{"extends", "with", "implements"}, func(keyword string) bool {
		return bytes.Contains(text, []byte(keyword+" "+owner))
	})
}

// ModuleName returns the last name under which Python imports a file.
func ModuleName(path string) string {
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if name == "__init__" {
		return filepath.Base(filepath.Dir(path))
	}
	return name
}

// HasMember reports whether a class of the project, or one of the project's that it extends, declares a name.
func (f *File) HasMember(class *Node, name string) bool {
	for classes, i := []*Node{class}, 0; i < len(classes); i++ {
		if len(classes[i].file.declaredIn(classes[i], name)) > 0 {
			return true
		}
		for _, supertype := range classes[i].Args {
			if parent := f.TypeOf(supertype).Class; parent.Is(Class) && !slices.Contains(classes, parent) {
				classes = append(classes, parent)
			}
		}
	}
	return false
}
