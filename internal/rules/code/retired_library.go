package code

import (
	"slices"
	"strings"

	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
)

// retirement is the end of a library that a platform or a cluster supplies, so that no build need name it.
type retirement struct {
	module, since   string
	severity        lint.Severity
	message, remedy string
}

const readGluesNotes = "Read Glue's release notes before you move this job."

// retirements lists the latest first.
var retirements = [...]retirement{
	{"awsglueml", "3.5", lint.Warning, "Glue 5.0 has no machine learning transforms", readGluesNotes},
	{"awsglueml", "3.3", lint.Note, "Glue 4.0 may lack this machine learning transform", readGluesNotes},
	{
		"com.microsoft.azure.cosmosdb.spark", "3.0", lint.Warning,
		"this connector for Cosmos DB ended with Spark 2", "Port the code to azure-cosmos-spark and its format cosmos.oltp.",
	},
	{"com.microsoft.azure.sqldb.spark", "3.0", lint.Warning, "this connector for Azure SQL ended with Spark 2", "Use the format jdbc."},
}

var retiredLibrary = &lint.Rule{
	ID: "retired-library", Severity: lint.Warning, Languages: source.Code,
	Summary: "A platform's library that does not exist for the new Spark",
	Doc: "A file's first import or format of Glue's `awsglueml`, or of Azure's first connectors for Cosmos DB and SQL, is reported. " +
		"These facts come from the vendors and their users, since the libraries need the vendor's service.",
	Words: lint.Words("awsglueml", "azure.cosmosdb.spark", "azure.sqldb.spark"),
	Run: func(p *lint.Pass) {
		uses, reported := slices.Concat(p.File.All(syntax.Import), p.File.All(syntax.String)), map[string]bool{}
		for _, r := range retirements {
			first := slices.IndexFunc(uses, func(n *syntax.Node) bool {
				format, _, _ := p.File.PlainString(n)
				return strings.HasPrefix(n.Path, r.module) || format == r.module
			})
			if first >= 0 && !reported[r.module] && p.Changes(spark.MustParseVersion(r.since)) {
				reported[r.module] = true
				p.Report(lint.Finding{Span: uses[first].Span, Severity: r.severity, Message: r.message, Remedy: r.remedy})
			}
		}
	},
}
