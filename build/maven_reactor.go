package build

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"sparklift/build/internal/traced"
)

// reactor is the POMs of a project, joined into builds by what they share.
type reactor struct {
	byCoordinate map[string]*pom
	leader       map[*pom]*pom
	// linked holds the modules that one depends on, and those that depend on it.
	linked map[*pom][]*pom
	moves  map[*pom]bool
}

func (s *Set) readMaven(paths []string) (builds []*Build) {
	poms := s.readPoms(paths)
	slices.SortStableFunc(poms, func(a, b *pom) int { return cmp.Compare(len(a.path), len(b.path)) })
	r := reactor{byCoordinate: map[string]*pom{}, leader: map[*pom]*pom{}, linked: map[*pom][]*pom{}}
	for _, p := range poms {
		if p.project != nil {
			r.byCoordinate[p.defaults.key(p.project)] = p
		}
	}
	r.join(poms)
	r.moves = r.involved(poms)
	byLeader, members := map[*pom]*Build{}, map[*Build][]*pom{}
	for _, p := range poms {
		b := byLeader[r.find(p)]
		if b == nil {
			b = &Build{Tool: Maven, Dir: filepath.Dir(p.path)}
			byLeader[r.find(p)], builds = b, append(builds, b)
		}
		members[b] = append(members[b], p)
		b.moduleNames = append(b.moduleNames, p.defaults.setting(p.project.get("artifactId"), condition{})...)
		if p.file != nil {
			b.files = append(b.files, p.file)
		}
		if p.err != nil {
			b.problems = append(b.problems, problem{p.path, p.err})
		} else if r.moves[p] {
			r.read(b, p)
		} else {
			r.read(&Build{}, p) // for its own code alone
			p.file.Inert = append(p.file.Inert, p.project.whole.Span)
			if r.moves[p.parent] {
				b.names = append(b.names, p.defaults.setting(p.project.get("parent").get("artifactId"), condition{})...)
			}
		}
	}
	for _, b := range builds {
		b.adoptLatestProfile()
		b.subprojects = func() []subproject { return r.subprojects(members[b]) }
	}
	return builds
}

// key returns the group and name of a project or a dependency.
func (v view) key(e *element) string {
	group := cmp.Or(e.get("groupId"), e.get("parent").get("groupId"))
	return v.expr(group)()[0].String() + ":" + v.expr(e.get("artifactId"))()[0].String()
}

func (r reactor) find(p *pom) *pom {
	for r.leader[p] != nil {
		p = r.leader[p]
	}
	return p
}

// join puts a POM with its parent, the modules that it depends on, and a module of its that could not be read.
func (r reactor) join(poms []*pom) {
	unite := func(a, b *pom) {
		if a, b = r.find(a), r.find(b); a != b {
			r.leader[a] = b
		}
	}
	byDir := map[string]*pom{}
	for _, p := range poms {
		byDir[filepath.Dir(p.path)] = p
	}
	for _, p := range poms {
		if p.parent != nil {
			unite(p, p.parent)
		}
		for _, module := range r.modulesUsedBy(p) {
			r.linked[p], r.linked[module] = append(r.linked[p], module), append(r.linked[module], p)
			unite(p, module)
		}
		for _, profile := range p.profiles {
			for _, e := range profile.all("modules", "module") {
				if module := byDir[filepath.Join(filepath.Dir(p.path), e.String())]; module != nil && module.err != nil {
					unite(module, p)
				}
			}
		}
	}
}

// modulesUsedBy returns the project's own POMs that one depends on.
func (r reactor) modulesUsedBy(p *pom) (modules []*pom) {
	for _, profile := range p.profiles {
		for _, e := range profile.all("dependencies", "dependency") {
			if module := r.byCoordinate[p.defaults.key(e)]; module != nil {
				modules = append(modules, module)
			}
		}
	}
	return modules
}

// involved returns the POMs that must move with Spark: those that use it, share a class path with
// one that does, are above one, or take their Scala from above. A Flink module beside them keeps its own.
func (r reactor) involved(poms []*pom) map[*pom]bool {
	involved := map[*pom]bool{}
	var take func(p *pom)
	take = func(p *pom) {
		if p != nil && !involved[p] {
			involved[p] = true
			take(p.parent)
			for _, other := range r.linked[p] {
				take(other)
			}
		}
	}
	for _, p := range poms {
		for above := p; above != nil; above = above.parent {
			if above.names(sparkGroup, above == p) {
				take(p)
			}
		}
	}
	for _, p := range poms {
		if !involved[p] && p.takesScalaFrom(involved) {
			take(p)
		}
	}
	return involved
}

// names reports whether the POM has a dependency on a group, counting managed ones or not.
func (p *pom) names(group string, managed bool) bool {
	return p.project.get("parent").get("groupId").String() == group || slices.ContainsFunc(p.profiles, func(profile profile) bool {
		dependencies := profile.all("dependencies", "dependency")
		if managed {
			dependencies = dependenciesOf(profile.element)
		}
		return slices.ContainsFunc(dependencies, func(e *element) bool { return p.defaults.expr(e.get("groupId"))()[0].String() == group })
	})
}

func (p *pom) takesScalaFrom(involved map[*pom]bool) bool {
	files := map[*traced.File]bool{}
	for above := p.parent; above != nil; above = above.parent {
		files[above.file] = involved[above]
	}
	for _, profile := range p.profiles {
		for _, e := range dependenciesOf(profile.element) {
			values := p.defaults.expr(e.get("artifactId"))()
			if e.get("groupId").String() == "org.scala-lang" || strings.Contains(values[0].String(), "_2.1") {
				values = append(values, p.defaults.expr(cmp.Or(e.get("version"), p.defaults.managedVersion(e)))()...)
			}
			if slices.ContainsFunc(traced.Join(values...).Pieces, func(piece traced.Piece) bool { return files[piece.File] }) {
				return true
			}
		}
	}
	return false
}
