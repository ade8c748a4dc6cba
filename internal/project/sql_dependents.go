package project

import (
	"bytes"
	"slices"

	"sparklift/internal/search"
	"sparklift/internal/source"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/sql"
)

// sqlDependents returns the files whose findings may change with a file's DDL, or with the files of SQL that it runs.
// users are those that depend on its declarations.
func (p *Files) sqlDependents(path string, before, after []byte, users []string) []string {
	scripts := p.scriptsAffected(path, before, after, users)
	var tables []string
	if mayChangeTables(before) || mayChangeTables(after) {
		for _, change := range differing(p.allChangesIn(path, before), p.allChangesIn(path, after)) {
			tables = append(tables, change.Name.Table)
		}
	}
	for _, other := range slices.Concat(scripts, users) {
		text, _ := p.Read(other) // a file that is gone changes nothing
		tables = append(tables, p.tablesChangedIn(other, text)...)
	}
	return append(scripts, p.readersOf(tables)...)
}

// differing returns what only one of two lists holds.
func differing[T comparable](a, b []T) (different []T) {
	const inA, inB = 1, 2
	places := map[T]int{}
	for _, item := range a {
		places[item] |= inA
	}
	for _, item := range b {
		places[item] |= inB
	}
	return slices.DeleteFunc(slices.Concat(a, b), func(item T) bool { return places[item] == inA|inB })
}

// scriptsAffected returns the files of SQL that a change may hand to another engine.
func (p *Files) scriptsAffected(path string, before, after []byte, users []string) (scripts []string) {
	if source.LanguageOf(path) == source.SQL || p.count(keyOf(isInFolder, "")) == 0 {
		return nil
	}
	var mentions []mention
	if p.mayRunSQLFile(path, before) || p.mayRunSQLFile(path, after) {
		mentions = differing(p.mentionsIn(path, before), p.mentionsIn(path, after))
	}
	for _, user := range users {
		if text, _ := p.Read(user); p.mayRunSQLFile(user, text) {
			mentions = append(mentions, p.mentionsBy(user)...)
		}
	}
	for _, m := range mentions {
		scripts = append(scripts, p.filesMeant(m)...)
	}
	return scripts
}

// mayRunSQLFile reports whether a text names a file of SQL, or a program that does.
func (p *Files) mayRunSQLFile(path string, text []byte) bool {
	for start, end := range search.Names.Words(text) {
		if p.count(keyOf(offersSQLFile, string(text[start:end]))) > 0 {
			return true
		}
	}
	return len(sqlFileNames(path, text)) > 0
}

func mayChangeTables(text []byte) (changes bool) {
	scanTables(text, func(kind keyKind, _ string) { changes = changes || kind == changesTable })
	return changes
}

// allChangesIn reads a text whatever the configuration says of its engine.
func (p *Files) allChangesIn(path string, text []byte) []sql.Change {
	return (&Tables{files: p}).changesIn(path, text)
}

func (p *Files) tablesChangedIn(path string, text []byte) (tables []string) {
	if mayChangeTables(text) {
		for _, change := range p.allChangesIn(path, text) {
			tables = append(tables, change.Name.Table)
		}
	}
	return tables
}

// readersOf returns the files that may read some tables: by name, through views, or through other files' constants and functions.
func (p *Files) readersOf(tables []string) (readers []string) {
	seen := map[string]bool{"": true}
	for i := 0; i < len(tables); i++ {
		table := tables[i]
		if seen[table] {
			continue
		}
		seen[table] = true
		for _, reader := range p.with(keyOf(readsTable, table)) {
			text, err := p.Read(reader)
			if err != nil {
				continue
			}
			readers = append(append(readers, reader), p.reachedBy(reader, reachOfTable(reader, text, table))...)
			tables = append(tables, p.tablesChangedIn(reader, text)...)
		}
	}
	return readers
}

// reachOfTable returns the members of a file that name a table, and those that are made from them.
func reachOfTable(path string, text []byte, table string) reach {
	outline := syntax.OutlineOf(path, text)
	r := reach{owners: outline.Owners, qualified: outline.Classes, members: map[string]bool{}}
	for name, declared := range outline.Members {
		if name != "main" && hasWord(bytes.ToLower([]byte(declared)), map[string]bool{table: true}) {
			r.members[name] = true
		}
	}
	r.spreadOver(outline)
	return r
}
