// Package hosted finds the SQL in a Scala, Java or Python program: the text of its strings, and its Column expressions.
package hosted

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sparklift/internal/search"
	"sparklift/internal/source"
	"sparklift/internal/syntax"
)

// What a string that is only an expression is read after, so that rules see what becomes of its column's name.
const (
	asStatement = ""
	asColumn    = "SELECT "
	asPart      = "SELECT ${part} " // the name is part of another
	asCondition = "WHERE "
	asValue     = "ORDER BY " // the column gets a name elsewhere
)

// sink is an argument that Spark reads as SQL.
type sink struct {
	arg     *syntax.Node
	context string
	// guessed marks an argument of something that is not known to be Spark's.
	guessed bool
	// route is what a helper does with the text, or PySpark's own formatting of it.
	route
	// text is the one of its strings that is being read.
	text text
}

func (s sink) site() site { return site{s.arg, s.context == asStatement, s.text} }

// MayHoldSQL tells without parsing whether a program may hand a string to Spark as SQL.
func MayHoldSQL(text []byte) bool {
	for _, name := range [...]string{"sql", "expr", "selectExpr", "filter", "where"} {
		for start := range search.All(text, name) {
			if startsWord := start == 0 || !search.ASCII.Has(text[start-1]); startsWord && takesText(text, name, start, start+len(name)) {
				if name == "sql" || mentionsSpark(text) {
					return true
				}
				break
			}
		}
	}
	return mayCallHelper(text) || mayCallLibrary(text)
}

// takesText looks at what follows a sink's name. Scala and Java also pass sql itself, as in foreach(spark.sql).
func takesText(text []byte, name string, start, end int) bool {
	rest := bytes.TrimLeft(text[end:], " \t")
	if len(rest) == 0 {
		return false
	}
	if rest[0] != '(' {
		blank := len(rest) < len(text)-end
		return blank && (rest[0] == '"' || bytes.HasPrefix(rest, []byte(`s"`))) ||
			isPassed(text[:start], name, rest[0])
	}
	if name != "filter" && name != "where" {
		return true
	}
	// Most of these take a lambda or a Column. One that takes text starts with a literal, or holds a name alone.
	rest = bytes.TrimLeft(rest[1:], " \t\r\n(")
	n := 0
	for n < len(rest) && (search.ASCII.Has(rest[n]) || rest[n] == '.') {
		n++
	}
	word, after := string(rest[:n]), bytes.TrimLeft(rest[n:], " \t\r\n")
	switch {
	case len(after) == 0 || strings.HasPrefix(word, "_"):
		return false
	case after[0] == '"' || after[0] == '\'':
		return true
	}
	return strings.IndexByte(")+%#", after[0]) >= 0 || strings.HasSuffix(word, "format") || word == "condition"
}

// isPassed knows foreach(spark.sql), map(spark.sql, queries) and map(expr).
func isPassed(before []byte, name string, next byte) bool {
	if name == "expr" {
		return next == ')' && (bytes.HasSuffix(before, []byte("map(")) || bytes.HasSuffix(before, []byte(".")))
	}
	isMember := bytes.HasSuffix(before, []byte(".")) || bytes.HasSuffix(before, []byte(":"))
	return name == "sql" && isMember && (next == ')' || next == '{' || next == ',')
}

func mentionsSpark(text []byte) bool {
	return search.Has(text, "park", "PARK", "lContext", "LContext", "iveContext", "_context", "Ctx",
		"selectExpr", "withColumn", "DataFrame", "Dataset", "df", "DF")
}

// sinksIn returns the arguments that Spark reads as SQL, directly or through another file's function.
func sinksIn(f *syntax.File) []sink {
	return syntax.Memo(f, "sinks", func() []sink {
		sinks := slices.Concat(directSinks(f), helperSinks(f), inheritedSinks(f), librarySinks(f))
		sinks = slices.DeleteFunc(sinks, func(s sink) bool { return s.arg == nil })
		if mayReplacePySpark(f) {
			for i := range sinks {
				sinks[i].guessed = true
			}
		}
		slices.SortStableFunc(sinks, func(a, b sink) int { return cmp.Compare(a.arg.End, b.arg.End) })
		return sinks
	})
}

func directSinks(f *syntax.File) (sinks []sink) {
	libraries := librariesOf(f)
	for _, ref := range f.References("sql", "expr", "selectExpr", "filter", "where") {
		if call := ref.CallOf(); call != nil && len(call.Args) == 1 && isNeverText(call.Args[0].Bare()) {
			continue
		}
		engine := libraries.engineOf(ref)
		if engine == otherEngine {
			continue
		}
		for _, s := range sinksOf(f, ref) {
			s.guessed = engine == unknownEngine
			sinks = append(sinks, s)
		}
	}
	return sinks
}

func isNeverText(n *syntax.Node) bool {
	return n.Is(syntax.Lambda) || n.Is(syntax.Binary) && syntax.IsOneOf(n.Name, "== === != =!= < <= > >= && || & |")
}

// sinksOf returns the arguments that a function of Spark's with the name of ref reads as SQL.
func sinksOf(f *syntax.File, ref *syntax.Node) (sinks []sink) {
	_, name := f.MemberOf(ref)
	call := ref.CallOf()
	switch {
	case call == nil && name == "sql":
		return []sink{{arg: visitedBy(ref)}} // queries.foreach(spark.sql)
	case call == nil && name == "expr":
		return []sink{{arg: visitedBy(ref), context: asColumn, route: route{loose: true}}}
	case call == nil:
	case name == "sql":
		s := sink{arg: cmp.Or(call.Arg(0, "sqlQuery"), call.Arg(0, "sqlText")), context: asStatement}
		if slices.ContainsFunc(call.Args, fillsBraces) {
			s.format = &format{braces: true}
		}
		return []sink{s}
	case name == "expr":
		return []sink{{arg: call.Arg(0, "str"), context: contextOf(f, call)}}
	case name == "selectExpr":
		for _, arg := range call.Args {
			sinks = append(sinks, sink{arg: arg, context: asColumn})
		}
	case len(call.Args) == 1:
		return []sink{{arg: call.Arg(0, "condition"), context: asCondition}}
	}
	return sinks
}

func fillsBraces(arg *syntax.Node) bool {
	return arg.Is(syntax.NamedArg) && !syntax.IsOneOf(arg.Name, "args sqlQuery sqlText")
}

// contextOf says what becomes of the name of a Column expression.
func contextOf(f *syntax.File, column *syntax.Node) string {
	context := asColumn
	for n, steps := column.Outer(), 0; n.Parent != nil && steps < 64; n, steps = n.Parent.Outer(), steps+1 {
		user := n.Parent
		method := user.Name
		if user.Is(syntax.Call) && user.Target != n {
			method = user.Target.Name
		}
		switch {
		case user.Is(syntax.Call) && user.Target == n, user.Is(syntax.NamedArg), user.Is(syntax.List) && f.Language == source.Python:
		case user.Is(syntax.Binary) || user.Is(syntax.Unary) || user.Is(syntax.Index):
			context = asPart
		case !user.Is(syntax.Call) && !user.Is(syntax.Select):
			return context
		case method == "filter" || method == "where" || method == "join":
			if context == asColumn {
				return asCondition
			}
			return asValue
		case syntax.IsOneOf(method, "as alias name withColumn orderBy sort sortWithinPartitions partitionBy repartition"):
			return asValue
		case slices.Contains([]string{"select", "agg", "groupBy", "groupby", "rollup", "cube"}, method):
			return context
		case isHelperThatNames(f, user, n):
			return asValue
		default:
			context = asPart
		}
	}
	return context
}

// isHelperThatNames reports whether a call is of one of the project's functions, in which an argument never shows under its own name.
func isHelperThatNames(f *syntax.File, call, arg *syntax.Node) bool {
	helper := f.DefinitionOf(call.Target)
	if !call.Is(syntax.Call) || !helper.Is(syntax.Func) {
		return false
	}
	if arg.Is(syntax.NamedArg) {
		arg = arg.Value
	}
	at := slices.IndexFunc(helper.Args, func(parameter *syntax.Node) bool { return argumentFor(call, parameter) == arg })
	if at < 0 {
		return false
	}
	return syntax.Memo(helper.File(), fmt.Sprint("names ", helper.Args[at].Start), func() bool {
		return !slices.ContainsFunc(f.Uses(helper.Args[at]), func(use *syntax.Node) bool {
			context := contextOf(use.File(), use)
			return context == asColumn || context == asPart
		})
	})
}
