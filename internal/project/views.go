package project

import (
	"path/filepath"
	"slices"
	"strings"

	"sparklift/internal/lazy"
	"sparklift/internal/search"
	"sparklift/internal/source"
)

// ViewReaders returns the other files that may read a view which a file makes.
// A model of dbt counts as a view, and so does a query that a program loads to go on with its rows.
func (p *Files) ViewReaders(path string) []string {
	return remember(&p.sql.viewReaders, path, func() (readers []string) {
		for _, view := range p.viewsMadeBy(path) {
			for _, reader := range p.with(keyOf(readsTable, view)) {
				if !slices.Contains(p.viewsMadeBy(reader), view) && !slices.Contains(readers, reader) {
					readers = append(readers, reader)
				}
			}
		}
		return append(readers, p.programsTakingRowsOf(path)...)
	})
}

var (
	fillsTable   = lazy.Regexp(`(?i)\b(?:insert|create|merge)\s`)
	combinesRows = lazy.Regexp(`Temp(?:View|Table)\(|\.(?:join|union\w*|intersect\w*|except\w*|subtract)\(`)
)

func (p *Files) programsTakingRowsOf(path string) (programs []string) {
	if text, _ := p.Read(path); source.LanguageOf(path) != source.SQL || fillsTable().Match(text) { // a file that is gone has no rows
		return nil
	}
	for _, m := range p.mentionsOf(path) {
		if text, _ := p.Read(m.from); m.bySpark && combinesRows().Match(text) { // it was read a moment ago
			programs = append(programs, m.from)
		}
	}
	return programs
}

// ViewSources returns the files among whose ViewReaders a file is.
func (p *Files) ViewSources(path string) []string {
	return remember(&p.sql.viewSources, path, func() []string {
		text, _ := p.Read(path) // a file that is gone reads nothing
		candidates := p.with(keyOf(changesTable, ""))
		scanTables(text, func(kind keyKind, name string) {
			if kind == readsTable {
				candidates = slices.Concat(candidates, p.with(keyOf(changesTable, name)), p.with(keyOf(isModel, name)))
			}
		})
		if combinesRows().Match(text) {
			for _, m := range p.mentionsBy(path) {
				candidates = append(candidates, p.filesMeant(m)...)
			}
		}
		slices.Sort(candidates)
		return slices.DeleteFunc(slices.Compact(candidates), func(other string) bool { return !slices.Contains(p.ViewReaders(other), path) })
	})
}

func (p *Files) viewsMadeBy(path string) []string {
	return remember(&p.sql.views, path, func() (views []string) {
		if source.LanguageOf(path) == source.SQL && p.InDbtOnSpark(path) {
			views = append(views, modelName(path))
		}
		if text, _ := p.Read(path); mayChangeTables(text) { // a file that is gone makes nothing
			for _, change := range p.allChangesIn(path, text) {
				if (change.IsTemporary || change.IsView) && change.Name.Table != "" {
					views = append(views, change.Name.Table)
				}
			}
		}
		return views
	})
}

// modelName is what dbt calls a file of SQL.
func modelName(path string) string {
	return strings.ToLower(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
}

// scanTables gives the keys about tables that the index has for a text.
func scanTables(text []byte, add func(keyKind, string)) {
	tables := tableScanner{text: text, add: add}
	for start, end := range search.Names.Words(text) {
		tables.readWord(start, end)
	}
	tables.readConstants()
}
