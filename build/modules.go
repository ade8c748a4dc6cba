package build

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sparklift/build/internal/script"
	"sparklift/build/internal/traced"
	"sparklift/internal/project"
	"sparklift/internal/source"
	"sparklift/jarmap"
)

// subproject is a part of a build that has a folder and a class path of its own.
type subproject struct {
	dir string
	// dependencies, scala and java are what it declares or inherits.
	dependencies []*dependency
	scala, java  []setting
	// isParent marks a POM that makes no jar.
	isParent bool
	// dependsOn holds the folders of other subprojects, and "" for one that was not found.
	dependsOn []string
	// written is the text that defines it, and reached is that with all that it refers to.
	written, reached places
}

type places []traced.Place

func (ps places) hold(at traced.Place) bool {
	return slices.ContainsFunc(ps, func(p traced.Place) bool { return p.File == at.File && p.Contains(at.Span) })
}

// prefer returns the items that are wanted, or all if none is.
func prefer[T any](items []T, wanted func(T) bool) []T {
	if kept := slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) }); len(kept) > 0 {
		return kept
	}
	return items
}

// ModulesAt reads the start of a build in one folder. Its work does not grow with the project.
func ModulesAt(dir string) []project.Module {
	return newShallowSet(dir).loadFolder(dir).Modules()
}

// Modules returns each build's folder and its subprojects. They keep none of the builds in memory.
func (s *Set) Modules() (modules []project.Module) {
	for _, b := range s.Builds {
		if b.Tool == Python {
			modules = append(modules, s.pythonModule(b))
		} else {
			modules = append(modules, b.withPostfix(b.modules())...)
		}
	}
	return modules
}

// withPostfix says of all of a build's modules what its options make of postfix calls.
func (b *Build) withPostfix(modules []project.Module) []project.Module {
	allows := b.filesContain("postfixOps") || b.filesContain("-language:_")
	mayInherit := b.Tool == Maven && len(b.files) > 0 && strings.Contains(b.files[0].Text, "<parent>")
	for i := range modules {
		modules[i].AllowsPostfix, modules[i].RefusesPostfix = allows, !allows && !mayInherit && len(b.problems) == 0
	}
	return modules
}

func (b *Build) modules() (modules []project.Module) {
	whole := b.module(subproject{dir: b.Dir, dependencies: b.dependencies, scala: b.scala})
	whole.UnknownSpark = whole.OldestSpark.IsZero() && b.usesSpark()
	if b.subprojects == nil {
		return []project.Module{whole}
	}
	graph := moduleGraph{whole, map[string]project.Module{}, map[string][]string{}, map[string]project.Module{}}
	for _, p := range b.subprojects() {
		graph.declared[p.dir], graph.dependsOn[p.dir] = b.module(p), p.dependsOn
	}
	for _, dir := range slices.Sorted(maps.Keys(graph.declared)) {
		if dir == b.Dir {
			isWithoutSpark := graph.resolve(dir).WithoutSpark && isFolder(filepath.Join(dir, "src"))
			if graph.declared[dir].OldestSpark.IsZero() && !isWithoutSpark {
				continue // it only gathers the others
			}
			whole.Languages = 0 // scripts and SQL beside the root project may still be for any subproject
		}
		modules = append(modules, graph.resolve(dir))
	}
	return append(modules, whole)
}

// module returns what a subproject's declarations say, without those of the subprojects that it depends on.
func (b *Build) module(p subproject) project.Module {
	part := &Build{Tool: b.Tool, tools: b.tools, requirements: b.requirements, dependencies: p.dependencies}
	part.scala = prefer(p.scala, func(s setting) bool { return p.reached.hold(s.at) })
	m := project.Module{Dir: p.dir, Languages: source.JVM, ScalaTest: part.scalaTest()}
	for l := range part.libraries() {
		m.Libraries = append(m.Libraries, l.group.String()+":"+l.coordinate(traced.Value.String, "2.12").Name())
	}
	for _, r := range part.requirements {
		m.Libraries = append(m.Libraries, strings.Clone(r.name))
	}
	m.Libraries = slices.Compact(slices.Sorted(slices.Values(m.Libraries)))
	for _, d := range p.dependencies {
		if slices.ContainsFunc(d.libraries(), library.isSpark) {
			part.onSpark = append(part.onSpark, d)
		}
	}
	sparks := p.ownSparks(part.sparks())
	m.OldestSpark, m.NewestSpark = sparkRange(sparks)
	m.UnknownSpark = m.OldestSpark.IsZero() && slices.ContainsFunc(sparks, func(d declaration) bool { return d.value.Unknown() != "" })
	m.Scala = part.scalaInUse()
	if b.Tool == Python {
		m.Languages = source.Python | source.Jupyter
	}
	return m
}

// ownSparks narrows each declaration that has several versions, as sparkVersion.value does, to those of one subproject.
func (p subproject) ownSparks(all []declaration) (kept []declaration) {
	byUse := map[traced.Place][]declaration{}
	for _, d := range all {
		byUse[d.use] = append(byUse[d.use], d)
	}
	for _, versions := range byUse {
		kept = append(kept, prefer(versions, p.chooses)...)
	}
	return kept
}

// chooses reports whether a version comes to its declaration through the subproject's own setting or argument.
func (p subproject) chooses(d declaration) bool {
	return slices.ContainsFunc(d.value.Sites, func(site traced.Site) bool {
		return p.written.hold(site.Place) && !places{d.use}.hold(site.Place)
	})
}

// add takes in a part of the text that defines the subproject.
func (p *subproject) add(code *script.Script, ts script.Tokens, skip func(*script.Definition) bool) {
	p.written = append(p.written, code.Place(ts...))
	p.reached = append(p.reached, code.Reach(ts, skip)...)
}

// moduleGraph holds the subprojects of one build, by folder.
type moduleGraph struct {
	whole     project.Module
	declared  map[string]project.Module
	dependsOn map[string][]string
	visited   map[string]project.Module
}

// resolve adds to a subproject what it gets from those that it depends on, and what only the whole build says.
func (g *moduleGraph) resolve(dir string) project.Module {
	m := g.visit(dir)
	m.WithoutSpark = !g.whole.OldestSpark.IsZero() && !slices.ContainsFunc(m.Libraries, mayBringSpark)
	if m.OldestSpark.IsZero() {
		m.OldestSpark, m.NewestSpark = g.whole.OldestSpark, g.whole.NewestSpark
		m.UnknownSpark = m.UnknownSpark || g.whole.UnknownSpark
	}
	m.Scala, m.ScalaTest = cmp.Or(m.Scala, g.whole.Scala), cmp.Or(m.ScalaTest, g.whole.ScalaTest)
	return m
}

// visit returns a subproject with its whole class path. It takes a version from others only if it names none itself.
func (g *moduleGraph) visit(dir string) project.Module {
	m, found := g.declared[dir]
	if !found {
		return g.whole
	}
	if known, visited := g.visited[dir]; visited {
		return known
	}
	g.visited[dir] = m // which ends a cycle
	var others []project.Module
	libraries := slices.Clone(m.Libraries)
	for _, otherDir := range g.dependsOn[dir] {
		other := g.visit(otherDir)
		others, libraries = append(others, other), append(libraries, other.Libraries...)
		m.ScalaTest = cmp.Or(m.ScalaTest, other.ScalaTest)
	}
	if m.OldestSpark.IsZero() {
		m.OldestSpark, m.NewestSpark = project.SparkRange(others)
	}
	slices.Sort(libraries)
	m.Libraries = slices.Clone(slices.Compact(libraries))
	g.visited[dir] = m
	return m
}

// mayBringSpark also holds for a library whose name could not be read.
func mayBringSpark(library string) bool {
	return !strings.HasPrefix(library, sparkJava) && strings.Contains(library, "spark") || strings.Contains(library, "?")
}

// divide gives each subproject of a scripted build the declarations in its own text, those in the shared text,
// and those that no subproject is seen to use.
func (b *Build) divide(byDir map[string]*subproject, shared places) (all []subproject) {
	byFile := map[*traced.File][]*dependency{}
	for _, d := range b.dependencies {
		byFile[d.at.File] = append(byFile[d.at.File], d)
	}
	ofSome := map[*dependency]bool{}
	scalaOfSome := map[traced.Place]bool{}
	for _, p := range byDir {
		for _, place := range p.reached {
			for _, d := range byFile[place.File] {
				if place.Contains(d.at.Span) {
					p.dependencies, ofSome[d] = append(p.dependencies, d), true
				}
			}
		}
		for _, s := range b.scala {
			if p.reached.hold(s.at) {
				p.scala, scalaOfSome[s.at] = append(p.scala, s), true
			}
		}
	}
	common := slices.DeleteFunc(slices.Clone(b.dependencies), func(d *dependency) bool { return ofSome[d] && !shared.hold(d.at) })
	commonScala := slices.DeleteFunc(slices.Clone(b.scala), func(s setting) bool { return scalaOfSome[s.at] && !shared.hold(s.at) })
	for _, p := range byDir {
		p.dependencies, p.scala = unique(append(p.dependencies, common...)), append(p.scala, commonScala...)
		all = append(all, *p)
	}
	b.divideJava(all, shared)
	return all
}

// divideJava gives each subproject its own Java levels, and the common ones that it does not set again.
func (b *Build) divideJava(all []subproject, shared places) {
	var common []setting
	for _, s := range b.java {
		isOfSome := false
		for i, p := range all {
			if isOwn := s.project == p.dir || b.Tool == Sbt && p.reached.hold(s.at); isOwn && !shared.hold(s.at) {
				all[i].java, isOfSome = append(p.java, s), true
			}
		}
		if !isOfSome {
			common = append(common, s)
		}
	}
	for i, p := range all {
		for _, s := range common {
			if !slices.ContainsFunc(p.java, s.isNamedLike) {
				all[i].java = append(all[i].java, s)
			}
		}
	}
}

func (s setting) isNamedLike(other setting) bool { return s.name != "" && s.name == other.name }

// subprojectIn returns the subproject in a folder, which it adds if there is none yet.
func subprojectIn(byDir map[string]*subproject, dir string) *subproject {
	if byDir[dir] == nil {
		byDir[dir] = &subproject{dir: dir}
	}
	return byDir[dir]
}

// scalaTest returns the ScalaTest that the build compiles its tests with, or "".
func (b *Build) scalaTest() string {
	var named, brought string
	for l := range b.libraries() {
		switch c := l.coordinate(traced.Value.String, "2.12"); {
		case bringsScalaTest(c):
			brought = testingBaseScalaTest
		case !isScalaTest(c) || c.Group != "org.scalatest" || l.version.Unknown() != "":
		case named == "" || jarmap.CompareVersions(c.Version, named) < 0:
			named = strings.Clone(c.Version)
		}
	}
	return cmp.Or(named, brought)
}
