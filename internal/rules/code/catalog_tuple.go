package code

import (
	"slices"

	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

var catalogTuple = &lint.Rule{
	ID: "catalog-tuple", Severity: lint.Warning, Languages: source.Python,
	Summary: "What the catalog lists is taken apart by position",
	Doc: "Since 3.4 the second field of a table, a database or a function is `catalog`. Since 4.0 a column has a seventh field, " +
		"so unpacking it throws. Read the fields by name.",
	Words: lint.Words("listTables", "listDatabases", "listFunctions", "listColumns"),
	Run: func(p *lint.Pass) {
		for _, call := range callsOf(p, 1, "Catalog", "listColumns") {
			if p.Changes(spark.V(4, 0)) && isLoop(call.Parent) && isUnpacked(p, call.Parent.Body[0]) {
				reportCall(p, call, lint.Finding{Message: "a column has one more field since Spark 4.0", Remedy: "Read the fields by name."})
			}
		}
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

func isLoop(n *syntax.Node) bool { return n.IsForm(form.ForStatement, form.ForInClause) }

// isUnpacked reports whether a loop's target takes a fixed number of fields.
func isUnpacked(p *lint.Pass, target *syntax.Node) bool {
	return !target.Is(syntax.Var) && !hasAny(p.File.Source(target), "*")
}

func hasItemsReadByPosition(p *lint.Pass, list *syntax.Node) bool {
	isReadPastName := func(item *syntax.Node) bool {
		position, _ := p.File.NumberOf(item.Parent.Arg(0, ""))
		return item.Parent.Is(syntax.Index) && position > 0
	}
	loop := list.Parent
	if !isLoop(loop) {
		return loop.Is(syntax.Index) && isReadPastName(loop)
	}
	item := loop.Body[0]
	return !item.Is(syntax.Var) || slices.ContainsFunc(p.File.Uses(item), isReadPastName)
}
