package code

import (
	"slices"

	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

// sizesWithUnit are the settings whose default was a plain number of bytes.
const sizesWithUnit = "spark.sql.files.maxPartitionBytes spark.sql.files.openCostInBytes spark.sql.autoBroadcastJoinThreshold"

var settingValue = &lint.Rule{
	ID: "setting-value", Severity: lint.Warning, Languages: source.Code,
	Summary: "A setting's value that a program can no longer read or give as it did",
	Doc: "Since 3.0 the default of a size such as `spark.sql.files.maxPartitionBytes` reads `134217728b`, which is no number. Since 3.4 " +
		"Python's builder refuses `None`, which it stored as text. That is a note where the value comes from the environment.",
	Words: lint.Words("maxPartitionBytes get", "openCostInBytes get", "autoBroadcastJoinThreshold get", ".config( None", ".config( getenv",
		".config( environ.get("),
	Run: func(p *lint.Pass) {
		for _, call := range callsOf(p, 1, "RuntimeConfig", "get") {
			key, _, _ := p.File.PlainString(call.Arg(0, "key"))
			if len(call.Args) == 1 && syntax.IsOneOf(key, sizesWithUnit) && p.Changes(spark.V(3, 0)) && isReadAsNumber(p, call) {
				reportCall(p, call, lint.Finding{Message: "this default ends in b since Spark 3.0, and so is no number", Remedy: "Cut off the b."})
			}
		}
		if p.Language == source.Python && p.Changes(spark.V(3, 4)) {
			checkNoneInBuilder(p)
		}
	},
}

func isReadAsNumber(p *lint.Pass, text *syntax.Node) bool {
	user := text.Outer().Parent
	if user.Is(syntax.Var) {
		return slices.ContainsFunc(p.File.Uses(user), func(use *syntax.Node) bool { return !use.Parent.Is(syntax.Var) && isReadAsNumber(p, use) })
	}
	return syntax.IsOneOf(user.Callee().Name, "int float toInt toLong toDouble parseInt parseLong valueOf")
}

func checkNoneInBuilder(p *lint.Pass) {
	for _, call := range callsOf(p, 2, "Builder", "config") {
		f := lint.Finding{Message: "the builder refuses a value of None since Spark 3.4", Remedy: "Set the key only if there is a value."}
		value := p.File.ValueOf(call.Arg(1, "value"))
		if value.Is(syntax.Call) && len(value.Args) == 1 && syntax.IsOneOf(value.Target.Dotted(), "os.getenv getenv os.environ.get environ.get") {
			f.Severity = lint.Note
		} else if !value.Is(syntax.Constant) || value.Name != "None" {
			continue
		}
		reportCall(p, call, f)
	}
}

var catalogTuple = &lint.Rule{
	ID: "catalog-tuple", Severity: lint.Warning, Languages: source.Python,
	Summary: "The catalog's tables, databases and functions are taken apart by position",
	Doc:     "Since 3.4 their second field is `catalog`, and tables and functions have a `namespace` after it. Read the fields by name.",
	Words:   whenChanged(spark.V(3, 4), "listTables", "listDatabases", "listFunctions"),
	Run: func(p *lint.Pass) {
		for _, call := range callsOf(p, 0, "Catalog", "listTables", "listDatabases", "listFunctions") {
			lists := []*syntax.Node{call}
			if call.Parent.Is(syntax.Var) {
				lists = p.File.Uses(call.Parent)
			}
			if p.Changes(spark.V(3, 4)) && slices.ContainsFunc(lists, func(list *syntax.Node) bool { return hasItemsReadByPosition(p, list) }) {
				reportCall(p, call, lint.Finding{Message: "the fields after the name have moved since Spark 3.4", Remedy: "Read them by name."})
			}
		}
	},
}

func hasItemsReadByPosition(p *lint.Pass, list *syntax.Node) bool {
	isReadPastName := func(item *syntax.Node) bool {
		position, _ := p.File.NumberOf(item.Parent.Arg(0, ""))
		return item.Parent.Is(syntax.Index) && position > 0
	}
	loop := list.Parent
	if !loop.IsForm(form.ForStatement, form.ForInClause) {
		return loop.Is(syntax.Index) && isReadPastName(loop)
	}
	item := loop.Body[0]
	return !item.Is(syntax.Var) || slices.ContainsFunc(p.File.Uses(item), isReadPastName)
}

var pivotStar = &lint.Rule{
	ID: "pivot-star", Severity: lint.Warning, Languages: source.Code,
	Summary: "count(\"*\") after pivot is refused",
	Doc:     "Spark 4 does not expand the star there. `count(lit(1))` gives the same on every Spark.",
	Words:   whenChanged(spark.V(4, 0), "pivot count"),
	Run: func(p *lint.Pass) {
		for _, count := range callsOf(p, 1, "functions", "count") {
			agg := count.Parent
			for agg != nil && agg.Callee().Name != "agg" {
				agg = agg.Parent
			}
			counted := p.File.Source(count.Args[0])
			if agg != nil && hasAny(counted, `"*"`, `'*'`) && p.File.ValueOf(agg.Callee().Target).Callee().Name == "pivot" && p.Changes(spark.V(4, 0)) {
				reportCall(p, count, lint.Finding{Message: "a star after pivot is refused since Spark 4.0", Remedy: "Write count(lit(1))."})
			}
		}
	},
}
