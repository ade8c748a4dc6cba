package code

import (
	"slices"
	"strings"

	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
)

// classicMembers are what Spark 4's conversions to its classic classes give back.
const classicMembers = "expr sqlContext queryExecution udtf cloneSession"

// isSuppliedAnew reports whether Scala code gets a name that Spark has lost from a conversion or a supertype.
func (b *breakFinder) isSuppliedAnew(ref *syntax.Node) bool {
	switch {
	case b.Language != source.Scala:
		return false
	case ref.CallOf().Is(syntax.Call) && b.File.TypeOf(ref).Static && b.mayExtendCompanion(ref):
		return true
	case ref.Is(syntax.Ident) && ref.Name == strings.ToUpper(ref.Name) && slices.ContainsFunc(b.File.All(syntax.Import), opensConfigGroup):
		return true
	case ref.Is(syntax.Ident):
		return ref.Name == "MDC" && slices.ContainsFunc(b.File.OutsideSupertypesInView(ref), mayBeLogging)
	case b.To.Major > 3 && syntax.IsOneOf(ref.Name, classicMembers) && seesClassicConversions(b.Pass, ref):
		return true
	}
	return b.File.ExtensionFor(ref) != nil
}

// opensConfigGroup knows the objects, such as config.UI, to which Spark 3 moved its internal constants. The index lacks them.
func opensConfigGroup(imported *syntax.Node) bool {
	return imported.Name == "*" && strings.HasPrefix(imported.Path, "org.apache.spark.internal.config.")
}

// mayExtendCompanion also goes by the name of an imported object, since a project may declare its shims once for each Spark.
func (b *breakFinder) mayExtendCompanion(ref *syntax.Node) bool {
	isNamedForIt := func(path string) bool { return strings.HasSuffix(path, "."+ref.Name+"Implicits") }
	return b.File.SeesExtension("apply", ref) || hasImport(b.Pass, isNamedForIt)
}

// mayBeLogging finds the trait that has a method MDC since Spark 4.1. It is internal, so the index does not say what extends it.
func mayBeLogging(supertype syntax.Type) bool { return supertype.IsSpark() }

func seesClassicConversions(p *lint.Pass, at *syntax.Node) bool {
	isConversions := func(name string) bool {
		return strings.Contains(name, ".sql.classic.C") || strings.Contains(name, "Classic") && strings.Contains(name, "Conversions")
	}
	// The suites of Spark's test jars, which the index lacks, mix them in.
	mixesThemIn := func(t syntax.Type) bool {
		return isConversions(t.Name) || strings.HasPrefix(t.Name, "org.apache.spark.sql.") && !spark.Knows(t.Name)
	}
	importsThem := func(imported *syntax.Node) bool {
		return isConversions(imported.Path) && !strings.HasSuffix(imported.Name, "Conversions") // the object alone converts nothing
	}
	return slices.ContainsFunc(p.File.All(syntax.Import), importsThem) ||
		slices.ContainsFunc(p.File.OutsideSupertypesInView(at), mixesThemIn)
}

// isSupplied reports whether the file gets a name from one of its module's libraries, and so not from Spark or the JDK.
func isSupplied(p *lint.Pass, use brokenUse) bool {
	return lint.Shared(p, "supplies "+use.Break.Name, func() bool {
		module := p.Module()
		return use.isUnbundled() && module.Declares(use.Artifact) || module.Supplies(use.Break.Name)
	})
}

// isUnbundled reports whether users can get the name back by declaring a dependency.
func (u brokenUse) isUnbundled() bool {
	return u.Artifact != "" && u.Artifact != "scala-library" && !strings.HasPrefix(u.Break.Name, "org.spark_project")
}
