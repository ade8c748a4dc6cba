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

// scalaLibraryFix holds the rewrites of what Scala's library lost that are more than a row of advice.
func scalaLibraryFix(p *lint.Pass, use brokenUse) *lint.Fix {
	ref := use.node
	switch name := use.Break.Name; {
	case name == "scala.collection.breakOut":
		return lint.Shared(p, "breakOut", func() *lint.Fix { return breakOutFix(p) })
	case name == "scala.collection.mutable.MutableList" && !selectsAny(p, name, "get", "toString"):
		return moveFix(p, name, "scala.collection.mutable.ListBuffer", spark.V(2, 0))
	case name == "scala.collection.mutable.WrappedArray" && len(p.File.Named("array", "update", "make", "elemTag")) == 0:
		return moveFix(p, name, "scala.collection.Seq", spark.V(2, 0))
	case name == "scala.beans.BeanInfo":
		return lint.Shared(p, "BeanInfo", func() *lint.Fix { return beanInfoFix(p) })
	case ref.Is(syntax.Import):
	case name == "scala.Predef.conforms" && p.Language == source.Java:
		return javaToMapFix(p, ref)
	case strings.HasPrefix(name, "scala.Predef.read"), strings.HasPrefix(name, "scala.Console.read"):
		stdIn, imports := p.File.Spell("scala.io.StdIn", ref)
		return fixes.Portable(append(imports, edit.Replace(edit.Span{Start: ref.Start, End: ref.NameSpan.Start}, stdIn+"."))...)
	case name == "scala.Any#getStackTraceString" && ref.Is(syntax.Select) && !ref.Has(syntax.Infix):
		return fixes.Portable(edit.Replace(ref.NameSpan, `getStackTrace.mkString("", System.lineSeparator, System.lineSeparator)`))
	}
	return nil
}

// selectsAny reports whether a file asks a value of a type for one of some members.
func selectsAny(p *lint.Pass, class string, members ...string) bool {
	for _, ref := range p.File.Named(members...) {
		if ref.Is(syntax.Select) && p.File.TypeOf(ref.Target).Name == class {
			return true
		}
	}
	return false
}

// beanInfoFix takes out the annotation, which made a class that only tools for JavaBeans read.
func beanInfoFix(p *lint.Pass) *lint.Fix {
	var edits []edit.Edit
	for _, ref := range p.File.Named("BeanInfo") {
		if !ref.Parent.IsForm(form.Annotation) {
			return nil
		}
		annotation := ref.Parent.Span
		if annotation.End < len(p.Text) && p.Text[annotation.End] == ' ' {
			annotation.End++
		}
		edits = append(edits, edit.DeleteLines(p.Text, annotation))
	}
	fix := fixes.Portable(append(edits, removeImportsOf(p, "BeanInfo")...)...)
	fix.Safe = len(p.File.Named("classOf", "Introspector")) == 0 // Spark reads such a class if it is given one
	return fix
}

// breakOutFix builds each result from an iterator, which makes no collection in between either. It changes all uses or none.
func breakOutFix(p *lint.Pass) *lint.Fix {
	var edits []edit.Edit
	for _, ref := range p.File.Named("breakOut") {
		whole := ref.Parent
		if !whole.Is(syntax.Call) || len(whole.Args) != 1 || !whole.Target.Is(syntax.Call) {
			return nil
		}
		method, wanted := whole.Target.Target, strings.TrimPrefix(p.File.ExpectedType(whole).Name, "scala.")
		isPlainCall := method.Is(syntax.Select) && !method.Has(syntax.Infix) && len(method.TypeArgs) == 0
		canBeBuilt := syntax.IsOneOf(wanted, "Map Set List Vector Array IndexedSeq")
		if !isPlainCall || !syntax.IsOneOf(method.Name, "map flatMap collect") || !canBeBuilt {
			return nil
		}
		edits = append(edits, edit.Insert(method.Target.End, ".iterator"),
			edit.Replace(edit.Span{Start: whole.Target.End, End: whole.End}, ".to"+wanted))
	}
	if edits == nil {
		return nil // it may be imported under another name
	}
	return fixes.Portable(append(edits, removeImportsOf(p, "breakOut")...)...)
}

func removeImportsOf(p *lint.Pass, name string) (edits []edit.Edit) {
	for _, imported := range p.File.All(syntax.Import) {
		if imported.Name == name {
			edits = append(edits, p.File.RemoveImport(imported))
		}
	}
	return edits
}
