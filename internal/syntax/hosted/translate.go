package hosted

import (
	"strconv"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/source"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/sql"
)

// IsSteady knows that Python's properties and Scala's methods look like fields.
func (p *program) IsSteady(hole *sql.Node) bool {
	for n := range p.origins[hole].Descendants() {
		definition := p.DefinitionOf(n)
		isField := definition.Is(syntax.Var) && !definition.File().IsDeferred(definition)
		if definition.Is(syntax.Func) || !isField && p.HasEffect(n) {
			return false
		}
	}
	return true
}

// MayBeWindowed is also true where the aggregate goes to one of the project's functions.
func (p *program) MayBeWindowed(aggregate *sql.Node) bool {
	n := p.origins[aggregate].Outer()
	if member := n.Selected(); member != nil {
		return member.Name == "over"
	}
	for n.Parent.Is(syntax.NamedArg) || n.Parent.Is(syntax.List) {
		n = n.Parent
	}
	return n.Parent.Is(syntax.Call) && p.DefinitionOf(n.Parent.Target).Is(syntax.Func)
}

// IsOverAllRows reports whether an aggregate is written into a select, or into an agg of a frame that is not grouped.
func (p *program) IsOverAllRows(aggregate *sql.Node) bool {
	call := p.origins[aggregate].Enclosing(syntax.Call)
	for call != nil && !syntax.IsOneOf(call.Callee().Name, "select agg over") {
		call = call.Enclosing(syntax.Call)
	}
	if call == nil || !call.Target.Is(syntax.Select) || call.Target.Name == "over" {
		return false
	}
	frame := p.ValueOf(call.Target.Target)
	hasNoKeys := syntax.IsOneOf(frame.Callee().Name, "groupBy groupby") && frame.Is(syntax.Call) && len(frame.Args) == 0
	const transformations = "select selectExpr filter where drop dropna withColumn distinct"
	makesFrame := frame.Is(syntax.Call) && syntax.IsOneOf(frame.Callee().Name, transformations)
	return call.Target.Name == "select" || hasNoKeys || makesFrame || p.TypeOf(frame).Is("Dataset")
}

// SetString edits the literal that n holds, unless that serves something else too.
func (p *program) SetString(n *sql.Node, value string) (edit.Edit, bool) {
	written := p.origins[n].Bare()
	for !written.Is(syntax.String) {
		declaration := p.ConstantNamed(written)
		switch {
		case written.Is(syntax.Call) && len(written.Args) == 1: // lit
			written = written.Args[0].Bare()
		case declaration != nil && !p.sharingOf(declaration, written, false).holds():
			written = declaration.Value.Bare()
		default:
			return edit.Edit{}, false
		}
	}
	if len(written.Body) > 0 { // it would lose its holes
		return edit.Edit{}, false
	}
	s := spellingOf(written, nil)
	text, ok := s.write(value)
	return edit.Replace(written.File().Place(s.Content), text), ok
}

// Translate writes a template with the DataFrame API. Its markers, such as ?1, stay.
func (p *program) Translate(template, n *sql.Node, operands []*sql.Node) (string, []edit.Edit, bool) {
	t := translation{program: p, at: p.origins[n], operands: operands, ok: true}
	code := t.column(template)
	return code, t.imports, t.ok && !p.holdsPlaceholder(t.at)
}

// holdsPlaceholder finds Scala's _, which makes a function of what stands around it, up to the next brackets.
func (p *program) holdsPlaceholder(n *syntax.Node) bool {
	for part := range n.Descendants() {
		if p.Language == source.Scala && part.Is(syntax.Ident) && part.Name == "_" {
			return true
		}
	}
	return false
}

type translation struct {
	*program
	at       *syntax.Node
	operands []*sql.Node
	imports  []edit.Edit
	ok       bool
}

// translatable lists the functions that take the same arguments in SQL and in all three languages.
func translatable(call *sql.Node) bool {
	switch call.Name {
	case "coalesce", "nullif", "regexp_replace", "last_day", "date_trunc", "try_to_timestamp", "unix_timestamp",
		"get", "try_element_at", "arrays_zip", "map_keys", "map_values":
		return call.Is(sql.Call)
	}
	return call.Is(sql.Call, "to_date", "count") && len(call.Args) == 1
}

func (t *translation) operandAt(n *sql.Node) *sql.Node {
	if !n.Is(sql.Hole) {
		return nil
	}
	return t.operands[n.Name[1]-'0']
}

func (t *translation) column(n *sql.Node) string {
	if operand := t.operandAt(n); operand != nil {
		if operand.Has(sql.Plain) && operand.IsLiteral() {
			return t.call("lit", n.Name)
		}
		t.ok = t.ok && (!operand.Has(sql.Plain) || t.Language == source.Python && n.Parent.Is(sql.Call) && n.Parent.Arg(0) == n)
		return n.Name
	}
	switch {
	case n.IsLiteral():
		return t.call("lit", t.value(n))
	case n.Is(sql.Cast, "double") && n.Arg(0).Is(sql.String, "NaN"):
		if t.Language == source.Python {
			return t.call("lit", `float("nan")`)
		}
		return t.call("lit", "Double.NaN")
	case n.Is(sql.Cast) && n.Has(sql.Try):
		return t.receiver(n.Arg(0)) + ".try_cast(" + strconv.Quote(n.Name) + ")"
	case n.Is(sql.Cast):
		return t.receiver(n.Arg(0)) + ".cast(" + strconv.Quote(n.Name) + ")"
	case n.Is(sql.Binary, "=", ">"):
		return t.comparison(n)
	case n.Is(sql.Call, "if"):
		return t.call("when", t.column(n.Arg(0)), t.column(n.Arg(1))) + ".otherwise(" + t.column(n.Arg(2)) + ")"
	case translatable(n):
		var args []string
		for i, arg := range n.Args {
			if takesValue(n.Name, i) && arg.IsLiteral() {
				args = append(args, t.value(arg))
			} else {
				args = append(args, t.column(arg))
			}
		}
		return t.call(n.Name, args...)
	}
	t.ok = false
	return ""
}

// comparison writes = or >.
func (t *translation) comparison(n *sql.Node) string {
	left, right := t.receiver(n.Arg(0)), t.column(n.Arg(1))
	switch {
	case t.Language == source.Java && n.Name == "=":
		return left + ".equalTo(" + right + ")"
	case t.Language == source.Java:
		return left + ".gt(" + right + ")"
	case n.Name == ">":
		return left + " > " + right
	case t.Language == source.Scala:
		return left + " === " + right
	}
	return left + " == " + right
}

// receiver writes a Column so that a method can be called on it.
func (t *translation) receiver(n *sql.Node) string {
	operand := t.operandAt(n)
	if operand.Is(sql.Binary) || t.origins[operand].Has(syntax.Infix) || t.origins[operand].Is(syntax.Unary) {
		return "(" + t.column(n) + ")"
	}
	return t.column(n)
}

func (t *translation) value(n *sql.Node) string {
	if text, ok := n.Text(); ok {
		return strconv.Quote(text)
	}
	if number, ok := n.Float(); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	t.ok = t.ok && n.Is(sql.Constant, "null", "true", "false")
	if t.Language == source.Python {
		return map[string]string{"null": "None", "true": "True", "false": "False"}[n.Name]
	}
	return n.Name
}

// call names a function as the code around it does, or imports it.
func (t *translation) call(name string, args ...string) string {
	name, imports := t.SpellFunction(name, t.at)
	t.imports = append(t.imports, imports...)
	return name + "(" + strings.Join(args, ", ") + ")"
}
