package code

import (
	"slices"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/rules/fixes"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
)

const rowFieldOrderID = "row-field-order"

var rowFieldOrder = &lint.Rule{
	ID: rowFieldOrderID, Severity: lint.Warning, Languages: source.Python, AboutResults: true,
	Summary: "Row no longer sorts its keyword arguments",
	Doc: "Spark 2 sorted the fields of `Row(b=1, a=2)` by name, and matched them to a schema by name. Spark 3 keeps the order as written, " +
		"and matches by position, so values land in the wrong columns without an error.\n\n" +
		"The fix orders the arguments as the schema does where one is in view, " +
		"and by name where the row is read by position or its schema is inferred. " +
		"Rows that meet in a list, a function's results, a union or a folder of CSV files change together, " +
		"in whichever modules they are made. " +
		"So the fix is unsafe where a row or its DataFrame goes out of sight, as into a view or a table, " +
		"or meets a row that is out of sight or cannot be reordered, such as `Row(**fields)`.",
	Words: func(m spark.Migration, _ source.Language) []string {
		if m.Changes(spark.V(3, 0)) {
			return []string{"Row pyspark"}
		}
		return nil
	},
	Run: func(p *lint.Pass) {
		if !p.Changes(spark.V(3, 0)) {
			return
		}
		for _, site := range rowSitesAround(p) {
			if p.File.Holds(site.call) {
				site.report()
			}
		}
	},
}

// rowSite is one call of Row with keywords.
type rowSite struct {
	*rowFlow
	call *syntax.Node
	// remedy is empty for a row that has the order which it needs.
	remedy string
	fix    *lint.Fix
	// stays is set if the row needs another order, and a default run does not give it that.
	stays bool
}

// takesKeywords reports whether a call may have several keywords, and so an order.
func takesKeywords(call *syntax.Node) bool {
	isPositional := func(arg *syntax.Node) bool { return !arg.Is(syntax.NamedArg) && !isKeywordSplat(arg) }
	return !slices.ContainsFunc(call.Args, isPositional) && (len(call.Args) > 1 || slices.ContainsFunc(call.Args, isKeywordSplat))
}

func checkRow(p *lint.Pass, row *syntax.Node) *rowSite {
	site := &rowSite{rowFlow: flowOfRow(p, row), call: row}
	if len(site.schemas) == 0 && !site.unseen { // it is only read by name
		return site
	}
	var written []string
	for _, arg := range row.Args {
		written = append(written, arg.Name)
	}
	remedy := "Write the arguments in the order that the reader expects, in all the rows that meet."
	switch wanted, agreed := site.wantedOrder(written); {
	case slices.ContainsFunc(row.Args, isKeywordSplat):
		remedy = "Order the keys as the reader expects; Row(**dict(sorted(fields.items()))) gives the old order."
		if isSortedDict(p, row) && !slices.ContainsFunc(site.schemas, func(names []string) bool { return !slices.IsSorted(names) }) {
			return site
		}
	case agreed && slices.Equal(wanted, written):
		return site
	case agreed && !site.isMislabelled(wanted):
		site.fix = reorder(row, wanted)
	}
	site.remedy = remedy
	site.stays = site.fix == nil || !site.fix.Safe || site.meetsUnseen || site.isSilenced() || row.File().Damaged(row.Span)
	return site
}

// marks returns the places of the site's findings.
func (site *rowSite) marks() []*syntax.Node {
	return append(slices.Clip(site.byPosition), site.call.Target)
}

func (site *rowSite) isSilenced() bool {
	return !slices.ContainsFunc(site.marks(), func(mark *syntax.Node) bool {
		return len(lint.Suppress(mark.File().Text, []lint.Finding{{Rule: rowFieldOrderID, Span: mark.Span}})) > 0
	})
}

func (site *rowSite) report() {
	if site.remedy == "" {
		return
	}
	for _, mark := range site.marks() {
		site.Report(lint.Finding{
			Span: mark.Place(), Remedy: site.remedy, Fix: site.fix,
			Message: "Row keeps its fields in the order written since Spark 3.0, and no longer sorts or matches them by name",
		})
	}
}

// isSortedDict knows Row(**dict(sorted(...))).
func isSortedDict(p *lint.Pass, row *syntax.Node) bool {
	fields := p.File.ValueOf(row.Args[0].Value)
	return len(row.Args) == 1 && fields.Is(syntax.Call) && len(fields.Args) == 1 && fields.Args[0].Callee().Dotted() == "sorted"
}

// wantedOrder returns the order that the row's readers expect, if they agree on one.
func (r *rowFlow) wantedOrder(written []string) (wanted []string, agreed bool) {
	sorted := slices.Sorted(slices.Values(written))
	wanted, agreed = sorted, true
	for i, schema := range r.schemas {
		if schema == nil {
			schema = sorted
		}
		agreed = agreed && (i == 0 || slices.Equal(schema, wanted)) && slices.Equal(slices.Sorted(slices.Values(schema)), sorted)
		wanted = schema
	}
	return wanted, agreed
}

// isMislabelled reports whether a list of names put a value under another's label. That was a bug on Spark 2, which no fix should keep.
func (r *rowFlow) isMislabelled(order []string) bool {
	return r.labels != nil && len(r.labels.Args) == len(order) && slices.ContainsFunc(order, func(name string) bool {
		at := slices.IndexFunc(r.labels.Args, func(label *syntax.Node) bool { return isString(r.Pass, label, name) })
		return at >= 0 && order[at] != name
	})
}

func reorder(row *syntax.Node, order []string) *lint.Fix {
	file, fix := row.File(), fixes.Portable()
	for i, name := range order {
		fix.Edits = append(fix.Edits, edit.Replace(row.Args[i].Place(), file.Source(row.Arg(-1, name).Parent)))
	}
	fix.Safe = file.CanReorder(row) && !file.HasComment(row.Span) // a comment would stay beside another argument
	return fix
}
