package code

import (
	"slices"
	"strings"

	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/syntax"
)

var scalaHash = &lint.Rule{
	ID: "scala-hash", Severity: lint.Warning, Languages: source.Scala, AboutResults: true,
	Summary: "Hash codes, and the order of a Map or a Set, which differ in Scala 2.13",
	Doc: "A tuple or a case class has another `hashCode` on Spark 4, and so do the ids and buckets that are made from it. A `Map` or a " +
		"`Set` of more than four entries may go through them in another order. That is reported where the entries become columns.",
	Words: whenChanged(scala213, ".hashCode spark", "Map withColumn", "Map .select(", "Map .agg(", "Map StructField", "Set .select("),
	Run: func(p *lint.Pass) {
		if !p.Changes(scala213) {
			return
		}
		for _, ref := range p.File.Named("hashCode") {
			method := ref.Enclosing(syntax.Func)
			staysInMemory := method != nil && syntax.IsOneOf(method.Name, "hashCode getPartition")
			if ref.Is(syntax.Select) && !staysInMemory && isProduct(p, ref.Target) && importsSpark(p) {
				p.Report(lint.Finding{
					Span: ref.NameSpan, Message: "this hash code is another in the Scala of Spark 4.0",
					Remedy: "If it is stored, hash a string of the fields on both Sparks.",
				})
			}
		}
		for _, maker := range p.File.Named("Map", "Set") {
			checkHashOrder(p, maker)
		}
	},
}

func importsSpark(p *lint.Pass) bool {
	return hasImport(p, func(path string) bool { return strings.HasPrefix(path, "org.apache.spark") })
}

func isProduct(p *lint.Pass, value *syntax.Node) bool {
	if p.File.ValueOf(value).Bare().Is(syntax.List) {
		return true
	}
	t := p.File.TypeOf(value)
	if t.Class == nil || t.Static || p.File.HasMember(t.Class, "hashCode") {
		return false
	}
	head, _, _ := strings.Cut(t.Class.File().Source(t.Class), t.Class.Name)
	return strings.Contains(head, "case class")
}

func checkHashOrder(p *lint.Pass, maker *syntax.Node) {
	const mostInOrder = 4
	made := maker.CallOf()
	if made == nil || len(made.Args) <= mostInOrder || p.File.DeclarationOf(maker) != nil || !importsSpark(p) {
		return
	}
	uses := []*syntax.Node{made}
	if made.Parent.Is(syntax.Var) {
		uses = p.File.Uses(made.Parent)
	}
	if slices.ContainsFunc(uses, func(use *syntax.Node) bool { return ordersColumns(p, use) }) {
		p.Report(lint.Finding{
			Span: maker.Span, Message: "the columns that this " + maker.Name + " makes may come in another order since Spark 4.0",
			Remedy: "Use a Seq, in the order that the old output has.",
		})
	}
}

// ordersColumns reports whether a collection is gone through, unsorted, to add or select columns.
func ordersColumns(p *lint.Pass, collection *syntax.Node) bool {
	const iterators = "foldLeft foreach map keys keySet values toSeq toList toArray"
	if step := collection.Selected(); step == nil || !syntax.IsOneOf(step.Name, iterators) {
		return false
	}
	whole := collection
	for whole.Parent.Is(syntax.Select) || whole.Parent.Is(syntax.Call) || whole.Parent.Is(syntax.Cast) {
		whole = whole.Parent
	}
	from := string(p.Text[collection.Start:whole.End])
	if hasAny(from, ".sort", "isin", ".contains(") {
		return false
	}
	isSpread := strings.Contains(from, "_*") && hasAny(p.File.Source(whole), ".select(", ".agg(")
	addsColumns := hasAny(from, "withColumn(") && !hasAny(from, ".cast(") // a cast replaces its column in place
	return isSpread || addsColumns || hasAny(from, "StructField(")
}
