package code

import (
	"slices"

	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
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
