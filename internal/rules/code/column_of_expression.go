package code

import (
	"cmp"
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/rules/fixes"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
)

func reportColumnOfExpression(p *lint.Pass, creation *syntax.Node) {
	f := lint.Finding{
		Span: creation.Target.NameSpan, Message: "a Column is not made from an Expression since Spark 4.0",
		Remedy: "Use ExpressionUtils.column, from org.apache.spark.sql.classic.",
	}
	constructor := edit.Span{Start: creation.Start, End: creation.Target.End}
	var edits []edit.Edit
	if p.Language == source.Java || isInsider(p.Text) {
		utils, imports := p.File.Spell(sqlPackage+"classic.ExpressionUtils", creation)
		edits = append(imports, edit.Replace(constructor, utils+".column"))
	} else {
		f.Remedy = "Call org.apache.spark.sql.classic.ExpressionUtils.column from a helper in Java, or in Spark's package."
		if edits = addColumnHelper(p, creation); edits != nil || seesColumnHelper(p, creation) {
			edits = append(edits, edit.Replace(constructor, columnHelper))
		}
	}
	if edits != nil && creation.Value == nil {
		f.Fix = fixes.From(p, spark.V(4, 0), edits...)
	}
	p.Report(f)
}

const columnHelper = "columnOf"

func seesColumnHelper(p *lint.Pass, at *syntax.Node) bool {
	helper := p.File.DeclarationOf(syntax.Probe(columnHelper, at))
	return helper.Is(syntax.Func) && strings.Contains(p.File.Source(helper), "ColumnConstructorExt")
}

// addColumnHelper returns the edits that give the outermost class around a place a method from Expression to Column, or nil.
// Outside its packages, Spark offers Scala only an extension of Column's companion, which is private.
func addColumnHelper(p *lint.Pass, at *syntax.Node) []edit.Edit {
	class := at.Enclosing(syntax.Class)
	for class != nil && class.Enclosing(syntax.Class) != nil {
		class = class.Enclosing(syntax.Class)
	}
	if class == nil || p.Text[class.End-1] != '}' || strings.Contains(p.File.Source(class), columnHelper) {
		return nil
	}
	index := slices.IndexFunc(class.Body, func(member *syntax.Node) bool {
		precedesInstance := member.Has(syntax.Param) || syntax.IsOneOf(member.Name, "this <init>")
		return member.Contains(at.Span) && !precedesInstance
	})
	lastLine := edit.LineAt(p.Text, class.End-1)
	if index < 0 || strings.TrimSpace(string(p.Text[lastLine.Start:class.End])) != "}" {
		return nil
	}
	last := class.Body[len(class.Body)-1]
	column, edits := p.File.Spell(sqlPackage+"Column", last)
	expression, expressionImports := p.File.Spell(sqlPackage+"catalyst.expressions.Expression", last)
	conversions, conversionsImports := p.File.Spell(sqlPackage+"classic.ClassicConversions", last)
	indent := edit.IndentAt(p.Text, class.Body[index].Start)
	step := cmp.Or(strings.TrimPrefix(indent, edit.IndentAt(p.Text, class.Start)), "  ")
	lines := []string{
		"",
		indent + "// Spark's conversion extends Column's private companion, and never reads it.",
		indent + "private def " + columnHelper + "(expression: " + expression + "): " + column + " =",
		indent + step + conversions + ".ColumnConstructorExt(null).apply(expression)",
		"",
	}
	return slices.Concat(edits, expressionImports, conversionsImports,
		[]edit.Edit{edit.Insert(lastLine.Start, strings.Join(lines, edit.Newline(p.Text)))})
}

// isExpression tells the argument of Column's constructor from a name.
func isExpression(p *lint.Pass, n *syntax.Node) bool {
	t := p.File.TypeOf(n)
	isOfColumn := n.Callee().Name == "expr" && n.Callee().Is(syntax.Select) && p.File.TypeOf(n.Callee().Target).Is("Column")
	isCatalysts := func(t syntax.Type) bool { return strings.HasPrefix(t.Name, sqlPackage+"catalyst.") }
	return isOfColumn || isCatalysts(t) || t.Class.Is(syntax.Class) && slices.ContainsFunc(p.File.SupertypesOf(t.Class), isCatalysts)
}
