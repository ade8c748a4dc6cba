package code

import (
	"slices"
	"strings"

	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

var rowArray = &lint.Rule{
	ID: "row-array", Severity: lint.Warning, Languages: source.Scala,
	Summary: "A pattern or a cast that takes the array in a Row for a Seq",
	Doc: "On Spark 4 a `Row` holds an array as a mutable sequence, which is no `Seq` in Scala 2.13. The code compiles. A cast then throws, " +
		"and a pattern silently does not match. Write `scala.collection.Seq`, which both Scalas take. `getAs[Seq[T]]` is under " +
		"`scala-collections`. The Rows that a UDF gets are not concerned.",
	Words: forSpark4("Seq Row case", "Seq asInstanceOf spark", "Seq isInstanceOf spark"),
	Run: func(p *lint.Pass) {
		if !p.Breaks(scala213) {
			return
		}
		for _, seq := range p.File.Named("Seq") {
			if isTestedOnRowValue(p, seq) && p.File.TypeOf(seq).Name == "scala.Seq" && !isInUserFunction(p, seq) {
				p.Report(lint.Finding{
					Span: seq.Span, Message: "the array in a Row is no Seq since Spark 4.0", Remedy: "Write scala.collection.Seq.",
				})
			}
		}
	},
}

// isTestedOnRowValue reports whether a written type is what a field of a Row is cast to or matched with.
func isTestedOnRowValue(p *lint.Pass, written *syntax.Node) bool {
	if cast := written.Parent; cast.Is(syntax.Select) && syntax.IsOneOf(cast.Name, "asInstanceOf isInstanceOf") {
		return slices.Contains(cast.TypeArgs, written) && isRowValue(p, cast.Target)
	}
	if clause := clauseWithPattern(written); clause != nil {
		return isRowValue(p, matchedBy(clause)) || matchesRowsToo(p, clause)
	}
	typed := written.Parent
	for typed.Is(syntax.Var) || typed.IsForm(form.TypedPattern) {
		typed = typed.Parent
	}
	return typed != written.Parent && typed.IsForm(form.CaseClassPattern) && p.File.TypeOf(typed.Target).Is("Row")
}

func isRowValue(p *lint.Pass, n *syntax.Node) bool {
	read := p.File.ValueOf(n)
	if !read.Is(syntax.Call) || len(read.Args) != 1 {
		return false
	}
	row := read.Target
	if row.Is(syntax.Select) && syntax.IsOneOf(row.Name, "get apply getAs") {
		row = row.Target
	}
	t := p.File.TypeOf(row)
	return t.Is("Row") && !t.Static
}

// matchedBy returns the value of the match that a case belongs to, or nil.
func matchedBy(clause *syntax.Node) *syntax.Node {
	for _, match := range []*syntax.Node{clause.Parent, clause.Parent.Parent} {
		if match.IsForm(form.MatchExpression) {
			return match.Body[0]
		}
	}
	return nil
}

// matchesRowsToo knows the function that walks through a Row's values, whatever their types.
func matchesRowsToo(p *lint.Pass, clause *syntax.Node) bool {
	isForRow := func(other *syntax.Node) bool {
		if !other.IsForm(form.CaseClause) || len(other.Body) == 0 {
			return false
		}
		_, tested, _ := strings.Cut(p.File.Source(other.Body[0]), ":")
		return syntax.IsOneOf(strings.TrimSpace(tested), "Row GenericRow GenericRowWithSchema")
	}
	return importsSpark(p) && slices.ContainsFunc(slices.Collect(clause.Parent.Children()), isForRow)
}
