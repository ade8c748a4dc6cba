package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sparklift/internal/lint"
	"sparklift/internal/testenv"
)

// survey looks for what changed between two real Sparks, and that nothing reports. fixtures/survey/README.md describes it.
type survey struct {
	*testing.T
	from, to string
	seed     uint64
	// explained holds the patterns of explained.txt.
	explained []*regexp.Regexp
}

func TestSurvey(t *testing.T) {
	if os.Getenv("SURVEY") == "" {
		t.Skip("make survey runs this")
	}
	seed, _ := strconv.ParseUint(os.Getenv("SEED"), 10, 64)
	var explained []*regexp.Regexp
	for line := range strings.Lines(string(testenv.ReadFixture(t, "survey/explained.txt"))) {
		if pattern, isPattern := strings.CutPrefix(strings.TrimRight(line, "\n"), "  "); isPattern {
			explained = append(explained, regexp.MustCompile(pattern))
		}
	}
	lines := strings.Fields(os.Getenv("SURVEY"))
	for i := range lines[1:] {
		t.Run(lines[i]+" to "+lines[i+1], func(t *testing.T) {
			s := survey{t, lines[i], lines[i+1], seed, explained}
			s.compareDefaults()
			s.compareResults()
		})
	}
}

// run keeps each batch's outcomes under bin, so that a second survey after a new rule starts no Spark.
func (s survey) run(line string, conf map[string]string, cases []surveyCase) (outcomes []*sqlOutcome) {
	kept := filepath.Join(testenv.Root(), "bin", "survey", fmt.Sprintf("%s-%.8x", line, sha256.Sum256(fmt.Append(nil, conf, cases))))
	if text, err := os.ReadFile(kept); err == nil && json.Unmarshal(text, &outcomes) == nil {
		return outcomes
	}
	batch := newSQLBatch()
	helpers := testenv.Fixture("compat/probe_helpers.py") + "," + testenv.Fixture("survey/survey_helpers.py")
	batch.options[line] = []string{"--py-files", helpers, "--driver-memory", "2g"}
	for _, c := range cases {
		job := sqlJob{Steps: []string{">>> from survey_helpers import *", c.text}, Conf: conf, SharesSession: true}
		outcomes = append(outcomes, batch.add(line, job))
	}
	batch.run(s.T)
	text, _ := json.Marshal(outcomes)
	if os.MkdirAll(filepath.Dir(kept), 0o777) != nil || os.WriteFile(kept, text, 0o666) != nil {
		s.Log("the outcomes are not kept")
	}
	return outcomes
}

func (s survey) rowsOf(line, step string) [][]*string {
	outcome := s.run(line, nil, []surveyCase{{text: step}})[0]
	if outcome.Error != "" {
		s.Fatal(step, outcome)
	}
	return outcome.Rows
}

// requireExplained fails unless explained.txt has a pattern for a difference.
func (s survey) requireExplained(difference string) {
	if !slices.ContainsFunc(s.explained, func(pattern *regexp.Regexp) bool { return pattern.MatchString(difference) }) {
		s.Cleanup(func() { s.Error(difference) }) // a test that has failed starts no further Spark
	}
}

func (s survey) compareDefaults() {
	old, compat, changed := map[string]string{}, compatFor(s.from, s.to), 0
	for _, row := range s.rowsOf(s.from, ">>> defaults(spark)") {
		old[*row[0]] = *row[1]
	}
	for _, row := range s.rowsOf(s.to, ">>> defaults(spark)") {
		key, value := *row[0], *row[1]
		if was, existed := old[key]; existed && !strings.EqualFold(was, value) && !isSameAmount(was, value) {
			if changed++; compat[key] == "" {
				s.requireExplained(fmt.Sprintf("default %s: %s => %s", key, was, value))
			}
		}
	}
	s.Logf("%d defaults changed", changed)
}

// isSameAmount knows that later Sparks print the unit of a default.
func isSameAmount(was, now string) bool { return now == was+"b" || now == was+"ms" }

// callsOfEachFunction first asks the old Spark how many arguments each of its functions takes.
func (s survey) callsOfEachFunction(values surveyValues) (cases []surveyCase) {
	const mostArguments = 4
	var probes []surveyCase
	for _, row := range s.rowsOf(s.from, "SHOW FUNCTIONS") {
		if name := *row[0]; isSurveyed(name) {
			for arity := range mostArguments + 1 {
				probes = append(probes, surveyCall(name, slices.Repeat([]string{"NULL"}, arity)))
			}
		}
	}
	arities := map[string][]int{}
	for i, outcome := range s.run(s.from, nil, probes) {
		if name := probes[i].subject; !refusesArity.MatchString(outcome.Error) && len(arities[name]) < 3 {
			arities[name] = append(arities[name], i%(mostArguments+1))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(arities)) {
		cases = append(cases, values.calls(s.seed, name, arities[name])...)
	}
	return cases
}

var (
	refusesArity = regexp.MustCompile(`Invalid number of arguments|WRONG_NUM_ARGS|Invalid arguments for|ParseException|PARSE_SYNTAX`)
	// These vary by themselves, call into the JVM, or can fill its memory.
	isLeftOut = regexp.MustCompile(`\W|^(current_|input_file|session_user|user$|version|now$|localtimestamp|curdate|unix_timestamp$|` +
		`uuid|rand|uniform|shuffle|monotonically|spark_partition|reflect|java_method|try_reflect|aes_|try_aes|count_min|` +
		`repeat$|array_repeat|space$|sequence$|[lr]pad$|stack$|format_number|array_insert|bitmap_|hll_|theta_|kll_)`).MatchString
)

func isSurveyed(function string) bool { return !isLeftOut(function) }

func (s survey) compareResults() {
	values := readSurveyValues(s)
	all := slices.Concat(s.callsOfEachFunction(values), values.castsAndOperators(s.seed), values.readsAndWrites(s.seed))
	var working []surveyCase
	var before []*sqlOutcome
	for i, outcome := range s.run(s.from, nil, all) {
		if outcome.Error == "" && !slices.Contains(working, all[i]) {
			working, before = append(working, all[i]), append(before, outcome)
		}
	}
	var changed []sqlCase
	for i, after := range s.run(s.to, compatFor(s.from, s.to), working) {
		if after.String() != before[i].String() {
			difference := fmt.Sprintf("%s: %s: %s => %s", working[i].subject, working[i].text, before[i], after)
			changed = append(changed, sqlCase{ID: strings.ReplaceAll(difference, "\n", " "), From: s.from, To: s.to, SQL: working[i].text})
		}
	}
	reported := 0
	findings, _ := liftSQL(s.T, changed, plainSQL, "check")
	for i, c := range changed {
		if slices.ContainsFunc(findings[i], func(f lint.Finding) bool { return !strings.HasPrefix(f.Rule, "sql-") }) {
			reported++
		} else {
			s.requireExplained(c.ID)
		}
	}
	s.Logf("%d cases run on the old Spark; %d differ under the default settings, and %d of those have a finding",
		len(working), len(changed), reported)
}
