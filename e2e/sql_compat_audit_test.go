package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sparklift/internal/spark"
	"sparklift/internal/testenv"
)

// compatProbe is a line of fixtures/compat/probes.txt, for one format. The README beside it describes the lines.
type compatProbe struct {
	text, format string
	// harmedBy is the key of a setting that is no default because of this probe.
	harmedBy string
}

func compatProbes(t *testing.T) (probes []compatProbe) {
	var formats []string
	for line := range strings.Lines(string(testenv.ReadFixture(t, "compat/probes.txt"))) {
		if strings.HasPrefix(line, "==") {
			_, list, _ := strings.Cut(strings.TrimSpace(line), ": ")
			formats = strings.Split(list, " ")
		} else if key, text, isProbe := strings.Cut(line, "| "); isProbe && regexp.MustCompile(os.Getenv("PROBES")).MatchString(line) {
			for _, format := range formats {
				probes = append(probes, compatProbe{strings.TrimSpace(text), format, strings.TrimSpace(key)})
			}
		}
	}
	return probes
}

var probeTable = regexp.MustCompile(`TABLE\((.*?); (\w+ \w+)\)`)

func (p compatProbe) job(line string, conf map[string]string) sqlJob {
	format, table := p.format, "probed"
	if line == "2.4" && probeTable.MatchString(p.text) && (format == "iceberg" || format == "delta") {
		format = "parquet" // Spark 2 has no SQL for them
	}
	create := "CREATE TABLE § ($1, $2) USING " + format + " PARTITIONED BY (p)"
	if stored, isHive := strings.CutPrefix(format, "hive-"); isHive {
		create = "CREATE TABLE § ($1) PARTITIONED BY ($2) STORED AS " + strings.Replace(stored, "text", "textfile", 1)
	} else if format == "iceberg" {
		table, create = "ice.db.probed", "DROP TABLE IF EXISTS § ;; "+create
	}
	create = "SET hive.exec.dynamic.partition.mode=nonstrict ;; " + create
	text := strings.NewReplacer("§", table, "¤", format).Replace(probeTable.ReplaceAllString(p.text, create))
	return sqlJob{Steps: strings.Split(">>> from probe_helpers import * ;; "+text, " ;; "), Conf: conf}
}

// columnsOf gives each column's type, and its values.
func columnsOf(o *sqlOutcome) (columns []string) {
	for i, dataType := range o.Types {
		var values []string
		for _, row := range o.Rows {
			if row[i] == nil {
				values = append(values, "NULL")
			} else {
				values = append(values, fmt.Sprintf("%q", *row[i]))
			}
		}
		slices.Sort(values)
		columns = append(columns, dataType, strings.Join(values, ","))
	}
	return columns
}

// harmOf says how settings left a job worse off than the plain new Spark does, or "".
func harmOf(old, plain, with *sqlOutcome) string {
	was, without, now := columnsOf(old), columnsOf(plain), columnsOf(with)
	switch {
	case with.Error != "":
		if plain.Error == "" && old.Error == "" && slices.Equal(was, without) {
			return "a right result became an error"
		}
	case plain.Error != "":
		if old.Error != "" || !slices.Equal(was, now) {
			return "an error became a wrong result"
		}
	case len(was) == len(now) && len(without) == len(now):
		for i := range now {
			if now[i] != was[i] && now[i] != without[i] {
				return "the result is neither the old nor the plain one"
			}
		}
	case old.Error == "" && !slices.Equal(now, was) && !slices.Equal(now, without):
		return "the columns are neither the old nor the plain ones"
	}
	return ""
}

// probeOptions gives a Spark the formats, and the code that the probes call.
func probeOptions(t *testing.T, line string) []string {
	jar := filepath.Join(t.TempDir(), "probes.jar")
	testenv.Succeed(t, testenv.SparkOf(t, line).Scalac("-nowarn", "-d", jar, testenv.Fixture("compat/Probes.scala")))
	options := []string{"--py-files", testenv.Fixture("compat/probe_helpers.py"), "--driver-class-path", jar, "--driver-memory", "2g"}
	options = append(options, "--files", testenv.Fixture("compat/micros.parquet")+","+testenv.Fixture("compat/nanos.parquet"))
	if line == "2.4" {
		return append(options, "--jars", testenv.RuntimeJars(t, line, "avro", "delta"), "--conf", "spark.databricks.delta.snapshotPartitions=1")
	}
	return append(options, tableFormatOptions(t, line, "avro")...)
}

// TestCompatDoesNoHarm runs each probe on the old Spark, on the plain new one, and on that with the default settings.
// Each of the other settings must be seen to do harm, or it would belong among the defaults.
func TestCompatDoesNoHarm(t *testing.T) {
	testenv.Full(t)
	batches := map[string]*sqlBatch{"2.4": newSQLBatch(), "3.5": newSQLBatch(), "4.1": newSQLBatch()}
	probes, harmful := compatProbes(t), map[string]bool{}
	var claims []func()
	for _, p := range probes {
		run := func(line string, conf map[string]string) *sqlOutcome {
			return batches[line].add(line, p.job(line, conf))
		}
		for _, versions := range [][2]string{{"2.4", "3.5"}, {"2.4", "4.1"}, {"3.5", "4.1"}} {
			from, to := versions[0], versions[1]
			old, plain, with := run(from, nil), run(to, nil), run(to, compatFor(from, to))
			if p.harmedBy == "as on 3.5" && from == "2.4" && to == "4.1" {
				old = run("3.5", nil)
			}
			claims = append(claims, func() {
				if old.Error != "" && plain.Error != "" && from == "2.4" {
					t.Logf("fails on %s and %s: %s %s\n %s", from, to, p.format, p.text, old)
				}
				if harm := harmOf(old, plain, with); harm != "" {
					t.Errorf("%s to %s, %s: %s %s\n old   %s\n plain %s\n with  %s", from, to, harm, p.format, p.text, old, plain, with)
				}
			})
		}
		if choice, isChoice := spark.DefaultMigration().CompatSetting("spark.sql." + p.harmedBy); isChoice {
			old, plain, with := run("2.4", nil), run("3.5", nil), run("3.5", map[string]string{choice.Key: choice.Value})
			harmful[choice.Key] = false
			claims = append(claims, func() { harmful[choice.Key] = harmful[choice.Key] || harmOf(old, plain, with) != "" })
		}
	}
	for line, batch := range batches {
		batch.options[line] = probeOptions(t, line)
		batch.run(t)
	}
	for _, claim := range claims {
		claim()
	}
	for key, isHarmful := range harmful {
		if !isHarmful {
			t.Errorf("no probe shows harm from %s", key)
		}
	}
	t.Logf("%d probes", len(probes))
}

func TestEachHarmfulSettingHasAProbe(t *testing.T) {
	probes := string(testenv.ReadFixture(t, "compat/probes.txt"))
	for _, s := range spark.AllCompat(spark.DefaultMigration()) {
		if hasProbe := strings.Contains(probes, "\n"+strings.TrimPrefix(s.Key, "spark.sql.")+" | "); hasProbe == s.Default {
			t.Errorf("%s must either be a default or have a probe that shows its harm", s)
		}
	}
}
