package code

import (
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/rules/fixes"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

var changedSignature = &lint.Rule{
	ID: "changed-signature", Severity: lint.Error, Languages: source.Code, Fails: lint.WhenRun,
	Summary: "A method that is still there, but takes other types",
	Doc: "Covers `KMeans.train` with `runs`, `rangeBetween` with columns and `new Column(expression)`; " +
		"in Java, `flatMapValues` with an `Iterable`, " +
		"`union(first, list)`, `fit` with an array of `ParamMap` and spark-testing-base's `assertDataFrameEquals`; " +
		"and Python that makes a `SQLContext` in the JVM.",
	Words: func(m spark.Migration, language source.Language) []string {
		words := []string{"KMeans train mllib", "rangeBetween lit"}
		switch {
		case language == source.Java:
			words = append(words, "flatMapValues", "fit ParamMap", "fit ParamGridBuilder", "assertDataFrameEquals")
			words = append(words, ".union( JavaSparkContext", ".union( JavaStreamingContext")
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
			checkFrameAssertions(p)
		}
		if p.Language != source.Python {
			checkRangeColumns(p)
		}
		if p.Breaks(spark.V(4, 0)) {
			checkJVMConstructors(p)
		}
	},
}

// hasOwnSignatureCheck names the members whose changed parameters this rule reports, with more to say than the index has.
func hasOwnSignatureCheck(member string) bool {
	isColumns := member == sqlPackage+"Column#<init>"
	return isColumns || syntax.IsOneOf(member[strings.LastIndexAny(member, ".#")+1:], "train rangeBetween flatMapValues")
}

func checkKMeansRuns(p *lint.Pass) {
	for _, call := range callsOf(p, 4, "KMeans", "train") {
		isText := func(i int) bool { return i < len(call.Args) && p.File.TypeOf(call.Args[i]).Name == syntax.StringType }
		runs := call.Arg(3, "runs")
		// The index itself knows Python's keyword, and the JVM's six arguments where none is named.
		isInIndex := len(call.Args) == 6 && !slices.ContainsFunc(call.Args, isNamedArg)
		if p.Language == source.Python {
			isInIndex = runs != nil && isNamedArg(runs.Parent)
		}
		if runs == nil || isInIndex {
			continue
		}
		isCount := p.File.TypeOf(runs).Name == "java.lang.Integer" || isNamedArg(runs.Parent) || isText(4)
		isMode := isText(3) || strings.Contains(p.File.Source(runs), "KMeans.")
		mayBeCount := !isMode && !p.From.AtLeast(spark.V(3, 0)) && (len(call.Args) == 4 || p.Language == source.Python)
		if isCount || mayBeCount {
			// On the JVM, Spark 2 takes the mode in that place too.
			reportCall(p, call, guessedIf(!isCount && p.Language != source.Python, lint.Finding{
				Message: "KMeans.train takes no number of runs since Spark 3.0", Remedy: "Delete the fourth argument; it had no effect.",
				Fix: dropRuns(p, call),
			}))
		}
	}
}

func dropRuns(p *lint.Pass, call *syntax.Node) *lint.Fix {
	runs := call.Arg(3, "runs")
	if runs == nil || !p.File.IsPlain(runs) || slices.ContainsFunc(call.Args[:3], isSplat) {
		return nil
	}
	if runs.Parent.Is(syntax.NamedArg) {
		runs = runs.Parent
	}
	rest := call.Args[slices.Index(call.Args, runs)+1:]
	if p.Language == source.Python && len(rest) > 0 && !rest[0].Is(syntax.NamedArg) {
		return fixes.From(p, spark.V(3, 0), p.File.RemoveItem(call.Args, runs)) // Spark 2 would take the mode for the runs
	}
	return fixes.From(p, spark.V(2, 1), p.File.RemoveItem(call.Args, runs))
}

func checkRangeColumns(p *lint.Pass) {
	for _, call := range slices.Concat(callsOf(p, 2, "Window", "rangeBetween"), callsOf(p, 2, "WindowSpec", "rangeBetween")) {
		// With currentRow() or its kin among the bounds, that removed name is what gets reported.
		if isLit := func(i int) bool { return call.Args[i].Callee().Name == "lit" }; isLit(0) && isLit(1) {
			reportCall(p, call, lint.Finding{
				Message: "rangeBetween takes no columns since Spark 3.0", Remedy: "Pass the bounds as numbers.",
				Fix: rangeFix(p, call),
			})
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
	fix := fixes.From(p, spark.V(2, 1), edits...)
	hasOffset := slices.ContainsFunc(call.Args, func(bound *syntax.Node) bool { return bound.Callee().Name == "lit" })
	fix.Safe = !hasOffset || isOrderedByNumber(p, call) // a window over dates took lit(7), and refuses the Long 7
	return fix
}

// isOrderedByNumber reports whether the window that a call goes on from shows that it is ordered by a number.
func isOrderedByNumber(p *lint.Pass, call *syntax.Node) bool {
	for ; call.Is(syntax.Call); call = p.File.ValueOf(call.Target.Target) {
		if call.Target.Name != "orderBy" || len(call.Args) != 1 {
			continue
		}
		order := call.Args[0]
		if syntax.IsOneOf(order.Callee().Name, "asc desc") && order.Callee().Is(syntax.Select) {
			order = order.Callee().Target
		}
		if order.Callee().Name != "cast" || len(order.Args) != 1 {
			return syntax.IsOneOf(order.Callee().Name, "unix_timestamp datediff")
		}
		target, _, _ := p.File.PlainString(order.Args[0])
		return syntax.IsOneOf(target, "int integer long bigint double") || syntax.IsOneOf(order.Args[0].Name, "IntegerType LongType DoubleType")
	}
	return false
}

func checkFlatMapValues(p *lint.Pass) {
	for _, call := range slices.Concat(callsOf(p, 1, "JavaPairRDD", "flatMapValues"), callsOf(p, 1, "JavaPairDStream", "flatMapValues")) {
		function := call.Args[0].Bare()
		f := lint.Finding{
			Message: "flatMapValues takes a FlatMapFunction, which returns an Iterator, since Spark 3.0",
			Remedy:  "Return iterator() of the collection.",
		}
		switch declared := p.File.TypeOf(function); {
		case function.Is(syntax.Lambda):
			edits, pending := returnIterators(p, function)
			if !pending {
				continue
			}
			if !slices.ContainsFunc(p.File.ResultsOf(function), isFunctionLiteral) {
				f.Fix = fixes.From(p, spark.V(3, 0), edits...)
				f.Fix.Safe = !isHeldAsObjects(call)
			}
		case function.Form == form.MethodReference && syntax.IsOneOf(function.Name, "asList singletonList singleton"):
		case isJavaFunction(p, declared):
			f.Fix = anonymousFlatMapFix(p, function)
		default:
			continue
		}
		reportCall(p, call, f)
	}
}

// isHeldAsObjects reports whether the values' type comes from a declaration, and no longer would through iterator().
func isHeldAsObjects(call *syntax.Node) bool {
	declared := call.Outer().Parent.Type
	return declared != nil && len(declared.TypeArgs) == 2 && declared.TypeArgs[1].Name == "Object"
}

// isFunctionLiteral finds an Iterable that is written as a lambda, on which no method can be called.
func isFunctionLiteral(n *syntax.Node) bool {
	return n.Bare().Is(syntax.Lambda) || n.Bare().IsForm(form.MethodReference)
}

func isJavaFunction(p *lint.Pass, t syntax.Type) bool {
	isIt := func(t syntax.Type) bool { return t.Is("Function") }
	return isIt(t) || t.Class != nil && slices.ContainsFunc(p.File.SupertypesOf(t.Class), isIt)
}

// returnIterators also reports whether any result is not an iterator already.
func returnIterators(p *lint.Pass, function *syntax.Node) (edits []edit.Edit, pending bool) {
	for _, result := range p.File.ResultsOf(function) {
		if result == nil {
			continue
		}
		edits = append(edits, iteratorOf(p, result)...)
	}
	return edits, len(edits) > 0 && (!p.From.AtLeast(spark.V(3, 0)) || strings.Contains(p.File.Source(function), "asList("))
}

// iteratorOf turns a collection into its iterator. An empty one takes its element type from the
// place where it stands, which it would lose as the receiver of a call.
func iteratorOf(p *lint.Pass, collection *syntax.Node) []edit.Edit {
	bare := collection.Bare()
	isNew := bare.Is(syntax.New) && bare.Value == nil && strings.HasPrefix(p.File.TypeOf(bare).Name, "java.util.")
	isFactory := bare.Is(syntax.Call) && syntax.IsOneOf(bare.Target.Name, "emptyList emptySet asList of newArrayList")
	hasOnlyCapacity := isNew && len(bare.Args) == 1 && bare.Args[0].Is(syntax.Number)
	switch {
	case strings.HasSuffix(strings.ToLower(bare.Callee().Name), "iterator"), strings.HasSuffix(p.File.TypeOf(bare).Name, ".Iterator"):
		return nil
	case bare.Is(syntax.Constant): // null
		return nil
	case bare.Form == form.TernaryExpression:
		return append(iteratorOf(p, bare.Body[1]), iteratorOf(p, bare.Body[2])...)
	case (isNew || isFactory) && len(bare.Args) == 0, hasOnlyCapacity:
		collections, imports := p.File.Spell("java.util.Collections", collection)
		return append(imports, edit.Replace(collection.Span, collections+".emptyIterator()"))
	}
	return appendTo(collection, ".iterator()")
}

func anonymousFlatMapFix(p *lint.Pass, function *syntax.Node) *lint.Fix {
	isAnonymousClass := function.Is(syntax.New) && function.Value != nil
	if !isAnonymousClass || len(function.Target.TypeArgs) != 2 || len(function.Target.TypeArgs[1].TypeArgs) != 1 {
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
	return fixes.From(p, spark.V(3, 0), slices.Concat(edits, imports, results, []edit.Edit{
		edit.Replace(edit.Span{Start: function.Target.Start, End: function.Target.NameSpan.End}, flatMap),
		edit.Replace(iterable.Span, element),
		edit.Replace(method.Type.Span, iterator+"<"+element+">"),
	})...)
}

func checkJavaUnion(p *lint.Pass) {
	for _, call := range slices.Concat(callsOf(p, 2, "JavaSparkContext", "union"), callsOf(p, 2, "JavaStreamingContext", "union")) {
		rest := call.Args[1]
		isList := strings.HasPrefix(p.File.TypeOf(rest).Name, "java.util.") || rest.Callee().Name == "subList"
		if len(call.Args) == 2 && isList {
			reportCall(p, call, lint.Finding{Message: "union takes no list since Spark 3.0", Remedy: "Pass all the parts as one array."})
		}
	}
}

func checkFitWithArray(p *lint.Pass) {
	for _, call := range callsOf(p, 2, "Estimator", "fit") {
		if grid := p.File.TypeOf(call.Args[1]); grid.Name == "scala.Array" && grid.Arg(0).Is("ParamMap") && p.Breaks(spark.V(3, 2)) {
			reportCall(p, call, lint.Finding{
				Message: "fit takes a Seq of ParamMap, not an array, since Spark 3.2",
				Remedy:  "Call fit once for each ParamMap, or pass a Scala Seq.",
			})
		}
	}
}

func checkJVMConstructors(p *lint.Pass) {
	for _, ref := range p.File.Named("Column", "SQLContext") {
		switch call := ref.CallOf(); {
		case call == nil || len(call.Args) != 1:
		case p.Language == source.Python && strings.HasSuffix(ref.Dotted(), sqlPackage+"SQLContext"):
			p.Report(lint.Finding{
				Span: ref.NameSpan, Message: "the JVM's SQLContext is abstract since Spark 4.0",
				Remedy: "Use spark._jsparkSession.sqlContext().",
			})
		case call.Is(syntax.New) && p.File.TypeOf(ref).Is("Column") && isExpression(p, call.Args[0]):
			reportColumnOfExpression(p, call)
		}
	}
}
