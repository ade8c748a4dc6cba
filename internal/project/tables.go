package project

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sparklift/internal/source"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/hosted"
	"sparklift/internal/syntax/sql"
)

// sqlMemory is what Files remembers about SQL.
type sqlMemory struct {
	once   sync.Once
	tables *Tables
	// mentions leads from a path to the files of SQL that it runs, and runners from a base name to all that may run it.
	mentions, runners sync.Map
	// meanings leads from a mention to the files or folders that it may mean.
	meanings sync.Map
	// These lead from a path to what the methods of their names give.
	databases, views, viewReaders, viewSources sync.Map
}

// remember computes a value once for a run, or a few times if several goroutines ask at once.
func remember[K comparable, V any](memory *sync.Map, key K, compute func() V) V {
	value, known := memory.Load(key)
	if !known {
		value = compute()
		memory.Store(key, value)
	}
	return value.(V)
}

// Tables knows the columns that a project's DDL gives to its tables and views. It is safe for concurrent use.
type Tables struct {
	files *Files
	// sparkSQL and otherSQL are the files whose engine the configuration settles.
	sparkSQL, otherSQL source.Globs

	changes, own sync.Map // a path to its []sql.Change, with and without those of its users
	resolved     sync.Map // an sql.TableName to its resolution
	computed     func() map[string][]sql.Change
}

// Tables returns the project's tables. All calls must give the same files of Spark's and of other engines.
func (p *Files) Tables(sparkSQL, otherSQL source.Globs) *Tables {
	p.sql.once.Do(func() {
		p.sql.tables = &Tables{files: p, sparkSQL: sparkSQL, otherSQL: otherSQL}
		p.sql.tables.computed = sync.OnceValue(p.sql.tables.readComputed)
	})
	return p.sql.tables
}

// SeenFrom returns the tables for the queries in a file. Tests make their own, so they neither give types nor take any.
func (t *Tables) SeenFrom(path string) hosted.Project {
	if IsTest(path) {
		return withoutTables{t}
	}
	return t
}

type withoutTables struct{ *Tables }

func (withoutTables) Table(_, _ string) sql.Relation { return sql.Relation{} }

// resolution is a table's columns. A view that leads to a cycle is unknown as a whole, so it does not matter where a search enters.
type resolution struct {
	sql.Relation
	leadsToCycle bool
}

// Table returns what a name means, if a definition that Spark or Hive runs gives it and nothing may give it otherwise.
func (t *Tables) Table(name, database string) sql.Relation {
	return t.resolve(sql.ParseTableName(name, database), map[sql.TableName]bool{}).Relation
}

func (t *Tables) resolve(name sql.TableName, open map[sql.TableName]bool) resolution {
	if open[name] {
		return resolution{leadsToCycle: true}
	}
	return remember(&t.resolved, name, func() resolution {
		open[name] = true
		defer delete(open, name)
		return t.agreeOn(t.definitionsOf(name), open)
	})
}

func (t *Tables) agreeOn(definitions []string, open map[sql.TableName]bool) (agreed resolution) {
	lookUp := func(name, database string) sql.Relation {
		source := t.resolve(sql.ParseTableName(name, database), open)
		agreed.leadsToCycle = agreed.leadsToCycle || source.leadsToCycle
		return source.Relation
	}
	for i, create := range definitions {
		made := sql.DefinedBy(create, lookUp)
		if agreed.leadsToCycle || i > 0 && !made.Equal(agreed.Relation) {
			return resolution{leadsToCycle: agreed.leadsToCycle}
		}
		agreed.Relation = made
	}
	return agreed
}

// maxComputed is the most files with computed names that are read for a table which no file is seen to define.
const maxComputed = 64

// definitionsOf returns all that may define a name, or nothing unless one certainly does and nothing else changes it.
func (t *Tables) definitionsOf(name sql.TableName) (definitions []string) {
	if name.IsComputed() || name.Table == "" {
		return nil
	}
	var changes []sql.Change
	for _, path := range t.files.with(keyOf(changesTable, name.Table)) {
		changes = append(changes, t.changesBy(path)...)
	}
	defines := func(change sql.Change) bool { return change.IsCertain && change.Create != "" && change.Name.Is(name) }
	if slices.ContainsFunc(changes, defines) || t.files.count(keyOf(changesTable, "")) <= maxComputed {
		changes = append(changes, t.computed()[name.Table]...)
	}
	if !slices.ContainsFunc(changes, defines) {
		return nil
	}
	for _, change := range changes {
		switch {
		case change.IsTemporary && name.IsBare && change.Name.Table == name.Table:
			return nil
		case change.IsTemporary || !change.Name.MayBe(name):
		case change.Create == "":
			return nil
		default:
			definitions = append(definitions, change.Create)
		}
	}
	slices.Sort(definitions)
	return slices.Compact(definitions)
}

// readComputed reads the files in which the index could not tell a table's name.
func (t *Tables) readComputed() map[string][]sql.Change {
	byTable := map[string][]sql.Change{}
	for _, path := range t.files.with(keyOf(changesTable, "")) {
		for _, change := range t.changesBy(path) {
			byTable[change.Name.Table] = append(byTable[change.Name.Table], change)
		}
	}
	return byTable
}

// changesBy returns the changes that a file holds. Where it does not show who runs them, its users may.
func (t *Tables) changesBy(path string) []sql.Change {
	return remember(&t.changes, path, func() []sql.Change {
		changes := slices.Clone(t.ownChanges(path))
		isUnproven := func(change sql.Change) bool { return change.Create != "" && !change.IsCertain }
		if source.LanguageOf(path).In(source.Code) && slices.ContainsFunc(changes, isUnproven) {
			text, _ := t.files.Read(path)
			for _, user := range t.files.UsersOfStrings(path, text) {
				changes = append(changes, t.ownChanges(user)...)
			}
		}
		return changes
	})
}

func (t *Tables) ownChanges(path string) []sql.Change {
	return remember(&t.own, path, func() []sql.Change {
		text, _ := t.files.Read(path) // a file that is gone changes nothing
		return t.changesIn(path, text)
	})
}

func (t *Tables) changesIn(path string, text []byte) (changes []sql.Change) {
	absolute := t.files.Absolute(path)
	if IsTest(path) || t.otherSQL.Match(absolute) {
		return nil
	}
	t.files.eachPart(path, text, func(f *syntax.File) {
		changes = append(changes, hosted.Changes(f)...)
	}, func(script []byte, isCell bool) {
		isDatabricks := isCell && source.LanguageOf(path).In(source.Code|source.SQL)
		isSettled := isDatabricks || t.sparkSQL.Match(absolute) || strings.EqualFold(filepath.Ext(path), ".hql")
		changes = append(changes, t.changesInSQL(path, script, isSettled)...)
	})
	for i := range changes {
		changes[i].IsCertain = changes[i].IsCertain || t.sparkSQL.Match(absolute)
	}
	return changes
}

func (t *Tables) changesInSQL(path string, text []byte, isSettled bool) []sql.Change {
	script, err := sql.Parse(string(text), sql.Options{})
	if err != nil {
		return nil
	}
	isOthers := sql.EvidenceOf(path, text).Other != ""
	isCertain := isSettled || !isOthers && sql.ShowsHiveOrSpark(script.Tokens) || t.files.RunsOnSpark(path)
	if isOthers && !isCertain {
		return nil
	}
	script.Database = t.files.DatabaseOf(path)
	return script.TableChanges(func(*sql.Statement) bool { return isCertain })
}

// IsTest reports whether a path from the top of the project is that of a test, or of its data.
func IsTest(path string) bool {
	name := filepath.Base(path)
	return InTestFolder(path) || strings.HasPrefix(name, "test_") || strings.HasSuffix(name, "_test.py") || name == "conftest.py"
}

// InTestFolder is IsTest by the folders alone.
func InTestFolder(path string) bool {
	folders, _ := filepath.Split("/" + path)
	return strings.Contains(folders, "/test/") || strings.Contains(folders, "/tests/") || strings.Contains(folders, "/src/it/")
}

// eachPart hands over a file's program, parsed, and its SQL. A notebook may have both.
func (p *Files) eachPart(path string, text []byte, program func(*syntax.File), script func(text []byte, isCell bool)) {
	language := source.Detect(path, text)
	parts, isNotebook := []*source.Excerpt{{Language: language, Text: text}}, source.IsNotebook(language, text)
	if isNotebook {
		parts, _ = source.NotebookCode(language, text) // its own check reports a failure
	}
	workspace, giveBack := p.Borrow()
	defer giveBack()
	for _, part := range parts {
		if part.Language == source.SQL {
			script(part.Text, isNotebook)
		}
		if !part.Language.In(source.Code) {
			continue
		}
		if f, err := syntax.Parse(part.Language, part.Text); err == nil {
			f.Interactive = isNotebook
			workspace.Join(f, path)
			program(f)
			f.Release()
		}
	}
}

// MayOverride reports whether a file that can see a class declares a member of the same name as one of its own.
func (t *Tables) MayOverride(member *syntax.Node) bool {
	const maxSubclasses = 200
	home := member.File().Path
	paths, all := t.files.Mentioning(member.Scope().Name, maxSubclasses)
	if member.File().Language == source.Python {
		paths, all = t.files.Mentioning(syntax.ModuleName(home), maxSubclasses)
	}
	return !all || slices.ContainsFunc(paths, func(path string) bool {
		text, _ := t.files.Read(path) // a file that is gone declares nothing
		_, declares := syntax.OutlineOf(path, text).Members[member.Name]
		return declares && path != home
	})
}
