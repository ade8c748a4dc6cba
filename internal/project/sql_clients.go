package project

import (
	"path"
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lazy"
	"sparklift/internal/source"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/document"
)

var (
	sparkClient = lazy.Regexp(`(?i)^(?:\$\{?)?spark[23]?[-_]?sql\w*\}?$`)
	otherClient = lazy.Regexp(`^(?:hive|beeline|impala-shell|presto|trino|psql|mysql|sqlplus|sqlcmd|snowsql|sqlite3|duckdb|bq)$`)
	// hiveVariable is a client that the environment gives, such as $BEELINE.
	hiveVariable = lazy.Regexp(`(?i)^\$\{?(?:hive|beeline)(?:_?(?:cmd|command|bin|cli))?\}?$`)
	variableUse  = lazy.Regexp(`\$\{?(\w+)\}?`)
	forLoop      = lazy.Regexp(`\bfor\s+(\w+)\s+in\s+([^;\n]+)`)
	sqlPath      = lazy.Regexp(`(?i)^(?:.*[=<(@])?([^=<(@]*\.[sh]ql)[);]*$`)
)

// shellScript is a script that may start clients for SQL.
type shellScript struct {
	*syntax.Script
	text []byte
	// needsEach leaves out the list of a loop that may skip some of its members.
	needsEach bool
}

// mentionsInScript returns the files of SQL that a script gives to spark-sql, or to another engine's client.
func mentionsInScript(file string, text []byte) (mentions []mention) {
	parsed, err := syntax.ParseShell(text)
	if err != nil {
		return nil
	}
	script := shellScript{Script: parsed, text: text}
	for _, command := range script.Commands {
		arguments, bySpark := script.clientArguments(command)
		at := command.Words[0].Start
		script.needsEach = bySpark
		withClient := script.wordAt(command.Words[0]) + " " + arguments // its variable may hold options
		for _, word := range script.expand(arguments, at, 0) {
			switch match := sqlPath().FindStringSubmatch(word); {
			case match == nil:
			case bySpark:
				mentions = append(mentions, mention{match[1], file, true, script.sessionOf(withClient, at)})
			default:
				mentions = append(mentions, mentionForOther(match[1], file, script.sessionOf(withClient, at)))
			}
		}
	}
	return mentions
}

// mentionsInWorkflow returns the scripts of Oozie's actions for Hive.
func mentionsInWorkflow(file string, text []byte) (mentions []mention) {
	workflow := document.Parse(file, source.XML, text)
	for n := range workflow.Root.All() {
		if n.Key == "script" && n.Kind == document.Text && source.HasOozieHiveAction([]byte(n.Type)) {
			written, _, _ := strings.Cut(workflow.Source(n), "#") // the name of its link follows
			mentions = append(mentions, mentionForOther(written, file, session{}))
		}
	}
	return mentions
}

// clientIn reports whether a word starts a client for SQL, itself or as a variable that holds the command.
func (s shellScript) clientIn(command syntax.Command, word edit.Span) (isClient, isSparks bool) {
	written := s.wordAt(word)
	isProgram := word == command.Words[0] || syntax.IsOneOf(s.wordAt(command.Words[0]), "exec eval time nohup sudo")
	var programs []string
	if use := variableUse().FindStringSubmatch(written); isProgram && use != nil && use[0] == written {
		for _, value := range s.Variables[use[1]] {
			program, _, _ := strings.Cut(s.wordAt(value), " ")
			programs = append(programs, path.Base(program))
		}
	}
	if otherClient().MatchString(path.Base(written)) || slices.ContainsFunc(programs, otherClient().MatchString) {
		return true, false
	}
	isSparks = sparkClient().MatchString(path.Base(written)) || len(programs) == 1 && sparkClient().MatchString(programs[0])
	return isSparks || isProgram && hiveVariable().MatchString(written), isSparks
}

func (s shellScript) wordAt(span edit.Span) string {
	return strings.Trim(string(s.text[span.Start:span.End]), `"'`)
}

// clientArguments returns what follows a client for SQL in a command, with what is redirected into it.
func (s shellScript) clientArguments(command syntax.Command) (arguments string, isSparks bool) {
	client := slices.IndexFunc(command.Words, func(word edit.Span) bool {
		isClient, _ := s.clientIn(command, word)
		return isClient
	})
	if client < 0 || syntax.IsOneOf(s.wordAt(command.Words[0]), "echo printf grep") {
		return "", false
	}
	last := command.Words[len(command.Words)-1]
	arguments, _, _ = strings.Cut(string(s.text[command.Words[client].End:edit.LineAt(s.text, last.End).End]), ">")
	_, isSparks = s.clientIn(command, command.Words[client])
	start := command.Words[0].Start
	if before := strings.TrimSpace(string(s.text[edit.LineAt(s.text, start).Start:start])); !isSparks && endsInPipe(before) {
		arguments += " " + strings.ReplaceAll(before, "|", " ")
	}
	return arguments, isSparks
}

func endsInPipe(text string) bool {
	return strings.HasSuffix(text, "|") && !strings.HasSuffix(text, "||")
}

// pathsForOtherClients returns the files of SQL in a program's command lines for other engines, and in Airflow's operators for them.
func pathsForOtherClients(f *syntax.File) (paths []string) {
	for _, literal := range f.All(syntax.String) {
		words := wordsOfCode(f.Source(literal)[:min(literal.Len(), maxProgramPath)])
		if len(words) > 1 && syntax.IsOneOf(words[0], "f r s") { // the string's prefix
			words = words[1:]
		}
		switch startsClient := len(words) > 0 && otherClient().MatchString(path.Base(words[0])); {
		case startsClient && len(words) == 1 && listsArguments(literal.Parent):
			paths = append(paths, sqlPathsIn(f.Source(literal.Parent))...)
		case startsClient || isForOtherOperator(literal):
			paths = append(paths, sqlPathsIn(f.Source(literal))...)
		}
	}
	return paths
}

const maxProgramPath = 128

// listsArguments tells a command's words from a call such as format("hive").
func listsArguments(n *syntax.Node) bool {
	return n.Is(syntax.List) || (n.Is(syntax.Call) || n.Is(syntax.New)) && len(n.Args) > 1
}

func isForOtherOperator(literal *syntax.Node) bool {
	arg := literal.Parent
	if !arg.Is(syntax.NamedArg) || !syntax.IsOneOf(arg.Name, "sql hql") || !arg.Parent.Is(syntax.Call) {
		return false
	}
	operator := arg.Parent.Target.Name
	return strings.HasSuffix(operator, "Operator") && !strings.Contains(operator, "Spark") && !strings.Contains(operator, "Databricks")
}

func wordsOfCode(code string) []string {
	return strings.FieldsFunc(code, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"',", r) })
}

func sqlPathsIn(code string) (paths []string) {
	for _, word := range wordsOfCode(code) {
		if match := sqlPath().FindStringSubmatch(word); match != nil {
			paths = append(paths, match[1])
		}
	}
	return paths
}

// expand returns the words of a text at an offset, with the values of their variables. One that is not known stays as ${}.
func (s shellScript) expand(text string, at, depth int) (words []string) {
	const maxDepth, maxWords = 4, 256
	for word := range strings.FieldsSeq(strings.NewReplacer(`"`, "", "'", "").Replace(text)) {
		use := variableUse().FindStringSubmatchIndex(word)
		if use == nil || depth == maxDepth || len(words) > maxWords {
			words = append(words, word)
			continue
		}
		for _, value := range s.valuesOf(word[use[2]:use[3]], at) {
			words = append(words, s.expand(word[:use[0]]+value+word[use[1]:], at, depth+1)...)
		}
	}
	return words
}

// valuesOf returns a variable's only value, or the list of the last loop over it before an offset.
func (s shellScript) valuesOf(variable string, at int) []string {
	if values := s.Variables[variable]; len(values) == 1 && !strings.ContainsAny(s.wordAt(values[0]), "(`") {
		return []string{s.wordAt(values[0])}
	}
	for _, loop := range slices.Backward(forLoop().FindAllSubmatchIndex(s.text[:at], -1)) {
		name, list, body := s.text[loop[2]:loop[3]], s.text[loop[4]:loop[5]], s.text[loop[5]:at]
		if string(name) != variable {
			continue
		}
		if s.needsEach && mayFilter(list, body) {
			break
		}
		return strings.Fields(strings.NewReplacer("$(ls ", "", ")", "").Replace(string(list)))
	}
	return []string{"${}"}
}

var (
	filterInList = lazy.Regexp(`!|-not\b|-prune\b|--ignore|\s-I|\|\s*(?:e?grep|sed|awk|head|tail)\b`)
	// harmlessInBody is a comment, or a test that the file is there.
	harmlessInBody = lazy.Regexp(`(?m)(?:^|\s)#.*|\[\[?\s+(?:!\s+)?-[efrs]\s+\S+\s+\]\]?[\s;]*(?:&&|\|\||then)\s*(?:continue)?`)
	filterInBody   = lazy.Regexp(`\b(?:then|case|continue|break)\b|(?:&&|\|\|)[\s\\{]*$`)
)

// mayFilter reports whether a loop's list, or its body up to a command, may keep some files from that command.
func mayFilter(list, body []byte) bool {
	return filterInList().Match(list) || filterInBody().Match(harmlessInBody().ReplaceAll(body, nil))
}
