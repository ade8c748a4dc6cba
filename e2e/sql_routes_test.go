package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"sparklift/internal/testenv"
)

var wantedFinding = regexp.MustCompile(`(?://|#) want (.+)`)

// monthEndsIn runs a command on a project, and describes its findings about add_months as the comments of routes.txtar do.
func monthEndsIn(t *testing.T, dir, command string) (found []string) {
	cmd := exec.Command("sparklift", command, "--from", "2.4", "--format", "json")
	cmd.Dir = dir
	out, _ := cmd.Output() // its status follows from the findings
	var result struct {
		Findings []struct {
			Path, Rule, Severity string
			Line                 int
			Unproven             bool
			Fix                  *struct{ Safe bool }
		}
		Problems []any
	}
	if err := json.Unmarshal(out, &result); err != nil || len(result.Problems) > 0 {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, f := range result.Findings {
		description := fmt.Sprintf("%s:%d %s", f.Path, f.Line, f.Severity)
		switch {
		case f.Unproven:
			description += " unproven"
		case f.Fix != nil && f.Fix.Safe:
			description += " fix"
		case f.Fix != nil:
			description += " unsafe-fix"
		}
		if f.Rule == "month-end" {
			found = append(found, description)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func TestSQLIsFollowedToSpark(t *testing.T) {
	root, wanted := t.TempDir(), map[string][]string{}
	archive := txtar.Parse(testenv.ReadFixture(t, "sql/routes.txtar"))
	if err := txtar.Write(archive, root); err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		project, name, _ := strings.Cut(file.Name, "/")
		want := wanted[project]
		for i, line := range strings.Split(string(file.Data), "\n") {
			if comment := wantedFinding.FindStringSubmatch(line); comment != nil {
				want = append(want, fmt.Sprintf("%s:%d %s", name, i+1, comment[1]))
			}
		}
		wanted[project] = want
	}
	for project, want := range wanted {
		t.Run(project, func(t *testing.T) {
			dir := filepath.Join(root, project)
			if err := os.Mkdir(filepath.Join(dir, ".git"), 0o777); err != nil {
				t.Fatal(err)
			}
			slices.Sort(want)
			if got := monthEndsIn(t, dir, "check"); !slices.Equal(got, want) {
				t.Errorf("check: got %q, want %q", got, want)
			}
			left := slices.DeleteFunc(want, func(finding string) bool { return strings.HasSuffix(finding, " fix") })
			if got := monthEndsIn(t, dir, "fix"); !slices.Equal(got, left) {
				t.Errorf("after fix: got %q, want %q", got, left)
			}
		})
	}
}
