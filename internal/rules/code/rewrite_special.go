package code

import (
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/rules/fixes"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

// specialFix holds the rewrites of removed names that are more than a row of advice.
func specialFix(p *lint.Pass, use brokenUse) *lint.Fix {
	ref := use.node
	name := use.Break.Name[strings.LastIndexByte(use.Break.Name, '.')+1:]
	switch {
	case p.Language == source.Python && !strings.Contains(name, "#"):
	case syntax.IsOneOf(name, oldAccumulatorNames):
		return lint.Shared(p, "accumulators", func() *lint.Fix { return accumulatorFix(p) })
	case name == "ProcessingTime":
		return lint.Shared(p, "triggers", func() *lint.Fix { return triggerFix(p) })
	case use.Break.Name == javaConversions:
		return lint.Shared(p, "conversions", func() *lint.Fix { return javaConversionsFix(p) })
	case strings.HasPrefix(use.Break.Name, "scala."):
		return scalaLibraryFix(p, use)
	case ref.Is(syntax.Import) && strings.HasPrefix(use.Break.Name, "com.databricks."):
		return connectorImportFix(p, ref)
	case ref.Is(syntax.Import):
	case name == "LinearRegressionWithSGD#<init>", strings.HasSuffix(use.Break.Name, ".LinearRegressionWithSGD.train"):
		return linearSGDFix(p, ref.CallOf())
	case name == "SparkSession#<init>":
		return sessionFix(p, ref.CallOf())
	case strings.HasPrefix(name, "DataFrame") && strings.HasSuffix(name, "#<init>"):
		return helperFix(p, ref.CallOf())
	case use.Break.Form == "fields=2" && syntax.IsOneOf(ref.Name, "Add Subtract Multiply Divide Remainder Pmod"):
		return fixes.From(p, spark.V(3, 1), edit.Insert(ref.CallOf().Args[1].End, ", _")) // how the operator treats an overflow
	case name == "PartitionedFile#filePath" && p.Language == source.Scala:
		return filePathFix(p, ref)
	case syntax.IsOneOf(name, "ExpressionEncoder#toRow ExpressionEncoder#fromRow") && ref.CallOf() == nil && p.Language == source.Scala:
		return codecValueFix(p, ref)
	case syntax.IsOneOf(name, "currentRow unboundedPreceding unboundedFollowing") && ref.Applied().Parent.Is(syntax.Call):
		return rangeFix(p, ref.Applied().Parent)
	case strings.HasSuffix(use.Break.Name, ".RowEncoder.apply"):
		return rowEncoderFix(p, ref)
	case strings.HasSuffix(use.Break.Name, ".KMeans.train"):
		return dropRuns(p, ref.CallOf())
	case name == "SQLContext#<init>":
		return sqlContextFix(p, ref.CallOf())
	case name == "Dataset#sqlContext" && ref.Is(syntax.Select):
		return fixes.Portable(edit.Insert(ref.NameSpan.Start, getter(p, "sparkSession")+"."))
	case name == "Column#expr" && p.Language == source.Scala:
		const classic = "import " + sqlPackage + "classic."
		imports := append(p.File.AddImport(classic+"ClassicConversions._", ref), p.File.AddImport(classic+"ColumnConversions._", ref)...)
		return fixes.From(p, spark.V(4, 0), imports...)
	case ref.CallOf() == nil || len(ref.CallOf().Args) != 1 || !ref.Is(syntax.Select) || ref.Has(syntax.Infix):
	case name == "KMeansModel#computeCost" && p.Language != source.Python:
		return computeCostFix(p, ref.CallOf())
	case name == "ExpressionEncoder#toRow":
		return codecFix(p, ref, "createSerializer", "serialize")
	case name == "ExpressionEncoder#fromRow":
		return codecFix(p, ref, "createDeserializer", "deserialize")
	case name == "OneHotEncoder#transform" && ref.CallOf().Args[0].Dotted() != "" && p.File.IsPlain(ref.CallOf().Args[0]):
		return fixes.From(p, spark.V(3, 0), edit.Insert(ref.NameSpan.Start, "fit("+p.File.Source(ref.CallOf().Args[0])+")."))
	case strings.HasSuffix(name, "#context") && !ref.CallOf().Args[0].Is(syntax.NamedArg):
		return fixes.Portable(append(appendTo(ref.CallOf().Args[0], "."+getter(p, "sparkSession")), edit.Replace(ref.NameSpan, "session"))...)
	}
	return nil
}

func triggerFix(p *lint.Pass) *lint.Fix {
	var edits []edit.Edit
	for _, ref := range p.File.References("ProcessingTime") {
		if p.File.QualifiedName(ref) != sqlPackage+"streaming.ProcessingTime" {
			continue
		}
		trigger, imports := p.File.Spell(sqlPackage+"streaming.Trigger", ref)
		edits = append(edits, imports...)
		switch call, factory := ref.CallOf(), ref.Selected(); {
		case call != nil && call.Form != form.CaseClassPattern && call.Value == nil && len(call.Args) == 1 && !call.Args[0].Is(syntax.NamedArg):
			edits = append(edits, edit.Replace(edit.Span{Start: call.Start, End: ref.End}, trigger+".ProcessingTime"))
		case factory != nil && syntax.IsOneOf(factory.Name, "create apply"):
			edits = append(edits, edit.Replace(factory.Span, trigger+".ProcessingTime"))
		case ref.Parent.Type == ref && !ref.Parent.Is(syntax.Cast) && ref.Parent.Form != form.TypedPattern:
			edits = append(edits, edit.Replace(ref.Span, trigger))
		default:
			return nil
		}
	}
	if len(edits) == 0 || len(p.File.Named("intervalMs")) > 0 { // Trigger does not tell its interval
		return nil
	}
	return fixes.From(p, spark.V(2, 2), edits...)
}

func rowEncoderFix(p *lint.Pass, ref *syntax.Node) *lint.Fix {
	call := ref.CallOf()
	if call == nil || len(call.Args) != 1 {
		return nil
	}
	// Only an ExpressionEncoder can be resolved, bound, and asked for serializers.
	factory, member := sqlPackage+"Encoders", ".row"
	holder := call.Outer().Parent
	ownMembers := p.File.Named("resolveAndBind", "toRow", "fromRow", "createSerializer", "createDeserializer", "ExpressionEncoder")
	if call.Selected() != nil || p.File.TypeOf(holder.Type).Is("ExpressionEncoder") || len(ownMembers) > 0 {
		factory, member = sqlPackage+"catalyst.encoders.ExpressionEncoder", ""
		if p.Language == source.Java {
			member = ".apply"
		}
	}
	name, imports := p.File.Spell(factory, ref)
	return fixes.From(p, spark.V(3, 5), append(imports, edit.Replace(ref.Span, name+member))...)
}

// codecFix replaces toRow or fromRow. A serializer is costly to make, so where the
// encoder is a local value it is made once, beside it; it is not safe to share between threads either,
// exactly as the old encoder was not.
func codecFix(p *lint.Pass, ref *syntax.Node, factory, verb string) *lint.Fix {
	declaration := p.File.DeclarationOf(ref.Target)
	encoder := ref.Target.Name
	initial := min(1, len(encoder))
	name := verb + "With" + strings.ToUpper(encoder[:initial]) + encoder[initial:]
	isLocalValue := declaration.Is(syntax.Var) && declaration.Flags == 0 && declaration.Value != nil && declaration.Parent.Is(syntax.Block)
	if p.Language == source.Scala && ref.Target.Is(syntax.Ident) && isLocalValue && p.File.IsFree(name, ref) {
		return fixes.From(p, spark.V(3, 0),
			p.File.AddLineAfter(declaration, "val "+name+" = "+declaration.Name+"."+factory+"()"), edit.Replace(ref.Span, name))
	}
	return fixes.From(p, spark.V(3, 0), edit.Replace(ref.NameSpan, factory+"().apply"))
}

// codecValueFix replaces toRow or fromRow as a function, which a serializer is.
func codecValueFix(p *lint.Pass, ref *syntax.Node) *lint.Fix {
	replaced, factory := ref.NameSpan, "createDeserializer()"
	if ref.Name == "toRow" {
		factory = "createSerializer()"
	}
	if underscore := ref.Selected(); underscore != nil && underscore.Name == "_" {
		replaced.End = underscore.End
	} else if underscore != nil || !ref.Is(syntax.Select) || ref.Has(syntax.Infix) {
		return nil
	}
	return fixes.From(p, spark.V(3, 0), edit.Replace(replaced, factory))
}

// filePathFix gives the text that filePath was, which is a URI's.
func filePathFix(p *lint.Pass, ref *syntax.Node) *lint.Fix {
	if taker := ref.Parent; takesOnly(taker, "URI") {
		return fixes.From(p, spark.V(3, 4), edit.Delete(edit.Span{Start: taker.Start, End: ref.Start}),
			edit.Replace(edit.Span{Start: ref.End, End: taker.End}, ".toUri"))
	}
	return fixes.From(p, spark.V(3, 4), appendTo(ref, ".urlEncoded")...)
}

// takesOnly reports whether n makes an instance of one of some classes from one argument.
func takesOnly(n *syntax.Node, classes string) bool {
	return n.Is(syntax.New) && len(n.Args) == 1 && n.Value == nil && syntax.IsOneOf(n.Target.Name, classes)
}
