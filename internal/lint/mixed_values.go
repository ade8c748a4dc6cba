package lint

import (
	"slices"

	"sparklift/internal/edit"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/hosted"
)

// reach says how far a check follows values into other files.
type reach int

const (
	inItsFile   reach = iota
	fromImports       // also those that the file takes from others
	toItsUsers        // also those that other files take from it
)

// ruleName is a function or variable, as the values of one rule concern it.
type ruleName struct{ rule, name string }

// newValues is what other files need to know of the values that a file leaves as the new Spark gives them.
type newValues struct {
	// given holds the file's own names that give or use one, and met the names of other files whose value meets one here.
	given, met map[ruleName]bool
	// leaves is what leftByRule says of its findings.
	leaves map[string]bool
}

// valueSites are the places of one rule's values in a program.
type valueSites struct {
	left, restorable []*syntax.Node
	// fixable holds the finding of each restorable place.
	fixable []*Finding
}

// valueTrace follows the values of one program.
type valueTrace struct {
	checker *Checker
	*Pass
	values *hosted.Values
	// imported holds the names that other files define, and their definitions.
	imported, definitions []*syntax.Node
}

func (f Finding) restoresValue() bool { return f.valueAt.Len() > 0 && f.hasSafeFix() }

// withholdMixedValues keeps a program's DataFrames from mixing old results with new ones, be they in Columns or in SQL.
func (c *Checker) withholdMixedValues(p *Pass) {
	if !c.summarises && !slices.ContainsFunc(p.findings, Finding.restoresValue) {
		return
	}
	byRule := p.valueSites()
	t := valueTrace{checker: c, Pass: p, values: hosted.ValuesOf(p.File)}
	if c.reach >= fromImports && p.Project.Files != nil {
		t.readImports(byRule)
	}
	summary := newValues{given: map[ruleName]bool{}, met: map[ruleName]bool{}}
	for rule, sites := range byRule {
		if len(sites.restorable) > 0 || c.summarises {
			t.follow(rule, sites, summary)
		}
	}
	p.newValues = summary
}

func (p *Pass) valueSites() map[string]*valueSites {
	byRule := map[string]*valueSites{}
	for i := range p.findings {
		f := &p.findings[i]
		if f.valueAt.Len() == 0 {
			continue
		}
		place := f.Span // in a string, since several may go to one call
		if syntax.IsForeign(place) {
			place = f.valueAt
		}
		if sites := sitesOf(byRule, f.Rule); f.restoresValue() {
			sites.restorable, sites.fixable = append(sites.restorable, p.File.NodeAround(place)), append(sites.fixable, f)
		} else {
			sites.left = append(sites.left, p.File.NodeAround(place))
		}
	}
	return byRule
}

func sitesOf(byRule map[string]*valueSites, rule string) *valueSites {
	if byRule[rule] == nil {
		byRule[rule] = &valueSites{}
	}
	return byRule[rule]
}

// readImports adds the names that bring a new value from another file.
func (t *valueTrace) readImports(byRule map[string]*valueSites) {
	for _, ref := range slices.Concat(t.File.All(syntax.Ident), t.File.All(syntax.Select)) {
		definition := t.File.DefinitionOf(ref)
		if !isNamedValue(definition) || definition.File() == nil || definition.File().Path == t.File.Path {
			continue
		}
		t.imported, t.definitions = append(t.imported, ref), append(t.definitions, definition)
		for given := range t.checker.newValuesOf(definition.File().Path, inItsFile).given {
			if given.name == definition.Name {
				sites := sitesOf(byRule, given.rule)
				sites.left = append(sites.left, ref)
			}
		}
	}
}

func isNamedValue(n *syntax.Node) bool { return n.Is(syntax.Func) || n.Is(syntax.Var) }

// follow withholds the fixes of one rule whose values meet a new one, and adds to the summary.
func (t *valueTrace) follow(rule string, sites *valueSites, summary newValues) {
	mixedByUsers := t.mixedByUsers(rule, sites.restorable)
	left := sites.left
	for place := range mixedByUsers {
		left = append(left, place)
	}
	if len(left) == 0 {
		return
	}
	combines := func(n *syntax.Node) bool { return mixedByUsers[n] || t.values.Combines(n) }
	holdsNew, meetsNew := Flow[*syntax.Node]{t.values.Next, combines}.Spread(left, sites.restorable, t.imported)
	for i, f := range sites.fixable {
		if meetsNew[sites.restorable[i]] {
			f.needUnsafe("The fix would restore only some of the values that meet in one DataFrame.")
		}
	}
	for place := range holdsNew {
		if owner := ownerOfValue(place); owner != nil {
			summary.given[ruleName{rule, owner.Name}] = true
		}
	}
	for i, ref := range t.imported {
		if meetsNew[ref] {
			summary.met[ruleName{rule, t.definitions[i].Name}] = true
		}
	}
}

// ownerOfValue returns the name through which other files get at a place, or nil.
func ownerOfValue(n *syntax.Node) *syntax.Node {
	if isNamedValue(n) && n.IsExported() {
		return n
	}
	if function := n.Enclosing(syntax.Func); function != nil && function.IsExported() {
		return function
	}
	return nil
}

// mixedByUsers returns the places whose restored value would meet a new one in a file that uses this one.
func (t *valueTrace) mixedByUsers(rule string, restorable []*syntax.Node) map[*syntax.Node]bool {
	mixed, isMixed := map[*syntax.Node]bool{}, map[*syntax.Node]bool{}
	if t.checker.reach < toItsUsers || t.Project.Files == nil {
		return nil
	}
	visitAll(restorable, map[*syntax.Node]bool{}, func(place *syntax.Node) []*syntax.Node {
		owner := ownerOfValue(place)
		if _, isKnown := isMixed[owner]; !isKnown && owner != nil {
			uses, _ := t.File.UsesElsewhere(owner)
			isMixed[owner] = slices.ContainsFunc(uses, func(use *syntax.Node) bool {
				return t.checker.newValuesOf(use.File().Path, fromImports).met[ruleName{rule, owner.Name}]
			})
		}
		if isMixed[owner] {
			mixed[place] = true
		}
		return t.values.Next(place)
	})
	return mixed
}

// newValuesOf checks another file of the project, once in a run. One that cannot be checked has none.
func (c *Checker) newValuesOf(path string, far reach) newValues {
	type key struct {
		path string
		reach
	}
	if known, ok := c.marks.Load(key{path, far}); ok {
		return known.(newValues)
	}
	var other checked
	if text, err := c.Project.Files.Read(path); err == nil {
		summariser := c.Seeing(c.Project.Files)
		summariser.reach, summariser.summarises = far, true
		other, _ = summariser.check(c.Project.Files.Absolute(path), text, far == fromImports)
	}
	other.newValues.leaves = leftByRule(other.findings)
	c.marks.Store(key{path, far}, other.newValues)
	return other.newValues
}

// codeAt returns the part of a program that gives Spark the expression at a span.
func (p *Pass) codeAt(span edit.Span) edit.Span {
	if p.sql.embedded == nil {
		return span
	}
	argument, _ := p.sql.embedded.ArgumentAt(span.Start)
	return argument.Span
}
