package build

import (
	"cmp"
	"slices"
	"strings"

	"sparklift/jarmap"
)

func dependenciesOf(e *element) []*element {
	return append(e.all("dependencies", "dependency"), e.all("dependencyManagement", "dependencies", "dependency")...)
}

// ownVersions returns where a POM gives a version to itself, or to its parent. In a fork of Spark those are Spark's.
func (p *pom) ownVersions() []setting {
	parent := p.project.get("parent")
	if p.project.get("groupId").String() == sparkGroup || parent.get("groupId").String() == sparkGroup {
		return nil
	}
	return append(p.defaults.setting(p.project.get("version"), condition{}), p.defaults.setting(parent.get("version"), condition{})...)
}

// read adds what a POM declares, and what its own properties and profiles make of the declarations above it.
func (r reactor) read(b *Build, p *pom) {
	dependencies, scala, java := len(b.dependencies), len(b.scala), len(b.java)
	defer func() {
		p.dependencies, p.scala, p.java = b.dependencies[dependencies:], b.scala[scala:], b.java[java:]
	}()
	b.names = append(b.names, p.defaults.setting(p.project.get("artifactId"), condition{})...)
	b.versions = append(b.versions, p.ownVersions()...)
	if parent := p.project.get("parent"); p.parent != nil {
		b.names = append(b.names, p.defaults.setting(parent.get("artifactId"), condition{})...)
	} else if parent.get("groupId").String() == sparkGroup {
		r.readDependency(b, *p.defaults, parent, condition{})
	}
	for _, profile := range p.profiles {
		if profile.byDefault {
			r.readProfile(b, *p.defaults, profile, condition{})
		} else {
			r.readProfile(b, view{p, profile.id}, profile, condition{profile: versionProfileID(profile.id), optional: true})
		}
		if profile.byDefault && profile.id != "" {
			b.defaultProfiles = append(b.defaultProfiles, profile.id)
		}
		for _, property := range profile.all("properties", "*") {
			when := condition{profile: versionProfileID(profile.id)}
			if profile.byDefault {
				when = condition{}
			}
			b.variables = append(b.variables, p.defaults.setting(property, when)...)
		}
	}
	if p.overridesAncestors() {
		for above := p.parent; above != nil; above = above.parent {
			r.readDefaults(b, *p.defaults, above, condition{})
		}
	}
	for _, id := range p.profilesWithProperties() {
		for above := p; above != nil && (above == p || p.defines(id)); above = above.parent {
			r.readDefaults(b, view{p, id}, above, condition{profile: versionProfileID(id), optional: true})
		}
	}
}

func (r reactor) readDefaults(b *Build, v view, p *pom, when condition) {
	for _, profile := range p.profiles {
		if profile.byDefault {
			r.readProfile(b, v, profile, when)
		}
	}
}

func (p *pom) overridesAncestors() bool {
	for above := p.parent; above != nil && above.file != nil; above = above.parent {
		for _, profile := range p.profiles {
			for name := range profile.properties {
				if strings.Contains(above.file.Text, "${"+name+"}") {
					return true
				}
			}
		}
	}
	return false
}

func (p *pom) defines(id string) bool {
	return slices.ContainsFunc(p.profiles, func(own profile) bool { return own.id == id || id == noProfiles && own.id != "" && own.byDefault })
}

// profilesWithProperties returns the ids of the views in which the POM may read differently.
func (p *pom) profilesWithProperties() (ids []string) {
	for above := p; above != nil; above = above.parent {
		for _, profile := range above.profiles {
			if len(profile.properties) > 0 && !profile.byDefault {
				ids = append(ids, profile.id)
			} else if len(profile.properties) > 0 && profile.id != "" {
				ids = append(ids, noProfiles)
			}
		}
	}
	return unique(ids)
}

func (v view) setting(e *element, when condition) []setting {
	if e == nil {
		return nil
	}
	return []setting{{name: e.name, at: e.text, values: v.expr(e), condition: when}}
}

// repeats reports whether elements read in the view just as they do by default, so that it adds nothing.
func (v view) repeats(elements ...*element) bool {
	return v.profile != "" && !slices.ContainsFunc(elements, func(e *element) bool {
		return strings.Contains(e.String(), "${") && !slices.Equal(v.expr(e)()[0].Pieces, v.pom.defaults.expr(e)()[0].Pieces)
	})
}

func (r reactor) readProfile(b *Build, v view, profile profile, when condition) {
	used := len(profile.all("dependencies", "dependency"))
	for i, e := range dependenciesOf(profile.element) {
		if !profile.byDefault || !v.repeats(e.get("artifactId"), e.get("version")) {
			when := when
			when.managed = i >= used
			r.readDependency(b, v, e, when)
		}
	}
	settings := func(elements ...*element) (all []setting) {
		for _, e := range elements {
			if !profile.byDefault || !v.repeats(e) {
				all = append(all, v.setting(e, when)...)
			}
		}
		return all
	}
	for _, name := range []string{"maven.compiler.source", "maven.compiler.target", "maven.compiler.release", "kotlin.compiler.jvmTarget"} {
		b.java = append(b.java, settings(profile.properties[name]...)...)
	}
	b.jarNames = append(b.jarNames, settings(profile.all("build", "finalName")...)...)
	plugins := append(profile.all("build", "plugins", "plugin"), profile.all("build", "pluginManagement", "plugins", "plugin")...)
	for _, plugin := range plugins {
		for _, c := range append(plugin.all("configuration"), plugin.all("executions", "execution", "configuration")...) {
			b.jarNames = append(b.jarNames, settings(c.all("finalName")...)...)
			if name := plugin.get("artifactId").String(); name == "maven-compiler-plugin" {
				b.java = append(b.java, settings(c.get("source"), c.get("target"), c.get("release"))...)
			} else if name == kotlinPlugin {
				b.java = append(b.java, settings(c.get("jvmTarget"))...)
			} else if isScalaPlugin(plugin) {
				b.scala = append(b.scala, settings(c.get("scalaVersion"), c.get("scalaCompatVersion"))...)
				for _, e := range c.all("compilerPlugins", "compilerPlugin") {
					r.readDependency(b, v, e, when)
				}
			}
		}
		if isScalaPlugin(plugin) || plugin.get("artifactId").String() == kotlinPlugin {
			for _, version := range settings(plugin.get("version")) {
				version.name = plugin.get("artifactId").String()
				b.tools = append(b.tools, version)
			}
		} else {
			b.versions = append(b.versions, settings(plugin.get("version"))...)
		}
	}
}

const kotlinPlugin = "kotlin-maven-plugin"

func isScalaPlugin(plugin *element) bool {
	name := plugin.get("artifactId").String()
	return name == "scala-maven-plugin" || name == "maven-scala-plugin"
}

func (r reactor) readDependency(b *Build, v view, e *element, when condition) {
	name, key := e.get("artifactId"), v.key(e)
	if name == nil {
		return
	}
	if module := r.byCoordinate[key]; module != nil {
		if r.moves[module] {
			b.names = append(b.names, v.setting(name, when)...)
		}
		return
	}
	d := &dependency{at: name.text, condition: when}
	if e.name == "dependency" {
		d.whole, d.entry = wholeLines(e.whole.File, e.whole.Span), e.whole.Span
	}
	d.isTestJar = e.get("classifier").String() == "tests" || e.get("type").String() == "test-jar"
	for _, excluded := range e.all("exclusions", "exclusion", "artifactId") {
		d.exclusions = append(d.exclusions, v.expr(excluded))
	}
	written := cmp.Or(e.get("version"), v.managedVersion(e))
	version := v.expr(written)
	if written == nil {
		version, d.optional = noVersion("no <dependencyManagement> gives it in the project"+v.pom.outsideParent()), true
	} else if version()[0].String() == "" { // as where only profiles fill a property
		version, d.optional = noVersion("it is empty"), true
	}
	d.parts = combine(v.expr(e.get("groupId")), v.expr(name), version)
	b.addDependency(d)
}

// managedKey is the part of an artifact's name that is spelled alike with and without properties.
func managedKey(name string) string { return name[:strings.IndexAny(name+"_", "_$")] }

func (v view) managedVersion(dependency *element) *element {
	if dependency.get("version") != nil {
		return nil
	}
	key, name := v.key(dependency), dependency.get("artifactId").String()
	for p := v.pom; p != nil; p = p.parent {
		for _, managed := range p.managed[managedKey(name)] {
			if v.key(managed) == key {
				return managed.get("version")
			}
		}
	}
	return nil
}

// adoptLatestProfile makes the profile with the latest Spark count, in a build that has Spark only in profiles.
func (b *Build) adoptLatestProfile() {
	if b.usesSpark() {
		return
	}
	var latest, version string
	for _, d := range b.onSpark {
		for _, l := range d.libraries() {
			if jarmap.CompareVersions(l.version.String(), version) > 0 {
				latest, version = d.profile, l.version.String()
			}
		}
	}
	for _, d := range b.dependencies {
		if d.profile == latest {
			d.profile = ""
		}
	}
	for _, settings := range [][]setting{b.scala, b.java, b.variables} {
		for i := range settings {
			if settings[i].profile == latest {
				settings[i].profile = ""
			}
		}
	}
}
