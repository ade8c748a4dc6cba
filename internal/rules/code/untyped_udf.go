package code

import (
	"slices"
	"strconv"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/rules/fixes"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

var untypedUDF = &lint.Rule{
	ID: "untyped-udf", Severity: lint.Error, Languages: source.Scala,
	Summary: "udf(function, dataType) compiles, and throws when it runs",
	Doc: "Since Spark 3.0 this form is refused, because Spark can no longer see which parameters are primitive and must not be null.\n\n" +
		"For a function of simple types that gives a string, the fix drops the `DataType`. " +
		"Any other is wrapped in Java's `UDF1` or its kin, which returns null for a null primitive, as Spark 2 did. " +
		"Inside a class that is unsafe, since the wrapper may capture an instance that cannot be serialised.\n\n" +
		"It is a note in a project that is on Spark 3 already, and turns the legacy setting on somewhere.",
	Words: lint.Words("udf types", "udf schema", "udf dataType"),
	Run: func(p *lint.Pass) {
		for _, call := range callsOf(p, 2, "functions", "udf") {
			given, function := p.File.TypeOf(call.Args[0]), p.File.ValueOf(call.Args[0])
			if function.Has(syntax.Infix) && function.Name == "_" {
				function = p.File.DeclarationOf(function.Target)
			}
			if !isScalaFunction(p, call.Args[0], function) || strings.HasPrefix(given.Name, sqlPackage+"api.java.") {
				continue
			}
			const setting = "spark.sql.legacy.allowUntypedScalaUDF"
			f := lint.Finding{
				Message: "udf with a Scala function and a DataType throws since Spark 3.0", Remedy: "Use the typed udf(f), or pass a Java UDF1.",
				Setting: setting + "=true", Fix: typedUDFFix(p, call, function),
			}
			if p.From.Major >= 3 && p.SettingMayDiffer(setting, "false") {
				f.Severity, f.Fix = lint.Note, nil
			}
			reportCall(p, call, f)
		}
	},
}

// isScalaFunction knows lambdas, methods followed by _, values of a function type, and (_: Long) + 1.
func isScalaFunction(p *lint.Pass, argument, value *syntax.Node) bool {
	if value.Is(syntax.Lambda) || value.Is(syntax.Func) || argument.Has(syntax.Infix) {
		return true
	}
	if declaration := p.File.DeclarationOf(argument); declaration != nil && declaration.Type != nil {
		return declaration.Type.Form == form.FunctionType
	}
	for n := value; n != nil; n = n.Target {
		if typed := n.Bare(); typed.Is(syntax.Cast) && typed.Value.Name == "_" {
			return true
		}
	}
	return false
}

// typedUDFFix passes the function through Java's interface, which takes the same unconverted arguments.
func typedUDFFix(p *lint.Pass, call, function *syntax.Node) *lint.Fix {
	if call.Args[0].Is(syntax.NamedArg) {
		return nil
	}
	if !function.Is(syntax.Lambda) && !function.Is(syntax.Func) {
		return nil
	}
	const maxParameters = 22 // of UDF22
	isUntyped := func(parameter *syntax.Node) bool { return parameter.Type == nil }
	if len(function.Args) == 0 || len(function.Args) > maxParameters || slices.ContainsFunc(function.Args, isUntyped) {
		return nil
	}
	if needsNoDataType(p, call, function) {
		return fixes.Portable(p.File.RemoveItem(call.Args, call.Args[1]))
	}
	if p.Breaks(scala213) && slices.ContainsFunc(function.Args, takesMutableArray) {
		return nil // Spark 4 passes an immutable one
	}
	const wrapperMembers = "this wrapped call toString hashCode getClass equals"
	for n := range call.Args[0].Descendants() {
		if n.Is(syntax.Ident) && syntax.IsOneOf(n.Name, wrapperMembers) {
			return nil
		}
	}
	fix := fixes.From(p, spark.V(2, 3), asJavaUDF(p, call, function)...)
	// An anonymous class may capture the instance around it, which then has to be serializable.
	for class := call.Enclosing(syntax.Class); class != nil; class = class.Enclosing(syntax.Class) {
		fix.Safe = fix.Safe && class.Has(syntax.Singleton)
	}
	// An alias, or a type of another file, may be a primitive, whose null the wrapper would take for zero.
	mayBePrimitive := slices.ContainsFunc(function.Args, func(n *syntax.Node) bool {
		t := p.File.TypeOf(n.Type)
		return !t.Known() && len(n.Type.TypeArgs) == 0 && n.Type.Name != "Any" || p.File.DeclarationOf(n.Type).Has(syntax.Alias)
	})
	fix.Safe = fix.Safe && call.Enclosing(syntax.Lambda) == nil && !mayBePrimitive
	return fix
}

func takesMutableArray(parameter *syntax.Node) bool {
	written := parameter.File().Source(parameter.Type)
	return strings.Contains(written, "WrappedArray") || strings.Contains(written, "mutable.Seq")
}

const scalaPrimitives = "Int Long Double Float Short Byte Boolean"

// needsNoDataType reports whether the typed udf(f) gives the same column. With a primitive result that would no longer be nullable.
func needsNoDataType(p *lint.Pass, call, function *syntax.Node) bool {
	isSimple := func(n *syntax.Node) bool { return syntax.IsOneOf(p.File.Source(n.Type), "String "+scalaPrimitives) }
	hasOthers := slices.ContainsFunc(function.Args, func(n *syntax.Node) bool { return !isSimple(n) })
	givesString := function.Type.Dotted() == "String" || function.Type == nil && isSurelyString(p, function.Value)
	return call.Args[1].Name == "StringType" && givesString && !hasOthers && len(function.Args) <= 10
}

func isSurelyString(p *lint.Pass, n *syntax.Node) bool {
	switch n = n.Bare(); {
	case n == nil, n.Form == form.MatchExpression, n.Form == form.TryExpression, n.Form == form.ForExpression:
		return false
	case n.Is(syntax.Block):
		return len(n.Body) > 0 && isSurelyString(p, n.Body[len(n.Body)-1])
	case n.Form == form.IfExpression:
		isText := func(branch *syntax.Node) bool { return branch.Name == "null" || isSurelyString(p, branch) }
		return len(n.Body) == 3 && isText(n.Body[1]) && isText(n.Body[2])
	}
	return p.File.TypeOf(n).Name == syntax.StringType
}

// asJavaUDF returns the edits that make the function an instance of UDF1 or its kin.
func asJavaUDF(p *lint.Pass, call, function *syntax.Node) []edit.Edit {
	argument := call.Args[0]
	isInlined := canInline(p, call, function)
	var types, parameters, arguments, nullChecks, unboxings []string
	for i, parameter := range function.Args {
		name, written := "arg"+strconv.Itoa(i+1), p.File.Source(parameter.Type)
		value := name
		if syntax.IsOneOf(strings.TrimPrefix(written, "scala."), scalaPrimitives) {
			nullChecks, value, written = append(nullChecks, name+" == null"), name+".asInstanceOf["+written+"]", "Any"
			unboxings = append(unboxings, "val "+parameter.Name+" = "+value)
		} else if isInlined {
			name = parameter.Name
		}
		types, parameters, arguments = append(types, written), append(parameters, name+": "+written), append(arguments, value)
	}
	wrapper, edits := p.File.Spell(sqlPackage+"api.java.UDF"+strconv.Itoa(len(types)), call)
	line := edit.Newline(p.Text) + edit.IndentAt(p.Text, argument.Start)
	method := "def call(" + strings.Join(parameters, ", ") + "): Any = "
	if len(nullChecks) > 0 {
		method += "if (" + strings.Join(nullChecks, " || ") + ") null else "
	}
	var members string
	switch body := function.Value; {
	case !isInlined:
		members = "private val wrapped = " + reindented(p, argument.Span, line+"  ") +
			line + "  " + method + "wrapped(" + strings.Join(arguments, ", ") + ")"
	case body.Is(syntax.Block) && (len(body.Body) > 1 || len(unboxings) > 0 || body.Body[0].Is(syntax.Var)) || len(unboxings) > 0:
		statements := body.Span
		if body.Is(syntax.Block) {
			statements = edit.Span{Start: body.Body[0].Start, End: body.Body[len(body.Body)-1].End}
		}
		lines := append(unboxings, reindented(p, statements, line+"    "))
		members = method + "{" + line + "    " + strings.Join(lines, line+"    ") + line + "  }"
	case body.Is(syntax.Block):
		members = method + reindented(p, body.Body[0].Span, line+"  ")
	default:
		members = method + reindented(p, body.Span, line+"  ")
	}
	return append(edits, edit.Replace(argument.Span, "new "+wrapper+"["+strings.Join(types, ", ")+", Any] {"+line+"  "+members+line+"}"))
}

// canInline reports whether a lambda's body means the same as that of a method which gives Any.
// There, branches of different numbers are no longer widened to one type.
func canInline(p *lint.Pass, call, function *syntax.Node) bool {
	body := function.Value
	if !function.Is(syntax.Lambda) || !call.Args[0].Contains(function.Span) || body == nil || body.Is(syntax.Block) && len(body.Body) == 0 {
		return false
	}
	for n := range body.Descendants() {
		isOwnName := n.Is(syntax.Var) && slices.ContainsFunc(function.Args, func(parameter *syntax.Node) bool { return parameter.Name == n.Name })
		if n.Is(syntax.Return) || strings.HasPrefix(n.Name, "arg") || isOwnName {
			return false
		}
	}
	last := body.Bare()
	for last.IsForm(form.Block, form.LambdaBody) && len(last.Body) > 0 {
		last = last.Body[len(last.Body)-1].Bare()
	}
	isNumber := syntax.IsOneOf(call.Args[1].Name, "IntegerType LongType DoubleType FloatType ShortType") ||
		p.File.DefinitionOf(call.Args[1]).Is(syntax.Var)
	isUnnamed := func(parameter *syntax.Node) bool { return parameter.Name == "_" }
	mayWiden := isNumber && last.IsForm(form.IfExpression, form.MatchExpression, form.TryExpression)
	return !p.File.HasComment(call.Args[0].Span) && !slices.ContainsFunc(function.Args, isUnnamed) && !mayWiden
}

// reindented returns some code as it stands when its first line follows another line break and indentation.
func reindented(p *lint.Pass, span edit.Span, line string) string {
	text := string(p.Text[span.Start:span.End])
	if strings.Contains(text, `"""`) {
		return text
	}
	return strings.ReplaceAll(text, edit.Newline(p.Text)+edit.IndentAt(p.Text, span.Start), line)
}
