package history

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"sparklift/internal/config"
	"sparklift/wrap/compare"
)

// With ESTATE_PAGE=FILE it writes 2,000 jobs, and keeps the page for a look in a browser.
func TestTheEstatesPage(t *testing.T) {
	cfg, now, count := &config.Config{Submit: config.Submit{Mode: config.ModeAuto, StateDir: t.TempDir()}}, time.Now(), 20
	cfg.Dual.PromoteAfter = 1
	if os.Getenv("ESTATE_PAGE") != "" {
		count = 2000
	}
	add := func(job int, weeksAgo int, verdict compare.Verdict, reason string, causes ...Cause) {
		r := NewRecord(fmt.Sprintf("<team>/job%d.py", job), "auto", nil)
		r.Started = now.AddDate(0, 0, -7*weeksAgo-1)
		r.ID, r.Code, r.Verdict, r.Reason, r.Causes = NewRunID(r.Started), "code", verdict, reason, causes
		history := Of(cfg.Submit.StateDir, r.Job)
		if err := os.MkdirAll(history.RunDir(r.ID), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := history.Add(r); err != nil {
			t.Fatal(err)
		}
	}
	for job := range count {
		add(job, 2, compare.Different, "1 of 1 outputs differ", Cause{Rule: "mended"})
		switch job % 10 {
		case 0, 1, 2:
			first := Cause{Rule: "month-end", Expression: "add_months(d, 1)"}
			add(job, 0, compare.Different, "1 of 1 outputs differ", first, Cause{Rule: "unlikely"})
		case 3:
			add(job, 1, compare.Inconclusive, fmt.Sprintf("the job ran /opt/bin/tool%d, which is refused; allow it", job))
		default:
			add(job, job%2, compare.Same, "all outputs agree")
		}
	}
	jobs, err := Jobs(cfg)
	var page strings.Builder
	if err == nil {
		err = WriteEstate(&page, jobs, now)
	}
	if path := os.Getenv("ESTATE_PAGE"); err == nil && path != "" {
		err = os.WriteFile(path, []byte(page.String()), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	text := strings.Join(strings.Fields(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(page.String(), " ")), " ")
	tenth := count / 10
	for _, want := range []string{
		fmt.Sprintf("%d of %d jobs on the new Spark", 6*tenth, count),
		fmt.Sprintf("%d promoted %d shadowing", 6*tenth, 4*tenth),
		fmt.Sprintf("%s 0 %d 0", now.UTC().AddDate(0, 0, -14).Format(time.DateOnly), count),
		fmt.Sprintf("%s %d %d %d", now.UTC().Format(time.DateOnly), 6*tenth, 3*tenth, tenth),
		"month-end &lt;team&gt;/job0.py, ", fmt.Sprint("add_months(d, 1) ", 3*tenth),
		"the job ran … which is refused", fmt.Sprint("allow it ", tenth),
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if strings.Contains(text, "mended") || strings.Contains(text, "unlikely") {
		t.Error("the page blames an old or a lesser cause")
	}
}
