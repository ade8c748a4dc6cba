package code

import (
	"slices"
	"strings"

	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
)

var udfParameter = &lint.Rule{
	ID: "udf-parameter", Severity: lint.Warning, Languages: source.Scala,
	Summary: "A parameter of a Scala UDF that gets another value, or none",
	Doc: "| Since | Parameter | Now |\n| --- | --- | --- |\n" +
		"| 3.1 | `Seq[Int]`, or another collection of a primitive | Throws for a null element, which was 0. This is a note |\n" +
		"| 3.1 | `BigDecimal` | Has its column's scale, where it had 18 digits. This is a note |\n" +
		"| 4.0 | A `WrappedArray`, a `Map` or another collection of `Row` | Throws `MatchError`. A plain `Seq[Row]` works on 4.1 |\n" +
		"| 4.0 | A `WrappedArray` in Java's `UDF1`, or out of a `Row` | Throws, since the array is an immutable one |",
	Words: lint.Words("udf Row", "udf Seq", "udf WrappedArray", "udf BigDecimal", "WrappedArray api.java"),
	Run: func(p *lint.Pass) {
		for _, array := range p.File.Named("WrappedArray") {
			if p.Changes(spark.V(4, 0)) && isUnconvertedArgument(p, array) {
				p.Report(lint.Finding{
					Span: array.Span, Message: "a UDF gets an immutable sequence here since Spark 4.0", Remedy: "Write scala.collection.Seq.",
				})
			}
		}
		for _, call := range slices.Concat(callsOf(p, 1, "functions", "udf"), callsOf(p, 2, "UDFRegistration", "register")) {
			if call.Target.Name == "udf" && len(call.Args) > 1 {
				continue // with a DataType, the arguments are not converted
			}
			for _, written := range parameterTypesOf(p, call) {
				checkUDFParameter(p, written)
			}
		}
	},
}

// isUnconvertedArgument reports whether a written type is that of a value which reaches a UDF past Spark's encoders.
func isUnconvertedArgument(p *lint.Pass, written *syntax.Node) bool {
	user := written.Parent
	position := slices.Index(user.TypeArgs, written)
	if user.Name == "getAs" {
		return position == 0 && isInUDF(user)
	}
	isParameter := position >= 0 && position < len(user.TypeArgs)-1
	return isParameter && strings.HasPrefix(p.File.TypeOf(user).Name, sqlPackage+"api.java.UDF")
}

func isInUDF(n *syntax.Node) bool {
	for call := n.Enclosing(syntax.Call); call != nil; call = call.Enclosing(syntax.Call) {
		if call.Target.Name == "udf" || strings.HasSuffix(call.Target.Dotted(), "udf.register") {
			return true
		}
	}
	return false
}

// parameterTypesOf returns the written types of the function that a call takes last.
func parameterTypesOf(p *lint.Pass, call *syntax.Node) (types []*syntax.Node) {
	if given := call.Target.TypeArgs; len(given) > 0 {
		return given[1:] // the first is the result's
	}
	function := p.File.ValueOf(call.Args[len(call.Args)-1])
	for function.Is(syntax.Block) && len(function.Body) == 1 {
		function = function.Body[0]
	}
	if function.Has(syntax.Infix) && function.Name == "_" {
		function = function.Target
	}
	if function.Is(syntax.Ident) || function.Is(syntax.Select) {
		function = p.File.DefinitionOf(function)
	}
	if !function.Is(syntax.Lambda) && !function.Is(syntax.Func) {
		return nil
	}
	for _, parameter := range function.Args {
		if p.File.Holds(parameter.Type) {
			types = append(types, parameter.Type)
		}
	}
	return types
}

func checkUDFParameter(p *lint.Pass, written *syntax.Node) {
	isPrimitive := func(element *syntax.Node) bool {
		return syntax.IsOneOf(element.Name, "Int Long Double Float Short Byte Boolean")
	}
	f := lint.Finding{Span: written.Span, Severity: lint.Note}
	isPlainSeqOfRows := p.File.TypeOf(written).Name == "scala.Seq" && p.File.TypeOf(written).Arg(0).Is("Row")
	switch {
	case holdsRows(p, written) && p.Changes(spark.V(4, 0)) && (!isPlainSeqOfRows || !p.Breaks(spark.V(4, 1))):
		f.Severity, f.Message = lint.Warning, "a UDF cannot take this collection of Rows since Spark 4.0"
		f.Remedy = "Take a collection of a case class, or Seq[Row] on Spark 4.1."
	case !p.Changes(spark.V(3, 1)):
		return
	case syntax.IsOneOf(written.Name, "Seq WrappedArray") && slices.ContainsFunc(written.TypeArgs, isPrimitive):
		f.Message, f.Remedy = "a null element throws since Spark 3.1, where it was 0", "If there can be one, take Option of the element."
	case written.Name == "BigDecimal":
		f.Message, f.Remedy = "a decimal reaches a UDF with its own scale since Spark 3.1, not with 18 digits", "Call setScale if that matters."
	default:
		return
	}
	p.Report(f)
}

func holdsRows(p *lint.Pass, written *syntax.Node) bool {
	return slices.ContainsFunc(written.TypeArgs, func(inner *syntax.Node) bool {
		return p.File.TypeOf(inner).Is("Row") || holdsRows(p, inner)
	})
}
