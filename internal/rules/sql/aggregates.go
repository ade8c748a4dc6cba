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

	statistics = "stddev functions,stddev_samp functions,std functions,variance functions,var_samp," +
		"corr functions,covar_samp,skewness functions,kurtosis functions"
)

var statisticsOfOneColumn = []string{"stddev", "stddev_samp", "std", "variance", "var_samp", "skewness", "kurtosis"}

var singleRowStatistics = rule{
	id: "single-row-statistics", severity: lint.Warning, since: "3.1", setting: "legacy.statisticalAggregate",
	code:    statistics + namedAggregateWords(statisticsOfOneColumn...),
	summary: "stddev, variance and their kin give NULL, not NaN, for a single row",
	doc: "`skewness` and `kurtosis` do so for equal values too. NaN is greater than every number and survives `coalesce`, so filters and " +
		"defaults see the difference. The fix gives NaN again. Over a whole table, which seldom has a single row, this is a note.",
	run: func(p *pass) {
		for _, named := range p.namedAggregates(statisticsOfOneColumn...) {
			p.report(finding{span: named.span, message: named.name + " of a single row is NULL, not NaN,"})
		}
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
			isWindowed := call.Parent.Is(sql.Over) || p.Code != nil && p.Code.MayBeWindowed(call) // OVER takes a bare aggregate alone
			isOfTable := !isWindowed && isOverAllRows(p, call)
			if isOfTable {
				f.severity = lint.Note
			}
			if !isWindowed && !call.Has(sql.Distinct) {
				numbers := !slices.ContainsFunc(call.Args, func(arg *sql.Node) bool { return !p.FamilyOf(arg).Numeric() })
				f.fix = p.rewrite(call, template, call.Args...).assumingUnless(numbers, "the operands are numbers")
				f.fix = f.fix.assumingUnless(!isOfTable, "the whole table may have a single row")
			}
			p.report(f)
		}
	},
}

// isOverAllRows reports whether an aggregate sees a whole table, which seldom has a single row.
func isOverAllRows(p *pass, aggregate *sql.Node) bool {
	if p.Code != nil {
		return p.Code.IsOverAllRows(aggregate)
	}
	block := aggregate.Block()
	isSubquery := block != nil && block.Parent.Block() != nil && !block.Parent.Clause().Is(sql.Clause, "from", "join", "with")
	mayGetWindow := strings.HasPrefix(strings.TrimSpace(p.Text[aggregate.End:]), "${")
	return block.Find("from") != nil && block.Find("group by") == nil && !isSubquery && !mayGetWindow
}

var groupingID = rule{
	id: "grouping-id-type", severity: lint.Warning, since: "3.1", setting: "legacy.integerGroupingId", code: "grouping_id",
	summary: "grouping_id is a BIGINT",
	doc:     "It was an `INT`. That matters where it becomes a column, which the fix casts.",
	run: func(p *pass) {
		ids := p.Calls("grouping_id")
		for _, column := range p.All(sql.Column) {
			if p.Code == nil && strings.EqualFold(column.Name, "grouping__id") { // Hive's spelling
				ids = append(ids, column)
			}
		}
		for _, n := range ids {
			isSelected := p.Code != nil || n.Clause().Is(sql.Clause, "select")
			if isSelected && showsItsType(n) {
				p.report(finding{at: n, message: "grouping_id is a BIGINT, not an INT,", fix: p.rewrite(n, "CAST(?0 AS INT)")})
			}
		}
	},
}

// showsItsType reports whether a number goes on as it is, and is not only cast or compared.
func showsItsType(n *sql.Node) bool {
	user := n.User()
	isSubjectOfCase := user.Has(sql.Switch) && user.Arg(0) == n
	return !user.Is(sql.Cast) && !user.IsComparison() && !user.Is(sql.In) && !isSubjectOfCase
}

var countArguments = rule{
	id: "count-arguments", severity: lint.Error, since: "3.1",
	summary: "count() and count(t.*) are refused",
	doc: "`count(t.*)` counted the rows without any NULL, and the fix keeps that as `count(t.*, 1)`; write `count(*)` if all rows were " +
		"meant. `count()` was always 0, which was hardly meant, so it has no fix.",
	run: func(p *pass) {
		for _, call := range p.Calls("count") {
			switch star := call.Arg(0); {
			case star == nil:
				p.report(finding{
					at: call, setting: "legacy.allowParameterlessCount",
					message: "count without an argument is refused",
					remedy:  "It was always 0; write count(*) to count rows.",
				})
			// Spark looks for count in lower case alone.
			case len(call.Args) == 1 && star.Is(sql.Star) && strings.HasPrefix(p.Source(call.Span), "count") &&
				call.Block().Source(star.Name) != nil:
				f := finding{
					at: call, since: "3.2", setting: "legacy.allowStarWithSingleTableIdentifierInCount",
					message: "count of a table's star is refused", remedy: "It counted the rows without any NULL; write count(*) to count all.",
				}
				if call.Clause().Is(sql.Clause, "select") { // no star is expanded in HAVING or ORDER BY
					f.fix = edits(edit.Insert(star.End, ", 1"))
				}
				p.report(f)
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
			if !isScalarSubquery(query) || !countsByGroup(query.Arg(0)) || defaultsToZero(query.User()) {
				continue
			}
			f := finding{at: query, message: "a correlated count with GROUP BY is NULL, not 0, where no row matches"}
			block := query.Arg(0)
			isOnlyCount := block.Items("select")[0].Unaliased().Is(sql.Call, "count") && block.Find("having") == nil
			if isOnlyCount && len(query.Args) == 1 && p.Text[query.Start] == '(' {
				f.fix = p.rewrite(query, "coalesce(?0, 0)").assumingUnless(refersOutside(block), "the subquery is correlated")
				isWholeColumn := query.Item == query && query.Clause().Is(sql.Clause, "select")
				f.fix.assumingUnless(!isWholeColumn, keepsGeneratedName)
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

func isScalarSubquery(query *sql.Node) bool {
	user := query.User()
	isSource := query.Clause().Is(sql.Clause, "", "from", "join", "with", "using")
	return user != nil && !user.Is(sql.In) && !user.Is(sql.Call, "exists") && !isSource
}

// countsByGroup matches SELECT count(...) ... WHERE ... GROUP BY ...
func countsByGroup(block *sql.Node) bool {
	items := block.Items("select")
	if len(items) != 1 || block.Find("group by") == nil || block.Find("where") == nil || block.Find("limit") != nil {
		return false
	}
	return items[0].Len() <= maxCopy && items[0].Any(func(n *sql.Node) bool { return n.Is(sql.Call, "count") })
}

func defaultsToZero(call *sql.Node) bool {
	fallback, isNumber := call.Arg(1).Float()
	return call.Is(sql.Call, "coalesce", "nvl") && isNumber && fallback == 0
}

// ignoreOrder are the functions whose result does not depend on the order of an array.
var ignoreOrder = []string{
	"sort_array", "array_sort", "size", "cardinality", "array_contains", "arrays_overlap", "array_min", "array_max",
	"explode", "exists", "forall",
}

var setOrder = rule{
	id: "collect-set-order", severity: lint.Warning, since: "4.0", code: "collect_set" + namedAggregateWords("collect_set"),
	summary: "collect_set gives its elements in another order",
	doc: "The order was never promised, but it was stable, and joined strings and first elements depend on it. Sort the set on both " +
		"Sparks with `sort_array`.",
	run: func(p *pass) {
		const message, remedy = "collect_set gives its elements in another order", "Put sort_array around it."
		for _, named := range p.namedAggregates("collect_set") {
			p.report(finding{span: named.span, message: message, remedy: remedy})
		}
		for _, call := range p.Calls("collect_set") {
			user := call.User()
			if user.Is(sql.Over) {
				user = user.User()
			}
			if !user.Is(sql.Call, ignoreOrder...) {
				p.report(finding{at: call, message: message, remedy: remedy})
			}
		}
	},
}
