//go:build bench

package bench

import (
	"archive/zip"
	"crypto/sha256"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sparklift/internal/testenv"
)

// memoryCapMB limits the writable memory of each command. Unlike a limit on the address space, Go's runtime can work under it.
const memoryCapMB = 2048

// A load is one kind of input, with the commands that read it. They leave it as it is, so that they can be run again.
type load struct {
	name string
	// large is how many of them a big user has.
	large    int
	write    func(t *testing.T, dir string, n int)
	commands []string
}

// TestCommands times the commands on a small input, a large one and ten times that. BENCH=Commands/notebook picks a load.
// The largest runs once, so for jars it shows a first check, and the others a remembered one.
func TestCommands(t *testing.T) {
	builds := []string{"check", "build bump --diff", "build plugins --diff", "upgrade --diff"}
	statement := "CREATE TABLE t# USING parquet AS " + fmt.Sprintf(reportQuery, 1) + ";\n"
	jars := []string{"jar map lib/*_2.11.jar", "jar check lib/*_2.12.jar", "submit --jars $(echo lib/*_2.11.jar | tr ' ' ,) job.py"}
	for _, l := range []load{
		{"copies of real code", 1, writeCopies, []string{"upgrade --diff", "fix --diff --drop-old --unsafe", "check --format sarif"}},
		{"Maven modules", 200, writeMaven, builds},
		{"sbt modules", 200, writeSbt, builds},
		{"Gradle modules", 200, writeGradle, builds},
		{"Python projects", 200, files("job#/requirements.txt", "pyspark==2.4.8\n"+repeated(60, "lib#==1.#\n")), builds[:2]},
		{"staged files", 1000, writeStaged, []string{"hook install --diff", "hook run", "check --new-from-rev HEAD"}},
		{"notebooks", 500, files("n#.ipynb", notebook(30)), []string{"check", "fix --diff"}},
		{"notebook cells", 500, oneFile("n.ipynb", notebook), []string{"check", "fix --diff"}},
		{"Databricks cells", 2000, lines("n.scala", "// Databricks notebook source\n", databricksCells), []string{"check", "fix --diff"}},
		{"SQL files", 2000, files("q#.sql", fmt.Sprintf(reportQuery, 1)), []string{"check", "fix --diff --unsafe"}},
		{"SQL statements", 2000, lines("q.sql", "", statement), []string{"check", "fix --diff --unsafe"}},
		{"shell scripts", 1000, files("run#.sh", repeated(20, submitLine)), []string{"check", "fix --diff --drop-old"}},
		{"shell commands", 2000, lines("run.sh", "#!/bin/sh\n", submitLine), []string{"check", "fix --diff --drop-old"}},
		{"settings", 10_000, writeSettings, []string{"check", "fix --diff --drop-old", "submit --properties-file spark-defaults.conf job.py"}},
		{"arguments", 1000, writeSparks, []string{"submit $(seq -f '--conf spark.app.k%g=v' $N) job.py $(seq $N)"}},
		{"job patterns", 1000, writePatterns, []string{"submit job.py"}},
		{"jars", 200, writeJars, jars},
		{"jobs of 100 runs", 100, writeHistory, []string{"jobs", "jobs show job0", "jobs report job0"}},
		{"repositories", 100, writeFleet, []string{"fleet fleet.toml --diff"}},
	} {
		t.Run(l.name, func(t *testing.T) {
			for _, n := range slices.Compact([]int{max(1, l.large/100), l.large, 10 * l.large}) {
				dir, runs := t.TempDir(), 3
				if n > l.large {
					runs = 1
				}
				l.write(t, dir, n)
				for _, line := range l.commands {
					t.Logf("%6d: %-32.32s %v", n, line, measure(t, runs, capped(dir, n, line)))
				}
			}
		})
	}
}

// TestCommandsWithoutInput times what has no size. Nearly all of doctor's time is Spark's.
func TestCommandsWithoutInput(t *testing.T) {
	dir := t.TempDir()
	for _, line := range []string{"explain", "explain removed-api", "completion bash"} {
		t.Logf("%s: %v", line, measure(t, 11, capped(dir, 0, line)))
	}
	sparks := " " + testenv.SparkOf(t, "2.4").Home + " " + testenv.SparkOf(t, "3.5").Home
	t.Logf("init: %v", measure(t, 11, capped(dir, 0, "init --force"+sparks)))
	t.Logf("doctor: %v", measure(t, 1, command(dir, binary(), "doctor", "--config", "sparklift.toml")))
}

// capped runs a line of shell after "sparklift", in mode new.
func capped(dir string, n int, line string) func() *exec.Cmd {
	script := fmt.Sprintf(`ulimit -d %d; [ -f sparklift.toml ] || : >sparklift.toml; exec "$0" %s`, memoryCapMB<<10, line)
	return withEnv(command(dir, "sh", "-c", script, binary()), "SPARKLIFT_MODE=new", "SPARKLIFT_CONFIG=sparklift.toml", fmt.Sprint("N=", n))
}

const (
	submitLine = "spark-submit --master yarn-client --conf spark.yarn.executor.memoryOverhead=# \\\n" +
		"  --class a.Job# \"$JAR\" \"$(date +%F)\" || exit 1\n"
	databricksCells = "val df# = sc.accumulator(#)\n\n// COMMAND ----------\n\n" +
		"// MAGIC %sql\n// MAGIC SELECT add_months(d, #) FROM t\n\n// COMMAND ----------\n\n"
)

// notebook has a picture of 10 kB below each cell.
func notebook(cells int) string {
	cell := `{"cell_type": "code", "metadata": {}, "source": ["from pyspark.sql import Row\n", "r# = Row(b=1, a=2)\n", ` +
		`"spark.sql('SELECT add_months(d, #) FROM t')"],` +
		"\n" + `"outputs": [{"output_type": "display_data", "data": {"image/png": "` + strings.Repeat("iVBORw0KGg", 1000) + `"}}]},` + "\n"
	all := strings.TrimSuffix(repeated(cells, cell), ",\n")
	return `{"nbformat": 4, "metadata": {"kernelspec": {"language": "python"}}, "cells": [` + all + "]}\n"
}

func files(name, content string) func(*testing.T, string, int) {
	return func(t *testing.T, dir string, n int) {
		for i := range n {
			writeFile(t, filepath.Join(dir, strings.ReplaceAll(name, "#", fmt.Sprint(i))), content)
		}
	}
}

func oneFile(name string, content func(n int) string) func(*testing.T, string, int) {
	return func(t *testing.T, dir string, n int) { writeFile(t, filepath.Join(dir, name), content(n)) }
}

func lines(name, first, each string) func(*testing.T, string, int) {
	return oneFile(name, func(n int) string { return first + repeated(n, each) })
}

func writeCopies(t *testing.T, dir string, n int) {
	for i := range n {
		mustRun(t, dir, "cp", "-R", sourceTree(t), fmt.Sprint("copy", i))
	}
}

func writeStaged(t *testing.T, dir string, n int) {
	job := "from pyspark.sql import Row\n" + repeated(50, "row# = Row(b=#, a=2)\n")
	write := func(text string) {
		for i := range n { // each with a blob of its own
			writeFile(t, filepath.Join(dir, fmt.Sprintf("job%d.py", i)), fmt.Sprintf("# job %d\n%s", i, text))
		}
	}
	write(job)
	mustRun(t, dir, "sh", "-c", "git init -q && git add . && "+benchGit+" commit -qm first")
	write(job + "from pyspark.streaming.kafka import KafkaUtils\n")
	mustRun(t, dir, "git", "add", ".")
}

func writeSettings(t *testing.T, dir string, n int) {
	writeSparks(t, dir, n)
	const retired = "spark.yarn.executor.memoryOverhead 512\nspark.master yarn-client\n"
	lines("spark-defaults.conf", retired, "spark.hadoop.fs.key#  some value #\n")(t, dir, n)
}

func writePatterns(t *testing.T, dir string, n int) {
	writeSparks(t, dir, n)
	const team = "[jobs.'team#-*']\nmode = 'new'\n[[jars]]\nmatch = 'team#/*.jar'\nnew = 'spark3/team#/*.jar'\n"
	lines("sparklift.toml", quickSparksConfig, team)(t, dir, n)
}

// writeJars gives each of n libraries an old and a new jar, with the same real classes under other bytes.
func writeJars(t *testing.T, dir string, n int) {
	writeSparks(t, dir, n)
	library, err := zip.OpenReader(testenv.MavenJar(t, "junit:junit:4.13.2"))
	if err != nil {
		t.Fatal(err)
	}
	defer library.Close()
	for i := range n {
		var jar strings.Builder
		w := zip.NewWriter(&jar)
		for _, f := range library.File {
			err = errors.Join(err, w.Copy(f))
		}
		if err = errors.Join(err, w.SetComment(fmt.Sprint(i)), w.Close()); err != nil {
			t.Fatal(err)
		}
		writeFile(t, filepath.Join(dir, "lib", fmt.Sprintf("lib%d_2.11.jar", i)), "")
		writeFile(t, filepath.Join(dir, "lib", fmt.Sprintf("lib%d_2.12.jar", i)), jar.String())
	}
}

func writeHistory(t *testing.T, dir string, n int) {
	writeSparks(t, dir, n)
	const output = `{"name": "hdfs:///data/table#", "verdict": "same", "reason": "24 rows, all equal", ` +
		`"rows": {"old": 24, "new": 24, "equal": 24}},`
	outputs := strings.TrimSuffix(repeated(5, output), ",")
	for i := range 100 * n {
		job, started := fmt.Sprint("job", i/100), time.Date(2025, 1, 1+i%100, 0, 0, i/100, 0, time.UTC)
		id := started.Format("20060102-150405") + "-abcdefgh"
		folder := fmt.Sprintf("%s-%.6x", job, sha256.Sum256([]byte(job)))
		writeFile(t, filepath.Join(dir, "state", "jobs", folder, id, "record.json"), fmt.Sprintf(
			`{"version": 1, "verdict": "same", "id": %q, "job": %q, "mode": "shadow", "started": %q, "args": ["job.py"], `+
				`"old": {"spark": "2.4.6"}, "new": {"spark": "3.5.5"}, "outputs": [%s]}`,
			id, job, started.Format(time.RFC3339), outputs))
	}
}
