package config

import (
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"sparklift/internal/spark"
)

func TestVersion1OpensWhole(t *testing.T) {
	data, err := os.ReadFile("testdata/version1.toml")
	if err != nil {
		t.Fatal(err)
	}
	c, err := Parse("/etc/sparklift/sparklift.toml", data)
	if err != nil {
		t.Fatal(err)
	}
	for _, pair := range [][2]any{
		{[]spark.Version{c.From.Version, c.To.Version}, []spark.Version{spark.MustParseVersion("2.4"), spark.MustParseVersion("3.5")}},
		{c.Check, Check{
			Exclude: []string{"vendor/**"}, Ignore: []string{"month-end"}, SparkSQL: []string{"jobs/**"}, OtherSQL: []string{"reports/**"},
		}},
		{c.Spark.Old, Installation{
			Home: "/opt/spark2", JavaHome: "/opt/java8", Python: "python3.7", ConfDir: "/etc/spark2",
			Env: Settings{"TZ": "UTC"}, Conf: Settings{"spark.ui.enabled": "false"},
		}},
		{c.Spark.New, Installation{
			Home: "/etc/sparklift/spark3", JavaHome: "/opt/java17", Python: "/etc/sparklift/venv/bin/python", ConfDir: "/etc/spark3",
			Env: Settings{"RETRIES": "3"}, Conf: Settings{"spark.sql.shuffle.partitions": "64"},
		}},
		{c.Jars, []Jar{{Match: "lib/*-old.jar", New: "lib/*-new.jar"}, {Match: "a.jar", New: "b.jar"}}},
		{c.ForJob("untouched"), Job{
			Submit{Mode: ModeShadow, Compat: new(false), Check: new(false), StateDir: "/var/lib/sparklift"},
			Dual{
				Staging: "hdfs:///tmp/sparklift", Timeout: Duration{90 * time.Minute}, Parallel: new(true), PromoteAfter: 5,
				Allow: []string{"/data/lookup"}, MaxCopyMB: 10, ExecutorAgent: "/opt/agent.jar", IgnoreColumns: []string{"loaded_at"},
				Key: []string{"id"}, RelTolerance: new(1e-6), AbsTolerance: new(1.0), RowTolerance: new(0.01),
			},
		}},
		{c.ForJob("orders-eu"), Job{
			Submit{Mode: ModeNew, Compat: new(true), Check: new(true), StateDir: "/etc/sparklift/orders"},
			Dual{
				Staging: "/staging", Timeout: Duration{2 * time.Hour}, Parallel: new(false), PromoteAfter: 7,
				Allow: []string{}, MaxCopyMB: 20, ExecutorAgent: "/opt/other.jar", IgnoreColumns: []string{"run"},
				Key: []string{"order"}, RelTolerance: new(0.0), AbsTolerance: new(0.5), RowTolerance: new(0.0),
			},
		}},
	} {
		if !reflect.DeepEqual(pair[0], pair[1]) {
			t.Errorf("got  %+v\nwant %+v", pair[0], pair[1])
		}
	}
}

func TestAMistakeStopsOnlyWhatItConcerns(t *testing.T) {
	const job, anything = "etl.orders.py", ChoosingMode | RunningOld | RunningNew
	for text, stopped := range map[string]Use{
		`[jobs.other]|mod = "new"`:                                    0,
		`[jobs.other]|mode = "both"|compat = 1|timeout = 5`:           0,
		`[jobs.other]|mode = new`:                                     0,
		`[jobs.other]|allow = ["a"|[jobs."etl.*"]|mode = "old"`:       0,
		`[jobs.other]|mode = "new"|[jobs.other]|mode = "old"`:         0,
		`[jobs."other-["]|mode = "new"`:                               0,
		`[jobs.other.py]|mode = "new"`:                                0,
		`[job.other]|mode = "new"`:                                    0,
		`[jobs]|other = "new"`:                                        0,
		`to = "soon"|[check]|exlude = []`:                             0,
		`[notifications]|to = "ops"`:                                  0,
		`[submit]|mode = "both"|[jobs."etl.*"]|mode = "old"`:          0,
		`[jobs."*"]|compat = "no"|[jobs."etl.*"]|compat = false`:      0,
		`[jobs."*"]|compat = false|[jobs."etl.*"]|compat = "no"`:      RunningNew,
		`[jobs."etl.*"]|mod = "new"`:                                  ChoosingMode,
		`[jobs."etl.*"]|mode = 3`:                                     ChoosingMode,
		`[jobs."etl.*"]|mode = new`:                                   anything,
		`[jobs."etl.*"]|env = { a = 1 }`:                              anything,
		`[jobs."*"]|conf = "a=1"|[jobs."etl.*"]|conf = { a = 1 }`:     RunningNew,
		`[jobs.etl.orders.py.conf]|a = 1`:                             anything,
		`[jobs."etl.*".conf]|a = 4g`:                                  RunningNew,
		`[Jobs.'etl.*' . CONF]|a = 4g`:                                RunningNew,
		`[jobs."etl.*".conf.spark.executor]|memory = 4g`:              RunningNew,
		`[jobs."etl.*".conf]|a = 1|[jobs."etl.*".conf]|b = 1`:         RunningNew,
		`[jobs.etl.orders.py.conf]|a = 4g`:                            RunningNew,
		`[jobs."etl.*".cnof]|a = 4g`:                                  anything,
		`[jobs."etl.*"]|conf.a = 4g`:                                  anything,
		`[jobs]|"etl.*".conf.a = 4g`:                                  anything,
		`[jobs.other.conf]|a = 4g`:                                    0,
		`[submit.conf]|a = 4g`:                                        RunningNew,
		`[dual]|max_slowdown = 0.2`:                                   Comparing,
		`[dual]|max_slowdown = "2x"`:                                  Comparing,
		`[jobs."etl.*"]|promote_aftr = 2`:                             Comparing,
		`[jobs."etl.["]|mode = "new"`:                                 anything,
		`[jobs.etl.orders.py]|mode = "new"`:                           anything,
		`[job."etl.*"]|mode = "new"`:                                  anything,
		`[[jobs]]|name = "other"`:                                     anything,
		`[jobs]|"etl.orders.py" = "new"`:                              anything,
		`[jobs]|mode = "new"`:                                         ChoosingMode,
		`mode = "new"`:                                                ChoosingMode,
		`[sumbit]|mode = "new"`:                                       anything,
		`[submit]|state_dir = 1`:                                      RunningNew | Recording,
		`[dual]|promote_after = "5"|colour = 1`:                       Comparing,
		`[spark.old]|javahome = "/j"`:                                 RunningOld,
		`[spark.new]|env = "A=1"`:                                     RunningNew,
		`[spark.new.conf]|spark.executor.memory = 4g`:                 RunningNew,
		`[spark.nwe.conf]|a = 1`:                                      RunningNew,
		`[[jars]]|match = "a.jar"|[[jars]]|match = "b"|nwe = "c.jar"`: RunningNew,
		`[jars]|match = "a.jar"`:                                      RunningNew,
	} {
		data := []byte(strings.ReplaceAll(text, "|", "\r\n"))
		c, err := parseAround("sparklift.toml", data)
		if _, strict := Parse("sparklift.toml", data); err != nil || strict == nil {
			t.Errorf("%s: %v, and read strictly: %v", text, err, strict)
			continue
		}
		for use := ChoosingMode; use <= Recording; use <<= 1 {
			if warnings, err := c.Review(job, use); (err != nil) != (stopped&use != 0) || err == nil && len(warnings) == 0 {
				t.Errorf("%s, for use %d: %v, with the warnings %q", text, use, err, warnings)
			}
		}
	}
}

func TestTablesAfterABrokenOneAreRead(t *testing.T) {
	c, err := parseAround("f", []byte("\ufeff[jobs.a]\nmode = new\n[jobs.b]\nmode = \"new\"\n[jobs.c]\nmode = \"x\"\n"))
	if err != nil {
		t.Fatal(err)
	}
	warnings, err := c.Review("b", ChoosingMode)
	if err != nil || c.ForJob("b").Mode != ModeNew || len(warnings) != 2 || !strings.HasPrefix(warnings[1], "f: line 6:") {
		t.Errorf("b is in mode %s: %v, %q", c.ForJob("b").Mode, err, warnings)
	}
	for _, text := range []string{
		"[jobs.\"a]\nmode = \"new\"\n", "to = \n", "[jobs.a]\nmode = new\n[what]\nx = y\n", "[jobs.a]\njobs.b.conf]\nx = 1\n",
	} {
		if _, err := parseAround("f", []byte(text)); err == nil {
			t.Errorf("nothing tells whose mistake %q holds", text)
		}
	}
}

func TestTheMoreLiteralPatternWins(t *testing.T) {
	const job = "orders-1"
	for _, pair := range [][2]string{
		{job, "orders-*"}, {job, "orders-?"}, {job, "orders-[0-9]"}, {job, "{orders-1,billing}"}, {`orders\-1`, "{orders-1,invoices-1}"},
		{"orders-*", "*"}, {"orders-?", "orders-*"}, {"orders-*", "[a-z][a-z][a-z]*"}, {"orders-*", "{orders,billing}*"},
		{"{orders,billing}-*", "o*"},
	} {
		c := Config{Jobs: map[string]Job{pair[0]: {Submit: Submit{Mode: ModeShadow}}, pair[1]: {Submit: Submit{Mode: ModeNew}}}}
		if c.ForJob(job).Mode != ModeShadow {
			t.Errorf("%s loses to %s", pair[0], pair[1])
		}
	}
}

func TestNumbersWithoutQuotesKeepTheirForm(t *testing.T) {
	c, err := Parse("f", []byte("[submit.conf]\nversion = 3.0\nshare = 0.00001\ncount = 4\n"))
	if want := (Settings{"version": "3.0", "share": "0.00001", "count": "4"}); err != nil || !reflect.DeepEqual(c.Submit.Conf, want) {
		t.Errorf("got %v, %v", c, err)
	}
}
