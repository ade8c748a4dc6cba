package build

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sparklift/build/internal/traced"
	"sparklift/internal/edit"
	"sparklift/internal/lazy"
	"sparklift/jarmap"
)

// pom is one Maven project.
type pom struct {
	path     string
	file     *traced.File
	project  *element
	err      error
	parent   *pom
	profiles []profile
	// managed holds the entries of dependencyManagement by managedKey.
	managed map[string][]*element
	// defaults is how the project reads when no profile is named.
	defaults *view
	// dependencies, scala and java are what reading it gave.
	dependencies []*dependency
	scala, java  []setting
}

// profile is a part of a POM that may be turned on. The first stands for the POM itself.
type profile struct {
	id string
	*element
	byDefault  bool
	properties map[string][]*element
}

var versionedProfile = lazy.Regexp(`(?i)(spark|scala|cdh|cdp|hdp|emr|hadoop|^v?)[-_.]?\d`)

// versionProfileID returns the id of a profile that is there to build for another version, such as spark-2.3.
func versionProfileID(id string) string {
	if versionedProfile().MatchString(id) {
		return id
	}
	return ""
}

// readPoms returns the POMs at paths with their parents and modules.
func (s *Set) readPoms(paths []string) (poms []*pom) {
	byPath := map[string]*pom{}
	read := func(path string) *pom {
		if !strings.EqualFold(filepath.Ext(path), ".xml") {
			path = filepath.Join(path, "pom.xml")
		}
		if p, known := byPath[path]; known || !s.exists(path) {
			return p
		}
		p := s.parsePom(path)
		byPath[path], poms = p, append(poms, p)
		return p
	}
	for _, path := range paths {
		read(path)
	}
	named := len(poms)
	above := map[*pom]bool{} // a parent's other modules are not the business of its child
	for i := 0; i < len(poms); i++ {
		p, dir := poms[i], filepath.Dir(poms[i].path)
		if path, isLocal := p.parentPath(); isLocal {
			known := len(poms)
			p.parent = read(filepath.Join(dir, path))
			isNewParentOfNamed := len(poms) > known && i < named
			if isNewParentOfNamed || above[p] {
				above[p.parent] = true
			}
		}
		for _, profile := range p.profiles {
			for _, module := range profile.all("modules", "module") {
				if !above[p] && s.wantsModules() {
					read(filepath.Join(dir, module.String()))
				}
			}
		}
	}
	linkParents(poms)
	return poms
}

// parentPath returns where the parent is, from the POM's folder. An empty <relativePath> sends Maven to the repository instead.
func (p *pom) parentPath() (path string, isLocal bool) {
	parent := p.project.get("parent")
	if parent == nil {
		return "", false
	}
	if written := parent.get("relativePath"); written != nil {
		return written.String(), written.String() != ""
	}
	return "..", true
}

func (s *Set) parsePom(path string) *pom {
	p := &pom{path: path, managed: map[string][]*element{}}
	p.defaults = &view{pom: p}
	if p.file, p.err = s.open(path); p.err != nil {
		return p
	}
	document, err := parseXML(p.file)
	if p.project = document.get("project"); p.project == nil {
		p.err = fmt.Errorf("the build file is malformed: %w", cmp.Or(err, errors.New("it has no <project>")))
		return p
	}
	for i, e := range append(p.project.all(), p.project.all("profiles", "profile")...) {
		next := profile{id: e.get("id").String(), element: e, properties: map[string][]*element{}}
		next.byDefault = i == 0 || isOnByDefault(e.get("activation"))
		isOurs := next.id == mavenProfile || next.id == oldSparkProfile
		if isOurs || !next.byDefault && versionProfileID(next.id) != "" {
			p.file.Inert = append(p.file.Inert, e.whole.Span)
		}
		for _, property := range e.all("properties", "*") {
			next.properties[property.name] = append(next.properties[property.name], property)
		}
		for _, managed := range e.all("dependencyManagement", "dependencies", "dependency") {
			key := managedKey(managed.get("artifactId").String())
			p.managed[key] = append(p.managed[key], managed)
		}
		if !isOurs {
			p.profiles = append(p.profiles, next)
		}
	}
	return p
}

func isOnByDefault(activation *element) bool {
	return activation.get("activeByDefault").String() == "true" || strings.HasPrefix(activation.get("property").get("name").String(), "!")
}

// linkParents keeps the parents that are the ones named, and finds the others among the POMs by name.
func linkParents(poms []*pom) {
	byName := map[string]*pom{}
	for _, p := range poms {
		byName[p.project.get("artifactId").String()] = p
	}
	for _, p := range poms {
		name := p.project.get("parent").get("artifactId").String()
		if p.parent != nil && p.parent.err == nil && !sameArtifact(p.parent.project.get("artifactId").String(), name) {
			p.parent = nil
		}
		if p.parent == nil && name != "" && byName[name] != p {
			p.parent = byName[name]
		}
	}
	for _, p := range poms {
		for steps, above := 0, p.parent; above != nil && steps <= len(poms); steps, above = steps+1, above.parent {
			if above == p {
				p.parent, p.err = nil, errors.New("the POM is its own ancestor; correct its <parent>")
				break
			}
		}
	}
}

// sameArtifact compares two names of which either may end in a property.
func sameArtifact(a, b string) bool {
	stemA, _, openA := strings.Cut(a, "${")
	stemB, _, openB := strings.Cut(b, "${")
	return a == b || openA && strings.HasPrefix(b, stemA) || openB && strings.HasPrefix(a, stemB)
}

// view is a POM as Maven reads it with one profile named, or none.
type view struct {
	pom     *pom
	profile string
}

// noProfiles views a POM without even its default profiles, as naming any other profile does.
const noProfiles = "!"

// definitions returns the elements that give a property its value, the one in force last.
func (v view) definitions(name string) []*element {
	for p := v.pom; p != nil; p = p.parent {
		var found []*element
		for _, profile := range p.profiles {
			if defined := profile.properties[name]; defined != nil && profile.id == v.profile && v.profile != "" {
				return defined
			} else if defined != nil && profile.byDefault && (v.profile != noProfiles || profile.id == "") {
				found = defined
			}
		}
		if found != nil {
			return found
		}
	}
	// Where only profiles define a property, the one for the latest version stands for the build.
	var latest profile
	for p := v.pom; p != nil; p = p.parent {
		for _, profile := range p.profiles {
			if profile.properties[name] != nil && (latest.id == "" || jarmap.CompareVersions(profile.id, latest.id) > 0) {
				latest = profile
			}
		}
	}
	return latest.properties[name]
}

func (v view) property(name string) []*element {
	project := v.pom.project
	switch field := strings.TrimPrefix(strings.TrimPrefix(name, "project."), "pom."); field {
	case "artifactId", "groupId", "version", "name":
		if defined := v.definitions(name); defined != nil {
			return defined
		}
		return cmp.Or(project.get(field), project.get("parent").get(field)).all()
	case "parent.artifactId", "parent.groupId", "parent.version":
		return project.all(strings.Split(field, ".")...)
	}
	return v.definitions(name)
}

// expr returns an element's text with its properties filled in.
func (v view) expr(e *element) traced.Expr {
	return func() []traced.Value {
		budget := maxProperties
		return v.interpolate(e, nil, &budget)
	}
}

// maxProperties bounds the references that one value may follow.
const maxProperties = 1000

func (v view) interpolate(e *element, open []string, budget *int) []traced.Value {
	if e.String() == "" { // <name/> has no place for a value
		return []traced.Value{{}}
	}
	var parts []traced.Value
	var repeats []traced.Value // of a property that is defined twice
	for rest := e.text; rest.Len() > 0; {
		before, after, _ := strings.Cut(rest.Source(), "${")
		name, _, closed := strings.Cut(after, "}")
		if !closed {
			before = rest.Source()
		}
		if before != "" {
			parts = append(parts, traced.Literal(rest.File.At(edit.Span{Start: rest.Start, End: rest.Start + len(before)})))
		}
		if !closed {
			break
		}
		values := v.resolve(name, open, budget)
		parts, repeats = append(parts, values[0]), values[1:]
		rest.Start += len(before) + len("${}") + len(name)
	}
	all := []traced.Value{traced.Join(parts...)}
	if len(parts) == 1 {
		all = append(all, repeats...)
	}
	for i := range all {
		all[i] = all[i].At(traced.Site{Place: e.text})
	}
	return all
}

func (v view) resolve(name string, open []string, budget *int) []traced.Value {
	definitions := v.property(name)
	switch *budget--; {
	case slices.Contains(open, name):
		return []traced.Value{traced.Cycle(append(slices.Clone(open[slices.Index(open, name):]), name))}
	case *budget < 0:
		return []traced.Value{traced.Unknown("it refers to too many properties")}
	case len(definitions) == 0:
		return []traced.Value{traced.Unknown(fmt.Sprintf("${%s} is not defined in the project%s", name, v.pom.outsideParent()))}
	}
	last := definitions[len(definitions)-1]
	values := v.interpolate(last, append(open, name), budget)
	for _, earlier := range definitions[:len(definitions)-1] {
		if earlier.String() == last.String() && earlier.text.Len() > 0 && !strings.Contains(last.String(), "${") {
			values = append(values, traced.Literal(earlier.text))
		}
	}
	return values
}

// outsideParent names the ancestor that is not in the project, as the end of a sentence.
func (p *pom) outsideParent() string {
	for p.parent != nil {
		p = p.parent
	}
	parent := p.project.get("parent")
	if parent == nil {
		return ""
	}
	return fmt.Sprintf(", whose parent %s:%s is outside it", parent.get("groupId"), parent.get("artifactId"))
}
