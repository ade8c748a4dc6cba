package hosted

import (
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
	"sparklift/internal/syntax/sql"
)

// Project is what lies around a program.
type Project interface {
	// Table is an sql.Tables.
	Table(name, database string) sql.Relation
	// MayOverride reports whether another file may replace a member of a class.
	MayOverride(member *syntax.Node) bool
}

// The methods that give a name to a DataFrame's rows, and with it columns that no DDL shows.
var (
	ViewMakers = []string{
		"createOrReplaceTempView", "createTempView", "registerTempTable", "registerDataFrameAsTable",
		"createOrReplaceGlobalTempView", "createGlobalTempView",
	}
	TableMakers = []string{"saveAsTable", "toTable", "writeTo", "createTable", "createExternalTable"}
)

// nameGiven returns the argument that names what one of these methods makes, or nil.
func nameGiven(method *syntax.Node) *syntax.Node {
	position := 0
	if method.Name == "registerDataFrameAsTable" {
		position = 1
	}
	for _, keyword := range [...]string{"name", "tableName", "table"} {
		if name := method.CallOf().Arg(position, keyword); name != nil {
			return name
		}
	}
	return nil
}

// replacement is a call that may give other columns to a table's name, which is quoted for SQL.
type replacement struct {
	call *syntax.Node
	name string
}

// namesReplaced returns in order the calls that make a view or a table of a DataFrame. In a program with DDL, so may
// any function of the project that is given the name of a table in it.
func namesReplaced(f *syntax.File) (found []replacement) {
	var ddl strings.Builder
	for _, literal := range f.All(syntax.String) {
		if startsDDL(f, literal) {
			ddl.WriteString(strings.ToLower(f.Source(wholeText(literal))))
		}
	}
	add := func(call *syntax.Node, name string) {
		parts := strings.Split(name, ".")
		for i, part := range parts {
			parts[i] = sql.Backquote(strings.Trim(part, "`"))
		}
		found = append(found, replacement{call, strings.Join(parts, ".")})
	}
	for _, method := range f.Named(slices.Concat(ViewMakers, TableMakers)...) {
		if name, _, ok := f.PlainString(nameGiven(method)); ok {
			add(method.CallOf(), name)
		}
	}
	for _, call := range f.All(syntax.Call) {
		for i := 0; ddl.Len() > 0 && i < len(call.Args); i++ {
			arg := call.Args[i]
			if arg.Is(syntax.NamedArg) {
				arg = arg.Value
			}
			if arg.Dotted() == "" && !arg.Bare().Is(syntax.String) {
				continue
			}
			name, _, _ := f.PlainString(arg)
			mayNameTable := name != "" && !strings.ContainsAny(name, " \n") && strings.Contains(ddl.String(), strings.ToLower(name))
			if mayNameTable && f.DefinitionOf(call.Target).Is(syntax.Func) {
				add(call, name)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b replacement) int { return a.call.End - b.call.End })
	return found
}

// Changes returns what a program does to the columns of tables: by SQL that it runs or only holds, and by DataFrames.
func Changes(f *syntax.File) (changes []sql.Change) {
	run := slices.DeleteFunc(Strings(f, sql.Options{}, nil), (*Embedded).IsLoose)
	for _, e := range run {
		changes = append(changes, e.changes()...)
	}
	for _, literal := range f.All(syntax.String) {
		if startsDDL(f, literal) && !slices.ContainsFunc(run, func(e *Embedded) bool { return e.literals[literal] }) {
			changes = append(changes, changesInText(f, wholeText(literal))...)
		}
	}
	names := newSpeller(f, callersAnywhere)
	for _, method := range f.Named(slices.Concat(ViewMakers, TableMakers)...) {
		names.steps = 0
		for _, name := range names.spell(nameGiven(method), nil) {
			changes = append(changes, sql.Change{Name: sql.ParseTableName(name.text, ""), IsTemporary: slices.Contains(ViewMakers, method.Name)})
		}
	}
	return changes
}

func callersAnywhere(function *syntax.Node) []*syntax.Node {
	elsewhere, _ := function.File().UsesElsewhere(function)
	return append(function.File().Uses(function), elsewhere...)
}

func (e *Embedded) changes() []sql.Change {
	script, err := sql.Parse(string(e.Text), sql.Options{})
	if err != nil {
		return nil
	}
	var isCertain []bool
	for _, statement := range script.Statements {
		isCertain = append(isCertain, !e.IsGuessed(statement.Start) || sql.ShowsHiveOrSpark(statement.Header))
	}
	named, err := sql.Parse(nameHoles(string(e.Text), e.holes), sql.Options{})
	if err != nil || len(named.Statements) != len(isCertain) {
		return nil
	}
	return named.TableChanges(func(statement *sql.Statement) bool {
		i, _ := slices.BinarySearchFunc(named.Statements, statement.Start, func(s *sql.Statement, start int) int { return s.Start - start })
		return isCertain[i]
	})
}

func startsDDL(f *syntax.File, literal *syntax.Node) bool {
	text := f.Text[f.LiteralOf(literal).Content.Start:literal.End]
	return startsWithVerb(text, "create", "alter")
}

// wholeText returns the expression that a literal starts, with what is joined to it or filled into it.
func wholeText(n *syntax.Node) *syntax.Node {
	for {
		switch user := n.Parent; {
		case isSum(user), user.Is(syntax.Paren), user.IsForm(form.ConcatenatedString), user.Is(syntax.Binary) && user.Name == "%":
			n = user
		case user.Is(syntax.Select) && (keepsText(user.Name) || user.Name == "format"):
			n = user.Applied()
		default:
			return n
		}
	}
}

// changesInText reads DDL that nothing in its own file is seen to run.
func changesInText(f *syntax.File, n *syntax.Node) []sql.Change {
	script := scriptOf(f, n)
	if script == nil || sql.EvidenceOf("", []byte(script.Text)).Other != "" {
		return nil
	}
	return script.TableChanges(func(statement *sql.Statement) bool { return sql.ShowsHiveOrSpark(statement.Header) })
}

// scriptOf parses the one text that an expression certainly gives, with its holes named. Otherwise it returns nil.
func scriptOf(f *syntax.File, n *syntax.Node) *sql.Script {
	a := newAssembler(f)
	if !a.isText(n, 0) {
		return nil
	}
	a.lineStart = true
	a.value(n, treatment{shared: alwaysShared, whole: true, home: n})
	script, _ := sql.Parse(nameHoles(textOf(a.pieces), a.holes), sql.Options{}) // nil past the limits
	return script
}

// session is what a program does that changes the meaning of a table's bare name.
type session struct {
	database string
	// isUnsettled is set if it uses several databases, or makes a view whose name is computed.
	isUnsettled bool
	views       []string
}

func sessionOf(f *syntax.File) session {
	return syntax.Memo(f, "session", func() (s session) {
		names := newSpeller(f, f.Uses)
		for _, method := range f.Named(ViewMakers...) {
			for _, name := range names.spell(nameGiven(method), nil) {
				s.views = append(s.views, strings.ToLower(name.text))
				s.isUnsettled = s.isUnsettled || sql.ParseTableName(name.text, "").IsComputed()
			}
		}
		for _, database := range databasesUsed(f) {
			s.isUnsettled = s.isUnsettled || s.database != "" && s.database != database
			s.database = database
		}
		return s
	})
}

// ChoosesDatabase reports whether a program has a USE, or a call to that effect.
func ChoosesDatabase(f *syntax.File) bool { return len(databasesUsed(f)) > 0 }

func databasesUsed(f *syntax.File) (databases []string) {
	names := newSpeller(f, nil)
	for _, method := range f.Named("setCurrentDatabase") {
		for _, name := range names.spell(method.CallOf().Arg(0, "dbName"), nil) {
			databases = append(databases, name.text)
		}
	}
	for _, literal := range f.All(syntax.String) {
		if !startsWithVerb(f.Text[f.LiteralOf(literal).Content.Start:literal.End], "use") {
			continue
		}
		if script := scriptOf(f, wholeText(literal)); script != nil && script.LastDatabase() != "" {
			databases = append(databases, script.LastDatabase())
		}
	}
	return databases
}

// tablesFor returns the project's tables as a program sees them.
func tablesFor(f *syntax.File, project Project, holes []hole) sql.Tables {
	if project == nil {
		return nil
	}
	return func(name, database string) sql.Relation {
		name, database = nameHoles(name, holes), nameHoles(database, holes)
		if parsed := sql.ParseTableName(name, ""); parsed.IsBare {
			s := sessionOf(f)
			if s.isUnsettled || slices.Contains(s.views, parsed.Table) {
				return sql.Relation{}
			}
			if database == "" {
				database = s.database
			}
		}
		return project.Table(name, database)
	}
}

// writtenFor returns the expression whose every use gets the text at a span of the excerpt, or nil.
func (e *Embedded) writtenFor(f *syntax.File, span edit.Span) *syntax.Node {
	if e.sinkAt(span.Start).context == asStatement {
		return nil
	}
	arg, origin := e.sinkAt(span.Start).arg, e.Locate(span).Span
	if arg.Contains(origin) {
		return arg
	}
	if constant := f.ConstantNamed(arg.Bare()); f.Holds(constant) && constant.Value.Contains(origin) {
		return constant.Value
	}
	return nil
}
