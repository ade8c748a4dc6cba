package hosted

import (
	"bytes"
	"slices"
	"strings"

	"sparklift/internal/lazy"
	"sparklift/internal/search"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

// mayBeStatement spares most calls a look into the file of their function.
func mayBeStatement(f *syntax.File, arg, callee *syntax.Node, variables map[string]bool) bool {
	if arg.Is(syntax.NamedArg) {
		arg = arg.Value
	}
	if arg == nil || callee == nil {
		return false
	}
	if isCollection(arg) {
		return slices.ContainsFunc(arg.Args, func(member *syntax.Node) bool { return mayBeStatement(f, member, callee, variables) })
	}
	if arg.Is(syntax.Index) {
		return mayBeStatement(f, arg.Target, callee, variables)
	}
	name := arg.Callee()
	if startsWithStatement(f, arg) || name.Is(syntax.Ident) && variables[name.Name] {
		return true
	}
	if !name.Is(syntax.Ident) && !name.Is(syntax.Select) {
		return false
	}
	isConstant := name.Is(syntax.Select) && soundsLikeSQL(name.Target.Name)
	runsSomething := strings.HasPrefix(callee.Name, "run") || strings.HasPrefix(callee.Name, "exec")
	return isConstant || soundsLikeSQL(name.Name) || soundsLikeSQL(callee.Name) || runsSomething
}

// statementVariables returns the names of a file's variables and functions whose value starts as a statement does.
func statementVariables(f *syntax.File) map[string]bool {
	names := map[string]bool{}
	for _, kind := range [...]syntax.Kind{syntax.Var, syntax.Func} {
		for _, declaration := range f.All(kind) {
			if declaration.Value != nil && (startsWithStatement(f, declaration.Value) || listsStatement(f, declaration.Value)) {
				names[declaration.Name] = true
			}
		}
	}
	return names
}

func listsStatement(f *syntax.File, n *syntax.Node) bool {
	return (isCollection(n) || n.Form == form.Dictionary) && holdsStatement(f, n)
}

func startsWithStatement(f *syntax.File, n *syntax.Node) bool {
	return startsStatement(openingOf(f, n))
}

// openingOf returns an expression's text from within the string with which it starts, or nil if it starts with none.
func openingOf(f *syntax.File, n *syntax.Node) []byte {
	const longestOpening = len(`textwrap.dedent(rf"`)
	text := f.Text[n.Start:n.End]
	quote := slices.IndexFunc(text[:min(len(text), longestOpening)], func(c byte) bool { return c == '"' || c == '\'' })
	if quote < 0 {
		return nil
	}
	return bytes.TrimLeft(text[quote:], `"'`)
}

func soundsLikeSQL(name string) bool {
	return len(name) >= len("sql") && namesOfSQL.Get(func(name string) bool {
		name = strings.ToLower(name)
		holds := func(word string) bool { return strings.Contains(name, word) }
		return strings.HasSuffix(name, "ddl") || slices.ContainsFunc([]string{"sql", "quer", "stmt", "statement"}, holds)
	}, name)
}

var namesOfSQL lazy.Memo[bool]

// startsStatement looks at the text after a string's opening quote.
func startsStatement(text []byte) bool {
	return startsWithVerb(text, "select", "with", "insert", "create", "alter", "merge", "cache", "set", "show", "describe", "use", "drop")
}

// startsWithVerb takes words in lower case.
func startsWithVerb(text []byte, verbs ...string) bool {
	for len(text) > 0 && (text[0] <= ' ' || text[0] == '|' || text[0] == '(' || text[0] == '\\') {
		text = text[1:]
	}
	if len(text) < len("set ") {
		return false
	}
	if text[0] == '-' && text[1] == '-' {
		_, text, _ = bytes.Cut(text, []byte("\n"))
		return startsWithVerb(text[:min(len(text), maxOpening)], verbs...)
	}
	for _, verb := range verbs {
		if text[0]|0x20 == verb[0] && len(text) > len(verb) && text[len(verb)] <= ' ' && strings.EqualFold(string(text[:len(verb)]), verb) {
			return true
		}
	}
	return false
}

// maxOpening is how far into a string the verb of its statement is looked for.
const maxOpening = 200

// mayCallHelper tells without parsing whether a program has a statement of SQL, or a name for one, to give to another file.
func mayCallHelper(text []byte) bool {
	for q := range search.All(text, "q") {
		if standsAround(text, q, "query", "queries", "_sql", "Sql") {
			return true
		}
	}
	for q := range search.All(text, "Q") {
		if standsAround(text, q, "Query", "Queries", "QUERY", "QUERIES", "_SQL", "SQL.") {
			return true
		}
	}
	for _, quote := range [...]string{`"`, `'`} {
		for at := range search.All(text, quote) {
			if startsStatement(text[at+1 : min(len(text), at+1+maxOpening)]) {
				return true
			}
		}
	}
	return false
}

// standsAround reports whether the letter at an offset belongs to one of the words.
func standsAround(text []byte, at int, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		start := at - strings.IndexByte(word, text[at])
		return start >= 0 && bytes.HasPrefix(text[start:], []byte(word))
	})
}

func holdsStatement(f *syntax.File, declaration *syntax.Node) bool {
	for n := range declaration.Descendants() {
		if n.Is(syntax.String) && startsWithStatement(f, n) {
			return true
		}
	}
	return false
}
