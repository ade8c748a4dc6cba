package hosted

import (
	"slices"
	"strings"

	"sparklift/internal/search"
	"sparklift/internal/syntax"
)

// sqlOperators are those of Airflow whose argument sql or query goes to Spark.
var sqlOperators = strings.Fields("SparkSqlOperator SparkSqlHook DatabricksSqlOperator DataProcSparkSqlOperator " +
	"DataprocSubmitSparkSqlJobOperator")

// mayCallLibrary tells without parsing whether a program may give SQL to Spark through Airflow, Spark's ML or Delta.
func mayCallLibrary(text []byte) bool {
	mayCallOperator := search.Has(text, "SqlOperator", "SqlJobOperator", "SparkSqlHook") && search.Has(text, sqlOperators...)
	return mayCallOperator || search.Has(text, "SQLTransformer", "DeltaTable")
}

func librarySinks(f *syntax.File) []sink {
	return slices.Concat(operatorSinks(f), transformerSinks(f), deltaSinks(f))
}

const noPosition = -1

func operatorSinks(f *syntax.File) (sinks []sink) {
	for _, ref := range f.References(sqlOperators...) {
		for _, keyword := range [...]string{"sql", "query"} {
			arg := ref.CallOf().Arg(noPosition, keyword)
			if !arg.Is(syntax.List) {
				sinks = append(sinks, sink{arg: arg})
				continue
			}
			for _, statement := range arg.Args {
				sinks = append(sinks, sink{arg: statement})
			}
		}
	}
	return sinks
}

func transformerSinks(f *syntax.File) (sinks []sink) {
	for _, ref := range f.References("SQLTransformer") {
		if f.TypeOf(ref).IsSpark() {
			sinks = append(sinks, sink{arg: ref.CallOf().Arg(noPosition, "statement")})
		}
	}
	for method := range f.Members("SQLTransformer", "setStatement") {
		sinks = append(sinks, sink{arg: method.CallOf().Arg(0, "value")})
	}
	return sinks
}

// deltaMethods take conditions, and dictionaries of the values that they set.
var deltaMethods = strings.Fields("delete update updateExpr insertExpr merge whenMatched whenNotMatched whenMatchedUpdate " +
	"whenMatchedUpdateAll whenMatchedDelete whenNotMatchedInsert whenNotMatchedInsertAll")

// deltaSinks are loose, since a merge's conditions and values are parts of one statement.
func deltaSinks(f *syntax.File) (sinks []sink) {
	if len(f.References("DeltaTable")) == 0 {
		return nil
	}
	for _, method := range f.Named(deltaMethods...) {
		if call := method.CallOf(); call != nil && startsAtDeltaTable(f, method) {
			for _, arg := range call.Args {
				sinks = append(sinks, sink{arg: arg, context: asValue, route: route{loose: true}})
			}
		}
	}
	return sinks
}

func startsAtDeltaTable(f *syntax.File, n *syntax.Node) bool {
	for steps := 0; n != nil && n.Name != "DeltaTable" && steps < maxTextDepth; steps++ {
		n = f.ValueOf(n).Target
	}
	return n != nil && n.Name == "DeltaTable"
}
