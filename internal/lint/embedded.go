package lint

import (
	"maps"
	"slices"

	"sparklift/internal/edit"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax/hosted"
	"sparklift/internal/syntax/sql"
)

// Engines settles which files of SQL are written for Spark. Evidence in the file decides about the rest.
type Engines struct {
	Spark, Other source.Globs
}

// OtherEngineRule is the rule that reports a file which was taken for another engine's.
const OtherEngineRule = "sql-other-engine"

// sqlState is what a Pass keeps about SQL.
type sqlState struct {
	script *sql.Script
	// evidence is set for a file of SQL; SQL in a program or a notebook is Spark's.
	evidence *sql.Evidence
	// host is the pass that holds this text; borrowed and settings are what a program lends to the SQL in it.
	host     *Pass
	borrowed []sql.Borrowed
	settings map[string]string
}

// SQL returns the parsed text of source.SQL, or the Column expressions of source.Code.
func (p *Pass) SQL() *sql.Script {
	if p.sql.script == nil {
		p.sql.script = hosted.Columns(p.File)
	}
	return p.sql.script
}

// Embedded reports whether the text is a part of a program or a notebook.
func (p *Pass) Embedded() bool { return p.sql.host != nil }

// Engine returns what shows which engine the SQL is for.
func (p *Pass) Engine() sql.Evidence {
	if p.sql.evidence == nil {
		return sql.Evidence{Spark: true}
	}
	return *p.sql.evidence
}

func (c *Checker) sqlOptions() sql.Options {
	return sql.Options{Spark2: !c.Migration.From.AtLeast(spark.V(3, 0))}
}

// readSQL parses a text of SQL, and returns those of the rules that are to see it.
func (c *Checker) readSQL(p *Pass, rules []*Rule) (_ []*Rule, err error) {
	if len(rules) == 0 || p.sql.host == nil && c.Engines.Other.Match(p.Path) {
		return nil, nil
	}
	if p.sql.host == nil && !c.Engines.Spark.Match(p.Path) {
		evidence := sql.EvidenceOf(p.Path, p.Text)
		if p.sql.evidence = &evidence; evidence.Other != "" {
			p.sql.script = sql.New("")
			return slices.DeleteFunc(rules, func(rule *Rule) bool { return rule.ID != OtherEngineRule }), nil
		}
	}
	script, err := sql.Parse(string(p.Text), c.sqlOptions())
	if err != nil {
		return nil, err
	}
	if p.sql.script = script; p.sql.host != nil {
		script.Borrowed = p.sql.host.sql.borrowed
		maps.Copy(script.Settings, p.sql.host.sql.settings)
	}
	if script.Damage != nil {
		p.damage++
	}
	return rules, nil
}

// finishSQL withdraws the fixes from a text whose strings may have been taken for code, and heeds its comments.
func (p *Pass) finishSQL() {
	script := p.sql.script
	p.sql.script, p.shared = nil, nil // its tree is far larger than the text
	for i := range p.findings {
		if script.Damage != nil {
			p.findings[i].Fix = nil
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

func (c *Checker) runHostedSQL(p *Pass, mustParse bool) error {
	for _, embedded := range hosted.Strings(p.File, c.sqlOptions()) {
		if p.sql.borrowed = embedded.Borrowed; p.sql.settings == nil {
			p.sql.settings = hosted.Settings(p.File)
		}
		if err := c.runWithin(p, &embedded.Excerpt, mustParse); err != nil {
			return err
		}
	}
	return nil
}
