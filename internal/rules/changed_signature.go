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

var changedSignature = &lint.Rule{
	ID: "changed-signature", Severity: lint.Error, Languages: source.Code,
	Summary: "A method that is still there, but takes other types",
	Doc: "Covers `KMeans.train` with `runs`, `rangeBetween` with columns and `new Column(expression)`; in Java, `flatMapValues` with an `Iterable`, " +
		"`union(first, list)` and `fit` with an array of `ParamMap`; and Python that makes a `SQLContext` in the JVM.",
	Words: func(m spark.Migration, language source.Language) []string {
		words := []string{"KMeans train mllib", "rangeBetween lit"}
		switch {
		case language == source.Java:
			words = append(words, "flatMapValues", ".union( JavaSparkContext", ".union( JavaStreamingContext", "fit ParamMap", "fit ParamGridBuilder")
		case language == source.Python && m.Breaks(spark.V(4, 0)):
			words = append(words, "SQLContext _jvm")
		}
		if m.Breaks(spark.V(4, 0)) {
			words = append(words, "new Column catalyst", "new Column expr")
		}
		return words
	},
	Run: func(p *lint.Pass) {
		checkKMeansRuns(p)
		if p.Language == source.Java {
			checkFlatMapValues(p)
			checkJavaUnion(p)
			checkFitWithArray(p)
		}
		if p.Language != source.Python {
			checkRangeColumns(p)
		}
		if p.Breaks(spark.V(4, 0)) {
			checkJVMConstructors(p)
		}
	},
}

// callsOf returns the calls of a Spark type's members, each with at least the given number of arguments.
func callsOf(p *lint.Pass, arguments int, owner string, names ...string) (calls []*syntax.Node) {
	for ref := range p.File.Members(owner, names...) {
		if call := ref.CallOf(); call != nil && len(call.Args) >= arguments {
			calls = append(calls, call)
		}
	}
	return calls
}

// reportCall reports on a call's name, as a warning if the receiver's type is a guess.
func reportCall(p *lint.Pass, call *syntax.Node, f lint.Finding) {
	if owner, _ := p.File.MemberOf(call.Target); owner.Guessed && f.Severity != lint.Note {
		f.Severity, f.Fix = lint.Warning, assuming(f.Fix)
	}
	if f.Span.Len() == 0 {
		f.Span = markOf(p, call.Target)
	}
	p.Report(f)
}

func checkKMeansRuns(p *lint.Pass) {
	for _, call := range callsOf(p, 4, "KMeans", "train") {
		isText := func(i int) bool { return i < len(call.Args) && p.File.TypeOf(call.Args[i]).Name == syntax.StringType }
		runs := call.Args[3]
		// The index itself knows the form with six arguments, and Python's keyword.
		if runs.Is(syntax.NamedArg) && (runs.Name != "runs" || p.Language == source.Python) || len(call.Args) == 6 && p.Language != source.Python {
			continue
		}
		if p.File.TypeOf(runs).Name == "java.lang.Integer" || isText(4) || !isText(3) && !p.From.AtLeast(spark.V(3, 0)) && (len(call.Args) == 4 || p.Language == source.Python) && !strings.Contains(p.File.Source(runs), "KMeans.") {
			reportCall(p, call, lint.Finding{
				Message: "KMeans.train takes no number of runs since Spark 3.0", Remedy: "Delete the fourth argument; it had no effect.", Fix: dropRuns(p, call),
			})
		}
	}
}

func dropRuns(p *lint.Pass, call *syntax.Node) *lint.Fix {
	if len(call.Args) < 4 || !isPlain(call.Args[3]) {
		return nil
	}
	removal := syntax.RemoveItem(call.Args, call.Args[3])
	followedByPosition := len(call.Args) > 4 && !call.Args[4].Is(syntax.NamedArg)
	// On the JVM, Spark 2 has train(data, k, iterations, mode, seed), but no form with the mode alone.
	if !followedByPosition || len(call.Args) == 6 && p.Language != source.Python {
		return fixFrom(p, spark.V(2, 1), removal)
	}
	return fixFrom(p, spark.V(3, 0), removal)
}

func checkRangeColumns(p *lint.Pass) {
	for _, call := range slices.Concat(callsOf(p, 2, "Window", "rangeBetween"), callsOf(p, 2, "WindowSpec", "rangeBetween")) {
		// With currentRow() or its kin among the bounds, that removed name is what gets reported.
		if isLit := func(i int) bool { return call.Args[i].Callee().Name == "lit" }; isLit(0) && isLit(1) {
			reportCall(p, call, lint.Finding{Message: "rangeBetween takes no columns since Spark 3.0", Remedy: "Pass the bounds as numbers.", Fix: rangeFix(p, call)})
		}
	}
}

// rangeFix turns both bounds of rangeBetween into numbers.
func rangeFix(p *lint.Pass, call *syntax.Node) *lint.Fix {
	if call.Target.Name != "rangeBetween" {
		return nil
	}
	var edits []edit.Edit
	for _, bound := range call.Args {
		name := bound.Callee().Name
		switch offset := p.File.TypeOf(bound.Arg(0, "")).Name; {
		case syntax.IsOneOf(name, "currentRow unboundedPreceding unboundedFollowing"):
			window, imports := p.File.Spell(sqlPackage+"expressions.Window", bound)
			edits = append(append(edits, imports...), edit.Replace(bound.Span, window+"."+getter(p, name)))
		case name == "lit" && (offset == "java.lang.Integer" || offset == "java.lang.Long"):
			edits = append(edits, edit.Replace(bound.Span, p.File.Source(bound.Args[0])))
		default:
			return nil
		}
	}
	return fixFrom(p, spark.V(2, 1), edits...)
}

func checkFlatMapValues(p *lint.Pass) {
	for _, call := range slices.Concat(callsOf(p, 1, "JavaPairRDD", "flatMapValues"), callsOf(p, 1, "JavaPairDStream", "flatMapValues")) {
		function := call.Args[0].Bare()
		f := lint.Finding{Message: "flatMapValues takes a FlatMapFunction, which returns an Iterator, since Spark 3.0", Remedy: "Return iterator() of the collection."}
		switch declared := p.File.TypeOf(function); {
		case function.Is(syntax.Lambda):
			edits, pending := returnIterators(p, function)
			if !pending {
				continue
			}
			f.Fix = fixFrom(p, spark.V(3, 0), edits...)
		case function.Grammar == "method_reference" && syntax.IsOneOf(function.Name, "asList singletonList singleton"):
		case declared.Is("Function") || declared.Class != nil && slices.ContainsFunc(p.File.SupertypesOf(declared.Class), func(t syntax.Type) bool { return t.Is("Function") }):
			f.Fix = anonymousFlatMapFix(p, function)
		default:
			continue
		}
		reportCall(p, call, f)
	}
}

// returnIterators also reports whether any result is not an iterator already.
func returnIterators(p *lint.Pass, function *syntax.Node) (edits []edit.Edit, pending bool) {
	for _, result := range p.File.ResultsOf(function) {
		if result == nil {
			continue
		}
		if name := result.Bare().Callee().Name; strings.HasSuffix(strings.ToLower(name), "iterator") || strings.HasSuffix(p.File.TypeOf(result).Name, ".Iterator") {
			continue
		}
		edits, pending = append(edits, appendTo(result, ".iterator()")...), true
	}
	return edits, pending && (!p.From.AtLeast(spark.V(3, 0)) || strings.Contains(p.File.Source(function), "asList("))
}

func anonymousFlatMapFix(p *lint.Pass, function *syntax.Node) *lint.Fix {
	if !function.Is(syntax.New) || function.Value == nil || len(function.Target.TypeArgs) != 2 || len(function.Target.TypeArgs[1].TypeArgs) != 1 {
		return nil
	}
	at := slices.IndexFunc(function.Value.Body, func(n *syntax.Node) bool { return n.Is(syntax.Func) && n.Name == "call" })
	if at < 0 {
		return nil
	}
	method, iterable := function.Value.Body[at], function.Target.TypeArgs[1]
	element := p.File.Source(iterable.TypeArgs[0])
	flatMap, edits := p.File.Spell("org.apache.spark.api.java.function.FlatMapFunction", function)
	iterator, imports := p.File.Spell("java.util.Iterator", function)
	results, _ := returnIterators(p, method)
	return fixFrom(p, spark.V(3, 0), slices.Concat(edits, imports, results, []edit.Edit{
		edit.Replace(edit.Span{Start: function.Target.Start, End: function.Target.NameSpan.End}, flatMap),
		edit.Replace(iterable.Span, element),
		edit.Replace(method.Type.Span, iterator+"<"+element+">"),
	})...)
}

func checkJavaUnion(p *lint.Pass) {
	for _, call := range slices.Concat(callsOf(p, 2, "JavaSparkContext", "union"), callsOf(p, 2, "JavaStreamingContext", "union")) {
		if rest := call.Args[1]; len(call.Args) == 2 && (strings.HasPrefix(p.File.TypeOf(rest).Name, "java.util.") || rest.Callee().Name == "subList") {
			reportCall(p, call, lint.Finding{Message: "union takes no list since Spark 3.0", Remedy: "Pass all the parts as one array."})
		}
	}
}

func checkFitWithArray(p *lint.Pass) {
	for _, call := range callsOf(p, 2, "Estimator", "fit") {
		if grid := p.File.TypeOf(call.Args[1]); grid.Name == "scala.Array" && grid.Arg(0).Is("ParamMap") && p.Breaks(spark.V(3, 2)) {
			reportCall(p, call, lint.Finding{Message: "fit takes a Seq of ParamMap, not an array, since Spark 3.2", Remedy: "Call fit once for each ParamMap, or pass a Scala Seq."})
		}
	}
}

func checkJVMConstructors(p *lint.Pass) {
	for _, ref := range p.File.Named("Column", "SQLContext") {
		switch call := ref.CallOf(); {
		case call == nil || len(call.Args) != 1:
		case p.Language == source.Python && strings.HasSuffix(ref.Dotted(), sqlPackage+"SQLContext"):
			p.Report(lint.Finding{Span: ref.NameSpan, Message: "the JVM's SQLContext is abstract since Spark 4.0", Remedy: "Use spark._jsparkSession.sqlContext()."})
		case call.Is(syntax.New) && p.File.TypeOf(ref).Is("Column") && isExpression(p, call.Args[0]):
			p.Report(lint.Finding{
				Span: ref.NameSpan, Message: "a Column is not made from an Expression since Spark 4.0",
				Remedy: "Use Column(expression), with org.apache.spark.sql.classic.ClassicConversions._ imported.",
			})
		}
	}
}

func isExpression(p *lint.Pass, n *syntax.Node) bool {
	return n.Callee().Name == "expr" && n.Callee().Is(syntax.Select) && p.File.TypeOf(n.Callee().Target).Is("Column") ||
		strings.HasPrefix(p.File.TypeOf(n).Name, sqlPackage+"catalyst.")
}
