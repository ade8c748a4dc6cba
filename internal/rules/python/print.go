package python

import (
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

// printing is one print as Python 2 reads it.
type printing struct {
	statement *syntax.Node
	items     []*syntax.Node
	// file is what follows >>.
	file *syntax.Node
	// call is set for print(...), whose parentheses Python 2 takes for an expression's.
	call *syntax.Node
	// isOpen is set if a comma follows the last item, so that the line goes on.
	isOpen bool
}

// printStatements gives all the prints of a file one fix, since the import that makes print a function changes them all.
func (t *port) printStatements() {
	if t.file.HasFuture("print_function") {
		return
	}
	prints := t.prints()
	hasStatement := slices.ContainsFunc(prints, func(p printing) bool { return p.statement.Form == form.PrintStatement })
	fix, needsFunction := portable(), false
	for _, p := range prints {
		t.noteShortTuple(p)
		isTuple := p.call != nil && p.call == p.statement.Body[0] && t.isTuple(p.call)
		// A notebook gets no import, so only its other prints tell a tuple from what the port has written.
		if isTuple && (!t.isCertain() || t.file.Interactive && !hasStatement) || !isTuple && !t.needsPort(p) {
			continue
		}
		edits, isFunction := t.portPrint(p)
		own := fix
		if t.file.Damaged(p.statement.Span) || !t.CanWrite(edits) {
			own = nil
		} else {
			fix.Edits, needsFunction = append(fix.Edits, edits...), needsFunction || isFunction
		}
		t.reportPrint(p, isTuple, own)
		if t.reportGainedBlanks(p) {
			fix.Safe = false
		}
	}
	if fix.RunsOnOld = !needsFunction || !t.file.Interactive; needsFunction && !t.file.Interactive {
		fix.Edits = append(fix.Edits, t.importFuture("print_function"))
	}
}

func (t *port) reportPrint(p printing, isTuple bool, fix *lint.Fix) {
	keyword := edit.Span{Start: p.statement.Start, End: p.statement.Start + len("print")}
	const message = "print is a function in Python 3"
	switch {
	case isTuple:
		t.differs(keyword, "this print shows a tuple in Python 2, and its items in Python 3", fix, "")
	case p.statement.Form == form.PrintStatement && p.file == nil:
		t.refused(keyword, message, fix, "")
	case p.call == nil && len(p.items) == 0 && p.file == nil || p.call != nil && t.isHarmlessOnPython3(p):
		t.differs(keyword, "this print shows something else in Python 3", fix, "")
	default:
		t.fails(p.statement, lint.Finding{Span: keyword, Message: message, Fix: fix})
	}
}

// noteShortTuple notes print() and print(a,), whose old results nobody can have wanted.
func (t *port) noteShortTuple(p printing) {
	if p.call == nil || p.call != p.statement.Body[0] || len(p.call.Args) > 1 || !t.isCertain() {
		return
	}
	if len(p.call.Args) == 0 || strings.HasPrefix(strings.TrimSpace(string(t.Text[p.call.Args[0].End:p.call.End])), ",") {
		t.notes(p.call.Target.Span, "Python 2 also showed the parentheses of this print", "")
	}
}

func (t *port) prints() (prints []printing) {
	for _, n := range t.file.All(syntax.Other) {
		if n.Form == form.PrintStatement {
			p := printing{statement: n, items: n.Body, isOpen: t.endsInComma(n)}
			if len(n.Body) > 0 && n.Body[0].Form == form.Chevron {
				p.file, p.items = n.Body[0].Body[0], n.Body[1:]
			}
			prints = append(prints, p)
		}
	}
	for _, ref := range t.file.Named("print") {
		statement := ref
		for statement.Parent.Start == ref.Start && statement.Form != form.ExpressionStatement && statement.Parent.Parent != nil {
			statement = statement.Parent
		}
		if statement.Form != form.ExpressionStatement || !t.isUnbound(ref) {
			continue
		}
		p := printing{statement: statement, items: statement.Body, call: ref.CallOf(), isOpen: t.endsInComma(statement)}
		if whole := statement.Body[0]; whole == ref {
			p.items = nil
		} else if whole.Form == form.ExpressionList {
			p.items = whole.Args
		}
		prints = append(prints, p)
	}
	return prints
}

func (t *port) endsInComma(statement *syntax.Node) bool { return t.Text[statement.End-1] == ',' }

// isTuple reports whether Python 2 takes the parentheses of a call of print for a tuple's.
func (t *port) isTuple(call *syntax.Node) bool {
	isOfPython3 := func(arg *syntax.Node) bool { return arg.Is(syntax.NamedArg) || isSplat(arg) }
	return len(call.Args) > 1 && !slices.ContainsFunc(call.Args, isOfPython3)
}

// needsPort leaves alone what Python 3 takes too, unless the file is certainly Python 2.
func (t *port) needsPort(p printing) bool {
	switch {
	case p.statement.Form == form.PrintStatement:
		return true
	case p.call != nil && p.call == p.statement.Body[0]:
		return false
	case len(p.items) == 0, p.call != nil && t.isHarmlessOnPython3(p):
		return t.isCertain()
	}
	return true
}

// isHarmlessOnPython3 knows "print(a), b" and "print(a) if b else c", which do nothing with the None that the function gives.
func (t *port) isHarmlessOnPython3(p printing) bool {
	user := p.call.Parent
	return user.IsForm(form.ExpressionList, form.ConditionalExpression) || user.Is(syntax.Binary) && syntax.IsOneOf(user.Name, "and or")
}

// portPrint returns the edits for one print, and whether Python 2 then needs print to be a function.
func (t *port) portPrint(p printing) (edits []edit.Edit, isFunction bool) {
	keywordEnd, end := p.statement.Start+len("print"), p.statement.End
	if len(p.items) == 0 {
		return []edit.Edit{edit.Replace(edit.Span{Start: keywordEnd, End: end}, "("+strings.TrimPrefix(t.closing(p, nil), ", "))}, true
	}
	closing, parts := "", t.partsOf(p)
	for i, part := range parts {
		separators, keywords := t.spacing(part)
		edits, closing = append(edits, separators...), t.closing(p, keywords)
		if i+1 < len(parts) {
			cut := between(part.items[len(part.items)-1], parts[i+1].items[0])
			edits = append(edits, edit.Replace(cut, closing+t.separator(p.statement)+"print("))
		}
	}
	first, last := p.items[0], p.items[len(p.items)-1]
	if len(p.items) == 1 && first == p.call && len(first.Args) == 1 && !t.isGenerator(first.Args[0]) { // print(a),
		return []edit.Edit{edit.Replace(edit.Span{Start: first.Args[0].End, End: end}, closing)}, true
	}
	start := first.Start
	if start == p.statement.Start {
		start = end - len(strings.TrimLeft(string(t.Text[keywordEnd:end]), " \t"))
	}
	edits = append(edits, edit.Replace(edit.Span{Start: keywordEnd, End: start}, "("), edit.Replace(toEnd(last, p.statement), closing))
	return edits, len(p.items) > 1 || closing != ")"
}

// closing returns what follows the last item of a call of print.
func (t *port) closing(p printing, keywords []string) string {
	if p.file != nil {
		keywords = append(keywords, "file="+t.file.Source(p.file))
	}
	return strings.Join(append([]string{""}, keywords...), ", ") + ")"
}

func (t *port) isGenerator(n *syntax.Node) bool {
	return n.Form == form.Comprehension && t.Text[n.Start] == '('
}

// importFuture returns the edit that adds an import from __future__. Nothing may come before it, so it
// takes in a byte of the file, and other fixes that add a line there wait for the next round.
func (t *port) importFuture(feature string) edit.Edit {
	statement, newline := "from __future__ import "+feature, edit.Newline(t.Text)
	first := t.file.Root.Body[0]
	if (isDocstring(first) || first.Form == form.FutureImportStatement) && t.endsLine(first) {
		end := edit.LineAt(t.Text, first.End).End
		return edit.Replace(edit.Span{Start: end - 1, End: end}, string(t.Text[end-1:end])+newline+statement)
	}
	start := t.aboveComments(first)
	return edit.Replace(edit.Span{Start: start, End: start + 1}, statement+newline+string(t.Text[start:start+1]))
}
