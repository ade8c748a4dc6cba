package rules

import (
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
)

// portableFix is a safe fix whose result runs on both Sparks.
func portableFix(edits ...edit.Edit) *lint.Fix {
	return &lint.Fix{Safe: true, RunsOnOld: true, Edits: edits}
}

// fixFrom is a safe fix whose result runs from the given release on.
func fixFrom(p *lint.Pass, worksFrom spark.Version, edits ...edit.Edit) *lint.Fix {
	// Spark 1 is out of scope, and counts as 2.0.
	return &lint.Fix{Safe: true, RunsOnOld: p.From.AtLeast(worksFrom) || worksFrom == spark.V(2, 0), Edits: edits}
}

// onRequest keeps a fix for code that works as it is.
func onRequest(fix *lint.Fix) *lint.Fix {
	if fix != nil {
		fix.OnRequest = true
	}
	return fix
}

// assuming marks a fix that holds only if an assumption does.
func assuming(fix *lint.Fix) *lint.Fix {
	if fix != nil {
		fix.Safe = false
	}
	return fix
}

// getter spells the use of a member that takes no arguments.
func getter(p *lint.Pass, name string) string {
	if p.Language == source.Java {
		return name + "()"
	}
	return name
}

// isPlain reports whether evaluating the nodes has no effect, so that a fix may drop or move them.
func isPlain(nodes ...*syntax.Node) bool {
	for _, root := range nodes {
		if root == nil {
			continue
		}
		for n := range root.Descendants() {
			isGetter := n.Is(syntax.Call) && len(n.Args) == 0 && syntax.IsOneOf(n.Target.Name, "get getOrCreate")
			if !isGetter && (n.Is(syntax.Call) || n.Is(syntax.New)) || n.IsAssigned() || n.Grammar == "update_expression" {
				return false
			}
		}
	}
	return true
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
	if n.Has(syntax.Infix) || n.Is(syntax.Binary) || n.Is(syntax.Cast) || n.Is(syntax.Unary) || n.Is(syntax.Lambda) || n.Is(syntax.Other) || n.Grammar == "instance_expression" {
		return []edit.Edit{edit.Insert(n.Start, "("), edit.Insert(n.End, ")"+suffix)}
	}
	return []edit.Edit{edit.Insert(n.End, suffix)}
}
