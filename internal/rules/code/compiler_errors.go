package code

import (
	"bytes"
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/syntax"
)

// StopsCompiler reports whether a rule's findings are errors of scalac or javac, so that such an error on their line confirms them.
func StopsCompiler(id string) bool {
	return slices.ContainsFunc([]*lint.Rule{
		ambiguousLambda, breezeOperator, breezeRandom, changedSignature, changedSupertype, checkedClose, checkedTimeout, futureCallback,
		importClash, octalEscape, postfixOperator, removedAPI, scalaCollections, scalaTestMoved, sqlContext, unbundledLibrary, unitCompanion,
	}, func(rule *lint.Rule) bool { return rule.ID == id })
}

// ConvertAt mends a type mismatch of Scala 2.13's collections at the point that scalac gives. It returns nil for any other.
func ConvertAt(text []byte, point int, found, required string) []edit.Edit {
	member := conversionBetween(found, required)
	file, err := syntax.Parse(source.Scala, text)
	if err != nil {
		return nil
	}
	defer file.Release()
	for n := range file.Root.Descendants() {
		if member != "" && pointOf(n, text) == point && n.CallOf() == nil && !file.Damaged(n.Span) {
			if n.Name == member || holdsOpenPlaceholder(n) && len(appendTo(n, "")) > 1 {
				return nil
			}
			return appendTo(n, "."+member)
		}
	}
	return nil
}

func conversionBetween(found, required string) string {
	kind := func(written string) (name string, isImmutable bool) {
		qualified, _, _ := strings.Cut(written, "[")
		name = qualified[strings.LastIndexByte(qualified, '.')+1:]
		return name, !strings.Contains(written, "(in scala.collection)") && (name == qualified || strings.Contains(qualified, ".immutable."))
	}
	given, isImmutable := kind(found)
	wanted, wantsImmutable := kind(required)
	switch {
	case !wantsImmutable:
	case wanted == "Map" && syntax.IsOneOf(given, "MapView View"):
		return "toMap"
	case syntax.IsOneOf(wanted, "Seq IndexedSeq") && !isImmutable && syntax.IsOneOf(given, mutableSeqTypes+" View SeqView IndexedSeqView"):
		return "to" + wanted
	}
	return ""
}

// pointOf returns where scalac puts its caret for an expression, or -1.
func pointOf(n *syntax.Node, text []byte) int {
	switch {
	case n.Is(syntax.Ident), n.Is(syntax.Select), n.Is(syntax.Binary):
		return n.NameSpan.Start
	case n.Is(syntax.New):
		return n.Start
	case n.Is(syntax.Call) && n.Has(syntax.Infix):
		return n.Target.NameSpan.Start
	case n.Is(syntax.Call):
		return len(text) - len(bytes.TrimLeft(text[n.Target.End:], " \t"))
	}
	return -1
}
