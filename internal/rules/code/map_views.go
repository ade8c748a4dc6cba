package code

import (
	"slices"
	"strings"

	"sparklift/internal/lint"
	"sparklift/internal/rules/fixes"
	"sparklift/internal/syntax"
)

func checkMapViews(p *lint.Pass) {
	for _, ref := range p.File.Named("mapValues", "filterKeys") {
		call := ref.CallOf()
		receiver := p.File.TypeOf(ref.Target)
		if call == nil || receiver.Known() && !strings.HasPrefix(receiver.Name, "scala.") {
			continue
		}
		view := mapView{pass: p, mayBeRDD: !receiver.Known() && ref.Name == "mapValues", followed: map[*syntax.Node]bool{}}
		if !view.isUsedAsMap(call, true) {
			continue
		}
		f := lint.Finding{
			Span: ref.NameSpan, Message: ref.Name + " gives a view, not a Map, in Scala 2.13", Remedy: "Add .toMap.",
			Fix: fixes.Portable(appendTo(call, ".toMap")...),
		}
		if !copiesViewFaithfully(p.File, call, receiver) {
			f.Fix = fixes.Assuming(f.Fix)
			f.Remedy += " It computes every value at once, and keeps no order of the keys."
		}
		if expected := p.File.ExpectedType(call); isScalaMap(expected) && !strings.HasSuffix(expected.Name, ".Map") {
			f.Fix, f.Remedy = nil, "Build the "+shortType(expected.Name)+" from it, with its companion's from."
		}
		p.Report(guessedIf(!receiver.Known() && !holdsGroups(p.File, ref.Target), f))
	}
}

// holdsGroups reports whether a value is what groupBy gave, or a part of that. Outside Spark that is a Map, with no empty group.
func holdsGroups(f *syntax.File, n *syntax.Node) bool {
	callee := f.ValueOf(n).Callee()
	if !callee.Is(syntax.Select) {
		return false
	}
	return callee.Name == "groupBy" || syntax.IsOneOf(callee.Name, "filter filterNot filterKeys") && holdsGroups(f, callee.Target)
}

// mapView follows a view through variables, broadcasts and transformations to a place that needs a Map.
type mapView struct {
	pass *lint.Pass
	// mayBeRDD leaves out the uses that an RDD or a stream of pairs has too.
	mayBeRDD bool
	followed map[*syntax.Node]bool
}

// isUsedAsMap takes a view that has keys, or one that has been mapped and so is a view of pairs.
func (v mapView) isUsedAsMap(view *syntax.Node, hasKeys bool) bool {
	if isScalaMap(v.pass.File.ExpectedType(view)) || !v.mayBeRDD && isEncoded(v.pass.File, view) {
		return true
	}
	goesOn := func(next *syntax.Node) bool { return v.isUsedAsMap(next, hasKeys) }
	switch member, parent := view.Selected(), view.Outer().Parent; {
	case parent.Is(syntax.Call) && parent.Target != view && parent.Target.Name == "broadcast":
		return slices.ContainsFunc(v.usesOf(parent), func(use *syntax.Node) bool {
			return use.Selected() != nil && use.Selected().Name == "value" && goesOn(use.Selected())
		})
	case parent.Is(syntax.Binary) && syntax.IsOneOf(parent.Name, "== != ==="): // a view equals only itself
		return !v.mayBeRDD && !parent.Target.Is(syntax.Constant) && !parent.Value.Is(syntax.Constant)
	case parent.Is(syntax.Binary) && parent.Target == view.Outer():
		addsPair := parent.Name == "+" && v.pass.File.TypeOf(parent.Value).Name == "scala.Tuple2"
		return addsPair || syntax.IsOneOf(parent.Name, "- --") || parent.Name == "++" && v.isUsedAsMap(parent, false)
	case member == nil:
		return !hasKeys && view.Is(syntax.Ident) && view.CallOf() != nil || slices.ContainsFunc(v.usesOf(view), goesOn)
	case v.mayBeRDD && syntax.IsOneOf(member.Name, "keys values mapValues transform collect take"):
		return false
	case syntax.IsOneOf(member.Name, "updated withDefault withDefaultValue transform asJava"):
		return true
	case member.Name == "keySet" && hasKeys: // which a view gives as a general Set
		return v.pass.File.ExpectedType(member).Name == "scala.Set"
	case syntax.IsOneOf(member.Name, "filter filterNot"):
		return goesOn(member.Applied())
	case syntax.IsOneOf(member.Name, "map flatMap collect take drop"):
		return v.isUsedAsMap(member.Applied(), false)
	default:
		return !hasKeys && syntax.IsOneOf(member.Name, "get getOrElse contains keySet keys values mapValues filterKeys")
	}
}

func isScalaMap(t syntax.Type) bool {
	return strings.HasPrefix(t.Name, "scala.") && strings.HasSuffix(t.Name, "Map")
}

// isEncoded reports whether a value is the result of a UDF or of a Dataset's map. Spark has no encoder for a view.
func isEncoded(f *syntax.File, value *syntax.Node) bool {
	function := wholeValue(value).Parent
	if !function.Is(syntax.Lambda) || !function.Outer().Parent.Is(syntax.Call) {
		return false
	}
	owner, name := f.MemberOf(function.Outer().Parent.Target)
	return name == "udf" && owner.Is("functions") || name == "register" && owner.Is("UDFRegistration") || name == "map" && owner.Is("Dataset")
}

// wholeValue returns the outermost block or branching expression whose value a node may give.
func wholeValue(value *syntax.Node) *syntax.Node {
	for value = value.Outer(); value.Parent.GivesValueOf(value); {
		value = value.Parent.Outer()
	}
	return value
}

// usesOf returns the uses of the variable or function, without a written type, that holds a value.
func (v mapView) usesOf(value *syntax.Node) []*syntax.Node {
	holder := wholeValue(value).Parent
	if !holder.Is(syntax.Var) && !holder.Is(syntax.Func) || holder.Type != nil || v.followed[holder] {
		return nil
	}
	v.followed[holder] = true
	uses := slices.Clone(v.pass.File.Uses(holder))
	for i := range uses {
		if holder.Is(syntax.Func) {
			uses[i] = uses[i].Applied()
		}
	}
	return uses
}

const (
	// totalMembers neither throw nor have an effect, on the collections, strings and tuples that have them.
	totalMembers = "size length sum map flatMap flatten filter filterNot count exists forall isEmpty nonEmpty headOption take drop " +
		"sorted sortBy reverse zipWithIndex toList toSeq toSet toArray toVector toMap distinct mkString toString _1 _2 _3 _4 contains startsWith"
	// totalOnGroups throw only on an empty collection.
	totalOnGroups = "head last max min maxBy minBy reduce"
)

// copiesViewFaithfully reports whether nothing can tell a view from its copy: the map has no order, and either all of
// it was computed on the spot anyway, or it does not change and the function gives the same value whenever it runs.
func copiesViewFaithfully(f *syntax.File, call *syntax.Node, receiver syntax.Type) bool {
	if mayBeOrdered := len(f.Named("SortedMap", "TreeMap", "ListMap", "LinkedHashMap")) > 0; mayBeOrdered || len(call.Args) != 1 {
		return false
	}
	if next := call.Selected(); next != nil && syntax.IsOneOf(next.Name, "map flatMap collect filter filterNot transform") {
		return true
	}
	if mayChange := strings.Contains(receiver.Name, "mutable") && !strings.Contains(receiver.Name, "immutable"); mayChange {
		return false
	}
	isOverGroups := call.Target.Name == "mapValues" && holdsGroups(f, call.Target.Target)
	for n := range call.Args[0].Descendants() {
		if !isTotal(f, n) && (!isOverGroups || !isTotalOnGroup(f, n, call.Args[0])) {
			return false
		}
	}
	return true
}

// isTotal reports whether a node always gives a value, and the same one, leaving aside the nodes below it.
func isTotal(f *syntax.File, n *syntax.Node) bool {
	definition := f.DefinitionOf(n)
	isValue := definition.Is(syntax.Var) && !definition.Has(syntax.Mutable) && n.CallOf() == nil
	switch {
	case n.Is(syntax.Select):
		isNumber := syntax.IsOneOf(n.Target.Name, "size length sum")
		return isValue || syntax.IsOneOf(n.Name, totalMembers) || isNumber && syntax.IsOneOf(n.Name, "toInt toLong toFloat toDouble")
	case n.Is(syntax.Binary) && syntax.IsOneOf(n.Name, "/ %"):
		return f.TypeOf(n.Target).Name == "java.lang.Double" || f.TypeOf(n.Value).Name == "java.lang.Double"
	case n.Is(syntax.Binary):
		return !f.HasEffect(n)
	case n.Is(syntax.Ident):
		return n.Name == "_" || isValue
	}
	return true
}

// isTotalOnGroup knows what cannot throw on the group that a function is given: its head, or a division by its size.
func isTotalOnGroup(f *syntax.File, n, function *syntax.Node) bool {
	isGroup := func(group *syntax.Node) bool {
		for group.Is(syntax.Call) && group.Target.Is(syntax.Select) && syntax.IsOneOf(group.Target.Name, "map sortBy") {
			group = group.Target.Target
		}
		if group.Dotted() == "_" {
			return group.Start == function.Start
		}
		parameter := f.DeclarationOf(group)
		return parameter.Has(syntax.Param) && parameter.Parent == function
	}
	if n.Is(syntax.Binary) && n.Name == "/" {
		return syntax.IsOneOf(n.Value.Name, "size length") && isGroup(n.Value.Target)
	}
	return n.Is(syntax.Select) && syntax.IsOneOf(n.Name, totalOnGroups) && isGroup(n.Target)
}
