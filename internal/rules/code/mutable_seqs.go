package code

import (
	"slices"
	"strings"

	"sparklift/internal/lint"
	"sparklift/internal/rules/fixes"
	"sparklift/internal/source"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

// looseSeq is a sequence that is not immutable, and so no Seq in Scala 2.13.
type looseSeq struct {
	// kind is for the message, and empty if nothing shows that the value is such a sequence.
	kind    string
	guessed bool
	// isCopy marks one that the expression has just made, so that nothing else can change it.
	isCopy bool
}

const (
	mutableBuffer, lazyView = "a mutable buffer", "a view"
	// copyingMembers give a new collection of their receiver's kind.
	copyingMembers = "map flatMap filter filterNot collect flatten zip zipWithIndex sorted sortBy sortWith reverse distinct diff intersect " +
		"union take takeRight takeWhile drop dropRight dropWhile slice tail init padTo updated patch scanLeft clone"
	mutableSeqTypes = "ArrayBuffer ListBuffer Buffer Queue Stack Seq IndexedSeq WrappedArray ArraySeq MutableList"
)

func checkMutableSeqs(p *lint.Pass) {
	for _, kind := range []syntax.Kind{syntax.Ident, syntax.Select, syntax.Call, syntax.New, syntax.Binary, syntax.Block} {
		for _, n := range p.File.All(kind) {
			if kind != syntax.Block || n.Form == form.ForExpression {
				checkMutableSeq(p, n)
			}
		}
	}
}

func checkMutableSeq(p *lint.Pass, n *syntax.Node) {
	becomesDataset := n.Selected() != nil && syntax.IsOneOf(n.Selected().Name, "toDF toDS")
	if !becomesDataset && (n.CallOf() != nil || n.Selected() != nil) {
		return
	}
	wanted := p.File.ExpectedType(n).Name
	if !becomesDataset && wanted != "scala.Seq" && wanted != "scala.IndexedSeq" {
		return
	}
	seq := traceSeq(p, n, 0)
	if seq.kind == "" {
		return
	}
	name := "Seq"
	if wanted == "scala.IndexedSeq" {
		name = "IndexedSeq"
	}
	f := lint.Finding{Span: n.Callee().NameSpan, Message: seq.kind + " is no " + name + " in Scala 2.13", Remedy: "Add .to" + name + "."}
	if f.Span.Len() == 0 {
		f.Span = n.Span
	}
	if !holdsPlaceholder(n) && !n.Is(syntax.Block) {
		f.Fix = fixes.Portable(appendTo(n, "."+getter(p, "to"+name))...)
		staysAsItIs := seq.kind == mutableBuffer && isOwnBuffer(p, n) && !isKeptAndChanged(p, n)
		f.Fix.Safe = becomesDataset || seq.isCopy && seq.kind != lazyView || staysAsItIs
		f.Fix.Safe = f.Fix.Safe || isReadAtOnce(p, n)
		if !becomesDataset && mayConvertNull(p, n) {
			f.Fix.Safe = false
			f.Remedy += " That throws if the Java list is null."
		}
	}
	if imported := p.File.DeclarationOf(n.Callee()); n.Is(syntax.Call) && imported.Is(syntax.Import) && isOnlyApplied(p, imported) {
		f.Remedy, f.Fix = "Delete the import of "+imported.Path+".", fixes.Portable(p.File.RemoveImport(imported))
	}
	p.Report(guessedIf(seq.guessed, f))
}

// mayConvertNull reports whether n may be what asScala makes of null, on its way to code that may take a null.
func mayConvertNull(p *lint.Pass, n *syntax.Node) bool {
	converted := p.File.ValueOf(n)
	if !syntax.IsOneOf(converted.Callee().Name, "asScala asScalaBuffer") || refusesNull(p, n) {
		return false
	}
	list := converted.Target
	if converted.Is(syntax.Call) && len(converted.Args) == 1 {
		list = converted.Args[0]
	}
	const makeLists = "asList of copyOf emptyList singletonList newArrayList subList collect collectAsList takeAsList readAllLines asJava"
	list = p.File.ValueOf(list)
	return list == nil || !list.Is(syntax.New) && !syntax.IsOneOf(list.Callee().Name, makeLists)
}

// refusesNull reports whether a sequence is spread over arguments, or given to Spark.
func refusesNull(p *lint.Pass, seq *syntax.Node) bool {
	user := seq.Outer().Parent
	if !user.Is(syntax.Call) {
		return isSplat(user)
	}
	owner, _ := p.File.MemberOf(user.Target)
	return owner.IsSpark()
}

// isReadAtOnce reports whether a sequence goes to Spark SQL, which makes its plan from it there and then.
func isReadAtOnce(p *lint.Pass, seq *syntax.Node) bool {
	user := seq.Outer().Parent
	if user.Is(syntax.Cast) && user.Type.IsForm(form.RepeatedParameterType) {
		user = user.Parent
	}
	if !user.Is(syntax.Call) {
		return false
	}
	owner, _ := p.File.MemberOf(user.Target)
	isSQL := slices.ContainsFunc([]string{"Dataset", "SparkSession", "RelationalGroupedDataset", "functions", "Column"}, owner.Is)
	return !owner.Guessed && (isSQL || user.Target.Name == "StructType")
}

// isOnlyApplied reports whether an import of scala.collection.Seq serves no type, so that the usual Seq makes the same values.
func isOnlyApplied(p *lint.Pass, imported *syntax.Node) bool {
	return strings.HasSuffix(imported.Path, "collection.Seq") && !imported.Has(syntax.Aliased) &&
		!slices.ContainsFunc(p.File.Uses(imported), func(use *syntax.Node) bool {
			holder := use.Applied().Parent
			return !use.CallOf().Is(syntax.Call) || use.CallOf().Form == form.CaseClassPattern || holder.Has(syntax.Mutable)
		})
}

// traceSeq follows a value back to where its kind of collection was settled.
func traceSeq(p *lint.Pass, n *syntax.Node, depth int) looseSeq {
	const maxDepth = 24
	if n = n.Bare(); n == nil || depth > maxDepth {
		return looseSeq{}
	}
	copyOf := func(original *syntax.Node) looseSeq {
		seq := traceSeq(p, original, depth+1)
		seq.isCopy = true
		return seq
	}
	switch callee := n.Callee(); {
	case syntax.IsOneOf(callee.Name, "asScala asScalaBuffer"):
		isStandard := importsConverters(n.File()) || strings.Contains(callee.Dotted(), "JavaConver")
		return looseSeq{kind: mutableBuffer, guessed: !isStandard}
	case n.Is(syntax.Select) && n.Name == "view" && isSequence(p.File.TypeOf(n.Target)):
		return looseSeq{kind: lazyView}
	case n.Is(syntax.Select) && n.Name == "force" && traceSeq(p, n.Target, depth+1).kind == lazyView:
		return looseSeq{kind: "a scala.collection.IndexedSeq", isCopy: true}
	case callee.Name == "shuffle" && len(n.Args) == 1 && p.Language == source.Scala && p.File.DefinitionOf(callee) == nil:
		return copyOf(n.Args[0])
	case callee.Is(syntax.Select) && callee.Name == "toBuffer":
		return looseSeq{kind: mutableBuffer, isCopy: true}
	case callee.Is(syntax.Select) && syntax.IsOneOf(callee.Name, copyingMembers):
		return copyOf(callee.Target)
	case callee.Is(syntax.Call) && callee.Target.Name == "foldLeft" && len(callee.Args) == 1 && len(callee.Target.TypeArgs) == 0:
		return traceSeq(p, callee.Args[0], depth+1)
	case p.Language == source.Scala && givesItsReceiver(p, callee):
		return traceSeq(p, callee.Target, depth+1)
	case n.Is(syntax.Binary) && syntax.IsOneOf(n.Name, "++ :+ - --"):
		return copyOf(n.Target)
	case n.Is(syntax.Binary) && syntax.IsOneOf(n.Name, "+: ++:"):
		return copyOf(n.Value)
	case n.Is(syntax.Binary) && syntax.IsOneOf(n.Name, "+= ++= -= --="):
		return traceSeq(p, n.Target, depth+1)
	case n.Form == form.ForExpression && len(n.Body[0].Body) > 0 && len(n.Body[0].Body[0].Body) == 2:
		return copyOf(n.Body[0].Body[0].Body[1])
	}
	if seq := looseSeqOf(p.File.TypeOf(n)); seq.kind != "" {
		seq.isCopy = n.Is(syntax.Call) && isStatic(p, n.Target)
		return seq
	}
	if isList := isJavaList(p, n); (isList || isLibraryResult(p, n)) && convertsImplicitly(p) {
		return looseSeq{kind: mutableBuffer, guessed: !isList}
	}
	if seq := looseSeqOf(valueInMap(p, n)); seq.kind != "" {
		return seq
	}
	return traceBranches(p, n, depth)
}

func givesItsReceiver(p *lint.Pass, member *syntax.Node) bool {
	return member.Is(syntax.Select) &&
		(member.Name == "seq" || member.Name == "result" && p.File.TypeOf(member.Target).Name == "scala.collection.mutable.ArrayBuffer")
}

// valueInMap returns the type of the values of the map that a call looks into.
func valueInMap(p *lint.Pass, call *syntax.Node) syntax.Type {
	holder := call.Callee()
	if holder.Is(syntax.Select) && syntax.IsOneOf(holder.Name, "getOrElse getOrElseUpdate") {
		holder = holder.Target
	}
	t := p.File.TypeOf(holder)
	if call.Is(syntax.Call) && !t.Static && strings.HasPrefix(t.Name, "scala.") && strings.HasSuffix(t.Name, "Map") {
		if !p.File.DefinitionOf(holder).Is(syntax.Func) {
			return t.Arg(1)
		}
	}
	return syntax.Type{}
}

func isJavaList(p *lint.Pass, n *syntax.Node) bool {
	t := p.File.TypeOf(n)
	return !t.Static && syntax.IsOneOf(t.Name, "java.util.List java.util.ArrayList java.util.LinkedList")
}

// isLibraryResult reports whether n calls a method of a library that the index lacks, which may give a Java list.
func isLibraryResult(p *lint.Pass, n *syntax.Node) bool {
	if !n.Is(syntax.Call) || !n.Target.Is(syntax.Select) {
		return false
	}
	owner := p.File.TypeOf(n.Target.Target)
	isStandard := strings.HasPrefix(owner.Name, "scala.") || strings.HasPrefix(owner.Name, "java.")
	return owner.Known() && owner.Class == nil && !owner.IsSpark() && !isStandard
}

func convertsImplicitly(p *lint.Pass) bool {
	return hasImport(p, func(path string) bool { return strings.Contains(path, ".ImplicitConversions") })
}

func isSequence(t syntax.Type) bool {
	return syntax.IsOneOf(t.Name, "scala.Seq scala.List scala.Array scala.Vector")
}

func isStatic(p *lint.Pass, n *syntax.Node) bool { return p.File.TypeOf(n).Static }

func looseSeqOf(t syntax.Type) looseSeq {
	name, isMutable := strings.CutPrefix(t.Name, "scala.collection.mutable.")
	switch {
	case t.Static:
	case isMutable && syntax.IsOneOf(name, mutableSeqTypes):
		return looseSeq{kind: mutableBuffer, guessed: t.Guessed}
	case t.Name == "scala.collection.Seq" || t.Name == "scala.collection.IndexedSeq":
		return looseSeq{kind: "a " + t.Name, guessed: t.Guessed}
	}
	return looseSeq{}
}

// traceBranches looks into a definition whose type is not written, and into the branches of which one is enough.
func traceBranches(p *lint.Pass, n *syntax.Node, depth int) (seq looseSeq) {
	if definition := p.File.DefinitionOf(n.Callee()); definition.Is(syntax.Var) && !n.Is(syntax.Call) || definition.Is(syntax.Func) {
		if definition.Type == nil && len(p.File.DeclarationsBeside(definition)) <= 1 {
			seq = traceSeq(p, definition.Value, depth+1)
			seq.isCopy = seq.isCopy && definition.Is(syntax.Func)
		}
		return seq
	}
	for _, child := range n.Body {
		if seq.kind == "" && n.GivesValueOf(child) {
			seq = traceSeq(p, child, depth+1)
		}
	}
	seq.isCopy = false // another branch may be none
	return seq
}

// importsConverters reports whether asScala is the standard library's.
func importsConverters(file *syntax.File) bool {
	return slices.ContainsFunc(file.All(syntax.Import), func(imported *syntax.Node) bool {
		return strings.Contains(imported.Path, "JavaConver") || strings.Contains(imported.Path, "CollectionConverters")
	})
}

// isOwnBuffer reports whether all uses of a buffer are in view: it is made on the spot, or is a variable that holds a new one.
func isOwnBuffer(p *lint.Pass, n *syntax.Node) bool {
	if variable := p.File.DeclarationOf(n); variable.Is(syntax.Var) && variable.Value != nil {
		n = variable.Value.Bare()
	}
	callee := n.Callee()
	if n.Is(syntax.New) || syntax.IsOneOf(callee.Name, "asScala asScalaBuffer toBuffer empty fill") {
		return true
	}
	return n.Is(syntax.Call) && isStatic(p, callee) || callee.Is(syntax.Select) && syntax.IsOneOf(callee.Name, copyingMembers)
}

// isKeptAndChanged reports whether a buffer may change after this use. The Seq saw such changes, and a copy does not.
func isKeptAndChanged(p *lint.Pass, use *syntax.Node) bool {
	if use.Is(syntax.Select) && use.Name == "asScala" { // it shows the Java list's changes
		use = use.Target
	}
	buffer := p.File.DeclarationOf(use)
	if !buffer.Is(syntax.Var) {
		return false
	}
	const mutators = "append appendAll prepend prependAll insert insertAll remove clear update transform trimStart trimEnd " +
		"+= ++= -= --= add addAll set sort"
	return slices.ContainsFunc(p.File.Uses(buffer), func(other *syntax.Node) bool {
		member := other.Selected()
		isUpdated := other.CallOf() != nil && other.CallOf().IsAssigned()
		changes := other.IsAssigned() || isUpdated || member != nil && syntax.IsOneOf(member.Name, mutators)
		mayRunLater := other.Start > use.Start || other.Enclosing(syntax.Func) != use.Enclosing(syntax.Func)
		return changes && (mayRunLater || repeatTogether(other, use, buffer))
	})
}

// repeatTogether reports whether two uses of a variable stand in one loop or lambda, and the variable outlives a round of it.
func repeatTogether(a, b, variable *syntax.Node) bool {
	for n := a; n != nil && !n.Contains(variable.Span); n = n.Parent {
		if (n.Is(syntax.Lambda) || n.IsForm(form.ForExpression, form.WhileExpression)) && n.Contains(b.Span) {
			return true
		}
	}
	return false
}
