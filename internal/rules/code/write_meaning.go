package code

import (
	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
)

var writeMeaning = &lint.Rule{
	ID: "write-meaning", Severity: lint.Note, Languages: source.Code,
	Summary: "A write whose meaning depends on the source or on the order of columns",
	Doc: "`insertInto` matches columns by position and ignores their names, and since Spark 3.0 refuses unsafe casts between them. " +
		"`SaveMode.Overwrite` replaces a whole table or only the partitions written, depending on the source and on `partitionOverwriteMode`; " +
		"a connector ported to Spark 3 may choose differently. Unpartitioned files, which are always replaced, are not reported.",
	Words: lint.Words("insertInto", "overwrite saveAsTable", "overwrite partitionBy", "overwrite .format("),
	Run: func(p *lint.Pass) {
		if !p.Changes(spark.V(3, 0)) {
			return
		}
		for _, s := range sourceCalls(p, "DataFrameWriter", "insertInto saveAsTable save "+fileFormats) {
			toFiles := s.call.Target.Name != "saveAsTable" && (s.format == "" || syntax.IsOneOf(s.format, fileFormats+" avro"))
			toPlainFiles := toFiles && !hasCall(s.call, "partitionBy")
			switch {
			case s.call.Target.Name == "insertInto":
				reportCall(p, s.call, lint.Finding{
					Severity: lint.Note, Message: "insertInto matches columns by position, not by name",
					Remedy: "Select them in the table's order, or use writeTo.",
				})
			case s.hasMode(p, "overwrite") && !toPlainFiles:
				reportCall(p, s.call, lint.Finding{
					Severity: lint.Note, Span: s.options["mode"].Span,
					Message: "what Overwrite replaces depends on the source and on partitionOverwriteMode",
					Remedy:  "Check it on the new Spark, or say which with writeTo.",
				})
			}
		}
	},
}
