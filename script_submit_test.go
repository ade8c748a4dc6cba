package main

import (
	"archive/zip"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"sparklift/internal/spark"
	"sparklift/internal/testenv"
)

// fakespark DIR VERSION makes an installation whose spark-submit prints what it is given.
func fakeSpark(ts *testscript.TestScript, _ bool, args []string) {
	home := ts.MkAbs(args[0])
	release, _ := spark.ReleaseOf(spark.MustParseVersion(args[1]))
	ts.Check(os.MkdirAll(filepath.Join(home, "bin"), 0o777))
	script := ts.ReadFile(filepath.Join(testenv.Root(), "fixtures", "submit", "spark-submit"))
	ts.Check(os.WriteFile(filepath.Join(home, "bin", "spark-submit"), []byte(script), 0o777))
	zipFolder(ts, false, []string{filepath.Join(home, "jars", fmt.Sprintf("spark-core_%s-%s.jar", release.ScalaBinary(), args[1]))})
}

// zip FILE [DIR...] packs the content of folders, or nothing.
func zipFolder(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(args[0])), 0o777))
	file, err := os.Create(ts.MkAbs(args[0]))
	ts.Check(err)
	archive := zip.NewWriter(file)
	for _, dir := range args[1:] {
		ts.Check(archive.AddFS(os.DirFS(ts.MkAbs(dir))))
	}
	ts.Check(archive.Close())
	ts.Check(file.Close())
}

// javac LINE DIR FILE... compiles against a real Spark, and against what DIR holds.
func javac(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.MkdirAll(ts.MkAbs(args[1]), 0o777))
	cmd := testenv.SparkOf(testOf(ts), args[0]).Javac(ts.MkAbs(args[1]), args[2:]...)
	if err := ts.Exec(cmd.Path, cmd.Args[1:]...); err != nil {
		ts.Fatalf("javac %s: %v", strings.Join(args, " "), err)
	}
}

// schedulers sets $SCHEDULERS to a Python that has Airflow, Luigi and Dagster.
func schedulers(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Setenv("SCHEDULERS", testenv.PythonWith(testOf(ts), "schedulers", "apache-airflow-providers-apache-spark==6.3.4", "luigi==3.8.1", "dagster-spark==0.29.27"))
}
