package code

import (
	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/rules/fixes"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
)

var newerJava = &lint.Rule{
	ID: "newer-java", Severity: lint.Warning, Languages: source.Scala,
	Summary: "Scala that means something else when it is compiled on Java 11 or later",
	Doc: "A string's `lines` is then Java's, which gives a `Stream`. Scala 2.12 also finds `putAll` on `Properties` ambiguous. " +
		"Spark 3 usually runs on Java 11 or 17, and Spark 4 needs 17.",
	Words: lint.Words("lines .lines", "putAll Properties"),
	Run: func(p *lint.Pass) {
		if !p.Breaks(spark.V(3, 0)) {
			return
		}
		for _, ref := range p.File.Named("lines") {
			if receiver := p.File.TypeOf(ref.Target); receiver.Name == syntax.StringType && ref.CallOf() == nil {
				reportLines(p, ref)
			}
		}
		for _, ref := range p.File.Named("putAll") {
			if !p.Breaks(scala213) && p.File.TypeOf(ref.Target).Name == "java.util.Properties" {
				p.Report(lint.Finding{
					Span: ref.NameSpan, Message: "Scala 2.12 finds putAll on Properties ambiguous since Java 9",
					Remedy: "Put the entries one by one.",
				})
			}
		}
	},
}

// reportLines is sure of code for Spark 2, which runs only on Java 8. Later code may be written for Java's method.
func reportLines(p *lint.Pass, ref *syntax.Node) {
	f := lint.Finding{Span: ref.NameSpan, Message: "lines gives a Java Stream since Java 11", Remedy: "Use linesIterator."}
	if p.From.Major == 2 {
		f.Fix = fixes.Portable(edit.Replace(ref.NameSpan, "linesIterator"))
	}
	mayStillCompile := ref.Selected() == nil || syntax.IsOneOf(ref.Selected().Name, "toList toArray map filter flatMap")
	if p.From.Major == 2 && p.To.Major > 3 && !mayStillCompile {
		f.Severity = lint.Error
	}
	p.Report(f)
}
