package lint

import (
	"fmt"
	"slices"
	"sync"

	"sparklift/internal/edit"
	"sparklift/internal/project"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/hosted"
	"sparklift/internal/syntax/sql"
)

// Checker runs rules for one migration. It is safe for concurrent use.
type Checker struct {
	Rules     []*Rule
	Migration spark.Migration
	Project   Project
	Engines   Engines
	// Exhaustive runs every rule on every text, to test that Rule.Words hide nothing.
	Exhaustive bool

	filters sync.Map // filterKey to func() *ruleFilter
	// original is the checker that this one was made from, whose filters it uses.
	original *Checker
	// marks is set while files are fixed.
	marks *sync.Map
	// reach leads out of a file only while files are fixed. summarises marks a check that is made for another file's sake.
	reach      reach
	summarises bool
}

// Seeing returns the same checker for another state of the project's files.
func (c *Checker) Seeing(files *project.Files) *Checker {
	other := &Checker{Rules: c.Rules, Migration: c.Migration, Project: c.Project, Engines: c.Engines, Exhaustive: c.Exhaustive, original: c}
	other.Project.Files, other.marks, other.reach = files, c.marks, c.reach
	return other
}

// Check returns the findings in one file's content, and then those in what it takes from other files.
// Their spans are in the text that source.Decode gives.
func (c *Checker) Check(path string, data []byte) ([]Finding, error) {
	result, err := c.CheckFile(path, data)
	return result.Findings, err
}

// CheckFile is Check, and also says whether the file counts as checked, or was read only in part.
func (c *Checker) CheckFile(path string, data []byte) (Result, error) {
	if c.passesOver(path, data) {
		return Result{}, nil
	}
	text, _, err := source.Decode(data)
	if err != nil {
		return Result{}, err
	}
	checked, err := c.check(path, text, false)
	return resultOf(path, checked.findings, checked.flaw), err
}

// passesOver knows the descriptors that say nothing of Spark, and a build's programs in other languages.
func (c *Checker) passesOver(path string, data []byte) bool {
	isBuilds := source.LanguageOf(path) == source.Foreign && c.Project.IsBuildFile != nil && c.Project.IsBuildFile(path)
	return isBuilds || source.IsUnrelated(path, data)
}

func resultOf(path string, findings []Finding, flaw string) Result {
	if flaw != "" {
		return Result{Findings: findings, Skipped: []Problem{{Path: path, Message: flaw}}}
	}
	return Result{Files: 1, Findings: findings}
}

// checked is what one look at a file gives.
type checked struct {
	findings []Finding
	// damage counts the places that do not parse.
	damage    int
	readings  []hosted.Reading
	options   sql.Options
	newValues newValues
	// flaw says why a descriptor was read only in part.
	flaw string
}

// check reads a file as one for its own build's Spark. With mustParse it counts damage even if no rule applies.
func (c *Checker) check(path string, data []byte, mustParse bool) (checked, error) {
	oldest, newest := c.Migration, c.Migration
	if first, last := c.Project.SparksAt(path); !first.IsZero() {
		oldest.From, newest.From = first, last
	}
	result, err := c.checkFor(oldest, path, data, mustParse)
	c.noteIfSuperseded(path, result.findings)
	c.withholdWhereSparkStays(path, result.findings)
	c.withholdAcrossViews(path, result.findings)
	hasFix := slices.ContainsFunc(result.findings, func(f Finding) bool { return f.Fix != nil })
	if err != nil || !hasFix || oldest.From.Line() == newest.From.Line() {
		return result, err
	}
	later, err := c.checkFor(newest, path, data, false)
	keepCommonFixes(result.findings, later.findings, oldest.From)
	return result, err
}

// keepCommonFixes is for a build that allows several Sparks. A fix that only the oldest calls for may undo what the others give.
func keepCommonFixes(findings, onNewest []Finding, oldest spark.Version) {
	type key struct {
		edit.Span
		path, rule string
	}
	common := map[key]bool{}
	for _, f := range onNewest {
		common[key{f.Span, f.Path, f.Rule}] = f.Fix != nil
	}
	for i, f := range findings {
		if f.hasSafeFix() && !common[key{f.Span, f.Path, f.Rule}] {
			findings[i].needUnsafe("The builds leave this code's Spark open, and the fix assumes " + oldest.Line().String() + ".")
		}
	}
}

func (c *Checker) checkFor(m spark.Migration, path string, data []byte, mustParse bool) (result checked, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			result, err = checked{}, fmt.Errorf("internal error, please report it with this file: %v", cause)
		}
	}()
	p := &Pass{Migration: m, Project: c.Project, Path: path, Language: source.Detect(path, data), Text: data, engines: &c.Engines}
	p.marks, p.chosen = c.marks, c.Rules
	if c.Project.Files != nil {
		var giveBack func()
		p.workspace, giveBack = c.Project.Files.Borrow()
		defer giveBack()
	}
	if err := c.runFile(p, mustParse); err != nil {
		return checked{}, err
	}
	result = checked{findings: p.locateFindings(), damage: p.damage, readings: p.readings, options: p.sqlOptions(), newValues: p.newValues}
	if p.document != nil {
		result.flaw = p.document.Flaw
	}
	return result, nil
}

func (c *Checker) run(p *Pass, mustParse bool) (err error) {
	p.readDocument()
	rules, hostsSQL := c.rulesFor(p), c.mayHostSQL(p)
	if c.summarises { // only the rules about SQL report values
		rules = slices.DeleteFunc(slices.Clone(rules), func(rule *Rule) bool { return !rule.Languages.In(source.SQL) })
	}
	isNeeded := len(rules) > 0 || hostsSQL || mustParse || p.mayHoldInnerTexts()
	if p.Language == source.SQL {
		if rules, err = p.readSQL(rules); len(rules) == 0 {
			return err
		}
	}
	if p.Language.In(source.Code) && isNeeded {
		if p.File, err = syntax.Parse(p.Language, p.Text); err != nil {
			return err
		}
		defer p.File.Release()
		if p.workspace != nil {
			p.workspace.Join(p.File, c.Project.Files.PathOf(p.Path))
		}
		p.damage, p.File.Interactive = p.damage+len(p.File.Damage), p.inNotebook
	}
	if p.Language == source.Shell && isNeeded {
		if p.Script, err = syntax.ParseShell(p.Text); err != nil {
			return err
		}
		if p.Script.Damaged {
			p.damage++
		}
	}
	if err := p.runRules(rules); err != nil {
		return err
	}
	if hostsSQL {
		if err := c.runHostedSQL(p, mustParse); err != nil {
			return err
		}
	}
	if err := c.runInnerTexts(p, mustParse); err != nil {
		return err
	}
	if c.summarises && c.Project.Files.Excluded.Match(p.Path) { // none of its values will be restored
		for i := range p.findings {
			p.findings[i].Fix = nil
		}
	}
	if p.Language == source.SQL {
		p.finishSQL()
		return nil
	}
	if p.File == nil {
		p.findings = Suppress(p.Text, p.findings)
		return nil
	}
	c.withholdMixedValues(p)
	p.findings = suppressInCode(p.File, p.findings)
	return nil
}

func (p *Pass) runRules(rules []*Rule) error {
	if p.Language == source.SQL {
		return p.runOnSQL(rules)
	}
	for _, p.rule = range rules {
		p.rule.Run(p)
	}
	return nil
}
