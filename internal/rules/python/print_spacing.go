package python

import (
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lazy"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

// spacing keeps Python 2's habit of putting no blank after an item that ends in a line break or a tab.
func (t *port) spacing(p printing) (separators []edit.Edit, keywords []string) {
	if len(p.items) == 0 {
		return nil, nil
	}
	var gaps []string
	for _, item := range p.items[:len(p.items)-1] {
		gaps = append(gaps, t.gapAfter(p, item))
	}
	switch {
	case !slices.ContainsFunc(gaps, func(gap string) bool { return gap != blank }):
	case len(gaps) == 1:
		keywords = append(keywords, "sep="+gaps[0])
	default:
		keywords = append(keywords, "sep="+nothing)
		for i, gap := range gaps {
			if gap != nothing {
				separators = append(separators, edit.Insert(p.items[i+1].Start, gap+", "))
			}
		}
	}
	switch item := t.openItem(p); {
	case item == nil:
	case t.endsInBreak(item):
		keywords = append(keywords, `end=""`)
	case t.mayEndInBreak(item) && t.file.IsPlain(item):
		keywords = append(keywords, "end="+t.gapByTest(item))
	default:
		keywords = append(keywords, `end=" "`)
	}
	return separators, keywords
}

// The gaps between two items, as Python writes them.
const blank, nothing = `" "`, `""`

// gapAfter returns what Python 2 put between an item and the next.
func (t *port) gapAfter(p printing, item *syntax.Node) string {
	switch {
	case t.gapVaries(p, item) && t.file.IsPlain(endOf(item)):
		return t.gapByTest(endOf(item))
	case t.endsInBreak(item):
		return nothing
	}
	return blank
}

func (t *port) gapByTest(item *syntax.Node) string {
	return `"" if str(` + t.file.Source(item) + `).endswith(("\n", "\t")) else " "`
}

// gapVaries reports whether the gap after an item depends on its value. A file's last line may lack its break, so that of a line does.
func (t *port) gapVaries(p printing, item *syntax.Node) bool {
	isSettled := t.endsInBreak(item) && !t.valueOf(endOf(item)).isLine
	return !isSettled && t.mayEndInBreak(item) && (!t.isShown(p) || t.comesFromLine(item))
}

// endOf returns the operand with which a sum of texts ends.
func endOf(n *syntax.Node) *syntax.Node {
	if n = n.Bare(); n.Is(syntax.Binary) && n.Name == "+" {
		return endOf(n.Value)
	}
	return n
}

func (t *port) isShown(p printing) bool {
	return p.file == nil || t.isTerminal(p.file)
}

func (t *port) isTerminal(file *syntax.Node) bool {
	return syntax.IsOneOf(t.qualified(file), "sys.stdout sys.stderr")
}

// openItem returns the item before a print's closing comma, or nil.
func (t *port) openItem(p printing) *syntax.Node {
	if len(p.items) == 0 || !p.isOpen {
		return nil
	}
	last := p.items[len(p.items)-1]
	if last == p.call && len(last.Args) == 1 { // print(a),
		return last.Args[0]
	}
	return last
}

// reportGainedBlanks reports whether it found a place where the port of a print may change the text.
func (t *port) reportGainedBlanks(p printing) (found bool) {
	for _, part := range t.partsOf(p) {
		if item := t.mayGainBlank(part); item != nil {
			found = true
			t.differs(item.Span, "Python 2 wrote a blank after this item only if it ends in no line break, and another item follows", nil,
				"Port this print by hand, and the others get their fix. With --unsafe it always writes the blank.")
		}
	}
	if item := t.openItem(p); !found && item != nil && !t.endsInBreak(item) {
		t.notes(item.Span, "the port writes a blank after this item, also where the line then ends", "")
	}
	return found
}

// mayGainBlank returns the item after which the port of a print may write a blank that Python 2 did not, or nil.
// Python 2 wrote none after a line break, and none unless another item followed.
func (t *port) mayGainBlank(p printing) *syntax.Node {
	for _, item := range p.items[:max(0, len(p.items)-1)] {
		if t.gapVaries(p, item) && !t.file.IsPlain(endOf(item)) {
			return item
		}
	}
	item := t.openItem(p)
	if item != nil && !t.endsInBreak(item) && (!t.isShown(p) || t.mayEndInBreak(item) && !t.file.IsPlain(item)) {
		return item
	}
	return nil
}

// endsInHole matches a format whose last character comes from a value that may be text.
var endsInHole = lazy.Regexp(`(%(\(\w+\))?[-\d.]*s|\})["']+$`)

func (t *port) mayEndInBreak(n *syntax.Node) bool {
	switch n = n.Bare(); {
	case n.Is(syntax.Binary) && n.Name == "+":
		return t.mayEndInBreak(n.Value)
	case n.Is(syntax.Binary) && n.Name == "%" && n.Target.Is(syntax.String):
		values := n.Value.Bare()
		if values.Is(syntax.List) && len(values.Args) > 0 {
			values = values.Args[len(values.Args)-1]
		}
		return endsInHole().MatchString(t.file.Source(n.Target)) && t.mayEndInBreak(values)
	case method(n) == "format" && n.Target.Target.Is(syntax.String):
		return endsInHole().MatchString(t.file.Source(n.Target.Target)) && slices.ContainsFunc(n.Args, t.mayEndInBreak)
	case n.Is(syntax.String), syntax.IsOneOf(method(n), "strip rstrip"), t.builtin(n) == "repr":
		return false
	case t.builtin(n) == "str" && len(n.Args) == 1:
		return t.mayEndInBreak(n.Args[0])
	}
	return t.valueOf(n).is(unknown, text, binary)
}

// endsInBreak reports whether an expression's text is seen to end in a line break or a tab.
func (t *port) endsInBreak(n *syntax.Node) bool {
	switch n = n.Bare(); {
	case n.Is(syntax.Binary) && n.Name == "+":
		return t.endsInBreak(n.Value)
	case n.Is(syntax.Binary) && n.Name == "%":
		return t.endsInBreak(n.Target)
	case method(n) == "format":
		return t.endsInBreak(n.Target.Target)
	case n.Is(syntax.Call) && n.Target.Dotted() == "print" && len(n.Args) == 1:
		return t.endsInBreak(n.Args[0])
	case n.IsForm(form.ConcatenatedString):
		return t.endsInBreak(n.Body[len(n.Body)-1])
	case !n.Is(syntax.String):
		return t.valueOf(n).isLine
	}
	literal := t.file.LiteralOf(n)
	content := strings.ReplaceAll(string(t.Text[literal.Content.Start:literal.Content.End]), `\\`, "__")
	ends := func(suffix string) bool { return strings.HasSuffix(content, suffix) }
	return ends("\n") || ends("\t") || !strings.ContainsAny(literal.Prefix, "rR") && (ends(`\n`) || ends(`\t`) || ends(`\r`))
}
