package launch

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/launch"
	"sparklift/internal/lazy"
	"sparklift/internal/lint"
	"sparklift/internal/search"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
)

var javaOption = &lint.Rule{
	ID: "java-option", Severity: lint.Warning, Languages: settingLanguages,
	Summary: "An option or a JAVA_HOME for Spark's JVMs that no longer fits",
	Doc: "Java 17 does not start with the flags of the CMS collector, `MaxPermSize`, or Java 8's flags for logging collections. " +
		"The driver or the executors then end at once. This is a warning for Spark 4 and for a platform with Java 17, and a note " +
		"for a Spark 3, which may stay on Java 8. `submit` leaves such flags out by itself.\n\n" +
		"Since 3.3, Log4j 2 reads the file of `-Dlog4j.configuration` through a bridge that knows only the common appenders. " +
		"A program that sets `JAVA_HOME` to a Java below 17 cannot start Spark 4.",
	Words:      lint.Words("-XX: spark", "-XX: pyspark", "Dlog4j configuration spark", "Dlog4j configuration pyspark", "JAVA_HOME pyspark"),
	WantsSetup: func(text []byte) bool { return search.Has(text, "-XX:", log4j1Option) && source.NamesSpark(text) },
	Run: func(p *lint.Pass) {
		checkJavaFlags(p)
		for at := range inJavaOptions(p, log4j1Option) {
			if p.Changes(spark.V(3, 3)) && !search.Has(p.Text, "log4j2.configurationFile", "log4j.configurationFile") {
				p.Report(lint.Finding{
					Span: at, Severity: lint.Note, Message: "Log4j 2 reads only a part of what this file can say, since Spark 3.3",
					Remedy: "Convert the file, and name it with -Dlog4j2.configurationFile.",
				})
			}
		}
		if p.Language == source.Python && p.Breaks(spark.V(4, 0)) && search.Has(p.Text, "pyspark") {
			checkJavaHome(p)
		}
	},
}

const log4j1Option = "-Dlog4j.configuration="

var (
	javaFlag     = lazy.Regexp(`^-XX:[+-]?(\w+)`)
	sparksOpts   = lazy.Regexp(`\bSPARK_\w*OPTS\b|--driver-java-options`)
	javaBefore17 = lazy.Regexp(`(?i)(?:java|jdk|jre|corretto|zulu|temurin)[-_@]?(?:1\.)?(8|11)(?:\D|$)`)
)

func checkJavaFlags(p *lint.Pass) {
	const usualJava = 17
	release, _ := spark.ReleaseOf(p.To)
	java, severity := max(release.Java, p.Platform.Java), lint.Warning
	if mayGetNewerJava := java < usualJava && p.Platform.Java == 0; mayGetNewerJava && p.From.Line() != p.To.Line() {
		java, severity = usualJava, lint.Note
	}
	for at := range inJavaOptions(p, "-XX:") {
		if flag := javaFlag().FindSubmatch(p.Text[at.Start:]); flag != nil && spark.JavaRefuses(java, string(flag[1])) {
			p.Report(lint.Finding{
				Span: edit.Span{Start: at.Start, End: at.Start + len(flag[0])}, Severity: severity,
				Message: fmt.Sprintf("Java %d does not start with %s", java, flag[0]),
				Remedy:  "Remove it. The collector is G1, and -Xlog:gc* logs it.",
			})
		}
	}
}

// inJavaOptions yields the places where a word goes to one of Spark's JVMs, or may get there through a variable.
func inJavaOptions(p *lint.Pass, word string) iter.Seq[edit.Span] {
	return func(yield func(edit.Span) bool) {
		if !search.Has(p.Text, word) {
			return
		}
		options := slices.DeleteFunc(slices.Clone(p.Settings()), func(s launch.Setting) bool { return !strings.HasSuffix(s.Key, "JavaOptions") })
		for at := range inLiveText(p, word) {
			line := edit.LineAt(p.Text, at.Start)
			mayHoldIt := func(s launch.Setting) bool { return s.Computed || s.ValueAt.Contains(at) }
			if (slices.ContainsFunc(options, mayHoldIt) || sparksOpts().Match(p.Text[line.Start:line.End])) && !yield(at) {
				return
			}
		}
	}
}

// inLiveText yields the places of a phrase: in a program those within strings, and elsewhere those on lines that are no comments.
func inLiveText(p *lint.Pass, phrase string) iter.Seq[edit.Span] {
	return func(yield func(edit.Span) bool) {
		for start := range search.All(p.Text, phrase) {
			at := edit.Span{Start: start, End: start + len(phrase)}
			isLive := !bytes.HasPrefix(bytes.TrimSpace(p.Text[edit.LineAt(p.Text, start).Start:start]), []byte("#"))
			if p.File != nil {
				isLive = p.File.NodeAround(at).Is(syntax.String)
			}
			if isLive && !yield(at) {
				return
			}
		}
	}
}

func checkJavaHome(p *lint.Pass) {
	for at := range inLiveText(p, "JAVA_HOME") {
		user := p.File.NodeAround(at).Parent
		value := user.Arg(1, "")
		if user.IsAssigned() {
			value = user.Parent.Value
		} else if !syntax.IsOneOf(user.Callee().Name, "setdefault putenv") {
			continue
		}
		if value = p.File.ValueOf(value); !value.Is(syntax.String) {
			continue
		}
		if java := javaBefore17().FindStringSubmatch(p.File.Source(value)); java != nil {
			p.Report(lint.Finding{Span: value.Span, Message: "Spark 4 does not start on Java " + java[1], Remedy: "Name Java 17 or later."})
		}
	}
}
