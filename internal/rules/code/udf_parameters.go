package code

import (
	"slices"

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
		"| 4.0 | A collection of `Row` | Throws `MatchError` for `UnboundRowEncoder` |",
	Words: lint.Words("udf Row", "udf Seq", "udf WrappedArray", "udf BigDecimal"),
	Run: func(p *lint.Pass) {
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
	switch {
	case holdsRows(p, written) && p.Changes(spark.V(4, 0)):
		f.Severity, f.Message = lint.Warning, "a UDF cannot take this collection of Rows since Spark 4.0"
		f.Remedy = "Take a collection of a case class."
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
	return slices.ContainsFunc(written.TypeArgs, func(inner *syntax.Node) bool { return p.File.TypeOf(inner).Is("Row") || holdsRows(p, inner) })
}
