package sqlrules

import (
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/sql"
)

// silentTags are those of Jinja and dbt that bring no text from elsewhere.
const silentTags = "if elif else for set do with import from macro raw snapshot test materialization"

func (p *pass) tagName(tag edit.Span) string {
	if words := strings.FieldsFunc(p.Source(tag), isNoWordRune); len(words) > 0 {
		return words[0]
	}
	return ""
}

// mayTakeClauseFromTag reports whether a tag such as include stands in a SELECT, or right after it.
func (p *pass) mayTakeClauseFromTag(block *sql.Node) bool {
	reach := edit.Span{Start: block.Start, End: len(p.Text)}
	if after := p.TokensIn(edit.Span{Start: block.End, End: len(p.Text)}); len(after) > 0 {
		reach.End = after[0].Start
	}
	return slices.ContainsFunc(sql.Within(p.Tags, reach), func(tag edit.Span) bool {
		return !syntax.IsOneOf(strings.TrimPrefix(p.tagName(tag), "end"), silentTags)
	})
}

// isInTemplatesPiece reports whether n is in a macro or a captured text that does not hold its SELECT, and so goes into any.
func (p *pass) isInTemplatesPiece(n *sql.Node) bool {
	for _, tag := range slices.Backward(sql.Within(p.Tags, edit.Span{End: n.Start})) {
		switch name := p.tagName(tag); {
		case name == "endmacro" || name == "endset":
			return false
		case name == "macro" || name == "set" && !strings.Contains(p.Source(tag), "="):
			selection := n.Block().Find("select")
			return selection == nil || selection.Start < tag.Start
		}
	}
	return false
}
