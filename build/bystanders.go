package build

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sparklift/build/internal/traced"
	"sparklift/internal/edit"
)

// A bystander is a subproject that neither has Spark on its class path nor is on the class path of one that has.
// It runs somewhere else, so it keeps its Java level and its libraries. Its Scala moves only if Spark's side shares it.

// spared is what a bump leaves alone for the bystanders.
type spared struct {
	// values must keep their text, also where Spark's side takes a version from the same variable.
	values []traced.Value
	// libraries and java are the declarations that Spark's side uses too, each with the folder of a bystander that does.
	libraries map[traced.Place]string
	java      map[traced.Place]string
	// javaOfOthers are the Java levels that only bystanders and their dependencies have.
	javaOfOthers []setting
}

// division sorts the subprojects of a build.
type division struct {
	byDir map[string]subproject
	// withSpark have Spark on their class paths, and sparkSide adds those that they depend on.
	withSpark, sparkSide map[string]bool
	bystanders           []subproject
}

func divideBySpark(all []subproject) division {
	d := division{byDir: map[string]subproject{}, withSpark: map[string]bool{}}
	for _, p := range all {
		d.byDir[p.dir] = p
	}
	var users []subproject
	for _, p := range all {
		for dir := range d.classPathOf(p) {
			other, isKnown := d.byDir[dir]
			d.withSpark[p.dir] = d.withSpark[p.dir] || !isKnown || other.mayDeclareSpark()
		}
		if d.withSpark[p.dir] {
			users = append(users, p)
		}
	}
	d.sparkSide = d.classPathOf(users...)
	for dir := range d.sparkSide {
		if _, isKnown := d.byDir[dir]; !isKnown {
			return d // it may be any of the others
		}
	}
	for _, p := range all {
		if len(users) > 0 && !d.sparkSide[p.dir] && !p.onlyGathers(all) {
			d.bystanders = append(d.bystanders, p)
		}
	}
	slices.SortFunc(d.bystanders, func(a, b subproject) int { return strings.Compare(a.dir, b.dir) })
	return d
}

// classPathOf returns the folders of some subprojects and of all that they depend on.
func (d division) classPathOf(start ...subproject) map[string]bool {
	dirs := map[string]bool{}
	for queue := slices.Clone(start); len(queue) > 0; queue = queue[1:] {
		dirs[queue[0].dir] = true
		for _, dir := range queue[0].dependsOn {
			if other, isKnown := d.byDir[dir]; !dirs[dir] && isKnown {
				queue = append(queue, other)
			}
			dirs[dir] = true
		}
	}
	return dirs
}

func (p subproject) mayDeclareSpark() bool {
	for _, d := range p.dependencies {
		for _, l := range d.libraries() {
			if name := l.group.Original() + ":" + stemOf(l.name.Original()); mayBringSpark(name) {
				return true
			}
		}
	}
	return false
}

// onlyGathers reports whether the subproject is a parent with no code of its own.
func (p subproject) onlyGathers(all []subproject) bool {
	holdsAnother := slices.ContainsFunc(all, func(other subproject) bool { return other.dir != p.dir && edit.Within(p.dir, other.dir) })
	return p.isParent || holdsAnother && !isFolder(filepath.Join(p.dir, "src"))
}

// scalaPlaces returns where the subproject's Scala is written, as a version or as a suffix.
func (p subproject) scalaPlaces() (all []traced.Place) {
	var pieces []traced.Piece
	for _, v := range current(prefer(p.scala, func(s setting) bool { return p.reached.hold(s.at) })) {
		pieces = append(pieces, v.Pieces...)
	}
	for l := range librariesOf(p.dependencies) {
		if l.coordinate(traced.Value.Original, "").ScalaBinary() != "" {
			pieces = append(pieces, l.name.Pieces...)
		}
	}
	for _, piece := range pieces {
		if piece.File != nil {
			all = append(all, piece.Place)
		}
	}
	return all
}

// followsScala returns the bystanders that take their Scala from where Spark's side does, or are linked to one that does.
func (d division) followsScala() map[string]bool {
	moving, follows := map[traced.Place]bool{}, map[string]bool{}
	take := func(p subproject) {
		for _, at := range p.scalaPlaces() {
			moving[at] = true
		}
	}
	for dir := range d.sparkSide {
		take(d.byDir[dir])
	}
	for grew := true; grew; {
		grew = false
		for _, p := range d.bystanders {
			if !follows[p.dir] && d.sharesScala(p, moving) {
				for dir := range d.classPathOf(p) {
					follows[dir], grew = true, true
					take(d.byDir[dir])
				}
			}
		}
	}
	return follows
}

func (d division) sharesScala(p subproject, moving map[traced.Place]bool) bool {
	for dir := range d.classPathOf(p) {
		if slices.ContainsFunc(d.byDir[dir].scalaPlaces(), func(at traced.Place) bool { return moving[at] }) {
			return true
		}
	}
	// Without a version of its own, an sbt project's Scala comes from somewhere that was not read.
	return len(p.scalaPlaces()) == 0 && slices.ContainsFunc(p.dependencies, func(d *dependency) bool { return d.cross.File != nil })
}

// lombok runs inside the compiler, which is the same for all subprojects.
const lombok = "org.projectlombok"

// keptLibraries returns a bystander's declarations, less those that must follow a Scala that moves.
func (p subproject) keptLibraries(scalaMoves bool) []*dependency {
	scalaFamilies := map[string]bool{} // jackson-databind must match jackson-module-scala
	for l := range librariesOf(p.dependencies) {
		if scalaMoves && l.coordinate(traced.Value.Original, "2.11").ScalaBinary() != "" {
			scalaFamilies[family(l.group.String())] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(p.dependencies), func(d *dependency) bool {
		return slices.ContainsFunc(d.libraries(), func(l library) bool {
			return scalaFamilies[family(l.group.String())] || l.group.String() == lombok
		})
	})
}

// sparkPart returns the build without what only its bystanders declare.
func (b *Build) sparkPart() *Build {
	if b.subprojects == nil || len(b.onSpark) == 0 {
		return b
	}
	d := divideBySpark(b.subprojects())
	if len(d.bystanders) == 0 {
		return b
	}
	part, follows := *b, d.followsScala()
	part.spared = spared{libraries: map[traced.Place]string{}, java: map[traced.Place]string{}}
	part.spareLibraries(d, follows)
	part.spareScala(d, follows)
	part.spareJava(d)
	return &part
}

func (b *Build) spareLibraries(d division, follows map[string]bool) {
	onSparkSide, kept := map[traced.Place]bool{}, map[*dependency]bool{}
	for dir := range d.sparkSide {
		for _, declared := range d.byDir[dir].dependencies {
			onSparkSide[declared.at] = true
		}
	}
	// What gives a bystander's library its version may be an entry of dependencyManagement, which Spark's side has too.
	versions := map[traced.Place]string{}
	for _, p := range slices.Backward(d.bystanders) {
		for l := range librariesOf(p.keptLibraries(follows[p.dir])) {
			b.spared.values = append(b.spared.values, l.name, l.version)
			for _, site := range l.version.Sites[max(0, len(l.version.Sites)-1):] {
				versions[site.Place] = p.dir
			}
			if kept[l.dependency] = !onSparkSide[l.at]; onSparkSide[l.at] {
				b.spared.libraries[l.at] = p.dir
			}
		}
	}
	b.dependencies = slices.DeleteFunc(slices.Clone(b.dependencies), func(declared *dependency) bool { return kept[declared] })
	for l := range b.libraries() {
		for _, site := range l.version.Sites[max(0, len(l.version.Sites)-1):] {
			if dir, isShared := versions[site.Place]; isShared {
				b.spared.libraries[l.at] = dir
			}
		}
	}
}

func (b *Build) spareScala(d division, follows map[string]bool) {
	kept := map[traced.Place]bool{}
	for _, p := range d.bystanders {
		if follows[p.dir] {
			continue
		}
		for s, v := range current(prefer(p.scala, func(s setting) bool { return p.reached.hold(s.at) })) {
			b.spared.values, kept[s.at] = append(b.spared.values, v), true
		}
		for _, s := range b.crossScala {
			kept[s.at] = kept[s.at] || p.written.hold(s.at)
		}
		for _, text := range p.written { // its options and its file names are for its own Scala
			if len(p.scalaPlaces()) > 0 && !slices.Contains(text.File.Inert, text.Span) {
				text.File.Inert = append(text.File.Inert, text.Span)
			}
		}
	}
	isKept := func(s setting) bool { return kept[s.at] }
	b.scala, b.crossScala = slices.DeleteFunc(slices.Clone(b.scala), isKept), slices.DeleteFunc(slices.Clone(b.crossScala), isKept)
}

// spareJava also keeps the level of what a bystander depends on, since a newer Java runs older classes, but not the reverse.
func (b *Build) spareJava(d division) {
	ofSpark, kept := map[traced.Place]bool{}, map[traced.Place]bool{}
	for dir, hasSpark := range d.withSpark {
		for _, s := range d.byDir[dir].java {
			ofSpark[s.at] = ofSpark[s.at] || hasSpark
		}
	}
	for _, p := range slices.Backward(d.bystanders) {
		for dir := range d.classPathOf(p) {
			for s, v := range current(d.byDir[dir].java) {
				if javaLevel(v.String()) >= lowestLevelOfJava17 {
					b.spared.values = append(b.spared.values, v)
				}
				if ofSpark[s.at] {
					b.spared.java[s.at] = p.dir
				} else {
					kept[s.at], b.spared.javaOfOthers = true, append(b.spared.javaOfOthers, s)
				}
			}
		}
	}
	b.java = slices.DeleteFunc(slices.Clone(b.java), func(s setting) bool { return kept[s.at] })
}

// lowestLevelOfJava17 is the oldest level for which that Java's compiler still compiles.
const lowestLevelOfJava17 = 7

// sharedWith says which bystander keeps a declaration from moving.
func (b *Build) sharedWith(dir string) string {
	if dir == b.Dir {
		return "the root project, which has no Spark, shares it"
	}
	return fmt.Sprintf("the module %s, which has no Spark, shares it", filepath.Base(dir))
}
