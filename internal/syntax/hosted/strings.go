package hosted

import (
	"regexp"
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/source"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

type piece struct {
	text string
	source.Origin
	// placeholder is set on the first piece of a variable's value, which has so many pieces.
	placeholder string
	pieces      int
}

// assembler works out the text of string expressions.
type assembler struct {
	follower
	pieces []piece
	holes  []hole
	// budget bounds the bytes of all texts, which variables that repeat each other could multiply.
	budget    int
	lineStart bool
	// literals, if set, collects those that are read.
	literals map[*syntax.Node]bool
}

func newAssembler(f *syntax.File) *assembler {
	return &assembler{budget: 16*len(f.Text) + 1<<16, follower: newFollower(f)}
}

// treatment is what the expressions around a literal do to it.
type treatment struct {
	format *format
	margin byte
	// markers are the texts that replace puts values in place of.
	markers []string
	shared  sharing
	// whole marks the text itself, as opposed to a part; home is the expression that the literal is written in.
	whole bool
	home  *syntax.Node
	depth int
}

func unwritten(text string, at int) piece {
	return piece{text: text, Origin: source.Origin{Span: edit.Span{Start: at, End: at}}}
}

// assemble fills pieces, and reports whether any of them is written in the program.
func (a *assembler) assemble(s sink) bool {
	t := s.text
	a.pieces, a.lineStart = append(a.pieces[:0], unwritten(s.context, t.parts[0].Place().Start)), true
	if !slices.ContainsFunc(t.parts, func(part *syntax.Node) bool { return a.isText(part, 0) }) {
		return false
	}
	if t.partial && !startsQuery(t.parts[0]) {
		a.pieces = append(a.pieces, unwritten("${part} ", t.parts[0].Place().Start))
	}
	how := t.treatment
	if how.format != nil {
		how.format = &format{braces: how.format.braces, given: how.format.given} // it counts the holes that it has filled
	}
	for i, part := range t.parts {
		how.whole, how.home = len(t.parts) == 1, part
		// What is appended under a condition is read like a template's {% if %}.
		optional := i > 0 && statementList(part) != statementList(t.parts[0])
		if optional {
			a.pieces = append(a.pieces, unwritten("{% if %}", part.Place().Start))
		}
		if a.value(part, how); optional {
			a.pieces = append(a.pieces, unwritten("{% endif %}", part.Place().End))
		}
	}
	if t.partial {
		a.pieces = append(a.pieces, unwritten("\n${part}", t.parts[0].Place().End))
	}
	return true
}

func startsQuery(n *syntax.Node) bool {
	return startsWithVerb(openingOf(n.File(), n), "select", "with")
}

// statementList returns the block or branch in which an expression is evaluated.
func statementList(n *syntax.Node) *syntax.Node {
	for n.Parent != nil && n.Kind != syntax.Block && n.Kind != syntax.Class && !n.IsForm(form.Block, form.IfStatement, form.IfExpression) {
		n = n.Parent
	}
	return n
}

// keepsText knows the methods that change nothing in SQL but its layout.
func keepsText(method string) bool {
	switch method {
	case "stripMargin", "stripIndent", "stripLineEnd", "trim", "strip", "lstrip", "rstrip", "toString":
		return true
	}
	return false
}

// unwrap returns the string that a call or operator works on, and notes what it does.
func (a *assembler) unwrap(n *syntax.Node, how *treatment) *syntax.Node {
	callee, args := n.Callee(), n.Args
	formats := func(template *syntax.Node, braces bool, args []*syntax.Node) *syntax.Node {
		if how.format != nil {
			how.shared = alwaysShared // formatted twice, so no escape is certain
		}
		how.format = &format{braces: braces, given: args}
		// A template in a variable may be filled in other ways too, and *args hides which value goes where.
		if !template.Bare().Is(syntax.Ident) && !slices.ContainsFunc(args, isUnpacked) {
			how.format.args = args
		}
		return template
	}
	switch {
	case n.Is(syntax.Binary) && n.Name == "%" && n.File().Language == source.Python:
		if args = []*syntax.Node{n.Value}; n.Value.Is(syntax.List) {
			args = n.Value.Args
		}
		return formats(n.Target, false, args)
	case n.Is(syntax.New) && strings.HasPrefix(n.Target.Dotted(), "StringBu"),
		n.Is(syntax.Call) && (callee.Name == "dedent" || callee.Name == "cleandoc"):
		return n.Arg(0, "text")
	case n.Is(syntax.Call) && takesTemplate(callee):
		how.shared = alwaysShared // it has escapes of its own
		return n.Arg(0, "")
	case !callee.Is(syntax.Select):
	case callee.Dotted() == "String.format" && len(args) > 0:
		return formats(args[0], false, args[1:])
	case callee.Name == "format" || callee.Name == "formatted" || callee.Name == "format_map":
		return formats(callee.Target, n.File().Language == source.Python, args)
	case keepsText(callee.Name):
		if callee.Name == "stripMargin" {
			if how.margin = '|'; len(args) == 1 && args[0].Len() == len("'#'") {
				how.margin = n.File().Text[args[0].Start+1]
			}
		}
		return callee.Target
	case callee.Name == "substitute" || callee.Name == "safe_substitute" || callee.Name == "render":
		return callee.Target
	case callee.Name == "replace" || callee.Name == "replaceAll":
		a.noteReplacement(n, how)
		return callee.Target
	}
	return nil
}

// takesTemplate knows Jinja, Python's string.Template and Java's MessageFormat.
func takesTemplate(callee *syntax.Node) bool {
	return syntax.IsOneOf(callee.Name, "Template from_string") || strings.HasSuffix(callee.Dotted(), "MessageFormat.format")
}

func isUnpacked(arg *syntax.Node) bool { return arg.Is(syntax.Unary) && arg.Name == "*" }

// noteReplacement reads a call of replace. One that fills a marker makes holes, and one that joins lines changes nothing.
// Any other might change what a fix writes.
func (a *assembler) noteReplacement(call *syntax.Node, how *treatment) {
	old, _, plain := a.PlainString(call.Arg(0, ""))
	isPattern := call.Target.Name == "replaceAll" && regexp.QuoteMeta(old) != old
	switch {
	case len(call.Args) != 2:
		how.shared = alwaysShared
	case old == `\n`:
	case plain && !isPattern && len(old) > 2 && !strings.ContainsAny(old, ` '"(),`):
		how.markers = append(slices.Clip(how.markers), old)
	default:
		how.shared = alwaysShared
	}
}

const maxTextDepth = 64

// isText reports whether any part of a string expression is written as a literal.
func (a *assembler) isText(n *syntax.Node, depth int) bool {
	if a.budget--; n == nil || depth > maxTextDepth || a.budget < 0 {
		return false
	}
	switch n = a.ConstantOf(n); {
	case n.Is(syntax.String):
		return !isColumnLiteral(n)
	case n.Form == form.ConcatenatedString:
		return true
	}
	if parts, _ := a.joined(n); parts != nil {
		return slices.ContainsFunc(parts, func(part *syntax.Node) bool { return a.isText(part, depth+1) })
	}
	return a.isText(a.unwrap(n, &treatment{}), depth+1)
}

func isColumnLiteral(n *syntax.Node) bool {
	return n.File().Language == source.Scala && n.File().Text[n.Start] == '$'
}

func isSum(n *syntax.Node) bool { return n.Is(syntax.Binary) && n.Name == "+" && n.Value != nil }

// joined returns the strings that +, concat, append, join or mkString put together, and what goes between them.
func (a *assembler) joined(n *syntax.Node) (parts []*syntax.Node, separator *syntax.Node) {
	callee := n.Callee()
	switch {
	case callee.Dotted() == "String.join" && len(n.Args) > 2:
		return n.Args[1:], n.Args[0]
	case callee.Is(syntax.Select) && callee.Name == "join" && len(n.Args) == 1 && n.Args[0].Is(syntax.List):
		return n.Args[0].Args, callee.Target
	case callee.Is(syntax.Select) && callee.Name == "mkString" && len(n.Args) == 1 && callee.Target.Is(syntax.Call):
		return choicesOf(callee.Target), n.Args[0]
	}
	for {
		if isSum(n) {
			parts, n = append(parts, n.Value), n.Target
		} else if callee = n.Callee(); callee.Is(syntax.Select) && (callee.Name == "concat" || callee.Name == "append") && len(n.Args) == 1 {
			parts, n = append(parts, n.Args[0]), callee.Target
		} else {
			break
		}
	}
	if parts != nil {
		parts = append(parts, n)
		slices.Reverse(parts)
	}
	return parts, nil
}

// value adds the pieces of an expression.
func (a *assembler) value(n *syntax.Node, how treatment) {
	how.depth++
	bare := n.Bare()
	switch parts, separator := a.joined(bare); {
	case bare.Is(syntax.New) && len(bare.Args) == 0: // an empty StringBuilder
	case bare.Is(syntax.Number) && strings.Trim(bare.Name, "0123456789") == "":
		a.pieces = append(a.pieces, piece{text: bare.Name, Origin: source.Origin{Span: bare.Place()}})
	case !a.isText(bare, how.depth):
		a.fill(hole{value: n, file: n.File(), written: n.Span}, how, nil)
	case bare.Is(syntax.String):
		if a.literals != nil {
			a.literals[bare] = true
		}
		a.literal(bare, how)
	case bare.Form == form.ConcatenatedString:
		for _, part := range bare.Body {
			a.value(part, how)
		}
	case parts != nil:
		how.whole = false
		for i, part := range parts {
			if i > 0 && separator != nil {
				a.value(separator, treatment{shared: alwaysShared, depth: how.depth})
			}
			if part.Dotted() == "" {
				a.value(part, how)
			} else {
				a.fill(hole{value: part, file: part.File(), written: part.Span, style: concatenated, home: how.home}, how, nil)
			}
		}
	case a.ConstantOf(bare) != bare:
		a.variable(bare, how)
	default:
		a.value(a.unwrap(bare, &how), how)
	}
}

func (a *assembler) variable(name *syntax.Node, how treatment) {
	declaration := a.ConstantNamed(name)
	how.shared, how.home = how.shared.or(a.sharingOf(declaration, name, how.whole)), declaration.Value
	a.value(declaration.Value, how)
}
