package code

import (
	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/spark"
)

var insertMode = &lint.Rule{
	ID: "insert-mode", Severity: lint.Warning, Languages: source.Python,
	Summary: "insertInto now heeds the writer's mode, and overwrites where it appended",
	Doc: "In PySpark 2, `insertInto` set the mode from its own parameter, so `mode(\"overwrite\").insertInto(t)` appended. Since 3.0 it " +
		"replaces the table's rows. Say what you mean with `overwrite=True` or `overwrite=False`, which both Sparks heed.",
	Words: whenChanged(spark.V(3, 0), "insertInto overwrite", "insertInto .mode("),
	Run: func(p *lint.Pass) {
		for _, s := range sourceCalls(p, "DataFrameWriter", "insertInto") {
			mode := s.options["mode"]
			if mode == nil || s.call.Arg(1, "overwrite") != nil || !p.Changes(spark.V(3, 0)) {
				continue
			}
			f := lint.Finding{
				Span: mode.Span, Message: "under the mode overwrite, insertInto replaces the table's rows since Spark 3.0, where it appended",
				Remedy: "Pass overwrite=False to keep appending, or overwrite=True.",
			}
			if _, _, isWritten := p.File.PlainString(mode); !isWritten || isString(p, mode, "overwrite") {
				reportCall(p, s.call, f)
			}
		}
	},
}

var savedTable = &lint.Rule{
	ID: "save-as-table", Severity: lint.Note, Languages: source.Code,
	Summary: "saveAsTable refuses a cast or a folder that it took",
	Doc: "Since 3.0 an append refuses to cast a string to a number, as `insert-cast` says of SQL. Since 3.2 a new table's `path` must " +
		"hold no files, unless the mode is `append` or `overwrite`.",
	Words: lint.Words("saveAsTable append", "saveAsTable path"),
	Run: func(p *lint.Pass) {
		for _, s := range sourceCalls(p, "DataFrameWriter", "saveAsTable") {
			switch {
			case s.hasMode(p, "append") && p.Changes(spark.V(3, 0)):
				reportCall(p, s.call, lint.Finding{
					Message: "an append refuses a column that needs an unsafe cast since Spark 3.0", Remedy: "Cast the columns to the table's types.",
					Severity: lint.Note, Setting: "spark.sql.storeAssignmentPolicy=LEGACY",
				})
			case s.options["path"] != nil && s.options["mode"] == nil && p.Changes(spark.V(3, 2)):
				reportCall(p, s.call, lint.Finding{
					Severity: lint.Note, Message: "a new table refuses a path that holds files since Spark 3.2", Remedy: "Empty it, or give a mode.",
				})
			}
		}
	},
}
