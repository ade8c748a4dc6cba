//go:build bench

package bench

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"sparklift/internal/testenv"
)

// comparedFolder returns an output that a real Spark wrote: 2.4 the old one, and 3.5 each other variant.
// With SPARKLIFT_BENCH_DATA they are kept in that folder for the next run.
func comparedFolder(t *testing.T, dir, shape string, rows int, variant string) string {
	dir = cmp.Or(os.Getenv("SPARKLIFT_BENCH_DATA"), dir)
	folder, line := filepath.Join(dir, fmt.Sprintf("%s-%d-%s", shape, rows, variant)), "3.5"
	if _, err := os.Stat(filepath.Join(folder, "_SUCCESS")); err == nil {
		return folder
	}
	if variant == "old" {
		line = "2.4"
	}
	cmd := testenv.SparkOf(t, line).Submit("--master", "local[2]", "--driver-memory", "2g", "--conf", "spark.ui.enabled=false",
		filepath.Join(testenv.Root(), "bench", "testdata", "compare_write.py"), dir, fmt.Sprintf("%s:%d:%s", shape, rows, variant))
	cmd.Dir, cmd.Env = t.TempDir(), append(cmd.Env, "SPARK_SUBMIT_OPTS=")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return folder
}

// measureVerdict also returns the first word of the output.
func measureVerdict(t *testing.T, runs int, program string, args ...string) (measurement, string) {
	var out strings.Builder
	m := measure(t, runs, func() *exec.Cmd {
		cmd := exec.Command(program, args...)
		out.Reset()
		cmd.Stdout = &out
		return cmd
	})
	verdict, _, _ := strings.Cut(strings.TrimSpace(out.String()), ":")
	return m, verdict
}

func measureCompare(t *testing.T, runs int, variant string, args ...string) measurement {
	m, verdict := measureVerdict(t, runs, binary(), append([]string{"compare"}, args...)...)
	if t.Logf("%-10s %v", "sparklift", m); verdict != compareVariants[variant] {
		t.Errorf("the verdict is %q, not %s", verdict, compareVariants[variant])
	}
	return m
}

// compareVariants gives the verdict for each: the same rows, a float changed in 1% and in all of them,
// every float within the tolerance, every timestamp shifted, and other rows altogether.
var compareVariants = map[string]string{
	"new": "same", "some": "different", "all": "different", "noise": "same", "shifted": "different", "other": "different",
}

func pythonOfPeers(t *testing.T) string {
	return testenv.PythonWith(t, "compare-peers", "duckdb==2.0.1", "datacompy==1.1.0")
}

func logBeside(t *testing.T, ours measurement, peer string, theirs measurement, verdict string) {
	if verdict != "same" && verdict != "different" {
		t.Errorf("%s gave no verdict", peer)
	}
	t.Logf("%-10s %v: %.1f times our wall time, %.1f times our CPU, and says %s", peer, theirs,
		theirs.wall.Seconds()/ours.wall.Seconds(), theirs.cpu.Seconds()/ours.cpu.Seconds(), verdict)
}

func TestCompareBesidePeers(t *testing.T) {
	python, dir := pythonOfPeers(t), t.TempDir()
	for _, c := range []struct {
		shape, format string
		rows          int
	}{
		{"plain", "parquet", 5_000_000}, {"plain", "parquet", 10_000}, {"wide", "parquet", 100_000}, {"nested", "parquet", 2_000_000},
		{"csv", "csv", 1_000_000}, {"json", "json", 1_000_000},
	} {
		variants := []string{"new", "some"}
		if c.rows == 5_000_000 {
			variants = append(variants, "all", "noise")
		}
		for _, variant := range variants {
			t.Run(fmt.Sprintf("%s-%d-%s", c.shape, c.rows, variant), func(t *testing.T) {
				before, after := comparedFolder(t, dir, c.shape, c.rows, "old"), comparedFolder(t, dir, c.shape, c.rows, variant)
				ours := measureCompare(t, 3, variant, before, after)
				for _, peer := range []string{"checksum", "except-all", "datacompy"} {
					if peer == "datacompy" && c.format != "parquet" {
						continue
					}
					theirs, verdict := measureVerdict(t, 1, python, "testdata/compare_peers.py", peer, c.format, before, after)
					logBeside(t, ours, peer, theirs, verdict)
				}
			})
		}
	}
}

// TestSparkEngineBesidePeers runs all three on one Spark, with the same cores and memory. Each time includes Spark's start.
func TestSparkEngineBesidePeers(t *testing.T) {
	const rows = 5_000_000
	spark, dir := testenv.SparkOf(t, "3.5"), t.TempDir()
	spark.Python = pythonOfPeers(t)
	writeFile(t, filepath.Join(dir, "spark-defaults.conf"), "spark.master local[2]\nspark.driver.memory 4g\nspark.ui.enabled false\n")
	writeFile(t, filepath.Join(dir, "sparklift.toml"), spark.Config("new")+fmt.Sprintf("conf_dir = %q\n", dir))
	for name, value := range map[string]string{
		"SPARKLIFT_CONFIG": filepath.Join(dir, "sparklift.toml"), "SPARK_CONF_DIR": dir, "SPARK_LOCAL_IP": "127.0.0.1",
		"SPARK_HOME": spark.Home, "JAVA_HOME": spark.JavaHome, "PYSPARK_PYTHON": spark.Python,
	} {
		t.Setenv(name, value)
	}
	for _, variant := range []string{"new", "some", "all"} {
		t.Run(variant, func(t *testing.T) {
			before, after := comparedFolder(t, dir, "plain", rows, "old"), comparedFolder(t, dir, "plain", rows, variant)
			ours := measureCompare(t, 1, variant, "--engine", "spark", before, after)
			for _, peer := range []string{"spark-except-all", "spark-datacompy"} {
				submit := filepath.Join(spark.Home, "bin", "spark-submit")
				theirs, verdict := measureVerdict(t, 1, submit, "testdata/compare_peers.py", peer, "parquet", before, after)
				logBeside(t, ours, peer, theirs, verdict)
			}
		})
	}
}

// TestCompareSerialShare finds the share of the work that one core does alone, by Amdahl's law.
func TestCompareSerialShare(t *testing.T) {
	const rows = 5_000_000
	dir, cores := t.TempDir(), float64(runtime.NumCPU())
	for _, variant := range []string{"new", "some", "all"} {
		before, after := comparedFolder(t, dir, "plain", rows, "old"), comparedFolder(t, dir, "plain", rows, variant)
		m := measureCompare(t, 5, variant, before, after)
		t.Logf("%s: %.0f%% is serial", variant, 100*(cores*m.wall.Seconds()/m.cpu.Seconds()-1)/(cores-1))
	}
}

// TestCompareSparseJSON gives each row a key of its own.
func TestCompareSparseJSON(t *testing.T) {
	for _, rows := range []int{900, 9000} {
		dir := t.TempDir()
		for _, side := range []string{"old", "new"} {
			writeFile(t, filepath.Join(dir, side, "part-0.json"), repeated(rows, `{"id": #, "key#": "value"}`+"\n"))
		}
		measureCompare(t, 3, "new", filepath.Join(dir, "old"), filepath.Join(dir, "new"))
	}
}

// partitioned returns a table that has a folder's files in each of several partitions, so that all its rows differ from each other.
func partitioned(t *testing.T, folder string, copies int) string {
	dir := t.TempDir()
	for i := range copies {
		if err := os.Symlink(folder, filepath.Join(dir, fmt.Sprint("copy=", i))); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestCompareScales(t *testing.T) {
	const rows = 5_000_000
	dir := t.TempDir()
	for _, c := range []struct{ shape, variant, key string }{
		{"plain", "new", ""}, {"plain", "all", "id,copy"}, {"plain", "all", ""}, {"plain", "shifted", ""}, {"plain", "noise", ""},
		{"plain", "other", ""}, {"keyless", "all", ""},
	} {
		for _, copies := range []int{1, 10} {
			name, flags := fmt.Sprintf("%s-%d-%s", c.shape, copies*rows, c.variant), []string(nil)
			if c.key != "" {
				name, flags = name+"-keyed", []string{"--key", c.key}
			}
			t.Run(name, func(t *testing.T) {
				before, after := comparedFolder(t, dir, c.shape, rows, "old"), comparedFolder(t, dir, c.shape, rows, c.variant)
				measureCompare(t, 1, c.variant, append(flags, partitioned(t, before, copies), partitioned(t, after, copies))...)
			})
		}
	}
}
