package history

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"sparklift/internal/config"
	"sparklift/internal/report"
	"sparklift/wrap"
	"sparklift/wrap/compare"
)

const timeLayout = "2006-01-02 15:04 UTC"

//go:embed report.html
var pageTemplate string

// measure is one row of the table that sets the two runs side by side.
type measure struct {
	Name, Old, New, Change string
}

func (r *Record) measures() (rows []measure) {
	if r.Old == nil && r.New == nil {
		return nil
	}
	add := func(name string, text func(*Run) string) *measure {
		row := measure{Name: name, Old: "-", New: "-"}
		if r.Old != nil {
			row.Old = text(r.Old)
		}
		if r.New != nil {
			row.New = text(r.New)
		}
		rows = append(rows, row)
		return &rows[len(rows)-1]
	}
	addAmount := func(name string, amount func(*Run) float64, text func(float64) string) {
		row := add(name, func(run *Run) string { return text(amount(run)) })
		if r.Old != nil && r.New != nil && r.Old.ExitStatus == 0 && r.New.ExitStatus == 0 && amount(r.Old) > 0 {
			row.Change = fmt.Sprintf("%+.0f%%", 100*(amount(r.New)/amount(r.Old)-1))
		}
	}
	add("Spark", func(run *Run) string { return run.Spark })
	add("exit status", func(run *Run) string { return fmt.Sprint(run.ExitStatus) })
	addAmount("wall time", func(run *Run) float64 { return run.WallSeconds }, SecondsText)
	if r.Kind == PromotedRun { // no agent measures the rest
		return rows
	}
	addAmount("executor CPU", func(run *Run) float64 { return run.ExecutorCPUSeconds }, SecondsText)
	addAmount("shuffle", func(run *Run) float64 { return float64(run.ShuffleBytes) }, BytesText)
	addAmount("spill", func(run *Run) float64 { return float64(run.SpillBytes) }, BytesText)
	return rows
}

// SecondsText words a time as the reports do.
func SecondsText(seconds float64) string {
	step := 100 * time.Millisecond
	if seconds < 1 {
		step = time.Millisecond // or two equal figures stand beside a change of 11%
	}
	return time.Duration(seconds * float64(time.Second)).Round(step).String()
}

// BytesText words a size as the reports do.
func BytesText(bytes float64) string {
	units := []string{"B", "kB", "MB", "GB", "TB"}
	for ; bytes >= 999.5 && len(units) > 1; units = units[1:] {
		bytes /= 1000
	}
	return fmt.Sprintf("%.3g %s", bytes, units[0])
}

// notes lists the refusals that the reason does not give, what the allow list let happen, and the logs.
func (r *Record) notes() (notes []string) {
	notes = append(notes, r.Slowdown.notes()...)
	if r.After != "" {
		notes = append(notes, "each side started from what it staged in run "+r.After+", so mode auto does not count this run")
	} else if r.OneOff {
		notes = append(notes, "flags changed the comparison, so mode auto does not count this run")
	}
	if r.IsKept() {
		notes = append(notes, fmt.Sprintf("staging is kept until %s, for `sparklift dual --after %s`", r.KeptUntil.Format(timeLayout), r.ID))
	} else if r.KeptUntil != nil {
		notes = append(notes, "the kept staging expired at "+r.KeptUntil.Format(timeLayout))
	}
	for i, run := range []*Run{r.Old, r.New} {
		side := [...]wrap.Side{wrap.Old, wrap.New}[i]
		if run == nil {
			continue
		}
		for _, refusal := range run.Refusals {
			if !strings.Contains(r.Reason, refusal) {
				notes = append(notes, fmt.Sprintf("refused on the %s Spark: %s", side, refusal))
			}
		}
		for _, use := range run.Allowed {
			notes = append(notes, fmt.Sprintf("allowed on the %s Spark by %q: %s", side, use.Entry, use))
		}
		if run.Log != "" {
			notes = append(notes, fmt.Sprintf("log of the %s Spark: %s", side, run.Log))
		}
	}
	return notes
}

// WriteText explains a run for a terminal. Its first word is the verdict.
func (r *Record) WriteText(w io.Writer, colored bool) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n", report.Printable(string(r.Verdict)), report.Printable(r.Reason))
	r.writeCauses(&text)
	if len(r.Outputs) > 0 {
		text.WriteString("\n")
		if err := compare.NewReport(r.Outputs...).WriteText(&text, colored); err != nil {
			return err
		}
	}
	rows := [][]string{{}, {"", "old", "new"}}
	for _, m := range r.measures() {
		rows = append(rows, []string{m.Name, m.Old, m.New, m.Change})
	}
	if len(rows) > 2 {
		_ = report.WriteColumns(&text, rows) // a Builder does not fail
	}
	fmt.Fprintf(&text, "\nrun %s of %s, %s\n", r.ID, report.Printable(r.Job), r.Started.Format(timeLayout))
	for _, note := range r.notes() {
		text.WriteString(report.Printable(note) + "\n")
	}
	_, err := io.WriteString(w, text.String()+r.Advice())
	return err
}

func (j *Job) streakText() string {
	if j.Mode == config.ModeAuto {
		return fmt.Sprintf("%d of %d", j.Streak, j.PromoteAfter)
	}
	return fmt.Sprint(j.Streak)
}

// Result is the verdict in a list of runs, or what stands in its place.
func (r *Record) Result() string {
	switch {
	case r.EndsPromotion():
		return "failed"
	case r.Kind == PromotedRun && r.New.Unsettled != "":
		return "submitted"
	case r.Kind == PromotedRun:
		return "succeeded"
	case r.Kind == PassedBy:
		return string(PassedBy)
	case r.OneOff:
		return string(r.Verdict) + " (one-off)"
	case r.IsTooSlow():
		return string(r.Verdict) + " (too slow)"
	}
	return string(r.Verdict)
}

func shortened(reason string) string {
	const longest = 100
	if runes := []rune(reason); len(runes) > longest {
		return string(runes[:longest]) + "..."
	}
	return reason
}

// WriteJobs writes one line for each job.
func WriteJobs(w io.Writer, jobs []*Job) error {
	rows := [][]string{{"JOB", "MODE", "STATE", "STREAK", "LAST VERDICT", "LAST RUN", "REASON"}}
	for _, job := range jobs {
		row := []string{job.Name, string(job.Mode), job.State, job.streakText(), "-", "-", shortened(job.Reason)}
		if len(job.Runs) > 0 {
			row[4], row[5] = job.Runs[0].Result(), job.Runs[0].Started.Format(timeLayout)
		}
		rows = append(rows, row)
	}
	return cmp.Or(report.WriteColumns(w, rows), writeKept(w, jobs))
}

func writeKept(w io.Writer, jobs []*Job) error {
	rows := [][]string{{}, {"KEPT RUN", "JOB", "EXPIRES"}}
	for _, job := range jobs {
		for _, kept := range job.Kept {
			rows = append(rows, []string{kept.ID, job.Name, kept.Until.Format(timeLayout)})
		}
	}
	if len(rows) == 2 {
		return nil
	}
	return report.WriteColumns(w, rows)
}

// WriteHistory writes a job's state and its latest runs.
func (j *Job) WriteHistory(w io.Writer) error {
	const latest = 10
	if _, err := fmt.Fprintf(w, "%s: mode %s, state %s, streak %s\n", report.Printable(j.Name), j.Mode, j.State, j.streakText()); err != nil {
		return err
	}
	var rows [][]string
	for _, run := range j.Runs[:min(latest, len(j.Runs))] {
		rows = append(rows, []string{"", run.ID, run.Mode, run.Result()})
	}
	return report.WriteColumns(w, rows)
}

// WriteHTML explains a run as one page that loads nothing and runs no script.
func (j *Job) WriteHTML(w io.Writer, run *Record) (err error) {
	var outputs template.HTML
	if len(run.Outputs) > 0 {
		if outputs, err = compare.NewReport(run.Outputs...).HTML(); err != nil {
			return err
		}
	}
	return report.NewPage(pageTemplate, nil).Write(w, pageData{j, run, j.streakText(), timeLayout, run.measures(), run.notes(), outputs})
}

type pageData struct {
	Job                *Job
	Run                *Record
	Streak, TimeLayout string
	Measures           []measure
	Notes              []string
	Outputs            template.HTML
}

// HasChanges is false if a side failed or did not run.
func (p pageData) HasChanges() bool {
	return slices.ContainsFunc(p.Measures, func(m measure) bool { return m.Change != "" })
}
