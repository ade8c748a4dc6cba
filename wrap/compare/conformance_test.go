package compare

import (
	"archive/zip"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"sparklift/internal/config"
	"sparklift/internal/spark"
	"sparklift/internal/testenv"
)

var update = flag.Bool("update", false, "keep what the tests of freshly written files write, in fixtures/compare")

// writerZone is the time zone of the Sparks that wrote the fixtures, which Spark 2.4 does not note in its files.
const writerZone = "America/Los_Angeles"

func fixturePath(name string) string {
	return testenv.Fixture("compare/" + name)
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	must(0, err)(t)
}

// outputs unpacks what the three real Sparks wrote.
func outputs(t testing.TB) string { return unpacked(t, "outputs.zip") }

func unpacked(t testing.TB, name string) string {
	archive, dir := must(zip.OpenReader(fixturePath(name)))(t), t.TempDir()
	defer archive.Close()
	check(t, os.CopyFS(dir, archive))
	return dir
}

func sparkOptions(t *testing.T, line string) SparkOptions {
	log := filepath.Join(t.TempDir(), "spark.log")
	return SparkOptions{
		Config: must(config.Parse("sparklift.toml", []byte(testenv.SparkOf(t, line).Config("new"))))(t), Log: log,
		Args: []string{"--master", "local[1]", "--conf", "spark.sql.shuffle.partitions=2", "--conf", "spark.sql.codegen.wholeStage=false"},
		Env:  map[string]string{"TZ": writerZone, "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_SUBMIT_OPTS": testenv.QuickJVM},
	}
}

func (c conformanceCase) pair(dir string) Pair {
	zone := map[string]string{"timeZone": writerZone}
	return Pair{Old: Source{Path: filepath.Join(dir, c.old), Options: zone}, New: Source{Path: filepath.Join(dir, c.new), Options: zone}}
}

// run compares the case on r's engine, in r's Spark.
func (c conformanceCase) run(t *testing.T, r *runner, dir string) Output {
	options := optionSets[c.options]
	options.Engine, options.Spark, options.MaxPartitions = r.Engine, r.Spark, DefaultMaxPartitions
	options.memory, options.mostFetched, options.TempDir = r.memory, r.mostFetched, r.TempDir
	r.Options = options
	return r.compare(t.Context(), c.pair(dir))
}

func conform(t *testing.T, r *runner, dir string, chosen func(conformanceCase) bool) {
	for _, c := range conformanceCases() {
		if c.only != "" && c.only != r.Engine || !chosen(c) {
			continue
		}
		name, got := fmt.Sprintf("%s and %s, options %q", c.old, c.new, c.options), c.run(t, r, dir)
		if text := digest(got); text != c.want && (got.Verdict != Inconclusive || !strings.Contains(text, c.want)) {
			t.Errorf("%s:\n got %s\nwant %s", name, text, c.want)
		} else if r.Engine == Spark && c.only == "" && !strings.Contains(c.old, "json") {
			// The examples are alike too, but for the order of JSON's columns.
			builtin := c.run(t, &runner{Options: Options{Engine: Builtin}}, dir)
			if builtin.Engine = Spark; !reflect.DeepEqual(got, builtin) {
				t.Errorf("%s:\n  Spark says %+v\nbuiltin says %+v", name, got, builtin)
			}
		}
	}
}

func every(conformanceCase) bool { return true }

func TestBuiltinEngineConforms(t *testing.T) {
	dir := outputs(t)
	conform(t, &runner{Options: Options{Engine: Builtin}}, dir, every)
	conform(t, &runner{Options: Options{Engine: Builtin, memory: 1, TempDir: t.TempDir()}}, dir, func(c conformanceCase) bool {
		return !strings.Contains(c.want, "key=") // a key is sought in what memory holds
	})
}

func sparkRunner(t *testing.T, line string) *runner {
	r := &runner{Options: Options{Engine: Spark, Spark: sparkOptions(t, line), MaxPartitions: DefaultMaxPartitions}}
	t.Cleanup(r.closeSpark)
	return r
}

func TestSparkEngineConforms(t *testing.T) {
	dir, r := outputs(t), sparkRunner(t, "3.5")
	mountRemote(r, dir)
	conform(t, r, dir, func(c conformanceCase) bool { return c.quick || c.new == "2.4/types-legacy" })
	t.Run("when too much differs to fetch", func(t *testing.T) { conformOnTheCluster(t, r, dir) })
	t.Run("on what can be read in two ways", func(t *testing.T) { conformOnReadings(t, r, false) })
	t.Run("on another file system", func(t *testing.T) { conformElsewhere(t, r, dir) })
}

func TestSparkEngineConformsInFull(t *testing.T) {
	testenv.Full(t)
	for _, line := range []string{"3.5", "4.1"} {
		t.Run(line, func(t *testing.T) {
			dir, r := outputs(t), sparkRunner(t, line)
			mountRemote(r, dir)
			conform(t, r, dir, every)
			conformOnTheCluster(t, r, dir)
			variant := conformanceCase{old: "4.1/variant", new: "4.1/variant-other"}
			if got := digest(variant.run(t, r, dir)); line == "4.1" && got != "different 1/1 only=1/1" {
				t.Errorf("variants: %s", got)
			}
			conformElsewhere(t, r, dir)
		})
	}
}

func TestSparkEngineSeesBehindFolders(t *testing.T) {
	testenv.Full(t)
	conformOnHiddenColumns(t, sparkRunner(t, "3.5"))
}

// Each of the eight partitions has a whole sample's worth of rows, and the driver may take only one such.
func TestASampleIsChosenOnTheCluster(t *testing.T) {
	testenv.Full(t)
	var sides [2]strings.Builder
	for i := range 160_000 {
		fmt.Fprintf(&sides[i%2], "%d,%d\n", i/2, i%2)
	}
	dir, r := tree(t, "old.csv", sides[0].String(), "new.csv", sides[1].String()), sparkRunner(t, "3.5")
	r.mostFetched = 1
	r.Spark.Args = append(r.Spark.Args, "--conf", "spark.sql.shuffle.partitions=8", "--conf", "spark.sql.adaptive.enabled=false",
		"--conf", "spark.driver.maxResultSize=6m")
	expectAll(t, r, [][3]string{{dir + "/old.csv", dir + "/new.csv", "different 80000/80000 changed=80000 key=_c0 _c1:80000"}})
}

func TestAnInterruptLeavesNoDriverBehind(t *testing.T) {
	testenv.Full(t)
	r, side := sparkRunner(t, "3.5"), Source{Path: tree(t, "a.txt", "a\n")}
	r.TempDir = t.TempDir()
	ctx, interrupt := context.WithCancel(t.Context())
	got := r.compare(ctx, Pair{Old: side, New: side})
	if interrupt(); got.Verdict != Same {
		t.Fatal(got.Reason)
	}
	awaitAtMost := func(processes int) {
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
			found, _ := exec.Command("pgrep", "-f", r.TempDir).Output() // it fails if there is none
			if len(strings.Fields(string(found))) <= processes {
				return
			} else if time.Now().After(deadline) {
				t.Fatalf("still running: %s", found)
			}
		}
	}
	awaitAtMost(1) // the JVM has ended, and Python waits for a request
	r.closeSpark()
	awaitAtMost(0)
}

// dual hands on a job's options, and with them the settings that imitate the old Spark.
func TestSparkEngineConformsWithCompatibilitySettings(t *testing.T) {
	testenv.Full(t)
	for _, line := range []string{"3.5", "4.1"} {
		t.Run(line, func(t *testing.T) {
			dir, r := outputs(t), sparkRunner(t, line)
			for _, setting := range spark.Compat(spark.Migration{From: spark.V(2, 4), To: spark.MustParseVersion(line)}) {
				r.Spark.Args = append(r.Spark.Args, "--conf", setting.Key+"="+setting.Value)
			}
			conform(t, r, dir, func(c conformanceCase) bool { return c.quick || c.new == "2.4/types-legacy" })
			conformOnTheCluster(t, r, dir)
		})
	}
}

// conformOnTheCluster takes the paths of large outputs: Spark cancels equal rows, applies the tolerance, and samples.
func conformOnTheCluster(t *testing.T, r *runner, dir string) {
	noisyAndChanged := strings.Replace(ordersChanged, " changed", " tolerated=249 changed", 1)
	for _, c := range []struct {
		conformanceCase
		fetched int64
	}{
		{conformanceCase{old: "2.4/orders", new: "4.1/orders-changed", want: ordersChanged}, 100},
		{conformanceCase{old: "2.4/orders-noise", new: "4.1/orders-changed", want: noisyAndChanged}, 1},
		{conformanceCase{old: "2.4/nested", new: "3.5/nested-noise", want: "same 1/1 tolerated=1"}, 1},
		{conformanceCase{old: "2.4/nested", new: "3.5/nested-noise", want: "different 1/1 only=1/1", options: "exact"}, 1},
		{conformanceCase{old: "2.4/words-csv", new: "3.5/words-csv-noise", want: "same 60/60 tolerated=59"}, 1},
		{conformanceCase{old: "2.4/crossed", new: "3.5/crossed-other", want: "inconclusive 2/2 only=2/2", options: "half"}, 1},
		{conformanceCase{old: "2.4/words-json", new: "4.1/words-json-noise", want: "inconclusive 60/60 only=59/59"}, 1},
	} {
		r.mostFetched = c.fetched
		if got := digest(c.run(t, r, dir)); got != c.want {
			t.Errorf("%s and %s, fetching %d:\n got %s\nwant %s", c.old, c.new, c.fetched, got, c.want)
		}
	}
	// Hashes settle the pairs that differ only in their floats, and must count them as the other engine does.
	for _, options := range []string{"", "exact"} {
		c := conformanceCase{old: "2.4/orders", new: "2.4/orders-noise", options: options}
		r.mostFetched = 1
		if got, want := digest(c.run(t, r, dir)), digest(c.run(t, &runner{Options: Options{Engine: Builtin}}, dir)); got != want {
			t.Errorf("noise with options %q:\n got %s\nwant %s", options, got, want)
		}
	}
	nulls := tree(t, "old.csv", "a,b\nx,\n", "new.csv", "a,b\n,x\n")
	shifted := r.compare(t.Context(), Pair{Old: Source{Path: nulls + "/old.csv"}, New: Source{Path: nulls + "/new.csv"}})
	if shifted.Verdict != Different {
		t.Errorf("a value and a NULL that change places are %s: %s", shifted.Verdict, shifted.Reason)
	}
	// Without a key all rows have one shape, and only its gaps show that some have no match.
	r.mostFetched, r.RelTolerance = 1, new(1e-9)
	floats := tree(t, "old.csv", "x\n1.5\n2.5\n3.5\n", "far.csv", "x\n1.75\n2.75\n3.75\n", "mixed.csv", "x\n1.5000000001\n2.5000000001\n9.5\n")
	for name, want := range map[string]string{"far.csv": "3 of 3 rows (100%) without", "mixed.csv": "at least 1 and at most 3 of"} {
		got := r.compare(t.Context(), Pair{Old: Source{Path: floats + "/old.csv"}, New: Source{Path: floats + "/" + name}})
		if got.Verdict != Different || !strings.HasPrefix(got.Reason, want) {
			t.Errorf("%s: %s: %s", name, got.Verdict, got.Reason)
		}
	}
	r.RelTolerance = nil
	conformWithFewFloats(t, r)
	r.mostFetched = 0
}

// conformWithFewFloats has tables whose floats are read first. That they agree says nothing of the other columns.
func conformWithFewFloats(t *testing.T, r *runner) {
	type sale struct {
		ID     int64   `parquet:"id"`
		Shop   int32   `parquet:"shop"`
		Note   string  `parquet:"note"`
		Price  int64   `parquet:"price,decimal(2:12)"`
		Weight float64 `parquet:"weight"`
	}
	write := func(change func(*sale)) string {
		rows, path := make([]sale, 30), filepath.Join(t.TempDir(), "sales.parquet")
		for i := range rows {
			rows[i] = sale{int64(i), 7, fmt.Sprint("note ", i), 250, float64(i) + 0.5}
			change(&rows[i])
		}
		check(t, parquet.WriteFile(path, rows))
		return path
	}
	old := write(func(*sale) {})
	for _, r.mostFetched = range []int64{1, 100} {
		expectAll(t, r, [][3]string{
			{old, write(func(s *sale) { s.Weight += 100 }), "different 30/30 changed=30 key=id weight:30"},
		})
	}
	// By this key and the floats alone, every row would seem to have a match.
	r.Key = []string{"shop"}
	expectAll(t, r, [][3]string{
		{old, write(func(s *sale) { s.Weight = 30 - s.Weight }), "different 30/30 changed=30 key=shop weight:30"},
	})
	r.Key = nil
	expectAll(t, r, [][3]string{
		{old, old, "same 30/30"},
		{old, write(func(s *sale) { s.Weight *= 1 + 1e-12 }), "same 30/30 tolerated=30"},
		{old, write(func(s *sale) { s.Weight = 30 - s.Weight }), "different 30/30 changed=30 key=id weight:30"},
		{old, write(func(s *sale) { s.Price *= 10 }), "different 30/30 changed=30 key=id price:30"},
	})
}

// TestFreshlyWrittenFiles shows that the fixtures are what the real Sparks write.
func TestFreshlyWrittenFiles(t *testing.T) {
	testenv.Full(t)
	dir := t.TempDir()
	for _, line := range []string{"2.4", "3.5", "4.1"} {
		cmd := testenv.SparkOf(t, line).Submit("--master", "local[1]", "--conf", "spark.ui.enabled=false",
			fixturePath("write.py"), filepath.Join(dir, line))
		cmd.Dir, cmd.Env = t.TempDir(), append(cmd.Env, "TZ="+writerZone)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("Spark %s: %v\n%s", line, err, out)
		}
	}
	conform(t, &runner{Options: Options{Engine: Builtin}}, dir, every)
	keepIfUpdating(t, dir, "outputs.zip")
}
