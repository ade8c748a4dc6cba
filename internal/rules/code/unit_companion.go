package code

import (
	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/rules/fixes"
	"sparklift/internal/search"
	"sparklift/internal/source"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

var unitCompanion = &lint.Rule{
	ID: "unit-companion", Severity: lint.Error, Languages: source.Scala,
	Summary: "`Unit` written as a value, which Scala 2.13 refuses",
	Doc:     "That name is the type's companion object. The value is `()`, which the fix writes.",
	Words:   lint.Words(), AlsoWants: mayHaveUnitValue,
	Run: func(p *lint.Pass) {
		if !p.Breaks(scala213) {
			return
		}
		for _, ref := range p.File.Named("Unit") {
			if ref.Is(syntax.Ident) && isResultOrArgument(ref) && p.File.DefinitionOf(ref) == nil {
				fix := fixes.Portable(edit.Replace(ref.Span, "()"))
				p.Report(lint.Finding{Span: ref.Span, Message: "Unit is no value in Scala 2.13", Remedy: "Write ().", Fix: fix})
			}
		}
	},
}

// mayHaveUnitValue passes over the many files that have Unit only after a colon or in square brackets.
func mayHaveUnitValue(text []byte) bool {
	for at := range search.All(text, "Unit") {
		before := at - 1
		for before > 0 && text[before] == ' ' {
			before--
		}
		isWord := len(wordAt(text, at)) == len("Unit") && len(wordBefore(text, at)) == 0
		if isWord && before >= 0 && text[before] != ':' && text[before] != '[' {
			return true
		}
	}
	return false
}

func isResultOrArgument(n *syntax.Node) bool {
	switch parent := n.Parent; {
	case parent.Is(syntax.Call):
		return parent.Target != n && parent.Form != form.CaseClassPattern
	case parent.Is(syntax.Func), parent.Is(syntax.Var), parent.Is(syntax.Lambda), parent.Is(syntax.Return), parent.Is(syntax.Assign):
		return parent.Value == n
	case parent.IsForm(form.CaseClause):
		return parent.Body[0] != n
	default:
		return parent.IsForm(form.Block, form.IfExpression)
	}
}
