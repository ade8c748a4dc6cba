package code

import (
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/rules/fixes"
	"sparklift/internal/search"
	"sparklift/internal/source"
	"sparklift/internal/syntax"
)

var scalaCollections = &lint.Rule{
	ID: "scala-collections", Severity: lint.Error, Languages: source.JVM,
	Summary: "Collections that Scala 2.13, and so Spark 4, treats differently",
	Doc: "`Seq` now means an immutable one, so a buffer needs `.toSeq`, and `getAs[Seq[T]]` on a `Row` throws where `getSeq[T]` works. " +
		"`mapValues` and `filterKeys` give a view that is no `Map`; " +
		"the fix adds `.toMap`, which computes the values once and not on each read. " +
		"`.par` needs an import, an array has no `.deep`, `to[List]` is `to(List)`, " +
		"`(a, b).zipped.map` builds no array, a `Double` has no `to` or `until`, " +
		"and `parallelize(Array(\"a\"))` finds no `Array.apply` unless the elements are primitive.",
	Words: forSpark4(
		"ArrayBuffer", "ListBuffer", "mutable Seq", "Buffer mutable", "toBuffer", "view .view.",
		"mutable ArraySeq", "mutable IndexedSeq", "mutable Queue", "mutable Stack", "WrappedArray",
		"mutable toDF", "mutable _*", "collection._", ".to[", "ArrayBuilder make",
		"collection Seq", "asScala", "asScalaBuffer", "ImplicitConversions", "ImplicitConversionsToScala", "getAs Seq", "mapValues", "filterKeys",
		"par", "deep Array", "parallelize Array", "makeRDD Array", ".zipped Array",
		"toMap Predef", "until by Double", "to by Double",
	),
	AlsoWants: mayHaveFractionalRange,
	Run: func(p *lint.Pass) {
		if !p.Breaks(scala213) {
			return
		}
		checkMutableSeqs(p)
		if p.Language == source.Java {
			checkJavaSeqCalls(p)
			checkJavaToMap(p)
		} else {
			checkGetAsSeq(p)
			checkMapViews(p)
			checkParallel(p)
			checkDeep(p)
			checkConversions(p)
			checkArrayBuilders(p)
			checkFractionalRanges(p)
			checkZippedArrays(p)
			checkArrayLiterals(p)
		}
	},
}

func checkGetAsSeq(p *lint.Pass) {
	for _, ref := range p.File.Named("getAs") {
		call := ref.CallOf()
		if call == nil || len(call.Args) != 1 || len(ref.TypeArgs) != 1 {
			continue
		}
		if wanted := ref.TypeArgs[0]; p.File.TypeOf(wanted).Name != "scala.Seq" || len(wanted.TypeArgs) != 1 {
			continue
		}
		f := lint.Finding{
			Span:    edit.Span{Start: ref.NameSpan.Start, End: ref.End},
			Message: "a Row holds no immutable Seq in Scala 2.13, so getAs[Seq] throws", Remedy: "Use getSeq.",
		}
		row := p.File.TypeOf(ref.Target)
		if row.Known() && !row.Is("Row") || isInUserFunction(p, ref) {
			continue
		}
		element := p.File.Source(ref.TypeArgs[0].TypeArgs[0])
		edits := []edit.Edit{edit.Replace(f.Span, "getSeq["+element+"]")}
		switch field := call.Args[0]; {
		case strings.Contains(element, "Seq["): // the inner ones stay mutable
		case p.File.TypeOf(field).Name == "java.lang.Integer" && !field.Is(syntax.NamedArg):
			f.Fix = fixes.Portable(edits...)
		case p.File.TypeOf(field).Name != syntax.StringType, field.Is(syntax.NamedArg), holdsPlaceholder(field):
		case ref.Target.Dotted() != "" && !holdsPlaceholder(ref.Target) && p.File.IsPlain(ref.Target):
			f.Fix = fixes.Portable(append(edits, edit.Insert(field.Start, ref.Target.Dotted()+".fieldIndex("), edit.Insert(field.End, ")"))...)
		}
		p.Report(guessedIf(!row.Known() || row.Guessed, f))
	}
}

// isInUserFunction knows the places whose rows hold immutable sequences: a UDF, and an aggregate of the old kind.
func isInUserFunction(p *lint.Pass, n *syntax.Node) bool {
	if isInUDF(n) {
		return true
	}
	class := n.Enclosing(syntax.Class)
	return class != nil && slices.ContainsFunc(p.File.SupertypesOf(class), func(t syntax.Type) bool {
		return t.Is("UserDefinedAggregateFunction")
	})
}

func checkParallel(p *lint.Pass) {
	const converters = "scala.collection.parallel.CollectionConverters"
	if hasImport(p, func(path string) bool { return strings.HasSuffix(path, "parallel.CollectionConverters") }) {
		return
	}
	for _, ref := range p.File.Named("par") {
		receiver := p.File.TypeOf(ref.Target)
		if !ref.Is(syntax.Select) || receiver.Class != nil || ref.CallOf() != nil {
			continue
		}
		f := lint.Finding{
			Span: ref.NameSpan, Message: "par needs an import in Scala 2.13",
			Remedy: "Import " + converters + "._, from scala-parallel-collections, which Spark ships.",
			Fix:    fixes.From(p, scala213, p.File.AddImport("import "+converters+"._", ref)...),
		}
		p.Report(guessedIf(!strings.HasPrefix(receiver.Name, "scala.") || receiver.Guessed, f))
	}
}

func checkDeep(p *lint.Pass) {
	for _, ref := range p.File.Named("deep") {
		receiver := p.File.TypeOf(ref.Target)
		if receiver.Name != "scala.Array" {
			continue
		}
		f := lint.Finding{
			Span: ref.NameSpan, Message: "an array has no deep in Scala 2.13",
			Remedy: "Compare with sameElements, or java.util.Objects.deepEquals.",
		}
		element, user := receiver.Arg(0), ref.Outer().Parent
		isFlat := element.Known() && !syntax.IsOneOf(element.Name, "scala.Array scala.AnyRef scala.Iterable java.lang.Object")
		switch {
		case !isFlat || ref.Has(syntax.Infix):
		case ref.Selected() != nil && user.Name == "mkString":
			f.Fix = fixes.Portable(edit.Delete(edit.Span{Start: ref.Target.End, End: ref.End}))
		case user.Is(syntax.Binary) && syntax.IsOneOf(user.Name, "== != ==="):
			f.Fix = fixes.Portable(edit.Replace(ref.NameSpan, "toSeq"))
		}
		p.Report(guessedIf(receiver.Guessed, f))
	}
}

func checkConversions(p *lint.Pass) {
	for _, ref := range p.File.Named("to") {
		if !ref.Is(syntax.Select) || len(ref.TypeArgs) != 1 || ref.CallOf() != nil || len(ref.TypeArgs[0].TypeArgs) > 0 {
			continue
		}
		target := p.File.TypeOf(ref.TypeArgs[0]).Name
		isCollection := syntax.IsOneOf(strings.TrimPrefix(target, "scala."), "Seq List Vector Set Array IndexedSeq")
		if isCollection || strings.HasPrefix(target, "scala.collection.") {
			name := p.File.Source(ref.TypeArgs[0])
			p.Report(lint.Finding{
				Span: ref.NameSpan, Message: "to takes the companion, not the type, in Scala 2.13", Remedy: "Write to(" + name + ").",
				Fix: fixes.From(p, scala213, edit.Replace(edit.Span{Start: ref.NameSpan.End, End: ref.End}, "("+name+")")),
			})
		}
	}
}

func checkArrayBuilders(p *lint.Pass) {
	for _, ref := range p.File.Named("make") {
		if call := ref.CallOf(); call != nil && len(call.Args) == 0 && ref.Is(syntax.Select) && ref.Target.Name == "ArrayBuilder" {
			p.Report(lint.Finding{
				Span: ref.NameSpan, Message: "ArrayBuilder.make takes no empty brackets in Scala 2.13", Remedy: "Delete them.",
				Fix: fixes.Portable(edit.Delete(edit.Span{Start: ref.End, End: call.End})),
			})
		}
	}
}

// mayHaveFractionalRange finds "0.5 to" and "1d until", which no word picks out.
func mayHaveFractionalRange(text []byte) bool {
	for _, word := range []string{" to ", " until "} {
		for at := range search.All(text, word) {
			last := wordBefore(text, at)
			isNumber := len(last) > 0 && '0' <= last[0] && last[0] <= '9'
			if isNumber && (last[len(last)-1] > '9' || at > len(last) && text[at-len(last)-1] == '.') {
				return true
			}
		}
	}
	return false
}

func checkFractionalRanges(p *lint.Pass) {
	for _, ref := range p.File.Named("to", "until") {
		if start := p.File.TypeOf(ref.Target); ref.CallOf() != nil && syntax.IsOneOf(start.Name, "java.lang.Double java.lang.Float") {
			next := ref.CallOf().Selected()
			mayBeExtension := next == nil || next.Name != "by" || p.File.ExtensionFor(ref) != nil
			p.Report(guessedIf(mayBeExtension || start.Guessed, lint.Finding{
				Span: ref.NameSpan, Message: "Scala 2.13 has no ranges of Double or Float",
				Remedy: "Range over BigDecimal, or over whole numbers and scale them.",
			}))
		}
	}
}

func checkZippedArrays(p *lint.Pass) {
	for _, ref := range p.File.Named("zipped") {
		tuple, member := ref.Target.Bare(), ref.Selected()
		if !tuple.Is(syntax.List) || len(tuple.Args) == 0 || member == nil || member.Name != "map" {
			continue
		}
		if next := member.Applied().Selected(); next == nil && p.File.TypeOf(tuple.Args[0]).Name == "scala.Array" {
			p.Report(guessedIf(true, lint.Finding{ // the code may be content with a sequence
				Span: ref.NameSpan, Message: "zipped.map gives no Array in Scala 2.13", Remedy: "Use lazyZip, or zip.",
			}))
		}
	}
}

func checkArrayLiterals(p *lint.Pass) {
	for _, call := range callsOf(p, 1, "SparkContext", "parallelize", "makeRDD") {
		if call.Target.Name == "makeRDD" && len(call.Args) == 1 {
			continue // two overloads fit, so the argument is typed by itself
		}
		array := call.Args[0]
		if !array.Is(syntax.Call) || array.Target.Dotted() != "Array" || len(array.Args) == 0 {
			continue
		}
		if isTyped := len(array.Target.TypeArgs)+len(call.Target.TypeArgs) > 0 || p.File.ExpectedType(call).Known(); isTyped {
			continue
		}
		element := p.File.TypeOf(array.Args[0])
		isPrimitive := element.Class == nil && strings.HasPrefix(element.Name, "java.lang.") && element.Name != syntax.StringType
		if element.Known() && !isPrimitive {
			reportCall(p, call, lint.Finding{
				Span: array.Target.Span, Message: "Scala 2.13 cannot type this Array where a Seq is expected", Remedy: "Write Seq.",
				Fix: fixes.Portable(edit.Replace(array.Target.Span, p.File.SpellPredefined("scala.Seq", array))),
			})
		}
	}
}
