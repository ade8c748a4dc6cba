package rules

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/testenv"
)

// TestMeasuredCases scores the rules on fixtures/api, whose files were compiled or run on three Sparks.
func TestMeasuredCases(t *testing.T) {
	dir := filepath.Join(testenv.Root(), "fixtures", "api")
	list, err := os.ReadFile(filepath.Join(dir, "cases.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	var broken, missed []string
	for line := range strings.Lines(string(list)) {
		var c struct {
			File     string
			From, To spark.Version
			Lines    []int
		}
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		data, err := os.ReadFile(filepath.Join(dir, c.File))
		if err != nil {
			t.Fatal(err)
		}
		findings, err := (&lint.Checker{Rules: All(), Migration: spark.Migration{From: c.From, To: c.To}}).Check(c.File, data)
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range findings {
			if len(c.Lines) == 0 && f.Severity == lint.Error {
				t.Errorf("%s works, but line %d has the error: %s", c.File, f.Line, f.Message)
			}
		}
		if len(c.Lines) == 0 {
			continue
		}
		broken = append(broken, c.File)
		if !slices.ContainsFunc(findings, func(f lint.Finding) bool {
			return f.Severity != lint.Note && slices.ContainsFunc(c.Lines, func(line int) bool { return f.Line <= line && line <= f.EndLine })
		}) {
			missed = append(missed, c.File)
		}
	}
	// Both are reported, on another line: p028 where the row is unpacked, p042 further down in its import.
	if want := []string{"cases/python/p028.py", "cases/python/p042.py"}; !slices.Equal(missed, want) {
		t.Errorf("of %d broken cases, these have no finding on the failing line: %v", len(broken), missed)
	}
}

// TestWordsHideNothing runs every rule on every fixture, and on the tree that SPARKLIFT_CORPUS names, with and without the filter.
func TestWordsHideNothing(t *testing.T) {
	roots := append(filepath.SplitList(os.Getenv("SPARKLIFT_CORPUS")), filepath.Join(testenv.Root(), "fixtures"))
	for _, to := range []spark.Version{spark.V(3, 0), spark.V(3, 5), spark.NewestRelease().Newest} {
		migration := spark.Migration{From: spark.V(2, 4), To: to}
		filtered := &lint.Checker{Rules: All(), Migration: migration}
		exhaustive := &lint.Checker{Rules: All(), Migration: migration, Exhaustive: true}
		for entry := range (source.Walker{Want: source.IsSource}).Walk(roots...) {
			data, _ := os.ReadFile(entry.Path)
			got, _ := filtered.Check(entry.Path, data)
			want, err := exhaustive.Check(entry.Path, data)
			if err != nil && strings.Contains(err.Error(), "internal error") {
				t.Errorf("%s: %v", entry.Path, err)
			}
			for _, f := range want {
				if !slices.ContainsFunc(got, func(other lint.Finding) bool { return reflect.DeepEqual(f, other) }) {
					t.Errorf("to %s, the filter hides %s:%d: %s: %s", to, f.Path, f.Line, f.Rule, f.Message)
				}
			}
		}
	}
}
