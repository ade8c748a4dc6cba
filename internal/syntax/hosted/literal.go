package hosted

import (
	"slices"
	"strconv"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/source"
	"sparklift/internal/syntax"
)

// format is a call that fills a template: with braces in Python's format, otherwise with percent signs.
type format struct {
	braces bool
	// args are those of given that certainly fill the template.
	given, args []*syntax.Node
	next        int
}

// spelling is the way in which one literal writes its text.
type spelling struct {
	syntax.Literal
	language source.Language
	escapes  bool
	// dollars, braces and percents are set if those characters start holes, and so are doubled in text.
	dollars, braces, percents bool
	// interpolates marks holes that hold expressions.
	interpolates bool
}

func spellingOf(n *syntax.Node, filled *format) spelling {
	f := n.File()
	s := spelling{Literal: f.LiteralOf(n), language: f.Language, escapes: true}
	switch prefix := strings.ToLower(s.Prefix); f.Language {
	case source.Python:
		s.escapes, s.interpolates = !strings.Contains(prefix, "r"), strings.Contains(prefix, "f")
		s.braces = s.interpolates
	case source.Scala:
		s.escapes = prefix != "raw" && (prefix != "" || len(s.Quote) == 1)
		s.interpolates, s.dollars, s.percents = prefix != "", prefix != "", prefix == "f"
	}
	if filled != nil {
		s.braces, s.percents = s.braces || filled.braces, s.percents || !filled.braces
	}
	return s
}

func (s spelling) doubles(c byte) bool {
	return c == '$' && s.dollars || (c == '{' || c == '}') && s.braces || c == '%' && s.percents
}

// write spells text for a place inside the literal.
func (s spelling) write(text string) (string, bool) {
	var written strings.Builder
	triple := len(s.Quote) == 3
	// Scala 2 reads \u even in raw strings, and knows no \" in an interpolated one.
	canEscapeQuote := s.escapes && (s.language != source.Scala || !s.interpolates)
	for i := range len(text) {
		switch c := text[i]; {
		case s.doubles(c):
			written.WriteString(string([]byte{c, c}))
		case c == '\\' && s.escapes:
			written.WriteString(`\\`)
		case c == '\\' && (i == len(text)-1 || s.language == source.Scala && text[i+1] == 'u'):
			return "", false
		case c == '\n' || c == '\r':
			if !s.escapes {
				return "", false
			}
			written.WriteString(strings.Trim(strconv.Quote(string(c)), `"`))
		case c == s.Quote[0] && (!triple || i == 0 || i == len(text)-1 || text[i+1] == c):
			if !canEscapeQuote {
				return "", false
			}
			written.WriteString(`\` + string(c))
		default:
			written.WriteByte(c)
		}
	}
	return written.String(), true
}

// escapeAt returns what the escape at the start of text means, and its length.
func (s spelling) escapeAt(text string) (string, int) {
	switch {
	case strings.HasPrefix(text, "\\\n"):
		return "", 2
	case strings.HasPrefix(text, "\\\r\n"):
		return "", 3
	case strings.HasPrefix(text, `\'`) || strings.HasPrefix(text, `\"`):
		return text[1:2], 2
	case strings.HasPrefix(text, `\s`) && s.language == source.Java:
		return " ", 2
	}
	if digits := len(text) - 1 - len(strings.TrimLeft(text[1:], "01234567")); digits > 0 {
		code, _ := strconv.ParseUint(text[1:1+min(digits, 3)], 8, 16)
		return string(rune(code)), 1 + min(digits, 3)
	}
	r, _, rest, err := strconv.UnquoteChar(text, 0)
	if err != nil {
		return `\`, 1 // Python keeps an escape that it does not know
	}
	return string(r), len(text) - len(rest)
}

// quoting writes text into the literal, with the holes that its placeholders stand for.
func (a *assembler) quoting(n *syntax.Node, s spelling, how treatment) *source.Quoting {
	if s.interpolates && how.format != nil {
		return nil
	}
	repeat := func(h hole) (string, bool) {
		text := string(h.file.Text[h.written.Start:h.written.End])
		switch {
		case h.home != how.home:
		case h.style == marked:
			return text, true
		case h.style == concatenated && isSum(n.Parent) && how.format == nil && (s.language != source.Java || len(s.Quote) == 1):
			return s.Quote + " + " + text + " + " + s.Prefix + s.Quote, true
		case h.style == interpolated && s.interpolates, h.style == formatted && how.format != nil:
			return text, !strings.Contains(text, s.Quote)
		}
		return "", false
	}
	return &source.Quoting{Quote: func(text string) (string, bool) {
		var written strings.Builder
		for {
			before, index, after := cutPlaceholder(text, len(a.holes))
			plain, ok := s.write(before)
			if index < 0 {
				return written.String() + plain, ok && !how.shared.holds()
			}
			again, repeats := repeat(a.holes[index])
			if !ok || !repeats {
				return "", false
			}
			written.WriteString(plain + again)
			text = after
		}
	}}
}

// literal adds the pieces of one string literal.
func (a *assembler) literal(n *syntax.Node, how treatment) {
	s := spellingOf(n, how.format)
	quoting, content := a.quoting(n, s, how), n.File().Source(n)[s.Content.Start-n.Start:s.Content.End-n.Start]
	a.budget -= len(content)
	span := func(from, to int) edit.Span {
		return edit.Span{Start: s.Content.Start + from, End: s.Content.Start + to}
	}
	add := func(text string, from, to int) {
		if text != "" {
			a.pieces = append(a.pieces, piece{text: text, Origin: source.Origin{Span: n.File().Place(span(from, to)), Quoting: quoting}})
		}
	}
	plainFrom, inner := 0, n.Body
	for at := 0; at < len(content); {
		for len(inner) > 0 && inner[0].End <= s.Content.Start+at {
			inner = inner[1:]
		}
		var h *hole
		rest := content[at:]
		meaning, size := rest[:1], 0
		marker := slices.IndexFunc(how.markers, func(marker string) bool { return strings.HasPrefix(rest, marker) })
		switch c := rest[0]; {
		case marker >= 0 && !s.doubles(c):
			h, size = &hole{style: marked}, len(how.markers[marker])
		case a.lineStart && how.margin != 0 && strings.HasPrefix(strings.TrimLeft(rest, " \t"), string(how.margin)):
			meaning, size = "", strings.IndexByte(rest, how.margin)+1
		case c == '\\' && s.escapes:
			meaning, size = s.escapeAt(rest)
		case s.doubles(c) && len(rest) > 1 && rest[1] == c:
			size = 2
		case s.interpolates && (c == '$' && s.dollars || c == '{' && s.braces):
			h, size = s.interpolation(rest, inner, s.Content.Start+at)
		case strings.HasPrefix(rest, "%n") && s.percents && s.language != source.Python:
			meaning, size = "\n", 2
		case how.format != nil && s.doubles(c):
			h, size = how.format.directive(rest)
		}
		if a.lineStart = meaning == "\n"; size == 0 {
			at++
			continue
		}
		if add(content[plainFrom:at], plainFrom, at); h != nil {
			h.file, h.written, h.home = n.File(), span(at, at+size), how.home
			a.fill(*h, how, quoting)
		} else {
			add(meaning, at, at+size)
		}
		at += size
		plainFrom = at
	}
	add(content[plainFrom:], plainFrom, len(content))
}

// interpolation reads $name, ${expression} or {expression}; inner is what the parser made of those from here on.
func (s spelling) interpolation(text string, inner []*syntax.Node, offset int) (*hole, int) {
	if len(inner) == 0 || inner[0].Start > offset+1 {
		return nil, 0
	}
	size, value := min(inner[0].End-offset, len(text)), inner[0]
	for (value.Is(syntax.Other) || value.Is(syntax.Block)) && len(value.Body) == 1 {
		value = value.Body[0]
	}
	if s.percents && strings.HasPrefix(text[size:], "%") && !strings.HasPrefix(text[size:], "%%") {
		_, more := (&format{}).directive(text[size:])
		return &hole{}, size + more
	}
	if value.Dotted() == "" {
		return &hole{filler: value}, size // it may have an effect, so it is never repeated
	}
	if conversion := text[min(value.End-offset, size):size]; strings.ContainsAny(conversion, "!:=") {
		return &hole{style: interpolated}, size // Python's {day!r} is not the text of day
	}
	return &hole{value: value, style: interpolated}, size
}

// directive reads {name}, {}, %s or %(name)s. Only one that names its argument can be repeated.
func (f *format) directive(text string) (*hole, int) {
	var name string
	var size int
	var plain bool
	if text = text[:min(len(text), 200)]; f.braces {
		if size = strings.IndexByte(text, '}') + 1; text[0] != '{' || size == 0 {
			return nil, 0
		}
		name = text[1 : size-1]
		if plain = !strings.ContainsAny(name, ":!"); !plain {
			name = name[:strings.IndexAny(name, ":!")]
		}
	} else {
		rest := text[1:]
		if key, after, named := strings.Cut(rest, ")"); named && key != "" && key[0] == '(' {
			name, rest = key[1:], after
		} else if key, after, numbered := strings.Cut(rest, "$"); numbered && key != "" && strings.Trim(key, "0123456789") == "" {
			position, _ := strconv.Atoi(key)
			name, rest = strconv.Itoa(position-1), after
		}
		if strings.HasPrefix(rest, "<") { // Java's "the argument before"
			return &hole{}, min(len("%<s"), len(text))
		}
		conversion := strings.TrimLeft(rest, "#0123456789-+ .,t")
		if conversion == "" {
			return nil, 0
		}
		size, plain = len(text)-len(conversion)+1, rest[0] == 's' || rest[0] == 'd'
	}
	h := &hole{style: formatted, argument: name}
	position, err := strconv.Atoi(name)
	if name == "" {
		h.style, h.argument, position, err = positional, strconv.Itoa(f.next), f.next, nil
		f.next++
	}
	if err != nil {
		position = -1
	}
	h.filler = (&syntax.Node{Args: f.given}).Arg(position, name)
	if plain {
		h.value = (&syntax.Node{Args: f.args}).Arg(position, name)
	}
	return h, size
}
