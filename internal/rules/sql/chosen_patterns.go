package sqlrules

import (
	"slices"
	"strings"

	"sparklift/internal/lint"
	"sparklift/internal/search"
	"sparklift/internal/syntax/hosted"
	"sparklift/internal/syntax/sql"
)

// chosenPatterns returns the datetime patterns among which a program chooses as it runs. Each stands at the argument that takes it.
func (p *pass) chosenPatterns() (uses []patternUse) {
	if p.Code == nil {
		return nil
	}
	for _, call := range p.callsWithPattern() {
		argument := call.Arg(1).Bare()
		if !argument.Is(sql.Hole) {
			continue
		}
		for _, pattern := range hosted.StringsAt(p.outer.File, argument.Span) {
			if len(pattern) <= maxPattern && looksLikePattern(pattern) {
				literal := &sql.Node{Kind: sql.String, Name: pattern, Span: argument.Span}
				uses = append(uses, patternUse{call, literal, fieldsOf(pattern), isParser(call)})
			}
		}
	}
	return uses
}

// looksLikePattern tells a pattern from the names that a table of settings may hold beside it.
func looksLikePattern(text string) bool {
	letters := lettersOf(fieldsOf(text))
	hasUsualField := search.Has([]byte(text), "yy", "YY", "MM", "HH", "hh", "ww")
	return hasUsualField && strings.Trim(letters, "GyYMLwWDdFEuaHkKhmsSzZX") == ""
}

func checkChosenPattern(p *pass, use patternUse) {
	for _, f := range use.fields {
		if problem := f.judge(use.parsing).problem; problem != "" {
			p.report(finding{span: use.literal.Span, severity: lint.Warning, message: "this may be " + use.literal.Name + ", and " + problem})
			return
		}
	}
}

func checkChosenParsing(p *pass) {
	for _, use := range slices.CompactFunc(p.chosenPatterns(), func(a, b patternUse) bool { return a.call == b.call }) {
		if use.parsing && !p.FamilyOf(use.call.Arg(0)).Datetime() {
			p.report(finding{at: use.call, message: strictParsing})
		}
	}
}
