package build

import (
	"fmt"
	"maps"
	"strings"

	"sparklift/build/internal/traced"
	"sparklift/internal/edit"
	"sparklift/internal/lazy"
	"sparklift/internal/spark"
	"sparklift/jarmap"
)

var (
	sparkVariable = lazy.Regexp(`(?i)^(apache[._-]?)?spark([._-]?(binary|major|minor|compat|short|base|release|full|version|ver))*$`)
	scalaVariable = lazy.Regexp(`(?i)^scala([._-]?(binary|bin|major|minor|compat|short|base|tools|main|full|lang|library|version|ver))+$`)
)

func isSparkVariable(name string) bool {
	return strings.Contains(strings.ToLower(name), "spark") && sparkVariable().MatchString(name)
}

// moveVariables moves a second variable that plainly carries Spark's or Scala's version,
// such as scala.compat.version, which plugins read. Those that libraries use are held by now.
func (b *bump) moveVariables() {
	for s, v := range current(b.variables) {
		text, want := v.String(), b.target.Spark.Resolved().String()
		isOwnLiteral := len(v.Pieces) == 1 && v.Pieces[0].File != nil && s.at.Contains(v.Pieces[0].Span)
		switch {
		case !isOwnLiteral || b.namesFolder(s.name):
			continue
		case scalaVariable().MatchString(s.name) && scalaBinary(text) == b.oldScala:
			want = b.raisedScala(text)
		case !isSparkVariable(s.name) || b.from.Compare(b.target.Spark) == 0:
			continue
		case text == b.from.Line().String():
			want = b.target.Spark.Line().String()
		case text != b.from.String():
			continue
		}
		traced.Move(traced.Demand{Value: traced.Value{Pieces: v.Pieces}, Want: want})
	}
}

// namesFolder reports whether a variable is part of a source folder's name, which would not exist for a new version.
func (b *bump) namesFolder(name string) bool {
	if !isSparkVariable(name) {
		return false
	}
	for _, file := range b.files {
		for line := range strings.Lines(file.Text) {
			if strings.Contains(line, name) && strings.Contains(line, "src") {
				return true
			}
		}
	}
	return false
}

var jvmTarget = lazy.Regexp(`-target:jvm-(1\.[5-7])\b`)

func (b *bump) moveJava() {
	release, _ := spark.ReleaseOf(b.target.Spark)
	for s, v := range current(b.spared.javaOfOthers) {
		if release.Java >= 17 && javaLevel(v.String()) < lowestLevelOfJava17 {
			b.raiseJava(s, v, 8)
		}
	}
	for s, v := range current(b.java) {
		if _, isShared := b.spared.java[s.at]; !isShared {
			b.raiseJava(s, v, release.Java)
		} else if javaLevel(v.String()) < lowestLevelOfJava17 {
			b.raiseJava(s, v, 8)
		}
	}
	for _, file := range b.files {
		if !strings.Contains(file.Text, "-target:jvm-") || file.Outside {
			continue
		}
		for _, match := range jvmTarget().FindAllStringSubmatchIndex(file.Text, -1) {
			if at := submatch(file.At(edit.Span{}), match, 1); !isInert(file, at.Start) && b.live(at) {
				at.Replace("1.8")
			}
		}
	}
}

func (b *bump) raiseJava(s setting, v traced.Value, to int) {
	text, want := v.String(), fmt.Sprint(to)
	if to == 8 && len(text) > 2 {
		want = text[:2] + want
	}
	if level := javaLevel(text); level > 0 && level < to {
		b.move("Java", v, want, s.at)
	}
}

const kotlinTool = "Kotlin"

// lowestTools returns the first version of each tool that works with a release.
func (b *Build) lowestTools(release spark.Release) map[string]string {
	lowest := map[string]string{"sbt": "0.13.16", "scala-maven-plugin": "3.2.0", "maven-scala-plugin": "2.15", "python": release.Python}
	if release.Java < 17 {
		return lowest
	}
	maps.Copy(lowest, map[string]string{
		"sbt": "1.6.0", "Gradle": "7.3", "maven-scala-plugin": "3", "openjdk": "17", kotlinTool: "1.6.0", kotlinPlugin: "1.6.0",
	})
	if b.compilesWithZinc() {
		lowest["scala-maven-plugin"] = "4.5.0"
	}
	return lowest
}

// compilesWithZinc reports whether Maven's Scala plugin uses its own Zinc, which must know the new Scala and Java.
// By default its version 3 only starts scalac.
func (b *Build) compilesWithZinc() bool {
	return !strings.HasPrefix(b.toolVersion("scala-maven-plugin"), "3.") || b.filesContain(">incremental<")
}

// moveTools raises a tool that is too old, where a later release reads the same build.
func (b *bump) moveTools() {
	release, _ := spark.ReleaseOf(b.target.Spark)
	successors := map[string]string{
		"sbt 0": "0.13.18", "sbt 1": "1.9.9", "scala-maven-plugin 3": "3.2.2", "scala-maven-plugin 4": "4.8.1", "maven-scala-plugin 2": "2.15.2",
	}
	mayBeOnSbt0 := b.Tool == Sbt && jarmap.CompareVersions(b.toolVersion("sbt"), "1") < 0 // also if it names no version
	if release.Java >= 17 && mayBeOnSbt0 && b.readsAlikeInSbt1() {
		successors["sbt 0"] = successors["sbt 1"]
		b.moveToSbt1()
	}
	if release.Java >= 17 && b.compilesWithZinc() {
		successors["scala-maven-plugin 3"] = successors["scala-maven-plugin 4"]
	}
	lowestTools := b.lowestTools(release)
	for s, v := range current(b.tools) {
		major, _, _ := strings.Cut(v.String(), ".")
		lowest, successor := lowestTools[s.name], successors[s.name+" "+major]
		if s.name == "Gradle" && b.movesToGradle7() {
			successor = lastGradle7
		}
		isTooOld, isCure := jarmap.CompareVersions(v.String(), lowest) < 0, successor != "" && jarmap.CompareVersions(successor, lowest) >= 0
		if isTooOld && isCure && v.Outside() == nil {
			b.move(s.name, v, successor, s.at)
		}
	}
}
