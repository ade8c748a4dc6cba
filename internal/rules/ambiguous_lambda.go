package rules

import (
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
)

var ambiguousLambda = &lint.Rule{
	ID: "ambiguous-lambda", Severity: lint.Error, Languages: source.JVM,
	Summary: "A lambda that fits both the Scala and the Java overload of a method",
	Doc: "Since Scala 2.12 a lambda can be a Scala function or a Java interface, so some calls no longer compile.\n\n" +
		"In Java these are `Dataset`'s `map`, `filter`, `flatMap`, `mapPartitions`, `reduce`, `groupByKey`, `foreach` and `foreachPartition`, " +
		"`mapGroups` and its kin, `foreachBatch` and `addTaskCompletionListener`; the fix casts the lambda. " +
		"In Scala they are `foreachPartition` without a parameter type, `foreachBatch` with a body that gives a value, and `addTaskCompletionListener`. " +
		"Scala 2.13 also refuses `{ case (a, b) => ... }` for a function of two parameters where the method is overloaded, as `reduceByKey` is.",
	Words: func(m spark.Migration, language source.Language) []string {
		words := []string{"foreachPartition sql", "foreachBatch", "addTaskCompletionListener"}
		if language == source.Java {
			for _, overload := range javaOverloads {
				words = append(words, overload.method+" Dataset", overload.method+" SparkSession", overload.method+" SQLContext")
			}
		} else if m.Breaks(spark.V(4, 0)) {
			for method := range strings.FieldsSeq(overloadedForPairs) {
				words = append(words, method+" case")
			}
		}
		return words
	},
	Run: func(p *lint.Pass) {
		if p.Language == source.Java {
			checkJavaLambdas(p)
			return
		}
		checkForeachPartition(p)
		checkForeachBatch(p)
		checkCompletionListener(p)
		if p.Breaks(spark.V(4, 0)) {
			checkCaseLambdas(p)
		}
	},
}

func ambiguity(call *syntax.Node, remedy string, fix *lint.Fix) lint.Finding {
	return lint.Finding{Message: "this call of " + call.Target.Name + " fits two overloads since Spark 3.0", Remedy: remedy, Fix: fix}
}

// usesPlaceholder reports whether a Scala argument is a function written with _.
func usesPlaceholder(arg *syntax.Node) bool {
	for n := range arg.Descendants() {
		if n.Is(syntax.Ident) && n.Name == "_" && n.Enclosing(syntax.Lambda) == arg.Enclosing(syntax.Lambda) && !n.Parent.Is(syntax.Cast) {
			return true
		}
	}
	return false
}

// scalaSpelling returns the name of a type as Scala code at a place can write it.
func scalaSpelling(p *lint.Pass, t syntax.Type, at *syntax.Node) (string, []edit.Edit) {
	switch {
	case t.Written != nil && !t.Is("Dataset") && t.Written.Name != "_":
		return p.File.Source(t.Written), nil
	case t.Class != nil && !strings.Contains(p.File.Source(t.Class), "["):
		return t.Class.Name, nil
	case t.Is("Row"):
		return p.File.Spell(t.Name, at)
	case t.Name == "java.lang.Integer":
		return "Int", nil
	case t.Name == syntax.StringType:
		return "String", nil
	}
	return "", nil
}

func checkForeachPartition(p *lint.Pass) {
	for _, call := range callsOf(p, 1, "Dataset", "foreachPartition") {
		function := call.Args[0].Bare()
		element, edits := scalaSpelling(p, p.File.TypeOf(call.Target.Target).Arg(0), call)
		declaration := p.File.DeclarationOf(function)
		switch {
		case function.Is(syntax.Lambda) && len(function.Args) == 1 && function.Args[0].Type == nil:
			parameter := function.Args[0]
			typed := parameter.Name + ": Iterator[" + element + "]"
			if parameter.Grammar != "binding" {
				typed = "(" + typed + ")"
			}
			edits = append(edits, edit.Replace(parameter.Span, typed))
		case declaration.Is(syntax.Func) && len(declaration.Args) == 1 && p.To.Major == 3:
			element, edits = "known", []edit.Edit{edit.Insert(function.End, " _")}
		case function.Has(syntax.Cases), function.Is(syntax.Ident) && isOneOf(function.Name, "println print"), !function.Is(syntax.Lambda) && usesPlaceholder(function) && function.Name != "_":
			element = ""
		default:
			continue
		}
		fix := portableFix(edits...)
		if element == "" {
			fix = nil
		}
		reportCall(p, call, ambiguity(call, "Give the parameter its type, as in (rows: Iterator[Row]) => ...", fix))
	}
}

func checkForeachBatch(p *lint.Pass) {
	for _, call := range callsOf(p, 1, "DataStreamWriter", "foreachBatch") {
		function := call.Args[0].Bare()
		if !function.Is(syntax.Lambda) || function.Value == nil {
			continue
		}
		body := function.Value
		result := p.File.TypeOf(body)
		if !result.Known() || result.Name == syntax.UnitType {
			continue
		}
		edits := []edit.Edit{edit.Insert(body.Start, "{ "), edit.Insert(body.End, "; () }")}
		if body.Is(syntax.Block) {
			edits = []edit.Edit{p.File.AddLineAfter(body.Body[len(body.Body)-1], "()")}
		}
		f := ambiguity(call, "End the body with (), so that it gives no value.", portableFix(edits...))
		if result.Guessed {
			f.Severity = lint.Warning
		}
		reportCall(p, call, f)
	}
}

func checkCompletionListener(p *lint.Pass) {
	for _, call := range callsOf(p, 1, "TaskContext", "addTaskCompletionListener") {
		if len(call.Target.TypeArgs) == 0 && call.Args[0].Bare().Is(syntax.Lambda) && !call.Has(syntax.Infix) {
			// The type parameter that settles it came with 2.4.
			reportCall(p, call, ambiguity(call, "Write addTaskCompletionListener[Unit].", fixFrom(p, spark.V(2, 4), edit.Insert(call.Target.End, "[Unit]"))))
		}
	}
}

// overloadedForPairs take a function of two parameters, and have overloads among which Scala 2.13 cannot type a case clause.
const overloadedForPairs = "reduceByKey mapGroups flatMapGroups reduceGroups reduce"

func checkCaseLambdas(p *lint.Pass) {
	for _, ref := range p.File.Named(strings.Fields(overloadedForPairs)...) {
		call := ref.CallOf()
		if call == nil || len(call.Args) == 0 || !call.Args[0].Has(syntax.Cases) {
			continue
		}
		owner, _ := p.File.MemberOf(ref)
		f := lint.Finding{Message: "Scala 2.13 cannot type a case clause for " + ref.Name + ", which is overloaded", Remedy: "Write (a, b) => ..., without case."}
		switch {
		case ref.Name == "reduce" && !owner.Is("Dataset"), owner.Known() && !owner.IsSpark() && owner.Name != "scala.Iterable":
			continue
		case !owner.IsSpark():
			f.Severity = lint.Warning
		}
		f.Fix = dropCase(p, call.Args[0])
		reportCall(p, call, f)
	}
}

// dropCase turns { case (a, b) => ... } into a plain function or, for richer patterns, into a match inside one.
func dropCase(p *lint.Pass, function *syntax.Node) *lint.Fix {
	if len(function.Body) == 1 && len(function.Body[0].Body) > 1 {
		clause := function.Body[0]
		pattern := clause.Body[0]
		isName := func(n *syntax.Node) bool { return n.Grammar == "identifier" && n.Is(syntax.Var) || n.Name == "_" }
		if pattern.Grammar == "tuple_pattern" && len(pattern.Args) == 2 && isName(pattern.Args[0]) && isName(pattern.Args[1]) && clause.Body[1].Grammar != "guard" {
			return portableFix(edit.Delete(edit.Span{Start: clause.Start, End: pattern.Start}))
		}
	}
	if slices.ContainsFunc([]string{"left", "right"}, func(name string) bool { return !p.File.IsFree(name, function) }) {
		return nil
	}
	return portableFix(edit.Insert(function.Start, "{ (left, right) => (left, right) match "), edit.Insert(function.End, " }"))
}
