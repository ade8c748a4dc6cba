// Package build reads sbt, Maven, Gradle and Python builds without running them, and moves them to a new Spark.
//
// Each reader follows references outward from coordinates and keys, and fills one model whose values
// know where they are written. One policy then changes those places, and nothing else.
package build

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"sparklift/build/internal/script"
	"sparklift/build/internal/traced"
	"sparklift/internal/edit"
	"sparklift/internal/lazy"
	"sparklift/internal/spark"
	"sparklift/jarmap"
)

// Tool is a kind of build.
type Tool string

// The tools.
const (
	Sbt    Tool = "sbt"
	Maven  Tool = "Maven"
	Gradle Tool = "Gradle"
	Python Tool = "Python"
)

// Build is the files that one run of a tool reads, and what they declare.
type Build struct {
	Tool Tool
	// Dir is absolute.
	Dir string

	// files starts with the main one.
	files    []*traced.File
	scripts  []*script.Script
	problems []problem

	// onSpark is the part of dependencies that is Spark itself.
	dependencies, onSpark []*dependency
	requirements          []requirement
	// scala holds full and binary versions; crossScala holds lists of them.
	scala, crossScala, java []setting
	// names are the build's own artifacts, wherever they are named; jarNames are its files.
	names, jarNames []setting
	// moduleNames are the names that its POMs give to themselves, also those that do not move.
	moduleNames []setting
	// versions are those of the build's own artifacts, and of Python packages that are not tied to Spark.
	versions []setting
	// variables are all named values, whether or not anything refers to them.
	variables []setting
	// tools holds the versions of sbt, Gradle, Maven's Scala plugin, Kotlin and Python.
	tools []setting
	// defaultProfiles are the Maven profiles that naming another would turn off.
	defaultProfiles []string
	// subprojects divides the declarations among the build's parts. It is nil for Python.
	subprojects func() []subproject
	// spared is set in the result of sparkPart.
	spared spared
}

type problem struct {
	path string
	err  error
}

// setting is something that the build gives a value.
type setting struct {
	name   string
	at     traced.Place
	values traced.Expr
	// project is the folder of the one Gradle project that a Java level is for, or "".
	project string
	condition
}

// condition says when a declaration counts. The zero value is always.
type condition struct {
	// profile names the Maven profile that keeps it for another Spark or Scala.
	profile string
	// optional ones may be left unresolved.
	optional bool
	// managed ones only give a version to others, as Maven's dependencyManagement does.
	managed bool
	// script holds it, perhaps in a branch that the new versions do not take.
	script *script.Script
}

func (c condition) counts(at traced.Place) bool {
	return c.profile == "" && (c.script == nil || c.script.Live(at.Start))
}

// current yields the values of the settings that count.
func current(settings []setting) iter.Seq2[setting, traced.Value] {
	return func(yield func(setting, traced.Value) bool) {
		for _, s := range settings {
			if !s.counts(s.at) {
				continue
			}
			for _, v := range s.values() {
				if !yield(s, v) {
					return
				}
			}
		}
	}
}

// dependency is one declaration of a library.
type dependency struct {
	at traced.Place
	// parts gives each group, name and version that it may have.
	parts func() []library
	// cross is the place of sbt's %%, which adds the Scala suffix.
	cross traced.Place
	// whole is what to delete with it, if that is safe.
	whole edit.Span
	// entry is the item, statement or element, if another can follow it.
	entry      edit.Span
	exclusions []traced.Expr
	isTestJar  bool
	condition

	// known is what parts gave at a revision of the files.
	known    []library
	revision int
}

// library is a dependency with the values that it has now.
type library struct {
	*dependency
	group, name, version traced.Value
}

func combine(group, name, version traced.Expr) func() []library {
	return func() (all []library) {
		groups, versions := group(), version()
		for _, n := range name() {
			for _, v := range versions {
				all = append(all, library{group: groups[0], name: n, version: v})
			}
		}
		return all
	}
}

func (d *dependency) libraries() []library {
	if d.known == nil || d.revision != *d.at.File.Revision {
		d.known, d.revision = d.parts(), *d.at.File.Revision
		for i := range d.known {
			d.known[i].dependency = d
		}
	}
	return d.known
}

func (d *dependency) versions() (versions []traced.Value) {
	for _, l := range d.libraries() {
		versions = append(versions, l.version)
	}
	return versions
}

// libraries yields the dependencies that count.
func (b *Build) libraries() iter.Seq[library] { return librariesOf(b.dependencies) }

// sparkLibraries yields the libraries that are Spark's own.
func (b *Build) sparkLibraries() iter.Seq[library] { return librariesOf(b.onSpark) }

func librariesOf(dependencies []*dependency) iter.Seq[library] {
	return func(yield func(library) bool) {
		for _, d := range dependencies {
			if !d.counts(d.at) || d.at.Removed() {
				continue
			}
			for _, l := range d.libraries() {
				if !yield(l) {
					return
				}
			}
		}
	}
}

const (
	sparkGroup = "org.apache.spark"
	// sparkJava is the group of a web framework, which has a spark-core too.
	sparkJava = "com.sparkjava"
)

func (l library) isSpark() bool { return l.group.String() == sparkGroup }

// coordinate returns the library as text reads it, with the suffix that %% adds.
func (l library) coordinate(text func(traced.Value) string, scala string) jarmap.Coordinate {
	c := jarmap.Coordinate{Group: text(l.group), Artifact: text(l.name), Version: text(l.version)}
	if l.cross.File != nil {
		c.Artifact += "_" + scala
	}
	return c
}

// mapping looks the library up. Any of Spark's modules stands for one whose name is computed.
func (l library) mapping(c jarmap.Coordinate, to spark.Version) jarmap.ArtifactMapping {
	if c.Group == sparkGroup && l.name.Unknown() != "" {
		c.Artifact = "spark-core"
	}
	if strings.Count(c.Artifact, ".") == 2 && fullScalaSuffix().MatchString(c.Artifact) { // a compiler plugin, whose suffix follows the build
		c.Artifact = fullScalaSuffix().ReplaceAllString(c.Artifact, "")
		m := jarmap.MapArtifact(c, to)
		m.To.Artifact = l.name.String()
		return m
	}
	m := jarmap.MapArtifact(c, to)
	if c.ScalaBinary() == "2.13" && m.To.ScalaBinary() == "2.12" { // Spark 3 is published for both
		m.To.Artifact = m.To.Name() + "_2.13"
		if m.To == c {
			m.Status = jarmap.ArtifactFits
		}
	}
	return m
}

var fullScalaSuffix = lazy.Regexp(`_2\.1\d\.\d+$`)

// addDependency files a dependency, or the Scala version that it really is.
func (b *Build) addDependency(d *dependency) {
	libraries := d.libraries()
	if len(libraries) == 0 {
		return
	}
	group, name := libraries[0].group.String(), libraries[0].name.String()
	switch {
	case group == "org.scala-lang" && slices.Contains([]string{"scala-library", "scala-reflect", "scala-compiler", "scalap"}, name):
		b.scala = append(b.scala, setting{at: d.at, condition: d.condition, values: d.versions})
	case !strings.HasPrefix(name, "spark-scalafix-rules"): // these are named after the Spark that they migrate from
		if b.dependencies = append(b.dependencies, d); group == sparkGroup {
			b.onSpark = append(b.onSpark, d)
		}
	}
}

// declaration is a version of Spark that the build names.
type declaration struct {
	// use is where the build depends on Spark, and value the version that it gives there.
	use     traced.Place
	value   traced.Value
	version spark.Version
	module  string
	// ended marks a module that later Sparks do not have.
	ended, optional bool
}

// sparks returns the build's declarations of Spark. A version that could not be read is zero.
func (b *Build) sparks() (all []declaration) {
	ended := map[string]bool{}
	for l := range b.sparkLibraries() {
		name := l.name.String()
		if _, known := ended[name]; !known {
			ended[name] = l.mapping(l.coordinate(traced.Value.String, ""), spark.DefaultMigration().To).Ended
		}
		all = append(all, declaration{l.at, l.version, spark.LeadingVersion(l.version.String()), name, ended[name], l.optional})
	}
	for _, r := range b.requirements {
		for _, v := range r.values() {
			if spec := parseSpecifier(v.String()); r.name == pyspark && (len(spec) > 0 || v.Unknown() != "") {
				all = append(all, declaration{use: r.at, value: v, version: spec.spark()})
			}
		}
	}
	if slices.ContainsFunc(all, func(d declaration) bool { return !d.ended }) {
		return slices.DeleteFunc(all, func(d declaration) bool { return d.ended })
	}
	return all
}

// sparkRange returns the oldest and the newest of the versions that could be read.
func sparkRange(declarations []declaration) (oldest, newest spark.Version) {
	for _, d := range declarations {
		if !d.version.IsZero() && (oldest.IsZero() || !d.version.AtLeast(oldest)) {
			oldest = d.version
		}
		if d.version.Compare(newest) > 0 {
			newest = d.version
		}
	}
	return oldest, newest
}

func (b *Build) usesSpark() bool { return len(b.sparks()) > 0 }

// scalaBinary returns "2.11" for 2.11 and 2.11.8, the suffix that Scala 3 takes from Spark, and otherwise "".
func scalaBinary(text string) string {
	switch v := spark.LeadingVersion(text); {
	case v.Major == 2 && v.Minor >= 9:
		return v.Line().String()
	case v.Major == 3:
		return "2.13"
	}
	return ""
}

// olderScala reports whether a binary version is known, and before another.
func olderScala(binary, than string) bool {
	return binary != "" && jarmap.CompareVersions(binary, than) < 0
}

// scalaInUse returns the oldest binary version that the build's Spark is taken for.
func (b *Build) scalaInUse() (oldest string) {
	consider := func(binary string) {
		if oldest == "" || olderScala(binary, oldest) {
			oldest = binary
		}
	}
	for l := range b.sparkLibraries() {
		if l.cross.File == nil {
			consider(l.coordinate(traced.Value.String, "").ScalaBinary())
		}
	}
	for _, v := range current(b.scala) {
		consider(scalaBinary(v.String()))
	}
	switch { // without a version, sbt compiles with its own
	case oldest != "" || b.Tool != Sbt || len(b.scala) > 0:
		return oldest
	case strings.HasPrefix(b.toolVersion("sbt"), "0."):
		return "2.10"
	}
	return "2.12"
}

// scalaFor returns the oldest binary version that the build may have on a Spark. One that is on 2.13 alone keeps it from Spark 3.2.
func (b *Build) scalaFor(to spark.Version) string {
	release, _ := spark.ReleaseOf(to)
	if b.scalaInUse() != "2.13" || !to.AtLeast(spark.V(3, 2)) {
		return release.ScalaBinary()
	}
	for _, v := range current(b.crossItems()) {
		if olderScala(scalaBinary(v.String()), "2.13") {
			return release.ScalaBinary()
		}
	}
	return "2.13"
}

func (b *Build) crossItems() (items []setting) {
	for s, list := range current(b.crossScala) {
		s.values = func() []traced.Value { return list.Items }
		items = append(items, s)
	}
	return items
}

func (b *Build) toolVersion(name string) string {
	for s, v := range current(b.tools) {
		if s.name == name {
			return v.String()
		}
	}
	return ""
}

// javaLevel reads 1.8, 1_8 and 11, and is zero for other text.
func javaLevel(text string) int {
	level, _ := strconv.Atoi(strings.TrimPrefix(strings.TrimPrefix(text, "1."), "1_"))
	return level
}
