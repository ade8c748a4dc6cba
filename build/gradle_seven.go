package build

import (
	"slices"
	"strings"

	"sparklift/build/internal/script"
	"sparklift/build/internal/traced"
	"sparklift/internal/edit"
	"sparklift/internal/lazy"
	"sparklift/internal/lint"
	"sparklift/internal/rules"
	"sparklift/internal/spark"
)

// Gradle 7.3 is the first that runs on Java 17, and Gradle 7 dropped the configurations compile and runtime.

// lastGradle7 still has the task properties that Gradle 8 removed, such as archiveName.
const lastGradle7 = "7.6.4"

// droppedConfiguration is a use of one, with the name that takes its place there.
type droppedConfiguration struct {
	traced.Place
	successor string
}

func successorOf(configuration string) string {
	switch configuration {
	case "compile":
		return "implementation"
	case "testCompile":
		return "testImplementation"
	case "runtime":
		return "runtimeOnly"
	case "testRuntime":
		return "testRuntimeOnly"
	}
	return ""
}

// droppedConfigurations returns the declarations that use one, and the places where a fat jar collects its files from one.
func (b *Build) droppedConfigurations() (all []droppedConfiguration) {
	if b.Tool != Gradle {
		return nil
	}
	for _, s := range b.scripts {
		s.Tokens.Walk(func(c *script.Cursor) {
			t := c.Here(0)
			if t.Kind != script.Name || successorOf(t.Text) == "" || !s.Live(t.Start) || s.Place(t).Removed() {
				return
			}
			startsStatement := c.I == 0 || t.Newline || c.Here(-1).Is(";")
			isCollected := t.Is("compile", "runtime") && c.Here(-2).Is("configurations") && c.Here(2).Is("collect")
			if startsStatement && c.Within("dependencies") {
				all = append(all, droppedConfiguration{s.Place(t), successorOf(t.Text)})
			} else if isCollected {
				all = append(all, droppedConfiguration{s.Place(t), "runtimeClasspath"})
			}
		})
	}
	return all
}

var (
	// notInGradle7 finds plugins that are not Gradle's own, what Gradle 7 dropped, and publishing, for which compile also meant api.
	notInGradle7 = lazy.Regexp(`\bid\W+[\w-]+\.|plugin\W+[\w-]+\.|\bclasspath\b|\bkotlin\(|\balias\(|apply\W+from|<<|` +
		`['"` + "`" + `](maven|maven-publish|java-library|findbugs|osgi)['"` + "`" + `]|uploadArchives|[cC]lassesDir\b|ScalaCompileOptions|zinc`)
	// portableConfigurations are the uses of that word which name no dropped one, or only to collect its files.
	portableConfigurations = lazy.Regexp(`configurations\.((compile|runtime|runtimeClasspath)\.collect|all)\b`)
)

// readsAlikeInGradle7 reports whether a build is one plain project that needs no more than new names for its configurations.
func (b *Build) readsAlikeInGradle7() bool {
	if b.Tool != Gradle || len(b.subprojects()) != 1 || b.needsPlainHTTP() {
		return false
	}
	return !slices.ContainsFunc(b.scripts, func(s *script.Script) bool {
		isOwnScript := isMainScript(s.File) || isSettingsScript(s.Path)
		if !isOwnScript || s.Outside {
			return true
		}
		usesConfigurations := strings.Count(s.Text, "configurations") > len(portableConfigurations().FindAllString(s.Text, -1))
		return usesConfigurations || slices.ContainsFunc(notInGradle7().FindAllStringIndex(s.Text, -1), func(match []int) bool {
			return !isInert(s.File, match[0])
		})
	})
}

// movesToGradle7 is false for a wrapper that checks its download, since the new checksum is not known.
func (b *bump) movesToGradle7() bool {
	release, _ := spark.ReleaseOf(b.target.Spark)
	for s := range current(b.tools) {
		if s.name == "Gradle" && (s.at.File.Outside || strings.Contains(s.at.File.Text, "distributionSha256Sum")) {
			return false
		}
	}
	return release.Java >= 17 && b.readsAlikeInGradle7()
}

func (b *bump) renameConfigurations() {
	if !b.movesToGradle7() {
		return
	}
	b.secureRepositories()
	all := b.droppedConfigurations()
	for _, dropped := range all {
		b.changes = append(b.changes, Change{"Gradle configuration", dropped.Source(), dropped.successor})
		dropped.Replace(dropped.successor)
	}
	if len(all) > 0 && !b.filesContain("duplicatesStrategy") {
		b.allowDuplicatesInJars()
	}
}

// allowDuplicatesInJars keeps a fat jar as older Gradles made it. Gradle 7 stops at a name that two of its parts hold.
func (b *bump) allowDuplicatesInJars() {
	for _, s := range b.scripts {
		s.Tokens.Walk(func(c *script.Cursor) {
			if from := c.Here(0); from.Is("from") && from.Newline && strings.Contains(s.Place(c.Expression(c.I)...).Source(), "zipTree") {
				s.Place(from).Replace("duplicatesStrategy = DuplicatesStrategy.INCLUDE" + edit.Newline([]byte(s.Text)) +
					edit.IndentAt([]byte(s.Text), from.Start) + from.Text)
			}
		})
	}
}

// oldConfigurations reports the first use in each file.
func (i inspection) oldConfigurations() {
	if release, _ := spark.ReleaseOf(i.to); release.Java < 17 {
		return
	}
	reported := map[*traced.File]bool{}
	for _, dropped := range i.droppedConfigurations() {
		r := diagnostic{
			rule: rules.OldBuildTool, message: "No Gradle that runs on Java 17 has the configuration " + dropped.Source() + ".",
			remedy: "Use implementation or api for compile, runtimeOnly for runtime, and their test forms, all through this file.",
		}
		if i.bumping {
			r.severity = lint.Error
		}
		if !reported[dropped.File] {
			reported[dropped.File] = true
			i.add(r, dropped.Place)
		}
	}
}
