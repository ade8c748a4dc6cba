package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sparklift/internal/lint"
	"sparklift/internal/testenv"
)

// sqlCase is a line of fixtures/sql/cases.jsonl or variants.txt; their README describes both.
type sqlCase struct {
	ID, From, To, Needs string
	Changed             bool
	Setup, Observe      []string
	SQL                 string
	OldBug              bool `json:"rewrite_keeps_old_bug"`
	Results             map[string]sqlOutcome
	// want is a variant's highest severity, and the kind of its fix.
	want string
}

const stepSeparator = "\n;\n"

func recordedSQLCases(t *testing.T) (cases []sqlCase) {
	for line := range strings.Lines(string(testenv.ReadFixture(t, "sql/cases.jsonl"))) {
		var c sqlCase
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}

func sqlVariants(t *testing.T) (cases []sqlCase) {
	var from, to string
	views := map[string]string{}
	for i, line := range strings.Split(string(testenv.ReadFixture(t, "sql/variants.txt")), "\n") {
		want, text, _ := strings.Cut(line, "|")
		switch want = strings.TrimSpace(want); {
		case strings.HasPrefix(line, "=="):
			from, to, _ = strings.Cut(strings.Trim(line, "= "), " to ")
		case strings.HasPrefix(line, "view "):
			views[want[len("view "):]] = "CREATE TEMPORARY VIEW " + want[len("view "):] + " AS SELECT * FROM VALUES" + text
		case text != "":
			c := sqlCase{ID: fmt.Sprint("line", i+1), From: from, To: to, want: want}
			c.SQL = strings.NewReplacer(" ;; ", stepSeparator, "⏎", "\n").Replace(strings.TrimSpace(text))
			for name, create := range views {
				if strings.Contains(c.SQL, "@"+name) { // its types are in view
					c.SQL = create + stepSeparator + strings.ReplaceAll(c.SQL, "@"+name, name)
				} else if strings.Contains(c.SQL, name) {
					c.Setup = append(c.Setup, create)
				}
			}
			slices.Sort(c.Setup)
			cases = append(cases, c)
		}
	}
	return cases
}

// host writes SQL into a kind of file, and reads it back.
type host struct {
	extension string
	wrap      func(sql string) string
	unwrap    func(file string) string
}

var plainSQL = host{".sql", func(sql string) string { return sql }, func(file string) string { return file }}

func between(before, after, extension string, escape, unescape func(string) string) host {
	return host{
		extension, func(sql string) string { return before + escape(sql) + after },
		func(file string) string { return unescape(strings.TrimSuffix(strings.TrimPrefix(file, before), after)) },
	}
}

func sqlHosts() []host {
	quoted := func(sql string) string { return strconv.Quote(sql) }
	unquoted := func(text string) string { sql, _ := strconv.Unquote(text); return sql }
	swap := func(pairs ...string) (escape, unescape func(string) string) {
		back := slices.Clone(pairs)
		slices.Reverse(back)
		return strings.NewReplacer(pairs...).Replace, strings.NewReplacer(back...).Replace
	}
	margin, unmargin := swap("\n", "\n    |", `\`, `\\`, "$", "$$")
	braces, unbraces := swap(`\`, `\\`, "{", "{{", "}", "}}", "'", `\'`, "\n", `\n`)
	percent, unpercent := swap(`\`, `\\`, "%", "%%")
	block, unblock := swap(`\`, `\\`)
	return []host{
		between("object J { def run(spark: SparkSession) = spark.sql(", ") }\n", ".scala", quoted, unquoted),
		between("object J {\n  val q = s\"\"\"", "\n\"\"\".stripMargin\n  println(q)\n  spark.sql(q)\n}\n", ".scala", margin, unmargin),
		between("class J { void run(SparkSession spark) { String q = \"\" + ", "; spark.sql(q); } }\n", ".java", quoted, unquoted),
		between("class J { void run(SparkSession spark) { spark.sql(\"\"\"\n", "\n\"\"\"); } }\n", ".java", block, unblock),
		between("spark.sql(f'", "')\n", ".py", braces, unbraces),
		between("q = '/* {} */ ", "'\nspark.sql(q.format(tag))\n", ".py", braces, unbraces),
		between("def run(self):\n    return self.spark.sql(\"\"\"/* %s */ ", "\n\"\"\" % tag)\n", ".py", percent, unpercent),
	}
}

var madeView = regexp.MustCompile(`(?i) VIEW \w+`)

// liftSQL runs the real command on a folder of cases, and returns each one's findings and text afterwards.
func liftSQL(t *testing.T, cases []sqlCase, h host, args ...string) (findings [][]lint.Finding, texts []string) {
	findings, texts = make([][]lint.Finding, len(cases)), make([]string, len(cases))
	// Cases share a project only if they make the same views. One that only reads a view would be a part of its maker's job.
	type folder struct{ from, to, views string }
	byFolder := map[folder][]int{}
	for i, c := range cases {
		in := folder{c.From, c.To, strings.Join(madeView.FindAllString(c.SQL, -1), ",")}
		byFolder[in] = append(byFolder[in], i)
	}
	for in, indexes := range byFolder {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "sparklift.toml"), []byte("[check]\nspark_sql = [\"*\"]\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		for _, i := range indexes {
			if err := os.WriteFile(filepath.Join(dir, strconv.Itoa(i)+h.extension), []byte(h.wrap(cases[i].SQL)), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		var result struct {
			Findings []lint.Finding
			Problems []lint.Problem
		}
		cmd := exec.Command("sparklift", slices.Concat(args, []string{"--format", "json", "--from", in.from, "--to", in.to})...)
		var out bytes.Buffer
		cmd.Dir, cmd.Stdout = dir, &out
		if _ = cmd.Run(); json.Unmarshal(out.Bytes(), &result) != nil || len(result.Problems) > 0 {
			t.Fatalf("%v: %v", args, result.Problems)
		}
		for _, f := range result.Findings {
			i, _ := strconv.Atoi(strings.TrimSuffix(f.Path, h.extension))
			findings[i] = append(findings[i], f)
		}
		for _, i := range indexes {
			data, _ := os.ReadFile(filepath.Join(dir, strconv.Itoa(i)+h.extension))
			texts[i] = h.unwrap(string(data))
		}
	}
	return findings, texts
}

func worstOf(findings []lint.Finding) string {
	for _, severity := range []lint.Severity{lint.Error, lint.Warning, lint.Note} {
		if slices.ContainsFunc(findings, func(f lint.Finding) bool { return f.Severity == severity }) {
			return string(severity)
		}
	}
	return "none"
}

func isLoud(findings []lint.Finding) bool {
	return worstOf(findings) == "error" || worstOf(findings) == "warning"
}

func TestSQLCasesAreReported(t *testing.T) {
	cases := recordedSQLCases(t)
	findings, _ := liftSQL(t, cases, plainSQL, "check")
	var byText, found int
	for i, c := range cases {
		switch {
		case !c.Changed && isLoud(findings[i]):
			t.Errorf("%s does not change, but: %s", c.ID, findings[i][0].Message)
		case worstOf(findings[i]) == "error" && c.Results[c.To].Error == "":
			t.Errorf("%s does not fail, but has an error", c.ID)
		case c.Needs == "text":
			if byText++; isLoud(findings[i]) {
				found++
			}
		}
	}
	if t.Logf("%d of the %d cases that the text alone shows are warnings or errors", found, byText); found*100 < byText*95 {
		t.Error("that is under 95%")
	}
}

func TestSQLVariantsAreReported(t *testing.T) {
	cases := sqlVariants(t)
	findings, _ := liftSQL(t, cases, plainSQL, "check")
	_, safe := liftSQL(t, cases, plainSQL, "fix", "--drop-old")
	_, unsafe := liftSQL(t, cases, plainSQL, "fix", "--drop-old", "--unsafe")
	for i, c := range cases {
		got := worstOf(findings[i])
		if safe[i] != c.SQL {
			got += " fix"
		} else if unsafe[i] != c.SQL {
			got += " unsafe"
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q: %s", c.ID, got, c.want, c.SQL[max(0, strings.LastIndex(c.SQL, stepSeparator)):])
		}
	}
}

func TestSQLInStringsIsTreatedAsInFiles(t *testing.T) {
	cases := slices.Concat(recordedSQLCases(t), sqlVariants(t))
	rulesOf := func(findings []lint.Finding) (rules []string) {
		for _, f := range findings {
			rules = append(rules, f.Rule)
		}
		return rules
	}
	want, _ := liftSQL(t, cases, plainSQL, "check")
	_, wantFixed := liftSQL(t, cases, plainSQL, "fix", "--drop-old", "--unsafe")
	for _, h := range sqlHosts() {
		got, _ := liftSQL(t, cases, h, "check")
		_, fixed := liftSQL(t, cases, h, "fix", "--drop-old", "--unsafe")
		for i, c := range cases {
			if !slices.Equal(rulesOf(got[i]), rulesOf(want[i])) {
				t.Errorf("%s: got %v, want %v", h.wrap(c.SQL), rulesOf(got[i]), rulesOf(want[i]))
			} else if fixed[i] != wantFixed[i] && !strings.HasPrefix(c.SQL, "SET") {
				t.Errorf("%s: got\n%s\nwant\n%s", h.wrap(c.SQL), fixed[i], wantFixed[i])
			}
		}
	}
}

func TestRewrittenSQLIsLeftAlone(t *testing.T) {
	cases := slices.Concat(recordedSQLCases(t), sqlVariants(t))
	before, _ := liftSQL(t, cases, plainSQL, "check")
	left, fixed := liftSQL(t, cases, plainSQL, "fix", "--drop-old", "--unsafe")
	for i, c := range cases {
		if c.OldBug && fixed[i] != c.SQL {
			t.Errorf("%s keeps an old fault, and was rewritten to %s", c.ID, fixed[i])
		}
		allFixable := !slices.ContainsFunc(before[i], func(f lint.Finding) bool { return f.Fix == nil && f.Severity != lint.Note })
		if allFixable && isLoud(left[i]) || slices.ContainsFunc(left[i], func(f lint.Finding) bool { return f.Fix != nil && !f.Fix.OnRequest }) {
			t.Errorf("%s is reported again: %s", c.ID, fixed[i])
		}
	}
	// What is on Spark 3.5 already stays as it is, unless it fails there.
	current := slices.DeleteFunc(recordedSQLCases(t), func(c sqlCase) bool { return c.Results["3.5"].Error != "" })
	for i := range current {
		current[i].From, current[i].To = "3.5", "3.5"
	}
	left, fixed = liftSQL(t, current, plainSQL, "fix", "--drop-old", "--unsafe")
	for i, c := range current {
		if fixed[i] != c.SQL || isLoud(left[i]) {
			t.Errorf("%s on 3.5: %s %v", c.ID, fixed[i], left[i])
		}
	}
}
