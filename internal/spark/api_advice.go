package spark

import (
	_ "embed"
	"path"
	"slices"
	"strings"
	"sync"
)

//go:embed api_advice.tsv
var adviceTable string

// Change is what a row of advice adds to the generated index.
type Change string

// The changes. Advice on a break that the index knows has none.
const (
	RemovedName    Change = "removed"
	DeprecatedName Change = "deprecated"
	// LeftJDK is a name that newer Javas lack or hide.
	LeftJDK Change = "jdk"
	// ScalaTest is a name that ScalaTest 3.1 moved, and 3.2 removed.
	ScalaTest Change = "scalatest"
)

// Advice is what to do about a name. The head of api_advice.tsv explains the columns.
type Advice struct {
	Name, Form string
	Change     Change
	Since      Version
	// Rewrite is rename, move, value, drop, keyword, or empty.
	Rewrite, Argument string
	// WorksFrom is the first release on which the rewritten code runs.
	WorksFrom Version
	// Distinctive marks a member whose name is reason to warn even if the receiver's type is unknown.
	Distinctive bool
	Remedy      string
}

type adviceIndex struct {
	all, patterns []*Advice
	byName        map[string][]*Advice
}

var advice = sync.OnceValue(func() (index adviceIndex) {
	index.byName = map[string][]*Advice{}
	for row := range Rows(adviceTable) {
		a := &Advice{Remedy: row[3]}
		name, distinctive := strings.CutPrefix(row[0], "!")
		a.Name, a.Form, _ = strings.Cut(strings.ReplaceAll(name, "oas.", sparkPrefix), " ")
		if change, since, isChange := strings.Cut(row[1], " "); isChange {
			a.Change, a.Since = Change(change), MustParseVersion(since)
		}
		if rewrite := strings.Fields(strings.ReplaceAll(row[2], "oas.", sparkPrefix)); len(rewrite) > 1 {
			a.WorksFrom, a.Rewrite, a.Argument = MustParseVersion(rewrite[0]), rewrite[1], strings.Join(rewrite[2:], " ")
		}
		a.Distinctive, index.all = distinctive, append(index.all, a)
		if strings.Contains(a.Name, "*") {
			index.patterns = append(index.patterns, a)
		} else {
			index.byName[a.Name] = append(index.byName[a.Name], a)
		}
	}
	return index
})

// AllAdvice returns every row.
func AllAdvice() []*Advice { return advice().all }

// AdviceOn returns the rows for exactly this qualified name.
func AdviceOn(name string) []*Advice { return advice().byName[name] }

// AdviceFor returns the row for a break, which may be that of a supertype's member or a pattern. It may be empty.
func AdviceFor(b Break) *Advice {
	names := []string{b.Name}
	if owner, member, isMember := strings.Cut(b.Name, "#"); isMember {
		for _, ancestor := range Lineage(owner)[1:] {
			names = append(names, ancestor+"#"+member)
		}
	}
	for _, name := range names {
		if i := slices.IndexFunc(AdviceOn(name), func(a *Advice) bool { return a.Form == b.Form || a.Form == "" }); i >= 0 {
			return AdviceOn(name)[i]
		}
	}
	for _, a := range advice().patterns {
		if matches, _ := path.Match(a.Name, b.Name); matches && (a.Form == b.Form || a.Form == "") {
			return a
		}
	}
	return &Advice{}
}

// Knows reports whether the index or the advice has heard of a qualified name.
func Knows(name string) bool { return len(Lookup(name))+len(AdviceOn(name)) > 0 }
