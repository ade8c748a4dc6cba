package hosted

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/search"
	"sparklift/internal/source"
	"sparklift/internal/syntax"
)

// hole is a place at which a program puts a value into a string.
type hole struct {
	// value is nil if it is not known which.
	value *syntax.Node
	// filler is the expression from which the value is made, also where that is not its plain text.
	filler  *syntax.Node
	file    *syntax.File
	written edit.Span
	// style and home say where the hole can be written a second time; the zero style means nowhere.
	style style
	home  *syntax.Node
	// argument names the argument of format that fills the hole, by its keyword or position.
	argument string
	// reading is the hole's text where that is known, and otherwise a placeholder that says where its value comes from.
	reading string
}

type style uint8

const (
	interpolated style = iota + 1
	formatted
	concatenated
	// marked is a marker that replace fills.
	marked
	// positional takes the next argument, so a second one would take another.
	positional
)

const placeholderStart = "${h"

// cutPlaceholder splits text at its first placeholder, such as ${h3}. Without one, the index is -1.
func cutPlaceholder(text string, holes int) (before string, index int, after string) {
	before, rest, _ := strings.Cut(text, placeholderStart)
	number, after, _ := strings.Cut(rest, "}")
	index, err := strconv.Atoi(number)
	if err == nil && 0 <= index && index < holes {
		return before, index, after
	}
	if rest == "" {
		return text, -1, ""
	}
	more, index, after := cutPlaceholder(rest, holes) // the program's own ${hivevar:x}
	return before + placeholderStart + more, index, after
}

// expand puts each hole's reading in place of its placeholder.
func expand(text string, holes []hole) string {
	return replaceHoles(text, holes, func(h hole) string { return h.reading })
}

// nameHoles gives each placeholder the name of its variable, by which other files may know it too.
func nameHoles(text string, holes []hole) string { return replaceHoles(text, holes, hole.placeholder) }

func (h hole) placeholder() string {
	if h.value != nil {
		return placeholderFor(h.value)
	}
	name := strings.Trim(string(h.file.Text[h.written.Start:h.written.End]), "${}")
	if name == "" || !search.ASCII.Has(name[0]) || '0' <= name[0] && name[0] <= '9' || strings.ContainsAny(name, " ;{}'\"") {
		name = ""
	}
	return "${" + name + "}"
}

func replaceHoles(text string, holes []hole, replacement func(hole) string) string {
	var expanded strings.Builder
	for {
		before, index, after := cutPlaceholder(text, len(holes))
		expanded.WriteString(before)
		if index < 0 {
			return expanded.String()
		}
		expanded.WriteString(replacement(holes[index]))
		text = after
	}
}

// fill adds a hole's value if that is known, and otherwise a placeholder.
func (a *assembler) fill(h hole, how treatment, quoting *source.Quoting) {
	index, first := len(a.holes), len(a.pieces)
	h.filler = cmp.Or(h.filler, h.value)
	placeholder := fmt.Sprintf("%s%d}", placeholderStart, index)
	a.holes, a.lineStart = append(a.holes, h), false
	isKnown := h.style != 0 && h.value != nil && (a.isText(h.value, how.depth) || a.ConstantOf(h.value).Is(syntax.Number))
	if isKnown && !a.isReplaced(h.value.Bare()) {
		a.borrow(h, how)
	}
	borrowed := a.pieces[first:]
	if len(borrowed) == 0 {
		a.holes[index].reading = "${" + h.identity() + "}"
		a.pieces = append(a.pieces, piece{text: placeholder, Origin: source.Origin{Span: h.file.Place(h.written), Quoting: quoting}})
		return
	}
	a.holes[index].reading = expand(textOf(borrowed), a.holes)
	switch {
	case len(borrowed) == 1 && !strings.ContainsAny(borrowed[0].text, "( "):
		// A name or a number: findings and rewrites belong where it is used.
		borrowed[0] = piece{text: borrowed[0].text, Origin: source.Origin{Span: h.file.Place(h.written)}, placeholder: placeholder, pieces: 1}
	case !slices.ContainsFunc(borrowed, func(p piece) bool { return p.placeholder != "" }):
		borrowed[0].placeholder, borrowed[0].pieces = placeholder, len(borrowed)
	}
}

// isReplaced reports whether the file that reads a constant also gives it another value, in a subclass or through its owner.
func (a *assembler) isReplaced(name *syntax.Node) bool {
	constant := a.ConstantNamed(name)
	if constant == nil {
		return false
	}
	reader := name.File()
	isSetThroughOwner := func(ref *syntax.Node) bool {
		return ref.Is(syntax.Select) && ref.IsAssigned() && (ref.Dotted() == name.Dotted() || reader.DefinitionOf(ref) == constant)
	}
	overridesIt := func(member *syntax.Node) bool {
		return member.Name == constant.Name && member != constant && reader.Overridden(member) == constant
	}
	return slices.ContainsFunc(reader.Named(constant.Name), isSetThroughOwner) ||
		constant.Scope().Is(syntax.Class) && slices.ContainsFunc(reader.All(syntax.Var), overridesIt)
}

// borrow adds the pieces of a hole's value.
func (a *assembler) borrow(h hole, how treatment) {
	if h.style != concatenated {
		how.format, how.home = nil, a.ConstantOf(h.value)
	}
	how.whole = false
	if name := h.value.Bare(); a.ConstantOf(name) != name {
		a.variable(name, how)
	} else {
		a.value(name, how)
	}
}

// identity tells a hole from those that take another value, in a form that is one word of SQL.
func (h hole) identity() string {
	return fmt.Sprintf("%x_%x", h.file.Text[h.written.Start:min(h.written.End, h.written.Start+maxIdentity)], h.argument)
}

// maxIdentity keeps a placeholder below the longest that the lexer takes.
const maxIdentity = 200

func textOf(pieces []piece) string {
	var text strings.Builder
	for _, p := range pieces {
		text.WriteString(p.text)
	}
	return text.String()
}
