package hosted

import (
	"bytes"
	"slices"
	"strings"

	"sparklift/internal/lazy"
	"sparklift/internal/search"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
	"sparklift/internal/syntax/sql"
)

// helperSinks returns the arguments that a function or a constructor of another file runs as SQL.
func helperSinks(f *syntax.File) (sinks []sink) {
	variables, classes := statementVariables(f), newFollower(f)
	for _, call := range slices.Concat(f.All(syntax.Call), f.All(syntax.New)) {
		if !slices.ContainsFunc(allArguments(call), func(arg *syntax.Node) bool { return mayBeStatement(f, arg, call.Target, variables) }) {
			continue
		}
		helper := f.DefinitionOf(call.Target)
		if !helper.Is(syntax.Func) || isConstructor(helper) {
			helper = classes.constructorOf(call)
		}
		if helper == nil || f.Holds(helper) {
			continue
		}
		for _, parameter := range parametersOf(helper) {
			if run, isRun := inletsOf(helper.File())[inlet{declaration: parameter}]; isRun {
				arguments := argumentsFor(call, parameter)
				run.route = run.filledByOthers(call, arguments)
				sinks = append(sinks, run.given(arguments)...)
			}
		}
	}
	return sinks
}

// inheritedSinks returns the values of the members that a class of another file runs as SQL.
func inheritedSinks(f *syntax.File) (sinks []sink) {
	classes := newFollower(f)
	for name, members := range membersOfSubclasses(f) {
		for _, m := range members {
			if !soundsLikeSQL(name) && !holdsStatement(f, m.declaration) {
				continue
			}
			for _, ancestor := range classes.ancestorsOf(m.class) {
				if run, isRun := runOfMember(f, inlet{ancestor, name}); isRun {
					sinks = append(sinks, run.given(m.values())...)
				}
			}
		}
	}
	return sinks
}

// runOfMember looks for a sink of a member in the file of its class, and then in the files that use it. Neither is f.
func runOfMember(f *syntax.File, member inlet) (run sink, isRun bool) {
	home := member.declaration.File()
	if home == f {
		return sink{}, false
	}
	if run, isRun = inletsOf(home)[member]; isRun {
		return run, true
	}
	for _, declared := range slices.Concat(home.All(syntax.Func), home.All(syntax.Var)) {
		if declared.Name != member.member || declared.Scope() != member.declaration {
			continue
		}
		uses, _ := f.UsesElsewhere(declared)
		for _, use := range slices.DeleteFunc(uses, f.IsRereadIn) {
			if run, isRun = inletsOf(use.File())[member]; isRun {
				return run, true
			}
		}
	}
	return sink{}, false
}

func holdsStatement(f *syntax.File, declaration *syntax.Node) bool {
	for n := range declaration.Descendants() {
		if n.Is(syntax.String) && startsWithStatement(f, n) {
			return true
		}
	}
	return false
}

func (s sink) given(arguments []*syntax.Node) (sinks []sink) {
	for _, s.arg = range arguments {
		sinks = append(sinks, s)
	}
	return sinks
}

// inletsOf returns the parameters and members of a file that end in a sink, and how that treats them.
func inletsOf(f *syntax.File) map[inlet]sink {
	return syntax.Memo(f, "inlets", func() map[inlet]sink {
		if !MayHoldSQL(f.Text) { // which spares the file from being read whole
			return nil
		}
		inlets := map[inlet]sink{}
		r := newReader(f, sql.Options{})
		r.reached = func(in inlet, way route) {
			if first, isKnown := inlets[in]; !isKnown || first.loose && !way.loose {
				way.in = nil
				inlets[in] = sink{context: r.sink.context, guessed: r.sink.guessed, route: way}
			}
		}
		for _, s := range sinksIn(f) {
			r.read(s, func(sink, bool) {})
		}
		r.readLoose(func(sink, bool) {})
		return inlets
	})
}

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
