package build

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"sparklift/build/internal/traced"
	"sparklift/internal/lazy"
	"sparklift/internal/lint"
	"sparklift/internal/rules"
	"sparklift/internal/spark"
	"sparklift/jarmap"
)

const (
	bumpRemedy    = "Run `sparklift build bump`."
	outsideRemedy = "Run sparklift in the folder that holds both."
)

// inspection judges one build against one Spark.
type inspection struct {
	*Build
	findings
	to spark.Version
	// bumping is set after a bump, when what could not be read is an error.
	bumping bool
}

// Check reports what stands between the builds and the target. A build that is not
// upgraded yet gets one finding for that; an upgraded one is held to its own Spark.
func (s *Set) Check(to spark.Version) lint.Result { return s.result(s.inspect(to, false)) }

func (s *Set) inspect(to spark.Version, bumping bool) findings {
	found, locks := findings{}, sync.OnceValue(s.lockFiles)
	for _, b := range s.Builds {
		i := inspection{b.sparkPart(), found, to, bumping}
		if !b.usesSpark() {
			if s.isEnvironmentOfJobs(b) {
				i.pythonEnvironment()
			}
			continue
		}
		i.unresolved()
		own := b.ownSpark(to)
		if !own.AtLeast(to) {
			i.notUpgraded()
		}
		isPythonBehind := b.Tool == Python && !own.AtLeast(to)
		if isPythonBehind {
			i.pythonEnvironment()
		}
		if own.IsZero() {
			continue
		}
		i.to = own
		i.incompatibilities()
		i.failingMatches()
		if !isPythonBehind {
			i.oldTools()
			i.pythonRange()
		}
		i.oldConfigurations()
		i.sharedJava()
		i.staleText()
		s.inspectLocks(i, locks().of(i))
	}
	return found
}

// Regressions returns what is wrong in the upgraded builds after a change, and what was so before it by
// the same measure. A build that was upgraded is held to the Spark that it had, so a revert is seen too.
func Regressions(before, after *Set, to spark.Version) (was, now lint.Result) {
	old, found := findings{}, findings{}
	// A build that is gone may have been moved.
	gone := slices.DeleteFunc(slices.Clone(before.Builds), func(b *Build) bool { return slices.ContainsFunc(after.Builds, b.sharesFile) })
	for _, b := range after.Builds {
		own := b.ownSpark(to)
		earlier := slices.DeleteFunc(slices.Clone(before.Builds), func(other *Build) bool { return !other.sharesFile(b) })
		for _, other := range earlier {
			had := other.ownSpark(to)
			if _, newest := sparkRange(b.sparks()); had.AtLeast(to) && !newest.AtLeast(had) {
				had = to.Line() // going back as far as the target is a choice
			}
			if had.AtLeast(own) {
				own = had
			}
		}
		if own.IsZero() {
			continue
		}
		inspection{Build: b.sparkPart(), findings: found, to: own}.incompatibilities()
		for _, other := range slices.Concat(earlier, gone) {
			inspection{Build: other.sparkPart(), findings: old, to: own}.incompatibilities()
		}
	}
	was, now = before.result(old), after.result(found)
	now.Problems = slices.DeleteFunc(now.Problems, func(p lint.Problem) bool {
		return slices.ContainsFunc(was.Problems, func(other lint.Problem) bool { return other.Path == p.Path })
	})
	return was, now
}

func (b *Build) sharesFile(other *Build) bool {
	isMainFile := func(file *traced.File) bool { return len(b.files) > 0 && file.Path == b.files[0].Path }
	return b.Tool == other.Tool && (b.Dir == other.Dir || slices.ContainsFunc(other.files, isMainFile))
}

// ownSpark returns the release line that the build was upgraded to, or zero if it was not.
func (b *Build) ownSpark(target spark.Version) (own spark.Version) {
	for _, d := range b.sparks() {
		line := d.version.Line()
		if _, known := spark.ReleaseOf(line); !known || line.Major < 3 {
			continue
		}
		// It is the newest line up to the target, or else the oldest beyond it.
		isNewerWithinTarget := target.AtLeast(line) && line.AtLeast(own)
		isNearerFromBeyond := !target.AtLeast(own) && own.AtLeast(line)
		if own.IsZero() || isNewerWithinTarget || isNearerFromBeyond {
			own = line
		}
	}
	return own
}

// unresolved gives each reason once. After a bump it is an error, unless the value probably follows one that did move.
func (i inspection) unresolved() {
	reported := map[string]bool{}
	report := func(what, reason string, probablyFollows bool, at traced.Place) {
		r := diagnostic{
			rule: rules.UnresolvedVersion, message: what + " could not be resolved: " + reason + ".",
			remedy: "Change it where it is written, then run `sparklift build bump` for the rest.",
		}
		if i.bumping && !probablyFollows {
			r.severity = lint.Error
		}
		if !reported[r.message] && !at.File.Outside {
			reported[r.message] = true
			i.add(r, at)
		}
	}
	declarations, resolved := i.sparks(), map[string]bool{}
	for _, d := range declarations {
		resolved[d.module] = resolved[d.module] || !d.version.IsZero()
	}
	oldest, _ := sparkRange(declarations)
	for _, d := range declarations {
		follows := d.optional && !oldest.IsZero()
		mayBeLeftBehind := i.bumping && !resolved[d.module]
		if d.version.IsZero() && (!follows || mayBeLeftBehind) {
			report("Spark's version", cmp.Or(d.value.Unknown(), fmt.Sprintf("%q is not a version", d.value.String())), follows, d.use)
		}
	}
	if !i.bumping || oldest.IsZero() {
		return
	}
	for s, v := range current(i.scala) {
		if v.Unknown() != "" && !s.optional {
			report("Scala's version", v.Unknown(), false, s.at)
		}
	}
	hasScala := i.scalaInUse() != ""
	for l := range i.sparkLibraries() {
		hasUnknownSuffix := l.cross.File == nil && l.name.Unknown() != "" && l.coordinate(traced.Value.String, "").ScalaBinary() == ""
		if hasUnknownSuffix && !l.optional {
			report("The Scala suffix of Spark's modules", l.name.Unknown(), hasScala, l.at)
		}
	}
}

// isBehind reports whether a declaration keeps the build below a Spark. A Python range may reach past its first version.
func (i inspection) isBehind(d declaration, to spark.Version) bool {
	if d.version.IsZero() || d.version.AtLeast(to) {
		return false
	}
	return i.Tool != Python || parseSpecifier(d.value.String()).endsBefore(to.String())
}

// notUpgraded says so once, with the libraries that a bump will not be able to move.
func (i inspection) notUpgraded() {
	for _, d := range i.sparks() {
		if !i.isBehind(d, i.to.Line()) || d.use.File.Outside {
			continue
		}
		r := diagnostic{rule: rules.OldBuild, message: fmt.Sprintf("The build is on Spark %s.", d.version)}
		r.remedy = "Run `sparklift upgrade`, or `sparklift build bump` for the build alone."
		if outside := d.value.Outside(); outside != nil {
			path := relativeTo(d.use.File, outside)
			r.message = fmt.Sprintf("The build is on Spark %s, which is written outside the project, in %s.", d.version, path)
			r.remedy = outsideRemedy
		} else if d.version.Major == i.to.Major {
			r.severity = lint.Note
		}
		if i.bumping {
			r.severity = lint.Error
		}
		i.add(r, d.value.Written(), d.use)
		break
	}
	for l := range i.libraries() {
		if m := l.mapping(l.coordinate(traced.Value.String, "2.11"), i.to); m.Ended {
			i.add(noEquivalent(l, m, i.to), l.at)
		}
	}
}

func noEquivalent(l library, m jarmap.ArtifactMapping, to spark.Version) diagnostic {
	return diagnostic{
		rule: rules.NoEquivalent, message: fmt.Sprintf("%s has no known release for Spark %s.", displayName(l), to.Line()),
		remedy: cmp.Or(m.Note, "Find one, or take the library out."),
	}
}

// incompatibilities reports what does not fit the build's Spark.
func (i inspection) incompatibilities() {
	for _, d := range i.sparks() {
		if d.ended || !i.isBehind(d, i.to) {
			continue
		}
		r := diagnostic{rule: rules.OldDependency, message: fmt.Sprintf("The build depends on Spark %s.", d.version), remedy: bumpRemedy}
		if d.version.Major == i.to.Major {
			r.severity = lint.Warning
		}
		i.add(r, d.value.Written(), d.use)
	}
	scala := i.scalaFor(i.to)
	for s, v := range current(slices.Concat(i.scala, i.crossItems())) {
		if binary := scalaBinary(v.String()); olderScala(binary, scala) {
			message := fmt.Sprintf("Spark %d has no build for Scala %s.", i.to.Major, binary)
			i.add(diagnostic{rule: rules.OldDependency, message: message, remedy: "Use Scala " + scala + "."}, v.Written(), s.at)
		}
	}
	release := i.sparkFor()
	for l := range i.libraries() {
		i.library(l, release, scala)
	}
	i.pythonPackages("move", "warn", "drop")
}

// scalaSuffixInside finds the Scala of a name such as engine_2.11_2.4.
var scalaSuffixInside = lazy.Regexp(`_(2\.1[0-2])[_-]`)

// sparkFor returns the release that libraries must fit: the build's own patch of the line that it is held to.
func (i inspection) sparkFor() spark.Version {
	for _, d := range i.sparks() {
		if d.version.Compare(i.to) == 0 && d.version.Exact {
			return d.version
		}
	}
	return i.to
}

func (i inspection) library(l library, release spark.Version, scala string) {
	c := l.coordinate(traced.Value.String, scala)
	builtFor := c.ScalaBinary()
	if inner := scalaSuffixInside().FindStringSubmatch(c.Artifact); builtFor == "" && inner != nil {
		builtFor = inner[1]
	}
	m, oldSuffix := l.mapping(c, release), olderScala(builtFor, scala)
	r := diagnostic{rule: rules.OldDependency, remedy: bumpRemedy}
	mayFit := !m.Ended && !oldSuffix
	switch {
	case m.Status == jarmap.ArtifactNoneKnown && mayFit && strings.Contains(c.String(), i.to.String()):
		return // it names this Spark itself
	case m.Status == jarmap.ArtifactNoneKnown:
		r = noEquivalent(l, m, i.to)
		if mayFit && !i.bumping {
			r.severity = lint.Warning // it may be a release that the table does not know yet
		}
	case m.Status == jarmap.ArtifactBuiltIn:
		r.message = fmt.Sprintf("%s is built into Spark %d, and is not published for it.", displayName(l), i.to.Major)
		r.remedy = "Take the dependency out."
	case oldSuffix:
		r.message = fmt.Sprintf("%s is built for Scala %s.", displayName(l), builtFor)
		if m.Status == jarmap.ArtifactUnlisted || l.version.Unknown() != "" || i.bumping {
			r.remedy = fmt.Sprintf("Use a release for Scala %s; sparklift cannot tell which one exists.", scala)
		}
	case m.Status == jarmap.ArtifactReplaced && !l.isSpark() && l.version.Unknown() == "":
		r.severity, r.remedy = lint.Warning, "Use "+m.To.String()+"."
		r.message = fmt.Sprintf("%s %s does not fit Spark %s.", displayName(l), c.Version, i.to)
		if dir, isShared := i.spared.libraries[l.at]; isShared {
			r.remedy = fmt.Sprintf("It stays, since %s. Give the modules that have Spark %s.", i.sharedWith(dir), m.To)
			if i.bumping && i.Tool == Maven { // sbt and Gradle take the later of two versions, and Maven the declared one
				r.severity = lint.Error
			}
		}
	default:
		return
	}
	i.add(r, l.at)
}

// failingMatches reports the branches that throw for the new versions.
func (i inspection) failingMatches() {
	for _, s := range i.scripts {
		for _, failure := range s.Failures() {
			r := diagnostic{rule: rules.VersionMatch, message: "This throws for the build's new versions."}
			r.remedy = "Add a case for them, then run `sparklift build bump` again."
			if !failure.Certain {
				r.severity, r.message = lint.Warning, "This match may throw for the build's new versions."
			}
			i.add(r, failure.At)
		}
	}
}

// sharedJava reports, once, a Java level that is too low for Spark and that stays for a bystander.
func (i inspection) sharedJava() {
	release, _ := spark.ReleaseOf(i.to)
	isToolchain := func(s setting) bool { return s.name == "JavaLanguageVersion" || s.name == "jvmToolchain" }
	for s, v := range current(prefer(i.java, isToolchain)) {
		dir, isShared := i.spared.java[s.at]
		if level := javaLevel(v.String()); !isShared || level == 0 || level >= release.Java {
			continue
		}
		r := diagnostic{
			rule: rules.OldBuildTool, message: fmt.Sprintf("This Java level stays, since %s.", i.sharedWith(dir)),
			remedy: fmt.Sprintf("Spark %d needs Java %d, so set that level in the modules that have Spark.", i.to.Major, release.Java),
		}
		if isToolchain(s) && i.bumping { // an older compiler cannot read Spark's classes
			r.severity = lint.Error
		}
		i.add(r, s.at)
		return
	}
}

// oldTools reports the build tools, Javas and Pythons that are too old for the build's Spark.
func (i inspection) oldTools() {
	release, _ := spark.ReleaseOf(i.to)
	lowest := i.lowestTools(release)
	tools := slices.Clone(i.tools)
	for _, r := range i.requirements {
		tools = append(tools, r.setting)
	}
	for s, v := range current(tools) {
		spec, needed := parseSpecifier(v.String()), lowest[s.name]
		if needed != "" && spec.endsBefore(needed) {
			r := diagnostic{rule: rules.OldBuildTool, message: fmt.Sprintf("This version of %s is too old for Spark %s.", s.name, i.to)}
			r.remedy = "Use " + needed + " or later."
			if s.name == "maven-scala-plugin" {
				r.remedy = "Use net.alchim31.maven:scala-maven-plugin."
			}
			isNeededToCompile := slices.Contains([]string{"sbt", "Gradle", "scala-maven-plugin", kotlinTool, kotlinPlugin}, s.name)
			if release.Java >= 17 && isNeededToCompile && i.bumping {
				r.severity = lint.Error
			}
			i.add(r, v.Written(), s.at)
		}
	}
	if i.needsOpens(i.to) {
		i.add(diagnostic{
			rule: rules.OldBuildTool, message: "On Java 17 a test cannot use Spark without its --add-opens flags.",
			remedy: "Give the JVM that runs the tests " + strings.Join(spark.JavaOpens(), " ") + ".",
		}, i.sparks()[0].use)
	}
}
