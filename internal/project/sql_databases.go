package project

import (
	"cmp"
	"slices"
	"strings"

	"sparklift/internal/lazy"
	"sparklift/internal/source"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/hosted"
	"sparklift/internal/syntax/sql"
)

// session is how the client or the program that runs a file of SQL has chosen its database.
type session struct {
	// database is empty for the default one. startScript is the path of the file that the option -i runs first.
	database, startScript string
}

// unknownDatabase is a placeholder that equals no other.
const unknownDatabase = "${}"

var (
	databaseOption = lazy.Regexp(`(?:^|\s)--database[=\s]+["']?([^\s"';]+)|jdbc:hive2://[^/\s]*/([^\s"';?#]+)`)
	startOption    = lazy.Regexp(`(?:^|\s)-i\s+(\S+)`)
	positional     = lazy.Regexp(`\$\{?\d|\$\(`)
)

// sessionOf reads a client's arguments at an offset.
func (s shellScript) sessionOf(arguments string, at int) (found session) {
	expanded := strings.Join(s.expand(arguments, at, 0), " ")
	if option := startOption().FindStringSubmatch(expanded); option != nil {
		found.startScript = option[1]
	}
	option := databaseOption().FindStringSubmatch(arguments)
	if option == nil {
		option = databaseOption().FindStringSubmatch(expanded)
	}
	if option == nil {
		return found
	}
	written := cmp.Or(option[1], option[2])
	switch values := s.expand(written, at, 0); {
	case len(values) != 1 || positional().MatchString(written):
		found.database = unknownDatabase
	case strings.Contains(values[0], "$"): // its name is that of the placeholder
		found.database = written
	default:
		found.database = values[0]
	}
	return found
}

// sessionOfProgram does not follow the order of a program's statements, so any USE leaves the database unknown.
func sessionOfProgram(f *syntax.File) session {
	if hosted.ChoosesDatabase(f) {
		return session{database: unknownDatabase}
	}
	return session{}
}

// DatabaseOf returns the database in which a file's SQL starts, or "" if nothing is seen to choose one.
func (p *Files) DatabaseOf(file string) string {
	return remember(&p.sql.databases, file, func() string {
		if source.LanguageOf(file) != source.SQL {
			return p.databaseOfQueriesIn(file)
		}
		var databases []string
		for _, m := range p.mentionsOf(file) {
			databases = append(databases, p.databaseFor(m))
		}
		if len(slices.Compact(databases)) > 1 {
			return unknownDatabase
		}
		return cmp.Or(databases...)
	})
}

// databaseOfQueriesIn does not tell a script's commands apart.
func (p *Files) databaseOfQueriesIn(script string) string {
	if text, _ := p.Read(script); databaseOption().Match(text) { // a file that is gone chooses nothing
		return unknownDatabase
	}
	return ""
}

func (p *Files) databaseFor(m mention) string {
	if m.startScript == "" || m.startScript == m.written {
		return m.database
	}
	scripts := p.placesMeant(mention{written: m.startScript, from: m.from})
	if len(scripts) != 1 {
		return unknownDatabase
	}
	text, _ := p.Read(scripts[0]) // a file that is gone chooses nothing
	script, err := sql.Parse(string(text), sql.Options{})
	if err != nil {
		return unknownDatabase
	}
	return cmp.Or(script.LastDatabase(), m.database)
}
