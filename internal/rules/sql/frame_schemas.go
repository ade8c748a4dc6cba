package sqlrules

import (
	"sparklift/internal/lint"
	"sparklift/internal/syntax"
)

const frameSchemaWords = "schema varchar spark,schema varchar pyspark,createDataFrame varchar,fromDDL varchar," +
	"schema char(,createDataFrame char("

// checkFrameSchemas finds CHAR and VARCHAR in the DDL that a program gives to a reader or to createDataFrame.
func checkFrameSchemas(p *pass) {
	file := p.outer.File
	for _, ref := range file.Named("schema", "createDataFrame", "csv", "json", "load") {
		owner, _ := file.MemberOf(ref)
		if !owner.Is("DataFrameReader") && !owner.Is("DataStreamReader") && !owner.Is("SparkSession") {
			continue
		}
		position := map[string]int{"createDataFrame": 1, "csv": 1, "json": 1, "load": 2}[ref.Name]
		given := ref.CallOf().Arg(position, "schema")
		ddl := file.ValueOf(given)
		if ddl.Is(syntax.Call) && ddl.Target.Name == "fromDDL" {
			ddl = ddl.Arg(0, "")
		}
		if ddl = file.ConstantOf(ddl); ddl.Is(syntax.String) && charType().MatchString(ddl.File().Source(ddl)) {
			f := finding{span: given.Span, message: "CHAR or VARCHAR in a schema is refused", remedy: "Write STRING."}
			if owner.Guessed {
				f.severity = lint.Warning
			}
			p.report(f)
		}
	}
}
