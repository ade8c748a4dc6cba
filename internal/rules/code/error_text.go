package code

import (
	"cmp"
	"slices"
	"strings"

	"sparklift/internal/lint"
	"sparklift/internal/search"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

// oldMessage is a part of an error's text, the first release without it, and the class that names the error since 3.4.
type oldMessage struct{ text, gone, class string }

var oldMessages = [...]oldMessage{
	{"Table or view not found", "3.4", "TABLE_OR_VIEW_NOT_FOUND"},
	{"not found in database", "3.4", "TABLE_OR_VIEW_NOT_FOUND"},
	{"Cannot resolve column name", "3.4", "UNRESOLVED_COLUMN"},
	{"given input columns", "3.3", "UNRESOLVED_COLUMN"},
	{"cannot resolve '", "3.4", "UNRESOLVED_COLUMN"},
	{"does not exist. Did you mean", "3.4", "UNRESOLVED_COLUMN"},
	{"Column '*' does not exist", "3.4", "UNRESOLVED_COLUMN"},
	{"column or function parameter with name", "4.0", "UNRESOLVED_COLUMN"},
	{"Database '*' not found", "3.4", "SCHEMA_NOT_FOUND"},
	{"Database * already exists", "3.3", "SCHEMA_ALREADY_EXISTS"},
	{"Table * already exists", "3.4", "TABLE_OR_VIEW_ALREADY_EXISTS"},
	{"Undefined function", "3.4", "UNRESOLVED_ROUTINE"},
	{"Cannot resolve function", "4.0", "UNRESOLVED_ROUTINE"},
	{"mismatched input", "3.3", "PARSE_SYNTAX_ERROR"},
	{"Reference '*' is ambiguous", "3.4", "AMBIGUOUS_REFERENCE"},
	{"Partition already exists", "3.4", "PARTITIONS_ALREADY_EXIST"},
	{"No partition is dropped", "3.4", "PARTITIONS_NOT_FOUND"},
	{"Found duplicate column", "3.4", "COLUMN_ALREADY_EXISTS"},
	{"Failed to find data source", "3.4", "DATA_SOURCE_NOT_FOUND"},
	{"grouping expressions sequence is empty", "3.4", "MISSING_GROUP_BY"},
	{"SQL array indices start at 1", "3.4", "INVALID_INDEX_OF_ZERO"},
	{"argument * requires", "3.4", "DATATYPE_MISMATCH"},
	{"Parameter * requires the", "4.0", "DATATYPE_MISMATCH"},
}

// keptMessages still stand in an error, but no longer at its start.
var keptMessages = [...]oldMessage{
	{"Path does not exist", "3.4", "PATH_NOT_FOUND"},
	{"Unable to infer schema", "3.4", "UNABLE_TO_INFER_SCHEMA"},
	{"No such struct field", "3.4", "FIELD_NOT_FOUND"},
}

// matchesText lists what looks for a text in another, in the three languages and their libraries for tests.
const matchesText = "contains __contains__ find index indexOf count matches match search fullmatch findall compile include " +
	"assertIn assertRaisesRegex assertRaisesRegexp assertRegex raises containsString hasMessageContaining hasMessageMatching " + matchesStart

const matchesStart = "startsWith startswith startWith hasMessageStartingWith equals assertEqual assertEquals be equal shouldBe shouldEqual"

var errorText = &lint.Rule{
	ID: "error-text", Severity: lint.Warning, Languages: source.Code,
	Summary: "Code that looks for words which Spark's errors no longer have",
	Doc: "Most messages were rewritten in 3.4, and start with a class such as `[TABLE_OR_VIEW_NOT_FOUND]`. Code that tells a missing " +
		"table from other failures by the old words takes the other branch. Test `getErrorClass()`, or ask `catalog.tableExists` first.\n\n" +
		"Each release rewords some more. So any other sentence that code looks for in an `AnalysisException` or a `ParseException` is a note. " +
		"In Python their `args` are empty since 3.3.",
	Words: func(m spark.Migration, _ source.Language) (clauses []string) {
		for _, message := range slices.Concat(oldMessages[:], keptMessages[:]) {
			if m.Changes(spark.MustParseVersion(message.gone)) {
				words := strings.FieldsFunc(message.text, func(r rune) bool { return !search.ASCII.Has(byte(r)) })
				clauses = append(clauses, strings.ToLower(strings.Join(words, " ")))
			}
		}
		if m.From.Line() != m.To.Line() {
			clauses = append(clauses, strings.Fields(sparksOwnErrors)...)
		}
		return clauses
	},
	Run: func(p *lint.Pass) {
		if !search.Has(p.Text, "park", "AnalysisException") {
			return
		}
		if p.Language == source.Python && p.Changes(spark.V(3, 3)) {
			checkExceptionArguments(p)
		}
		for _, literal := range p.File.All(syntax.String) {
			if message, found := oldMessageIn(p, literal); found {
				p.Report(lint.Finding{
					Span: literal.Span, Message: "Spark's error has other words since Spark " + message.gone,
					Remedy: "Look for its class, " + message.class + ", too.",
				})
			} else if message.text == "" && p.From.Line() != p.To.Line() && isSentenceOfSpark(p, literal) {
				p.Report(lint.Finding{
					Span: literal.Span, Severity: lint.Note, Message: "the new Spark may word this error differently",
					Remedy: "Look for the error's class, which stays the same.",
				})
			}
		}
	},
}

// sparksOwnErrors never hold a message of the job's, as a SparkException may.
const sparksOwnErrors = "AnalysisException ParseException"

func checkExceptionArguments(p *lint.Pass) {
	for _, ref := range p.File.Named("args") {
		caught := p.File.DeclarationOf(ref.Target)
		if caught.IsForm(form.AsPattern) && caught.Value != nil && syntax.IsOneOf(caught.Value.Name, sparksOwnErrors) {
			p.Report(lint.Finding{Span: ref.Span, Message: "this error's args are empty since Spark 3.3", Remedy: "Use str() of the error."})
		}
	}
}

// isSentenceOfSpark reports whether several words are looked for in the message of an error that their function catches.
func isSentenceOfSpark(p *lint.Pass, literal *syntax.Node) bool {
	const fewestBlanks = 2
	text := p.File.Source(literal)
	isKept := slices.ContainsFunc(keptMessages[:], func(m oldMessage) bool { return m.standsIn(text) })
	if isKept || strings.Count(text, " ") < fewestBlanks || !isSought(p, literal, matchesText, 0) {
		return false
	}
	statement := literal
	for statement.Parent != nil && (statement.Parent.Is(syntax.Call) || statement.Parent.Is(syntax.Binary) || isNamedArg(statement.Parent)) {
		statement = statement.Parent
	}
	readsMessage := hasAny(p.File.Source(statement), "essage", "str(", ".desc", "Exception")
	scope := cmp.Or(literal.Enclosing(syntax.Func), literal.Enclosing(syntax.Block), p.File.Root)
	return readsMessage && hasAny(p.File.Source(scope), strings.Fields(sparksOwnErrors)...)
}

func oldMessageIn(p *lint.Pass, literal *syntax.Node) (oldMessage, bool) {
	const shortest = len(`"cannot resolve"`)
	if literal.Len() < shortest {
		return oldMessage{}, false
	}
	text := p.File.Source(literal)
	for i, message := range slices.Concat(oldMessages[:], keptMessages[:]) {
		if !message.standsIn(text) || !p.Changes(spark.MustParseVersion(message.gone)) {
			continue
		}
		if looksForClass := search.Has(p.Text, message.class) && !strings.Contains(text, message.class); looksForClass {
			return message, false
		}
		matchers := matchesText
		if i >= len(oldMessages) {
			matchers = matchesStart
		}
		return message, isSought(p, literal, matchers, 0)
	}
	return oldMessage{}, false
}

// standsIn lets a star stand for a name.
func (m oldMessage) standsIn(text string) bool {
	before, after, _ := strings.Cut(m.text, "*")
	_, rest, found := strings.Cut(text, before)
	if strings.HasSuffix(before, " '") && after == "" {
		_, rest, found = strings.Cut(text, strings.TrimSuffix(before, " '"))
	}
	name, _, ends := strings.Cut(rest, after)
	return found && ends && !strings.Contains(name, " ")
}

// isSought reports whether a text is looked for in another, at once or through a variable.
func isSought(p *lint.Pass, text *syntax.Node, matchers string, depth int) bool {
	user := text.Outer().Parent
	switch {
	case user == nil || depth > 4:
		return false
	case user.Is(syntax.Binary) && syntax.IsOneOf(user.Name, "== ==="):
		return true
	case user.Is(syntax.Binary) && strings.HasSuffix(user.Name, "in"):
		return matchers == matchesText
	case user.Is(syntax.Call) && user.Target != text:
		return syntax.IsOneOf(user.Target.Name, matchers)
	case user.Is(syntax.Var):
		return slices.ContainsFunc(p.File.Uses(user), func(use *syntax.Node) bool { return isSought(p, use, matchers, depth+1) })
	case user.Is(syntax.Select) && user.Name == "format":
		return isSought(p, user.Applied(), matchers, depth+1)
	}
	passesItOn := user.Is(syntax.NamedArg) || user.Is(syntax.List) || user.Is(syntax.Binary) && syntax.IsOneOf(user.Name, "+ %")
	return passesItOn && isSought(p, user, matchers, depth+1)
}

var exceptionType = &lint.Rule{
	ID: "exception-type", Severity: lint.Note, Languages: source.Python,
	Summary: "A failure is no longer a Py4JJavaError",
	Doc: "Since Spark 3.0 a Python UDF's failure is a `PythonException`, which `except Py4JJavaError` does not catch. " +
		"This is reported in a file that has both a UDF and such a handler.\n\n" +
		"Since 4.0 `spark.conf.get` of a key that is not set gets past that handler too, which is a warning.",
	Words: lint.Words("Py4JJavaError udf", "Py4JJavaError pandas_udf", "Py4JJavaError conf.get(", "Py4JError conf.get("),
	Run: func(p *lint.Pass) {
		for _, call := range callsOf(p, 1, "RuntimeConfig", "get") {
			if len(call.Args) == 1 && p.Changes(spark.V(4, 0)) && isHandledAsPy4J(p, call) {
				reportCall(p, call, lint.Finding{
					Severity: lint.Warning, Message: "a key that is not set raises SparkNoSuchElementException since Spark 4.0, not a Py4JJavaError",
					Remedy: "Give get a default, which may be None.",
				})
			}
		}
		hasUDF := len(p.File.Named("udf", "pandas_udf")) > 0
		for _, ref := range p.File.Named("Py4JJavaError") {
			if hasUDF && p.Changes(spark.V(3, 0)) && len(p.File.Named("PythonException")) == 0 {
				p.Report(lint.Finding{
					Span: ref.Span, Message: "a UDF's failure is a PythonException since Spark 3.0, not a Py4JJavaError", Remedy: "Catch both.",
				})
			}
		}
	},
}

// isHandledAsPy4J reports whether the nearest try around a call expects Py4J's errors, and nothing wider.
func isHandledAsPy4J(p *lint.Pass, call *syntax.Node) bool {
	for n := call; n.Parent != nil; n = n.Parent {
		if try := n.Parent; try.IsForm(form.TryStatement) && try.Body[0] == n {
			handlers := string(p.Text[n.End:try.End])
			return hasAny(handlers, "Py4J") && !hasAny(handlers, "except:", " Exception", "NoSuchElement", "PySparkException")
		}
	}
	return false
}

var listenerAction = &lint.Rule{
	ID: "listener-action", Severity: lint.Warning, Languages: source.Code,
	Summary: "A QueryExecutionListener that tells writes by their names",
	Doc:     "Since Spark 3.2 `save`, `insertInto` and `saveAsTable` all reach the listener as `command`. Look at the plan instead.",
	Words:   whenChanged(spark.V(3, 2), "QueryExecutionListener"),
	Run: func(p *lint.Pass) {
		if !p.Changes(spark.V(3, 2)) || !search.Has(p.Text, "QueryExecutionListener") || search.Has(p.Text, `"command"`, `'command'`) {
			return
		}
		for _, literal := range p.File.All(syntax.String) {
			if text, _, _ := p.File.PlainString(literal); syntax.IsOneOf(text, "save insertInto saveAsTable") {
				p.Report(lint.Finding{
					Span: literal.Span, Message: "a listener is told of every write as command since Spark 3.2",
					Remedy: "Accept that name too, and look at the plan.",
				})
			}
		}
	},
}
