package launch

import (
	"sparklift/internal/edit"
	"sparklift/internal/lazy"
	"sparklift/internal/lint"
	"sparklift/internal/search"
)

// startsVendorsSpark2 matches the commands, folders and Oozie library by which Cloudera and Hortonworks keep Spark 2 beside another.
var startsVendorsSpark2 = lazy.Regexp(`(?m)^[^#\n]*?(\bspark2-(?:submit|shell|sql)\b|\bpyspark2\s|/spark2(?:-client)?(?:[^\w.-]|$)|` +
	`SPARK_MAJOR_VERSION=["']?2|sharelib\.for\.spark(?:\s*=|</name>\s*<value>)\s*spark2\b)`)

// noteVendorsSpark2 gives only a note, since a stand-in installation may answer to these names.
func noteVendorsSpark2(p *lint.Pass, reported map[int]bool) {
	if p.Embedded() || !search.Has(p.Text, "spark2", "SPARK_MAJOR_VERSION") {
		return
	}
	for _, match := range startsVendorsSpark2().FindAllSubmatchIndex(p.Text, -1) {
		if !reported[match[0]] {
			p.Report(lint.Finding{
				Span: edit.Span{Start: match[2], End: match[3]}, Severity: lint.Note, Message: "this chooses the Spark 2 of a vendor's cluster",
				Remedy: "Name the new Spark, as with spark3-submit, unless a stand-in from `sparklift install` takes this one's place.",
			})
		}
	}
}
