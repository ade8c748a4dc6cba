package rules

import (
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/syntax"
)

// portableFix is a safe fix whose result runs on both Sparks.
func portableFix(edits ...edit.Edit) *lint.Fix {
	return &lint.Fix{Safe: true, RunsOnOld: true, Edits: edits}
}

// markOf returns what to underline for a name: with its receiver if that is short, as in sc.accumulator.
func markOf(p *lint.Pass, ref *syntax.Node) edit.Span {
	whole := edit.Span{Start: ref.Start, End: ref.NameSpan.End}
	if ref.Is(syntax.Select) && ref.Target.Is(syntax.Ident) && !strings.Contains(string(p.Text[whole.Start:whole.End]), "\n") {
		return whole
	}
	return ref.NameSpan
}

// appendTo returns the edits that put suffix, such as ".toInt", after an expression.
func appendTo(n *syntax.Node, suffix string) []edit.Edit {
	if n.Has(syntax.Infix) || n.Is(syntax.Binary) || n.Is(syntax.Cast) || n.Is(syntax.Unary) {
		return []edit.Edit{edit.Insert(n.Start, "("), edit.Insert(n.End, ")"+suffix)}
	}
	return []edit.Edit{edit.Insert(n.End, suffix)}
}
