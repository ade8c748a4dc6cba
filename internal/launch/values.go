package launch

import (
	"bytes"
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lazy"
	"sparklift/internal/source"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/document"
)

// value is one word of a document, with the name that it is given.
type value struct {
	edit.Span
	text string
	// name is as it is written. It is document.Compared for a word that is only tested for.
	name string
	node *document.Node
	// line is set for a word among others. It runs over continuations.
	line edit.Span
	// isListed marks one of several, as in a test matrix.
	isListed bool
	// isShown marks a word of a here-document that is only printed.
	isShown bool
}

// valuesOf returns the words that have a digit, and by a variable's name the places that take their value from it.
func valuesOf(d *document.Document) (values []value, users map[string][]value) {
	r := valueReader{Document: d, users: map[string][]value{}}
	for n := range d.Root.All() {
		if n.Key != "" && strings.ContainsAny(n.Key, digits) && n.KeyAt.Len() > 0 {
			r.values = append(r.values, value{Span: n.KeyAt, text: n.Key, name: document.Compared, node: n})
		}
		if n.Refers != "" || n.Kind == document.Text {
			r.readNode(n)
		}
	}
	return r.values, r.users
}

// pinnedPackages are those of Python that must fit PySpark, and whose pins only a person moves.
const pinnedPackages = "pandas pyarrow koalas pyspark-stubs"

const digits = "0123456789"

type valueReader struct {
	*document.Document
	values []value
	users  map[string][]value
}

func (r *valueReader) readNode(n *document.Node) {
	written := r.Text[n.At.Start:n.At.End]
	if n.Refers == "" && !bytes.ContainsAny(written, digits+"$") {
		return
	}
	v := value{Span: n.At, node: n}
	v.name, v.isListed = nameOf(n)
	switch {
	case n.Refers != "":
		r.users[n.Refers] = append(r.users[n.Refers], v)
	case isProseKey(v.name) && !r.Language.In(source.Code):
	case !bytes.ContainsAny(written, wordSeparators):
		r.add(v)
	default:
		r.readLines(v)
	}
}

// printsHereDocument matches a cat whose output goes to no file and no program. Its group is the word that ends the text.
var printsHereDocument = lazy.Regexp(`^\s*cat\s*(?:1?>&2\s*)?<<-?\s*['"]?(\w+)['"]?\s*(?:1?>&2\s*)?$`)

func (r *valueReader) readLines(whole value) {
	shownUntil := 0
	for start := whole.Start; start < whole.End; {
		line := edit.Span{Start: start, End: endOfLogicalLine(r.Text[:whole.End], start)}
		if whole.isShown = start < shownUntil; !whole.isShown {
			shownUntil = r.endOfHelp(line, whole.End)
		}
		r.readLine(whole, line)
		start = line.End + 1
	}
}

// helpText matches what only people read: a usage line, a prompt, or a sentence.
var helpText = lazy.Regexp(`(?m)^\s*(?:[Uu]sage:|\$ \w|[A-Z][a-z]+(?: [\w-]+){4})`)

// endOfHelp returns the end of the help text that a line prints from a here-document, or zero.
func (r *valueReader) endOfHelp(line edit.Span, limit int) int {
	command := bytes.TrimPrefix(r.Text[line.Start:line.End], []byte(edit.BOM))
	if !bytes.Contains(command, []byte("<<")) {
		return 0
	}
	match := printsHereDocument().FindSubmatch(command)
	if match == nil {
		return 0
	}
	body, _, isClosed := bytes.Cut(r.Text[line.End:limit], append([]byte("\n"), match[1]...))
	if !isClosed || !helpText().Match(body) {
		return 0
	}
	return line.End + len(body)
}

func (r *valueReader) add(v value) {
	v.text = string(r.Text[v.Start:v.End])
	if variable, isUse := strings.CutPrefix(v.text, "$"); isUse && variable != "" && !strings.Contains(variable, "/") {
		r.users[variable] = append(r.users[variable], v)
	} else if strings.ContainsAny(v.text, digits) {
		r.values = append(r.values, v)
	}
}

// nameOf returns a node's key. An item has that of its list, and a default that of its variable.
func nameOf(n *document.Node) (name string, isListed bool) {
	for ; n.Parent != nil; n = n.Parent {
		isItem := n.Key == "" && n.Parent.Kind == document.List
		isListed = isListed || isItem && len(n.Parent.Items) > 1
		if !isItem && !syntax.IsOneOf(document.Plain(n.Key), "default defaultvalue value") {
			break
		}
	}
	return n.Key, isListed
}

func isProseKey(name string) bool {
	return namesProse(name) || syntax.IsOneOf(document.Plain(name), "name displayname title summary comment comments note notes about")
}

func endOfLogicalLine(text []byte, at int) int {
	for {
		n := bytes.IndexByte(text[at:], '\n')
		if n < 0 {
			return len(text)
		}
		line := bytes.TrimSpace(text[at : at+n])
		if at += n; !bytes.HasSuffix(line, []byte(`\`)) || line[0] == '#' {
			return at
		}
		at++
	}
}

const wordSeparators = " \t\r\n\"'`,;()[]{}=\\|&<>!?"

// wordsIn splits a line of any language, without its comments. A colon belongs to a word only if it is inside it.
func wordsIn(text []byte, line edit.Span) (words []edit.Span) {
	for at := line.Start; at < line.End; {
		rest := text[at:line.End]
		followsBlank := at == line.Start || text[at-1] <= ' '
		length := bytes.IndexAny(rest, wordSeparators)
		switch {
		case followsBlank && (rest[0] == '#' || bytes.HasPrefix(rest, []byte("//"))):
			at = max(at+1, min(line.End, edit.LineAt(text, at).End))
			continue
		case bytes.HasPrefix(rest, []byte(":-")), bytes.HasPrefix(rest, []byte(`\n`)):
			at += 2
			continue
		case bytes.HasPrefix(rest, []byte(edit.BOM)):
			at += len(edit.BOM)
			continue
		case length == 0 || rest[0] == ':':
			at++
			continue
		case length < 0:
			length = len(rest)
		}
		word, _, _ := bytes.Cut(rest[:length], []byte(":-"))
		word = bytes.TrimRight(word, ":")
		words, at = append(words, edit.Span{Start: at, End: at + len(word)}), at+len(word)
	}
	return words
}

// readLine names each word by the one before it, as in NAME=value, "name": value and --name value.
func (r *valueReader) readLine(whole value, line edit.Span) {
	words := wordsIn(r.Text, line)
	if len(words) == 0 {
		return
	}
	isRedirected := bytes.ContainsAny(r.Text[line.Start:line.End], ">|")
	if first := strings.TrimPrefix(textAt(r.Text, words[0]), "@"); !isRedirected && syntax.IsOneOf(first, "echo printf log logger REM rem") {
		return
	}
	named := make([]value, len(words))
	for i, word := range words {
		v := value{Span: word, node: whole.node, line: line, isShown: whole.isShown}
		switch {
		case i == 0 && isCasePattern(r.Text[word.End:line.End]):
			v.name = document.Compared
		case i == 0 && line.Start == whole.Start:
			v.name, v.isListed = whole.name, whole.isListed
		case i > 0:
			r.nameAfter(&named[i-1], &v, i == 1)
		}
		named[i] = v
	}
	for i, v := range named {
		if isBraced := i > 0 && textAt(r.Text, edit.Span{Start: named[i-1].Start, End: v.Start}) == "${"; isBraced {
			v.name, v.isListed = named[i-1].name, named[i-1].isListed
			r.users[textAt(r.Text, v.Span)] = append(r.users[textAt(r.Text, v.Span)], v)
			continue
		}
		r.add(v)
	}
}

func isCasePattern(rest []byte) bool { return len(rest) > 0 && (rest[0] == ')' || rest[0] == '|') }

func (r *valueReader) nameAfter(before, v *value, beforeStartsLine bool) {
	previous := textAt(r.Text, before.Span)
	gap := strings.Map(func(c rune) rune {
		if strings.ContainsRune(" \t\r\n\"'\\[(", c) {
			return -1
		}
		return c
	}, textAt(r.Text, edit.Span{Start: before.End, End: v.Start}))
	isFlag := strings.HasPrefix(previous, "--") || previous[0] == '%'
	switch {
	case gap == "==" && syntax.IsOneOf(strings.ToLower(previous), "pyspark delta-spark py4j "+pinnedPackages):
		v.name = previous
	case strings.HasSuffix(gap, "=") && (previous[0] == '$' || syntax.IsOneOf(gap, "== != }= }== }!=")):
		v.name = document.Compared
	case syntax.IsOneOf(gap, "= : := ?= => :-"), isFlag && (gap == "" || gap == ","):
		v.name = previous
	case gap == "" && beforeStartsLine && (syntax.IsOneOf(previous, "python java scala spark") || strings.HasPrefix(previous, "spark.")):
		v.name = previous
	case gap == "," && before.name != "" && !r.isFollowedByValue(v.Span):
		v.name, v.isListed, before.isListed = before.name, true, true
	}
}

// isFollowedByValue tells the next name from the next item of a list.
func (r *valueReader) isFollowedByValue(word edit.Span) bool {
	rest := bytes.TrimLeft(r.Text[word.End:], " \t\"'\\")
	return len(rest) > 0 && (rest[0] == '=' || rest[0] == ':')
}

// namesAround returns, in plain form, the keys and types that lead to a node.
func namesAround(n *document.Node) string {
	var names []string
	for outer := range n.Upward() {
		names = append(names, document.Plain(outer.Key), document.Plain(outer.Type), document.Plain(outer.Alias))
	}
	return strings.Join(names, " ")
}

// spanOf covers all that is written in a node.
func spanOf(n *document.Node) (span edit.Span) {
	for inner := range n.All() {
		for _, at := range []edit.Span{inner.KeyAt, inner.At} {
			if span.End == 0 {
				span = at
			} else if at.End > 0 {
				span = edit.Span{Start: min(span.Start, at.Start), End: max(span.End, at.End)}
			}
		}
	}
	return span
}

// containsAny reports whether a text holds one of some words, which blanks separate.
func containsAny(text, words string) bool {
	return slices.ContainsFunc(strings.Fields(words), func(word string) bool { return strings.Contains(text, word) })
}
