package dual

import (
	"archive/zip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sparklift/internal/config"
	"sparklift/internal/testenv"
	"sparklift/wrap"
	"sparklift/wrap/dual/storage"
)

// unwatchedIn returns the scan's doubt about a job.
func unwatchedIn(t *testing.T, args ...string) string {
	cfg := must(config.Parse(fixture("fake-spark/sparklift.toml"), must(os.ReadFile(fixture("fake-spark/sparklift.toml")))))
	code := newCodeScan(nil, newFingerprint())
	check(code.read(t.Context(), must(wrap.Prepare(t.Context(), cfg, wrap.Old, args)), &storage.Client{}))
	return code.unwatched
}

func writeFiles(files map[string]string) {
	for name, text := range files {
		check(os.MkdirAll(filepath.Dir(name), 0o700))
		check(os.WriteFile(name, []byte(text), 0o600))
	}
}

func TestOnlyPythonThatIsKnownNotToWriteIsPlain(t *testing.T) {
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	writeFiles(map[string]string{
		in("rules.py"): "import os, re\nRATE = os.environ['RATE']", in("jobs/__init__.py"): "",
		in("jobs/kafka.py"): "import kafka", in("jobs/plain.py"): "from . import more", in("jobs/more.py"): "import math",
	})
	archive := zip.NewWriter(must(os.Create(in("lib.zip"))))
	must(must(archive.Create("shipped/rates.py")).Write([]byte("import decimal\nfrom shipped import more")))
	check(archive.Close())
	for code, doubt := range map[string]string{
		"import sys, os.path\nfrom pyspark.sql import functions as F\nF.col(os.path.join(sys.argv[1], 'a'))":  "",
		"from pyspark.sql.functions import *\nfrom os import environ\nimport rules, jobs.plain":               "",
		"from shipped.rates import RATE\nimport logging\nlogging.getLogger('a').info(open('q', 'rb').read())": "",
		"from pathlib import Path\nPath('q').read_text().replace('a', 'b')":                                   "",
		"spark._jvm.org.apache.hadoop.fs.Path('a')":                                                           "",

		"import company.alerts":                              "company.alerts",
		"def late():\n    from company import alerts":        "company.alerts",
		"import jobs.kafka":                                  "kafka",
		"import os as o\no.system('a')":                      "o.system",
		"import os.path\nos.remove('a')":                     "os.remove",
		"import os\ngetattr(os, name)()":                     "os",
		"from os import *":                                   "os",
		"from os import remove":                              "os.remove",
		"from rules import *\nos.remove('a')":                "os.remove",
		"import rules\nrules.os.remove('a')":                 "os.remove",
		"import logging.handlers as h\nh.SMTPHandler()":      "SMTPHandler",
		"import importlib":                                   "importlib",
		"open('a', mode)":                                    "open",
		"open(\n'a',\nmode='a')":                             "open",
		"open(*where)":                                       "open",
		"opener = open":                                      "open",
		"f'{open(a, \"w\")}'":                                "open",
		"exec(code)":                                         "exec",
		"rows.toPandas().to_html('a')":                       "toPandas",
		"import pyspark.pandas as ps":                        "pyspark.pandas",
		"import pathlib\n(pathlib.Path() / 'a').replace(to)": "replace",
		"spark._jvm.com.company.Alerts.send()":               "Alerts",
		"jvm = spark._jvm":                                   "_jvm",
		"def (:":                                             "does not parse",
	} {
		writeFiles(map[string]string{in("job.py"): code})
		if got := unwatchedIn(t, "--py-files", in("lib.zip"), in("job.py")); !strings.Contains(got, doubt) || doubt == "" && got != "" {
			t.Errorf("%s\ngot %q, want %q", code, got, doubt)
		}
	}
	writeFiles(map[string]string{in("job.py"): ""})
	if got := unwatchedIn(t, "--packages", "com.company:alerts:1", in("job.py")); got == "" {
		t.Error("a package that was not read is plain")
	}
}

func TestOnlyClassesThatLinkToWhatIsKnownArePlain(t *testing.T) {
	spark := testenv.SparkOf(t, "2.4")
	classes := t.TempDir()
	testenv.Succeed(t, javaOf(spark, nil, "scala.tools.nsc.Main", "-usejavacp", "-nowarn", "-d", classes, fixture("jobs/Links.scala")))
	// assembly holds one job, and a library that is too large to be read whole.
	assembly := func(job string) string {
		path := filepath.Join(t.TempDir(), "job_2.11-1.jar")
		archive := zip.NewWriter(must(os.Create(path)))
		for _, pattern := range []string{"com/" + job + "/*", "org/library/*"} {
			for _, file := range must(filepath.Glob(filepath.Join(classes, pattern))) {
				must(must(archive.Create(file[len(classes)+1:])).Write(must(os.ReadFile(file))))
			}
		}
		for i := range smallJar {
			must(archive.Create(strings.Repeat("a", i+1)))
		}
		check(archive.Close())
		return path
	}
	for _, c := range []struct{ job, master, doubt string }{
		{"plain", "yarn", ""}, {"tidy", "yarn", ""}, {"intask", "local[2]", ""}, {"intask", "yarn", "a task"},
		{"indirect", "local", "java.io.FileWriter"}, {"provided", "local", "org.apache.commons.io"}, {"byname", "local", "java.lang.Class"},
	} {
		got := unwatchedIn(t, "--master", c.master, "--class", "com."+c.job+".Job", assembly(c.job))
		if !strings.Contains(got, c.doubt) || c.doubt == "" && got != "" {
			t.Errorf("%v: got %q", c, got)
		}
	}
}
