package lint

import (
	"cmp"
	"slices"
	"sync"
	"unsafe"

	"sparklift/internal/edit"
	"sparklift/internal/launch"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax/hosted"
	"sparklift/internal/syntax/sql"
)

// sqlState is what a Pass keeps about SQL.
type sqlState struct {
	script *sql.Script
	// evidence is what a file of SQL shows about its engine.
	evidence sql.Evidence
	// embedded is set for SQL in a program's strings.
	embedded *hosted.Embedded
	// reading is the index of embedded SQL among the file's readings.
	reading int
	// earlierSettings are those of the parts of a long text that have been checked.
	earlierSettings []launch.Setting
}

// SQL returns the parsed text of source.SQL, or the Column expressions of source.Code.
func (p *Pass) SQL() *sql.Script {
	if p.sql.script == nil {
		p.sql.script = hosted.Columns(p.File, p.tables())
	}
	return p.sql.script
}

// tables returns nil for a file that is checked without its project.
func (p *Pass) tables() hosted.Project {
	if p.Project.Files == nil {
		return nil
	}
	return p.Project.Files.Tables(p.engines.Spark, p.engines.Other).SeenFrom(p.Project.Files.PathOf(p.Path))
}

// Embedded reports whether the text is a part of a program or a notebook.
func (p *Pass) Embedded() bool { return p.host != nil }

func (p *Pass) sqlOptions() sql.Options {
	return sql.Options{Spark2: !p.From.AtLeast(spark.V(3, 0))}
}

// readSQL parses a text of SQL, and returns those of the rules that are to see it.
func (p *Pass) readSQL(rules []*Rule) (_ []*Rule, err error) {
	if len(rules) == 0 || !p.Embedded() && p.engines.Other.Match(p.Path) {
		return nil, nil
	}
	if !p.Embedded() && !p.engines.Spark.Match(p.Path) {
		if p.sql.evidence = sql.EvidenceOf(p.Path, p.Text); p.sql.evidence.Other != "" && !p.isLoadedBySpark() {
			p.sql.script = sql.New("")
			return slices.DeleteFunc(rules, func(rule *Rule) bool { return rule.ID != OtherEngineRule }), nil
		}
		p.sql.evidence.Other = ""
	}
	parse := sql.ParseInParts
	if p.sql.embedded != nil {
		parse = sql.Parse
	}
	script, err := parse(unsafe.String(unsafe.SliceData(p.Text), len(p.Text)), p.sqlOptions()) // nothing changes the text
	if err != nil {
		return nil, err
	}
	if p.sql.script = script; p.sql.embedded != nil {
		script.Borrowed, script.Host, script.Tables = p.sql.embedded.Borrowed, p.sql.embedded.Host, p.sql.embedded.Tables
	} else if tables := p.tables(); tables != nil {
		files := p.Project.Files
		script.Tables = func(name, database string) sql.Relation { // the project is read only once a type is needed
			return tables.Table(name, cmp.Or(database, files.DatabaseOf(files.PathOf(p.Path))))
		}
	}
	return rules, nil
}

// runOnSQL shows the rules a text of SQL, and a long one a part at a time.
func (p *Pass) runOnSQL(rules []*Rule) (err error) {
	script := p.sql.script
	var byPart [][]Finding
	for more := true; more; {
		for _, p.rule = range rules {
			p.rule.Run(p)
		}
		if script.IsWhole() {
			return nil
		}
		part := script.Part()
		inPart := slices.DeleteFunc(p.findings, func(f Finding) bool { return f.Span.Start < part.Start || f.Span.Start >= part.End })
		byPart, p.findings = append(byPart, slices.Clone(inPart)), inPart[:0]
		p.sql.earlierSettings = p.Settings()
		delete(p.shared, settingsKey)
		if more, err = script.NextPart(); err != nil {
			return err
		}
	}
	p.findings = slices.Concat(byPart...)
	p.withholdAcrossParts()
	return nil
}

// withholdAcrossParts takes any two values of one rule to meet, since no rule has seen all that leads from one to the other.
func (p *Pass) withholdAcrossParts() {
	keepsNewValue := leftByRule(p.findings)
	for i, f := range p.findings {
		if f.restoresValue() && keepsNewValue[f.Rule] {
			p.findings[i].needUnsafe("The fix would restore only some of the values in this long script.")
		}
	}
}

// finishSQL withdraws the fixes from a text whose strings may have been taken for code, and heeds its comments.
func (p *Pass) finishSQL() {
	script := p.sql.script
	p.sql.script, p.shared = nil, nil // its tree is far larger than the text
	if script.Damage != nil {
		p.damage++
	}
	isSparks := sync.OnceValue(p.isSparkSQL)
	for i := range p.findings {
		f := &p.findings[i]
		if script.Damage != nil {
			f.Fix = nil
		}
		if f.acts() && (!isSparks() || p.sql.embedded != nil && p.sql.embedded.IsGuessed(f.Span.Start)) {
			p.Doubt(f)
		}
		if f.hasSafeFix() && p.sql.embedded != nil && p.sql.embedded.IsLoose() {
			f.needUnsafe("The fix assumes that the rest of the query, and each other use of this text, agree with it.")
		}
		if f.Fix != nil && p.sql.embedded != nil && f.Fix.meant == nil {
			f.Fix.meant = &meaning{p.sql.reading, f.Fix.Edits}
		}
	}
	p.findings = suppress(p.Text, p.findings, func(offset int) bool {
		return p.Engine().Other != "" || len(sql.Within(script.Comments, edit.Span{Start: offset, End: offset + 1})) > 0
	})
}

// mayHostSQL reports whether a program must be parsed for the SQL in its strings.
func (c *Checker) mayHostSQL(p *Pass) bool {
	return p.Language.In(source.Code) && slices.ContainsFunc(c.Rules, func(rule *Rule) bool { return rule.Languages.In(source.SQL) }) &&
		(c.Exhaustive || hosted.MayHoldSQL(p.Text))
}

// hostedSQL returns the SQL in a program's strings.
func (p *Pass) hostedSQL() []*hosted.Embedded {
	return Shared(p, "hosted SQL", func() []*hosted.Embedded { return hosted.Strings(p.File, p.sqlOptions(), p.tables()) })
}

func (c *Checker) runHostedSQL(p *Pass, mustParse bool) error {
	file := p.outermost()
	for _, embedded := range p.hostedSQL() {
		inner := p.within(&embedded.Excerpt)
		inner.sql = sqlState{embedded: embedded, reading: len(file.readings)}
		file.readings = append(file.readings, embedded.Reading())
		if err := c.runWithin(inner, mustParse); err != nil {
			return err
		}
	}
	return nil
}
