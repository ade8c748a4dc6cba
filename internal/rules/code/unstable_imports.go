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

var glueTransforms = &lint.Rule{
	ID: "glue-ml", Severity: lint.Warning, Languages: source.Python,
	Summary: "Glue's machine learning transforms, which newer Glues lack",
	Doc: "AWS lists them as unsupported on Glue 5.0, which has Spark 3.5. For Glue 4.0, with Spark 3.3, this is a note, since users " +
		"report that a part of `awsglueml` is missing there. Only AWS runs this module, so neither is confirmed on a real Spark.",
	Words: lint.Words("awsglueml"),
	Run: func(p *lint.Pass) {
		f := lint.Finding{Message: "Glue 5.0 has no machine learning transforms", Remedy: "Check Glue's release notes before you move this job."}
		if !p.Changes(spark.V(3, 5)) {
			f.Severity, f.Message = lint.Note, "Glue 4.0 may lack this machine learning transform"
		}
		for _, imported := range p.File.All(syntax.Import) {
			if strings.HasPrefix(imported.Path, "awsglueml") && (p.Changes(spark.V(3, 3)) || p.Changes(spark.V(3, 5))) {
				f.Span = imported.Parent.Span
				p.Report(f)
				return
			}
		}
	},
}
