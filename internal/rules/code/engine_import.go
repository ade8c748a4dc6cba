package code

import (
	"strings"

	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
)

var engineImport = &lint.Rule{
	ID: "engine-import", Severity: lint.Note, Languages: source.JVM,
	Summary: "Code that is built on Spark's engine, which changes in any release",
	Doc: "Catalyst and the packages under `sql.execution` promise nothing, even from one patch release to the next. `removed-api` knows " +
		"what changed between release lines, but not within one, and not what a method now does. Compile against the very release that " +
		"will run the job, and give the jar to `sparklift jar check`. A file's first such import is reported.",
	Words: lint.Words("org.apache.spark.sql.catalyst.", "org.apache.spark.sql.execution."),
	Run: func(p *lint.Pass) {
		for _, imported := range p.File.All(syntax.Import) {
			rest := strings.TrimPrefix(imported.Path, "org.apache.spark.sql.")
			isOfQueries := strings.HasPrefix(rest, "catalyst.") || strings.HasPrefix(rest, "execution.")
			if isOfQueries && spark.IsEngine(imported.Path) && p.From != p.To {
				p.Report(lint.Finding{
					Span: imported.Parent.Span, Message: "Spark's engine changes in any release, patch releases too",
					Remedy: "Compile and test this file against the very release that will run it.",
				})
				return
			}
		}
	},
}
