package code

import (
	"cmp"
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lazy"
	"sparklift/internal/lint"
	"sparklift/internal/rules/fixes"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
)

var pandasArguments = &lint.Rule{
	ID: "pandas-arguments", Severity: lint.Error, Languages: source.Python, Fails: lint.WhenRun,
	Summary: "A call that the pandas API on Spark reads differently",
	Doc: "| Since | Change |\n| --- | --- |\n" +
		"| 3.3 | `drop` takes its labels as rows, where it took them as columns |\n" +
		"| 3.3 | `sql` fills `{name}` only from its keyword arguments, not from the caller's variables |\n" +
		"| 3.4 | A group's `head` and `tail` count a negative number from the other end, and the result of `mode` keeps its name |\n" +
		"| 4.0 | With `as_index=False`, `agg` with named results also gives the keys |\n" +
		"| 4.0 | `between` refuses a boolean for `inclusive` |\n" +
		"| 4.0 | `str.replace` takes its pattern as plain text, unless `regex` is true |\n" +
		"| 4.0 | The result of `value_counts` is called `count`, and `stack` does not sort the columns |\n" +
		"| 4.2 | `drop` throws if any of its labels is missing, where it threw only if all were |\n\n" +
		"The methods and parameters that 4.0 removed are under `removed-api`. Plain pandas is never reported.",
	Words: lint.Words(
		"drop pyspark pandas", "drop pandas_api", "drop to_pandas_on_spark", "between inclusive", "pyspark.pandas .sql(",
		"str.replace pyspark pandas", "str.replace pandas_api", "value_counts pyspark pandas", ".stack( pyspark pandas",
		"groupby head pyspark pandas", "groupby tail pyspark pandas", ".mode( pyspark.pandas", "as_index pyspark pandas",
	),
	Run: func(p *lint.Pass) {
		if p.Changes(spark.V(3, 3)) {
			checkFormattedSQL(p)
		}
		if p.Changes(spark.V(3, 4)) {
			checkLikePandas14(p)
		}
		if p.Changes(spark.V(4, 0)) {
			checkKeysInAggregates(p)
			checkPatternsOfReplace(p)
			checkNamesInResults(p)
		}
		for _, call := range callsOf(p, 1, "pyspark.pandas.frame.DataFrame", "drop") {
			checkMissingLabels(p, call)
			if len(call.Args) == 1 && !call.Args[0].Is(syntax.NamedArg) && !isSplat(call.Args[0]) && p.Changes(spark.V(3, 3)) {
				reportCall(p, call, lint.Finding{
					Severity: lint.Warning, Message: "drop takes its labels as rows since Spark 3.3, not as columns",
					Remedy: "Pass them as columns=.", Fix: fixes.Portable(edit.Insert(call.Args[0].Start, "columns=")),
				})
			}
		}
		for _, call := range callsOf(p, 3, "pyspark.pandas.series.Series", "between") {
			if flag := call.Arg(2, "inclusive"); flag.Is(syntax.Constant) && flag.Name != "None" && p.Breaks(spark.V(4, 0)) {
				word := map[bool]string{true: `"both"`, false: `"neither"`}[flag.Name == "True"]
				reportCall(p, call, lint.Finding{
					Span: flag.Span, Message: "between takes no boolean for inclusive since Spark 4.0", Remedy: "Pass " + word + ".",
					Fix: fixes.From(p, spark.V(3, 5), edit.Replace(flag.Span, word)),
				})
			}
		}
	},
}

func checkMissingLabels(p *lint.Pass, drop *syntax.Node) {
	labels := p.File.ValueOf(cmp.Or(drop.Arg(-1, "columns"), drop.Arg(0, "labels")))
	isOneLabel := labels == nil || labels.Is(syntax.String) || labels.Is(syntax.List) && len(labels.Args) == 1
	if !isOneLabel && drop.Arg(-1, "errors") == nil && p.Changes(spark.V(4, 2)) {
		reportCall(p, drop, lint.Finding{
			Severity: lint.Note, Message: "drop throws if any of its labels is missing since Spark 4.2", Remedy: "Pass only those that exist.",
		})
	}
}

var fieldOfFormat = lazy.Regexp(`(?:^|[^{])\{[A-Za-z_]\w*\}`)

func checkFormattedSQL(p *lint.Pass) {
	for _, ref := range p.File.References("sql") {
		call := ref.CallOf()
		if call == nil || len(call.Args) != 1 || !strings.HasPrefix(p.File.QualifiedName(ref), "pyspark.pandas.") {
			continue
		}
		query := p.File.ValueOf(call.Args[0])
		if query.Is(syntax.String) && len(query.Body) == 0 && fieldOfFormat().MatchString(p.File.Source(query)) {
			reportCall(p, call, lint.Finding{
				Message: "sql does not take {name} from the caller's variables since Spark 3.3", Remedy: "Pass each as a keyword argument.",
			})
		}
	}
}

func checkPatternsOfReplace(p *lint.Pass) {
	for _, ref := range p.File.Named("replace") {
		call, accessor := ref.CallOf(), ref.Target
		isOfSeries := accessor.Is(syntax.Select) && accessor.Name == "str" && p.File.TypeOf(accessor.Target).Is("pyspark.pandas.series.Series")
		if call == nil || !isOfSeries || len(call.Args) < 2 || call.Arg(5, "regex") != nil || slices.ContainsFunc(call.Args, isSplat) {
			continue
		}
		f := lint.Finding{
			Severity: lint.Warning, Message: "str.replace takes its pattern as plain text since Spark 4.0", Remedy: "Pass regex=True.",
		}
		pattern := p.File.ValueOf(call.Arg(0, "pat"))
		if pattern == nil || pattern.Is(syntax.String) && len(pattern.Body) == 0 && !strings.ContainsAny(p.File.Source(pattern), `\.^$*+?[{(|`) {
			continue
		}
		// What one character means under regex=True depends on the version of pandas.
		if text, _, isPlain := p.File.PlainString(pattern); isPlain && len(text) > 1 {
			f.Fix = fixes.Portable(edit.Insert(call.Args[len(call.Args)-1].End, ", regex=True"))
		}
		reportCall(p, call, f)
	}
}

func checkLikePandas14(p *lint.Pass) {
	for _, call := range callsOf(p, 1, "pyspark.pandas.groupby.GroupBy", "head", "tail") {
		if count := p.File.ValueOf(call.Arg(0, "n")); count.Is(syntax.Unary) && count.Name == "-" {
			reportCall(p, call, lint.Finding{
				Severity: lint.Warning, Message: call.Target.Name + " of a negative number gives rows since Spark 3.4, where it gave none",
				Remedy: "Check what relied on the empty result.",
			})
		}
	}
	for _, call := range callsOf(p, 0, "pyspark.pandas.series.Series", "mode") {
		if slices.ContainsFunc(callsAfter(p, call), showsName) {
			reportCall(p, call, lint.Finding{
				Severity: lint.Note, Message: "the result of mode keeps the name of its series since Spark 3.4", Remedy: "Rename it.",
			})
		}
	}
}

func checkKeysInAggregates(p *lint.Pass) {
	for _, call := range callsOf(p, 1, "pyspark.pandas.groupby.GroupBy", "agg", "aggregate") {
		asIndex := p.File.ValueOf(call.Target.Target).Arg(2, "as_index")
		namesResults := isNamedArg(call.Args[0]) && call.Args[0].Name != "func_or_funcs"
		if namesResults && asIndex.Is(syntax.Constant) && asIndex.Name == "False" {
			reportCall(p, call, lint.Finding{
				Severity: lint.Warning, Message: "with as_index=False, agg also gives the keys as columns since Spark 4.0",
				Remedy: "Select the columns that you want.",
			})
		}
	}
}

func showsName(call *syntax.Node) bool {
	return syntax.IsOneOf(call.Target.Name, "to_frame reset_index to_csv to_json")
}

func checkNamesInResults(p *lint.Pass) {
	for _, call := range callsOf(p, 0, "pyspark.pandas.base.IndexOpsMixin", "value_counts") {
		if slices.ContainsFunc(callsAfter(p, call), showsName) {
			reportCall(p, call, lint.Finding{
				Severity: lint.Note, Message: "the result of value_counts is called count since Spark 4.0", Remedy: "Rename it.",
			})
		}
	}
	for _, call := range callsOf(p, 0, "pyspark.pandas.frame.DataFrame", "stack") {
		reportCall(p, call, lint.Finding{
			Severity: lint.Note, Message: "stack does not sort the columns since Spark 4.0", Remedy: "Sort them first, if their order matters.",
		})
	}
}
