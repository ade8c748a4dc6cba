package rules

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sparklift/internal/testenv"
)

func TestRulesPageIsCurrent(t *testing.T) {
	var page strings.Builder
	page.WriteString("# Rules\n\n`sparklift explain RULE` prints the same text. The severity is the usual one; a finding may have another.\n" +
		"This page is written by `UPDATE=1 go test ./internal/rules`.\n\n| Rule | Severity | Finds |\n| --- | --- | --- |\n")
	for _, rule := range All() {
		fmt.Fprintf(&page, "| [%s](#%s) | %s | %s |\n", rule.ID, rule.ID, rule.Severity, strings.ReplaceAll(rule.Summary, "|", `\|`))
		if rule.Summary == "" || rule.Doc == "" || rule.Severity == "" {
			t.Errorf("%s lacks a summary, a doc or a severity", rule.ID)
		}
	}
	for _, rule := range All() {
		fmt.Fprintf(&page, "\n## %s\n\n%s.\n\n%s\n", rule.ID, strings.TrimSuffix(rule.Summary, "."), strings.TrimSpace(rule.Doc))
	}
	path := filepath.Join(testenv.Root(), "docs", "rules.md")
	if os.Getenv("UPDATE") != "" {
		if err := os.WriteFile(path, []byte(page.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if written, _ := os.ReadFile(path); string(written) != page.String() {
		t.Error("docs/rules.md is out of date; run UPDATE=1 go test ./internal/rules -run RulesPage")
	}
}
