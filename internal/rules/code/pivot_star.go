package code

import (
	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/spark"
)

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
			followsPivot := agg != nil && p.File.ValueOf(agg.Callee().Target).Callee().Name == "pivot"
			if followsPivot && hasAny(p.File.Source(count.Args[0]), `"*"`, `'*'`) && p.Changes(spark.V(4, 0)) {
				reportCall(p, count, lint.Finding{Message: "a star after pivot is refused since Spark 4.0", Remedy: "Write count(lit(1))."})
			}
		}
	},
}
