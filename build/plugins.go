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
	"sparklift/internal/lint"
	"sparklift/internal/rules"
	"sparklift/jarmap"
)

// Scalafix 0.10.4 is the last that reads Scala 2.11, and the one that the Spark rules are built with.
const (
	scalafixVersion = "0.10.4"
	rulesArtifact   = "spark-scalafix-rules-2.4.8_2.12" // the suffix is scalafix's own Scala
	rulesVersion    = "0.1.15"
	lowestSbt       = "1.3.13"
	scalafixConf    = ".scalafix.conf"
	sbtPluginsFile  = "project/sparklift.sbt"
	gradleScript    = "sparklift.gradle"
	mavenProfile    = "sparklift-scalafix"
)

// scalafixRules are the published rules that only replace removed calls. Those about
// groupByKey and ScalaTest are left out: sparklift makes those changes with the bump.
var scalafixRules = [...]string{
	"AccumulatorUpgrade", "ExpressionEncoder", "MigrateDeprecatedDataFrameReaderFuns", "MigrateHiveContext",
	"MigrateToSparkSessionBuilder", "MigrateTrigger", "UnionRewrite",
}

// semanticDBFor returns the Scala that the plugins need for one in use, and its SemanticDB; or nothing, if there are none.
func semanticDBFor(scala string) (needed, semanticDB string) {
	switch patch := sparkVersion(scala).Patch; {
	case scalaBinary(scala) == "2.11":
		return "2.11.12", "4.6.0"
	case scalaBinary(scala) != "2.12":
		return "", ""
	case patch < 9:
		return "2.12.17", "4.6.0"
	case patch <= 17:
		return scala, "4.6.0"
	case patch == 18:
		return scala, "4.8.8"
	}
	return scala, "4.9.9"
}

// installation adds the plugins to one build.
type installation struct {
	*Build
	set *Set
	findings
	plan                    *edit.Plan
	raised                  []raise
	changes                 []Change
	neededScala, semanticDB string
}

// AddPlugins plans to add scalafix, SemanticDB and the Spark rules to each JVM build that uses Spark. What a
// build has of them already is kept. The set must not be used afterwards.
func (s *Set) AddPlugins(plan *edit.Plan) (Outcome, error) {
	if problems := s.problems(); len(problems) > 0 {
		return Outcome{Result: lint.Result{Problems: problems}}, nil
	}
	builds := s.scalaBuilds()
	if len(builds) == 0 {
		return Outcome{}, errors.New("found no sbt, Maven or Gradle build that compiles Scala with Spark; scalafix reads nothing else")
	}
	var outcome Outcome
	found := findings{}
	for _, b := range builds {
		in := &installation{Build: b, set: s, findings: found, plan: plan}
		if err := in.run(); err != nil {
			return outcome, fmt.Errorf("%s: %w", s.shown(b.files[0].Path), err)
		}
		outcome.Changes = append(outcome.Changes, in.changes...)
	}
	outcome.Result, outcome.Changes = s.result(found), unique(outcome.Changes)
	_, err := s.planEdits(plan)
	return outcome, err
}

func (s *Set) scalaBuilds() []*Build {
	return slices.DeleteFunc(slices.Clone(s.Builds), func(b *Build) bool {
		return b.Tool == Python || !b.usesSpark() || b.files[0].Outside
	})
}

func (b *Build) mentionsText(text string) bool {
	return slices.ContainsFunc(b.files, func(file *traced.File) bool {
		for from := 0; ; from++ {
			at := strings.Index(file.Text[from:], text)
			if at < 0 {
				return false
			}
			if from += at; !isInert(file, from) && !strings.HasSuffix(file.Path, sbtPluginsFile) {
				return true
			}
		}
	})
}

func (in *installation) run() error {
	if in.neededScala, in.semanticDB = semanticDBFor(in.scalaVersion()); in.neededScala == "" {
		return fmt.Errorf("the Spark rules run on Scala 2.11 and 2.12, and this build has %s; `sparklift upgrade` needs no plugins", cmp.Or(in.scalaVersion(), "no Scala that could be resolved"))
	}
	for _, v := range current(slices.Concat(in.scala, in.crossItems())) {
		if needed, _ := semanticDBFor(v.String()); needed != "" && strings.Count(v.String(), ".") == 2 {
			in.raise("Scala", v, needed)
		}
	}
	var err error
	switch in.Tool {
	case Sbt:
		err = in.addToSbt()
	case Maven:
		err = in.addToMaven()
	default:
		err = in.addToGradle()
	}
	if in.set.exists(filepath.Join(in.Dir, scalafixConf)) {
		return cmp.Or(err, in.record())
	}
	return cmp.Or(err, in.create(scalafixConf, "#", scalafixConfiguration()), in.record())
}

// scalaVersion returns the first full version that the build names, or else its binary version.
func (b *Build) scalaVersion() string {
	binary := b.scalaInUse()
	for _, v := range current(b.scala) {
		if strings.Count(v.String(), ".") == 2 && scalaBinary(v.String()) == binary {
			return v.String()
		}
	}
	return binary
}

func (b *Build) crossItems() (items []setting) {
	for s, list := range current(b.crossScala) {
		s.values = func() []traced.Value { return list.Items }
		items = append(items, s)
	}
	return items
}

func scalafixConfiguration() string {
	return "rules = [\n  " + strings.Join(scalafixRules[:], ",\n  ") + "\n]\nUnionRewrite.deprecatedMethod {\n  unionAll = union\n}\n"
}

func (in *installation) raise(what string, v traced.Value, want string) {
	from := v.String()
	if jarmap.CompareVersions(from, want) >= 0 || !traced.Move(traced.Demand{Value: traced.Value{Pieces: v.Pieces}, Want: want}) {
		return
	}
	in.changes = append(in.changes, Change{what, from, want})
	for _, piece := range v.Pieces {
		if piece.String() != piece.Text {
			in.raised = append(in.raised, newRaise(in.Dir, piece))
		}
	}
}

func (in *installation) addToSbt() error {
	for s, v := range current(in.tools) {
		if from := v.String(); jarmap.CompareVersions(from, "1.3") < 0 {
			in.raise("sbt", v, lowestSbt)
			if strings.HasPrefix(from, "0.") {
				in.add(remark{
					rule: rules.OldBuildTool, message: "Scalafix needs sbt 1.3, which does not load plugins or operators made for sbt 0.13.",
					remedy: "Move the build's own plugins to sbt 1 if it no longer loads.",
				}, s.at)
			}
		}
	}
	return in.create(sbtPluginsFile, "//", sbtPlugins(in.Build, ""))
}

// sbtPlugins returns the file that loads the plugins into sbt. A file for sbt's own build cannot set
// anything in the project's, so it generates a plugin that does. SemanticDB is turned on only for a Scala
// that has it, so that the build goes on working after a bump.
func sbtPlugins(b *Build, confFile string) string {
	var text, settings strings.Builder
	if !b.mentionsText("sbt-scalafix") {
		fmt.Fprintf(&text, "addSbtPlugin(\"ch.epfl.scala\" %% \"sbt-scalafix\" %% %q)\n\n", scalafixVersion)
	}
	if !b.mentionsText("spark-scalafix-rules") {
		fmt.Fprintf(&settings, "  override def buildSettings = Seq(scalafixDependencies += \"com.holdenkarau\" %% %q %% %q)\n", rulesArtifact, rulesVersion)
	}
	if confFile != "" {
		fmt.Fprintf(&settings, "  override def globalSettings = Seq(scalafixConfig := Some(file(%q)))\n", confFile)
	}
	if scala, semanticDB := semanticDBFor(b.scalaVersion()); scala != "" && !b.mentionsText("emanticdb") {
		fmt.Fprintf(&settings, `  override def projectSettings = Seq(
    semanticdbEnabled := scalaVersion.value == %q,
    semanticdbCompilerPlugin := ("org.scalameta" %% "semanticdb-scalac" %% %q).cross(CrossVersion.full)
  )
`, scala, semanticDB)
	}
	fmt.Fprintf(&text, `Compile / sourceGenerators += Def.task {
  val plugin = (Compile / sourceManaged).value / "SparkliftScalafix.scala"
  IO.write(plugin, """
import sbt._, Keys._
import scalafix.sbt.ScalafixPlugin, ScalafixPlugin.autoImport._

object SparkliftScalafix extends AutoPlugin {
  override def requires = ScalafixPlugin && sbt.plugins.SemanticdbPlugin
  override def trigger = allRequirements
%s}
""")
  Seq(plugin)
}.taskValue
`, settings.String())
	return text.String()
}

// addToMaven adds a profile, so that the build is as it was unless the profile is named.
func (in *installation) addToMaven() error {
	var plugins string
	if !in.mentionsText("semanticdb") {
		plugins = fmt.Sprintf(`
<plugin>
	<groupId>net.alchim31.maven</groupId>
	<artifactId>scala-maven-plugin</artifactId>
	<configuration>
		<compilerPlugins combine.children="append">
			<compilerPlugin>
				<groupId>org.scalameta</groupId>
				<artifactId>semanticdb-scalac_%s</artifactId>
				<version>%s</version>
			</compilerPlugin>
		</compilerPlugins>
	</configuration>
</plugin>`, in.neededScala, in.semanticDB)
	}
	artifact, version := "scalafix-maven-plugin_2.12", "\n\t<version>0.1.7_"+scalafixVersion+"</version>"
	for _, file := range in.files {
		if match := mavenScalafix().FindStringSubmatchIndex(file.Text); match != nil && !isInert(file, match[0]) {
			artifact, version = file.Text[match[2]:match[3]], ""
		}
	}
	if !in.mentionsText("spark-scalafix-rules") {
		plugins += fmt.Sprintf(`
<plugin>
	<groupId>io.github.evis</groupId>
	<artifactId>%s</artifactId>%s
	<dependencies>
		<dependency>
			<groupId>com.holdenkarau</groupId>
			<artifactId>%s</artifactId>
			<version>%s</version>
		</dependency>
	</dependencies>
</plugin>`, artifact, version, rulesArtifact, rulesVersion)
	}
	file := in.files[0]
	if plugins == "" || strings.Contains(file.Text, blockStart) {
		return nil
	}
	if !in.mentionsText("scala-maven-plugin") {
		return errors.New("SemanticDB is added through net.alchim31.maven:scala-maven-plugin, which this build does not use; `sparklift upgrade` needs no plugins")
	}
	wrap := func(tag, inner string) string {
		return "\n<" + tag + ">" + strings.ReplaceAll(inner, "\n", "\n\t") + "\n</" + tag + ">"
	}
	block := wrap("profile", "\n<id>"+mavenProfile+"</id>"+wrap("build", wrap("plugins", plugins)))
	document, _ := parseXML(file) // it was read before
	project := document.get("project")
	host, indent := project.get("profiles"), "\t\t"
	if host == nil {
		host, indent, block = project, "\t", wrap("profiles", block)
	} else if strings.HasSuffix(host.whole.Source(), "/>") {
		return errors.New("the POM has an empty <profiles/>; take it out first")
	}
	block = strings.ReplaceAll("\n<!-- "+blockStart+" -->"+block+"\n<!-- "+blockEnd+" -->", "\n", "\n"+indent)
	data := []byte(file.Text)
	block = strings.NewReplacer("\t", cmp.Or(edit.IndentAt(data, project.children[0].whole.Start), "  "), "\n", edit.Newline(data)).Replace(block)
	at := len(strings.TrimRight(file.Text[:strings.LastIndex(file.Text[:host.whole.End], "</")], " \t\r\n"))
	file.At(edit.Span{Start: at, End: at}).Append(block)
	return nil
}

var mavenScalafix = pattern(`<artifactId>\s*(scalafix-maven-plugin[^<\s]*)`)

// addToGradle applies a script that loads the plugin only when a scalafix task is asked for.
func (in *installation) addToGradle() error {
	main := in.files[0]
	if filepath.Dir(main.Path) != in.Dir || !strings.HasPrefix(filepath.Base(main.Path), "build.gradle") {
		return errors.New("the build has no build.gradle beside its settings; create an empty one first")
	}
	if !strings.Contains(main.Text, blockStart) {
		statement := "apply from: '" + gradleScript + "'"
		if filepath.Ext(main.Path) == ".kts" {
			statement = `apply(from = "` + gradleScript + `")`
		}
		newline := edit.Newline([]byte(main.Text))
		at := len(strings.TrimRight(main.Text, "\r\n"))
		main.At(edit.Span{Start: at, End: at}).Append(newline + strings.Join([]string{"// " + blockStart, statement, "// " + blockEnd}, newline))
	}
	dependency := fmt.Sprintf("project.dependencies.add('scalafix', 'com.holdenkarau:%s:%s')", rulesArtifact, rulesVersion)
	if in.mentionsText("cosmicsilence") {
		return in.create(gradleScript, "//", fmt.Sprintf(`allprojects { project ->
    project.pluginManager.withPlugin('io.github.cosmicsilence.scalafix') {
        %s
    }
}
`, dependency))
	}
	return in.create(gradleScript, "//", fmt.Sprintf(`// The plugin is loaded only for its own tasks, so the rest of the build is as it was.
buildscript {
    if (gradle.startParameter.taskNames.any { it.toLowerCase().contains('scalafix') }) {
        repositories { gradlePluginPortal() }
        dependencies { classpath 'io.github.cosmicsilence.scalafix:io.github.cosmicsilence.scalafix.gradle.plugin:0.1.14' }
    }
}

if (gradle.startParameter.taskNames.any { it.toLowerCase().contains('scalafix') }) {
    def plugin = getClass().classLoader.loadClass('io.github.cosmicsilence.scalafix.ScalafixPlugin')
    allprojects { project ->
        project.pluginManager.withPlugin('scala') {
            project.pluginManager.apply(plugin)
            project.scalafix.semanticdb { version = '%s' }
            %s
        }
    }
}
`, in.semanticDB, dependency))
}
