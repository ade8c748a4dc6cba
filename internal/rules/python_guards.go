package rules

import (
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/syntax"
)

// isGuarded reports whether Python code is ready for a name to be missing, as code for several Sparks is.
func isGuarded(p *lint.Pass, n *syntax.Node) bool {
	for inner := n; p.Language == source.Python && inner.Parent != nil; inner = inner.Parent {
		switch outer := inner.Parent; outer.Grammar {
		case "try_statement":
			for _, clause := range outer.Body[1:] {
				caught := string(p.Text[clause.Start:edit.LineAt(p.Text, clause.Start).End])
				catchesAll := clause.Grammar == "except_clause" && (len(clause.Body) == 1 || strings.Contains(caught, " Exception"))
				if strings.Contains(caught, "AttributeError") || n.Is(syntax.Import) && (catchesAll || strings.Contains(caught, "ImportError") || strings.Contains(caught, "ModuleNotFoundError")) {
					return true
				}
			}
		case "if_statement", "conditional_expression":
			condition := outer.Body[0]
			if outer.Grammar == "conditional_expression" {
				condition = outer.Body[min(1, len(outer.Body)-1)]
			}
			text := strings.ToLower(p.File.Source(condition))
			if inner != condition && (strings.Contains(text, "hasattr") || strings.Contains(text, "version") && (strings.Contains(text, "spark") || strings.Contains(text, "sc."))) {
				return true
			}
		}
	}
	return false
}
