package cause

import (
	"strings"
	"testing"
)

func TestARowOfSQLIsFoundInItsOwnStatement(t *testing.T) {
	const file = `-- add_months(day, 1) AS due
SELECT id,
       add_months(day, 1) AS due
FROM trials;
SELECT id,
       add_months(day, 1) AS due
FROM orders;
SELECT trunc(day, '${unit}') AS period FROM orders;`
	for _, c := range []struct {
		text              string
		row, column, want int
	}{
		{"SELECT id,\n  add_months(day, 1) AS due\nFROM trials", 1, 2, 3},
		{"SELECT id,\n  add_months(day, 1) AS due\nFROM orders", 1, 2, 6},
		{"SELECT trunc(day, 'week') AS period FROM orders", 0, 7, 8},
		{"SELECT last_day(day) FROM orders", 0, 7, 0},
	} {
		for _, end := range []string{"\n", "\r\n"} {
			wanted := sqlRow{rows: strings.Split(c.text, "\n"), row: c.row, column: c.column}
			if line, _ := wanted.findIn(strings.ReplaceAll(file, "\n", end), 0); line != c.want {
				t.Errorf("%q is found on line %d, not %d", c.text, line, c.want)
			}
		}
	}
}

func TestACopyOfTheJobsFileIsShownByItsName(t *testing.T) {
	const uuid = "0f3c1b52-7a7e-4d0a-9d55-1c2b3a4d5e6f"
	f := &finder{Job: Job{WorkingFolder: "/jobs"}}
	for file, want := range map[string]string{
		"/opt/spark/work-dir/tmp/spark-" + uuid + "/daily.py":            "daily.py",
		"/tmp/spark-" + uuid + "/userFiles-" + uuid + "/deps.zip/a/b.py": "deps.zip/a/b.py",
		"/yarn/container_e07_1700000000000_0001_01_000001/daily.py":      "daily.py",
		"/jobs/spark-etl/daily.py":                                       "spark-etl/daily.py",
	} {
		if got := f.shownPath(file); got != want {
			t.Errorf("%s is shown as %s", file, got)
		}
	}
}
