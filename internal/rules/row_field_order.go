package rules

import (
	"cmp"
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
)

var rowFieldOrder = &lint.Rule{
	ID: "row-field-order", Severity: lint.Warning, Languages: source.Python,
	Summary: "Row no longer sorts its keyword arguments",
	Doc: "Spark 2 sorted the fields of `Row(b=1, a=2)` by name, and matched them to a schema by name. Spark 3 keeps the order as written, " +
		"and matches by position, so values land in the wrong columns without an error.\n\n" +
		"The fix orders the arguments as the schema does where one is in view, and by name where the row is read by position or its schema is inferred. " +
		"Where the row goes out of sight, sorting is unsafe: a schema elsewhere may expect the written order.",
	Words: func(m spark.Migration, _ source.Language) []string {
		if m.Changes(spark.V(3, 0)) {
			return []string{"Row pyspark"}
		}
		return nil
	},
	Run: func(p *lint.Pass) {
		for _, ref := range p.File.References("Row") {
			call := ref.CallOf()
			if call != nil && len(call.Args) > 1 && p.File.TypeOf(ref).Is("Row") && p.Changes(spark.V(3, 0)) &&
				!slices.ContainsFunc(call.Args, func(arg *syntax.Node) bool { return !arg.Is(syntax.NamedArg) }) {
				checkRow(p, call)
			}
		}
	},
}

// rowFate gathers what is done with a row.
type rowFate struct {
	*lint.Pass
	// schemas are the orders that the row's fields must have; nil stands for the order by name.
	schemas [][]string
	// byPosition is where the row is read by position.
	byPosition []*syntax.Node
	// labels is a list of names that was given as the schema.
	labels   *syntax.Node
	unseen   bool
	followed map[*syntax.Node]bool
}

func checkRow(p *lint.Pass, row *syntax.Node) {
	var written []string
	for _, arg := range row.Args {
		written = append(written, arg.Name)
	}
	sorted := slices.Sorted(slices.Values(written))
	fate := &rowFate{Pass: p, followed: map[*syntax.Node]bool{}}
	fate.follow(row, false)
	wanted, agreed := sorted, true
	for i, schema := range fate.schemas {
		if schema == nil {
			schema = sorted
		}
		agreed = agreed && (i == 0 || slices.Equal(schema, wanted)) && slices.Equal(slices.Sorted(slices.Values(schema)), sorted)
		wanted = schema
	}
	switch {
	case len(fate.schemas) == 0 && !fate.unseen: // it is only read by name
		return
	case agreed && slices.Equal(wanted, written):
		return
	}
	f := lint.Finding{Message: "Row keeps its fields in the order written since Spark 3.0, and no longer sorts or matches them by name", Remedy: "Write the arguments in the order that the reader expects."}
	// Names that put each value under another's label were a bug on Spark 2, which no fix should keep.
	mislabelled := fate.labels != nil && len(fate.labels.Args) == len(sorted) && slices.ContainsFunc(sorted, func(name string) bool {
		at := slices.IndexFunc(fate.labels.Args, func(label *syntax.Node) bool { return isString(p, label, name) })
		return at >= 0 && sorted[at] != name
	})
	if agreed && !mislabelled {
		f.Fix = reorder(p, row, wanted)
	}
	if fate.unseen {
		f.Fix = assuming(f.Fix)
	}
	for _, place := range append(fate.byPosition, row.Target) {
		f.Span = place.Span
		p.Report(f)
	}
}

func reorder(p *lint.Pass, row *syntax.Node, order []string) *lint.Fix {
	fix := portableFix()
	for i, name := range order {
		fix.Edits = append(fix.Edits, edit.Replace(row.Args[i].Span, p.File.Source(row.Arg(-1, name).Parent)))
	}
	// The arguments are evaluated in another order now, which matters if they take from one iterator.
	for _, arg := range row.Args {
		for n := range arg.Descendants() {
			if n.Is(syntax.Call) && syntax.IsOneOf(n.Target.Name, "next pop popleft read readline") {
				fix.Safe = false
			}
		}
	}
	return fix
}

// follow tracks n, which is a row or, with many, a list or RDD of them.
func (r *rowFate) follow(n *syntax.Node, many bool) {
	n = n.Outer()
	switch parent := n.Parent; {
	case parent.Is(syntax.Var) && parent.Value == n:
		if !r.followed[parent] {
			r.followed[parent] = true
			for _, use := range r.File.Uses(parent) {
				r.follow(use, many)
			}
		}
	case !many && (parent.Is(syntax.List) || parent.Is(syntax.Block) && parent.Parent != nil && parent.Body[0] == n):
		r.follow(parent, true)
	case !many && parent.Is(syntax.Lambda) && parent.Parent.Is(syntax.Call) && parent.Parent.Target.Name == "map":
		r.follow(parent.Parent, true)
	case !many && parent.Is(syntax.Return):
		r.followFunction(parent.Enclosing(syntax.Func))
	case !many && (parent.Is(syntax.Assign) && parent.Target.Is(syntax.List) || parent.Is(syntax.Index) && parent.Target == n && r.File.TypeOf(parent.Args[0]).Name != syntax.StringType):
		r.schemas, r.byPosition = append(r.schemas, nil), append(r.byPosition, n)
	case !many && (parent.Is(syntax.Select) || parent.Is(syntax.Index) && parent.Target == n):
	case many && parent.Is(syntax.Select) && parent.Name == "toDF" && parent.CallOf() != nil:
		r.schema(parent.CallOf().Arg(0, "schema"))
	case many && parent.Is(syntax.Select) && syntax.IsOneOf(parent.Name, "filter cache persist repartition distinct") && parent.CallOf() != nil:
		r.follow(parent.CallOf(), true)
	case many && parent.Is(syntax.Call) && parent.Target.Name == "createDataFrame" && parent.Arg(0, "data") == n:
		r.schema(parent.Arg(1, "schema"))
	case many && parent.Is(syntax.Call) && parent.Target.Name == "parallelize":
		r.follow(parent, true)
	default:
		r.unseen = true
	}
}

func (r *rowFate) followFunction(function *syntax.Node) {
	if function == nil || r.followed[function] {
		return
	}
	r.followed[function] = true
	uses := r.File.Uses(function)
	r.unseen = r.unseen || len(uses) == 0
	for _, use := range uses {
		if taker := use.Parent; taker.Is(syntax.Call) && taker.Target.Name == "map" && taker.Target != use {
			r.follow(taker, true)
		} else {
			r.follow(use.Applied(), false)
		}
	}
}

// schema records the order that a schema gives the fields. Mere names were applied to the sorted fields, by position.
func (r *rowFate) schema(schema *syntax.Node) {
	schema = r.File.ValueOf(schema)
	if schema == nil || schema.Is(syntax.List) {
		r.labels = schema
		r.schemas = append(r.schemas, nil)
	} else if names := fieldNames(r.Pass, schema); names != nil {
		r.schemas = append(r.schemas, names)
	} else {
		r.unseen = true
	}
}

// fieldNames reads "a int, b string", StructType([StructField("a", ...)]) and StructType().add("a", ...).
func fieldNames(p *lint.Pass, schema *syntax.Node) (names []string) {
	if text, _, ok := p.File.PlainString(schema); ok {
		for _, field := range spark.SplitTypes(strings.NewReplacer("(", "<", ")", ">").Replace(text)) {
			names = append(names, strings.Trim(cmp.Or(append(strings.FieldsFunc(field, func(r rune) bool { return r == ' ' || r == ':' || r == '\n' }), "?")...), "`"))
		}
		return names
	}
	var fields []*syntax.Node
	for schema.Is(syntax.Call) && schema.Target.Name == "add" {
		fields, schema = append([]*syntax.Node{schema}, fields...), schema.Target.Target
	}
	if !schema.Is(syntax.Call) || !p.File.TypeOf(schema).Is("StructType") {
		return nil
	}
	if list := p.File.ValueOf(schema.Arg(0, "fields")); list.Is(syntax.List) {
		fields = append(slices.Clone(list.Args), fields...)
	} else if list != nil {
		return nil
	}
	for _, field := range fields {
		name, _, ok := p.File.PlainString(p.File.ValueOf(field).Arg(0, "name"))
		if !ok {
			return nil
		}
		names = append(names, name)
	}
	return names
}
