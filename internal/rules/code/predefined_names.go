package code

import (
	"slices"
	"strings"

	"sparklift/internal/spark"
	"sparklift/internal/syntax"
)

// scalaLibraryUses finds what Scala gave without an import: a name of Predef, or a method that any value may have had.
func (b *breakFinder) scalaLibraryUses(ref *syntax.Node, owner syntax.Type) (uses []brokenUse) {
	isDeepOfArray := ref.Name == "deep" && owner.Name == "scala.Array" // which has a finding of its own
	switch {
	case ref.Is(syntax.Ident) && !owner.Known():
		uses = b.breaksOf("scala.Predef." + ref.Name)
	case ref.Is(syntax.Select) && owner.Class == nil && !owner.Static && !owner.IsSpark() && !isDeepOfArray:
		uses = b.breaksOf(spark.AnyScalaValue + "#" + ref.Name)
	}
	if len(uses) == 0 || b.File.DefinitionOf(ref) != nil || ref.Is(syntax.Ident) && (ref.CallOf() == nil || b.mayGetFromLibrary(ref)) {
		return nil
	}
	for i := range uses {
		uses[i].guessed = !b.isSurelyPredefs(ref)
	}
	return uses
}

// isSurelyPredefs knows readLine and its kin, in an object for which no import or supertype can give such a name.
func (b *breakFinder) isSurelyPredefs(ref *syntax.Node) bool {
	for class := ref.Enclosing(syntax.Class); class != nil; class = class.Enclosing(syntax.Class) {
		if !class.Has(syntax.Singleton) || slices.ContainsFunc(class.Args, func(supertype *syntax.Node) bool { return supertype.Name != "App" }) {
			return false
		}
	}
	return ref.Is(syntax.Ident) && strings.HasPrefix(ref.Name, "read") && !b.File.MayImportAnything(ref)
}

// mayGetFromLibrary reports whether a supertype or a wildcard import that cannot be seen into may give a name.
func (b *breakFinder) mayGetFromLibrary(ref *syntax.Node) bool {
	isOpaque := func(t syntax.Type) bool {
		return !t.IsSpark() && !syntax.IsOneOf(t.Name, "scala.App scala.Serializable")
	}
	isOpaqueWildcard := func(imported *syntax.Node) bool {
		isTransparent := strings.Contains(imported.Path, "spark") || strings.Contains(imported.Path, "implicits") ||
			strings.HasPrefix(imported.Path, "java.") || strings.Contains(imported.Path, "collection.")
		return imported.Name == "*" && !isTransparent
	}
	hasOpaqueSupertype := slices.ContainsFunc(b.File.OutsideSupertypesInView(ref), isOpaque)
	return hasOpaqueSupertype || slices.ContainsFunc(b.File.All(syntax.Import), isOpaqueWildcard)
}
