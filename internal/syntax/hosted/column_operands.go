package hosted

import (
	"strconv"
	"strings"

	"sparklift/internal/source"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
	"sparklift/internal/syntax/sql"
)

// operand lowers any expression; isValue says how Spark takes a string there.
func (p *program) operand(n *syntax.Node, isValue bool) *sql.Node {
	if n.Is(syntax.Paren) && n.Value != nil {
		return p.add(sql.Paren, "", n, p.operand(n.Value, isValue))
	}
	if lowered := p.operation(n); lowered != nil {
		return lowered
	}
	if interval := p.interval(n); interval != nil {
		return interval
	}
	held := p.ValueOf(n)
	if held.Is(syntax.Call) && len(held.Args) == 1 && held.Target.Name == "lit" {
		if literal := p.literal(n, held.Args[0]); literal != nil {
			return literal
		}
	}
	if name, ok := p.columnName(held); ok {
		return p.add(sql.Column, name, n)
	}
	lowered := p.literal(n, held)
	switch {
	case lowered == nil && !p.isLeftToOtherFiles(held) && p.isColumn(n):
		return p.add(sql.Hole, "", n)
	case lowered == nil:
		lowered = p.add(sql.Hole, "", n)
	case lowered.Kind == sql.String && !isValue:
		lowered.Kind = sql.Column
	}
	lowered.Flags |= sql.Plain
	return lowered
}

// isLeftToOtherFiles finds a Python parameter whose type only all of its module's importers could tell.
func (p *program) isLeftToOtherFiles(n *syntax.Node) bool {
	parameter := p.DeclarationOf(n)
	isUntyped := parameter.Has(syntax.Param) && parameter.Type == nil && parameter.Parent.Is(syntax.Func)
	return p.Language == source.Python && isUntyped && len(p.Uses(parameter.Parent)) == 0
}

func (p *program) literal(n, value *syntax.Node) *sql.Node {
	if text, ok := p.stringValue(value); ok {
		return p.add(sql.String, text, n)
	}
	if written := p.Source(value); written == "Double.NaN" || written == `float("nan")` {
		return p.add(sql.Cast, "double", n, p.add(sql.String, "NaN", n))
	}
	if number, ok := p.NumberOf(value); ok {
		lowered := p.add(sql.Number, strconv.FormatFloat(number, 'f', -1, 64), n)
		if written := p.Source(p.ConstantOf(value)); strings.ContainsAny(written, ".eEdDfF") {
			lowered.SetType(sql.Type{Family: sql.Double})
		} else if strings.ContainsAny(written, "lL") {
			lowered.SetType(sql.Type{Family: sql.Bigint})
		}
		return lowered
	}
	if value = p.ConstantOf(value); value.Is(syntax.Constant) {
		return p.add(sql.Constant, strings.Replace(strings.ToLower(value.Name), "none", "null", 1), n)
	}
	return nil
}

// stringValue reads a literal, or a string that is put together from constants alone.
func (p *program) stringValue(n *syntax.Node) (string, bool) {
	if n = p.ConstantOf(n); !n.Is(syntax.String) && !isSum(n) {
		return "", false
	}
	a := newAssembler(p.File)
	if !a.isText(n, 0) {
		return "", false
	}
	a.value(n, treatment{shared: alwaysShared, home: n})
	text := textOf(a.pieces)
	_, hole, _ := cutPlaceholder(text, len(a.holes))
	return text, hole < 0
}

// columnName reads col("a"), $"a", 'a, df("a"), df["a"] and df.a.
func (p *program) columnName(n *syntax.Node) (string, bool) {
	switch {
	case n.Is(syntax.String) && isColumnLiteral(n), n.Form == form.SymbolLiteral:
		return strings.Trim(p.Source(n), `$"'`), true
	case n.Is(syntax.Select) && p.Language == source.Python && n.Dotted() != "":
		return n.Name, p.TypeOf(n.Target).Is("Dataset")
	case (n.Is(syntax.Call) || n.Is(syntax.Index)) && len(n.Args) == 1 && n.Target.Dotted() != "":
		name, plain := p.stringValue(n.Args[0])
		reads := n.Target.Name == "col" || n.Target.Name == "column" || p.TypeOf(n.Target).Is("Dataset")
		return name, reads && (plain || n.Args[0].Is(syntax.Ident))
	}
	return "", false
}
