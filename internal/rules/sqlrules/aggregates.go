package sqlrules

import (
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/syntax/sql"
)

const (
	nanForOne     = "IF(count(?1) = 1, double('NaN'), ?0)"
	nanForOnePair = "IF(count(?1, ?2) = 1, double('NaN'), ?0)"
	nanForNull    = "IF(count(?1) > 0, coalesce(?0, double('NaN')), NULL)"

	statistics = "stddev functions,stddev_samp functions,std functions,variance functions,var_samp,corr functions,covar_samp,skewness,kurtosis"
)

var singleRowStatistics = rule{
	id: "single-row-statistics", severity: lint.Warning, since: "3.1", setting: "legacy.statisticalAggregate", code: statistics,
	summary: "stddev, variance and their kin give NULL, not NaN, for a single row",
	doc: "`skewness` and `kurtosis` do so for equal values too. NaN is greater than every number and survives `coalesce`, so filters and " +
		"defaults see the difference. The fix gives NaN again.",
	run: func(p *pass) {
		for _, call := range p.Calls(strings.Split(strings.ReplaceAll(statistics, " functions", ""), ",")...) {
			template := nanForOne
			if call.Is(sql.Call, "skewness", "kurtosis") {
				template = nanForNull
			} else if len(call.Args) == 2 {
				template = nanForOnePair
			}
			if wrapped(call, template) || len(call.Args) == 0 {
				continue
			}
			f := finding{at: call, message: call.Name + " of a single row is NULL, not NaN,"}
			if !call.Parent.Is(sql.Over) && !call.Has(sql.Distinct) && !p.isWindowed(call) {
				numbers := !slices.ContainsFunc(call.Args, func(arg *sql.Node) bool { return !p.FamilyOf(arg).Numeric() })
				f.fix = p.rewrite(call, template, call.Args...).assumingUnless(numbers, "the operands are numbers")
			}
			p.report(f)
		}
	},
}

// isWindowed finds a program's .over(window), which takes a bare aggregate alone.
func (p *pass) isWindowed(call *sql.Node) bool {
	return p.Code != nil && strings.HasPrefix(strings.TrimLeft(p.Text[call.End:], ". \t\r\n\\"), "over")
}

var groupingID = rule{
	id: "grouping-id-type", severity: lint.Warning, since: "3.1", setting: "legacy.integerGroupingId", code: "grouping_id",
	summary: "grouping_id is a BIGINT",
	doc:     "It was an `INT`. That matters where it becomes a column, which the fix casts.",
	run: func(p *pass) {
		hives := slices.DeleteFunc(slices.Clone(p.All(sql.Column)), func(n *sql.Node) bool { return p.Code != nil || !strings.EqualFold(n.Name, "grouping__id") })
		for _, n := range slices.Concat(p.Calls("grouping_id"), hives) {
			user := n.User()
			if (p.Code != nil || n.Clause().Is(sql.Clause, "select")) && !user.Is(sql.Cast) && !user.IsComparison() && !user.Is(sql.In) && (!user.Has(sql.Switch) || user.Arg(0) != n) {
				p.report(finding{at: n, message: "grouping_id is a BIGINT, not an INT,", fix: p.rewrite(n, "CAST(?0 AS INT)")})
			}
		}
	},
}

var countArguments = rule{
	id: "count-arguments", severity: lint.Error, since: "3.2",
	summary: "count() and count(t.*) are refused",
	doc: "`count(t.*)` counted the rows without any NULL, and the fix keeps that as `count(t.*, 1)`; write `count(*)` if all rows were meant. " +
		"`count()` was always 0, which was hardly meant, so it has no fix.",
	run: func(p *pass) {
		for _, call := range p.Calls("count") {
			switch star := call.Arg(0); {
			case star == nil:
				p.report(finding{at: call, setting: "legacy.allowParameterlessCount", message: "count without an argument is refused", remedy: "It was always 0; write count(*) to count rows."})
			case len(call.Args) == 1 && star.Is(sql.Star) && strings.HasPrefix(p.Source(call.Span), "count") && // Spark looks for this spelling alone
				call.Block().Source(star.Name) != nil:
				p.report(finding{
					at: call, setting: "legacy.allowStarWithSingleTableIdentifierInCount", message: "count of a table's star is refused",
					remedy: "It counted the rows without any NULL; write count(*) to count all.", fix: edits(edit.Insert(star.End, ", 1")),
				})
			}
		}
	},
}

var correlatedCount = rule{
	id: "correlated-count", severity: lint.Warning, since: "3.4", setting: "optimizer.decorrelateSubqueryLegacyIncorrectCountHandling.enabled",
	summary: "A correlated count with GROUP BY gives NULL where no row matches",
	doc:     "It gave 0. The fix puts `coalesce` around the subquery.",
	run: func(p *pass) {
		for _, query := range p.All(sql.Query) {
			block, user := query.Arg(0), query.User()
			items := block.Items("select")
			scalar := user != nil && !user.Is(sql.In) && !user.Is(sql.Call, "exists") && !query.Clause().Is(sql.Clause, "", "from", "join", "with", "using")
			if zero, ok := user.Arg(1).Float(); !scalar || len(items) != 1 || block.Find("group by") == nil || block.Find("where") == nil || block.Find("limit") != nil ||
				user.Is(sql.Call, "coalesce", "nvl") && ok && zero == 0 || items[0].Len() > maxCopy || !items[0].Any(func(n *sql.Node) bool { return n.Is(sql.Call, "count") }) {
				continue
			}
			f := finding{at: query, message: "a correlated count with GROUP BY is NULL, not 0, where no row matches"}
			if items[0].Unaliased().Is(sql.Call, "count") && block.Find("having") == nil && len(query.Args) == 1 && p.Text[query.Start] == '(' {
				f.fix = p.rewrite(query, "coalesce(?0, 0)").assumingUnless(refersOutside(block), "the subquery is correlated")
			}
			p.report(f)
		}
	},
}

func refersOutside(block *sql.Node) bool {
	return block.Find("where").Any(func(n *sql.Node) bool {
		outside := &sql.Node{Name: n.Name, Item: block.Item}
		return n.Is(sql.Column) && strings.Contains(n.Name, ".") && !qualifiedBySource(n) && qualifiedBySource(outside)
	})
}

var setOrder = rule{
	id: "collect-set-order", severity: lint.Warning, since: "4.0", code: "collect_set",
	summary: "collect_set gives its elements in another order",
	doc:     "The order was never promised, but it was stable, and joined strings and first elements depend on it. Sort the set on both Sparks with `sort_array`.",
	run: func(p *pass) {
		for _, call := range p.Calls("collect_set") {
			user := call.User()
			if user.Is(sql.Over) {
				user = user.User()
			}
			if !user.Is(sql.Call, "sort_array", "array_sort", "size", "cardinality", "array_contains", "arrays_overlap", "array_min", "array_max", "explode", "exists", "forall") {
				p.report(finding{at: call, message: "collect_set gives its elements in another order", remedy: "Put sort_array around it."})
			}
		}
	},
}
