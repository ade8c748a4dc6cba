package history

import (
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"sparklift/internal/report"
	"sparklift/wrap/compare"
)

//go:embed estate.html
var estateTemplate string

// states lists them from the new Spark to the old.
var states = []struct{ name, meaning string }{
	{"new", "The configuration puts these jobs on the new Spark."},
	{string(Promoted), "Mode auto has moved these jobs to the new Spark."},
	{"shadowing", "These jobs run on the old Spark, and each run is compared with one on the new Spark."},
	{string(PassedBy), "The last submit of these jobs could not be shadowed, and simply ran."},
	{string(RolledBack), "A person keeps these jobs on the old Spark."},
	{"old", "These jobs run on the old Spark, and are not shadowed."},
}

type datedVerdict struct {
	at      time.Time
	verdict compare.Verdict
}

// jobGroup is the jobs that share a state or an obstacle.
type jobGroup struct {
	Name string
	// Remark is what a state means, or how an obstacle shows in the first job.
	Remark string
	Jobs   []*Job
}

// week counts the jobs by their latest verdict at its end.
type week struct {
	End                           time.Time
	Same, Different, Inconclusive int
}

type estate struct {
	Jobs                     []*Job
	States, Causes, Refusals []jobGroup
	Weeks                    []week
	Now                      time.Time
}

// Moved counts the jobs that run on the new Spark.
func (e estate) Moved() int {
	return len(e.Jobs) - len(slices.DeleteFunc(slices.Clone(e.Jobs), (*Job).hasMoved))
}

func (j *Job) hasMoved() bool { return j.State == "new" || j.State == string(Promoted) }

// WriteEstate writes one page about all jobs, which loads nothing and runs no script.
func WriteEstate(w io.Writer, jobs []*Job, now time.Time) error {
	e := estate{Jobs: jobs, Now: now.UTC(), Weeks: trendOf(jobs, now)}
	e.Causes, e.Refusals = groupHeldJobs(jobs, causesIn), groupHeldJobs(jobs, refusalsIn)
	for _, state := range states {
		if in := slices.DeleteFunc(slices.Clone(jobs), func(job *Job) bool { return job.State != state.name }); len(in) > 0 {
			e.States = append(e.States, jobGroup{state.name, state.meaning, in})
		}
	}
	funcs := template.FuncMap{
		"percent": func(counts ...int) (share float64) {
			for _, count := range counts {
				share += 100 * float64(count) / float64(len(jobs))
			}
			return share
		},
		"streak": (*Job).streakText, "shortened": shortened, "anchor": func(state string) string { return strings.ReplaceAll(state, " ", "-") },
	}
	return report.NewPage(estateTemplate, funcs).Write(w, e)
}

// trendOf returns the last weeks in which some job had a verdict, the oldest first.
func trendOf(jobs []*Job, now time.Time) (weeks []week) {
	const mostWeeks = 12
	for ago := range mostWeeks {
		w, counts := week{End: now.UTC().AddDate(0, 0, -7*ago)}, map[compare.Verdict]int{}
		for _, job := range jobs {
			if i := slices.IndexFunc(job.verdicts, func(v datedVerdict) bool { return !v.at.After(w.End) }); i >= 0 {
				counts[job.verdicts[i].verdict]++
			}
		}
		if len(counts) > 0 {
			w.Same, w.Different, w.Inconclusive = counts[compare.Same], counts[compare.Different], counts[compare.Inconclusive]
			weeks = append(weeks, w)
		}
	}
	slices.Reverse(weeks)
	return weeks
}

// groupHeldJobs groups the jobs that have not moved by the obstacles in their newest run, the commonest first.
func groupHeldJobs(jobs []*Job, obstaclesIn func(*Record) (examples map[string]string)) []jobGroup {
	const mostGroups = 20
	byName := map[string]jobGroup{}
	for _, job := range jobs {
		if job.hasMoved() || len(job.Runs) == 0 {
			continue
		}
		for name, example := range obstaclesIn(job.Runs[0]) {
			byName[name] = jobGroup{name, cmp.Or(byName[name].Remark, example), append(byName[name].Jobs, job)}
		}
	}
	groups := slices.SortedFunc(maps.Values(byName), func(a, b jobGroup) int {
		return cmp.Or(cmp.Compare(len(b.Jobs), len(a.Jobs)), cmp.Compare(a.Name, b.Name))
	})
	return groups[:min(len(groups), mostGroups)]
}

// causesIn takes the likeliest cause of each differing column.
func causesIn(run *Record) map[string]string {
	examples, explained := map[string]string{}, map[[2]string]bool{}
	for _, cause := range run.Causes {
		if column := [2]string{cause.Output, cause.Column}; !explained[column] && run.Verdict != compare.Same {
			explained[column], examples[cause.Rule] = true, cmp.Or(examples[cause.Rule], cause.Expression)
		}
	}
	switch {
	case len(examples) == 0 && run.Verdict == compare.Different:
		examples[UnknownRule] = run.Reason
	case run.Verdict == compare.Same && run.IsTooSlow():
		examples["too slow"] = strings.Join(run.Slowdown.notes(), "; ")
	}
	return examples
}

// refusalsIn returns what kept a run from a verdict.
func refusalsIn(run *Record) map[string]string {
	examples := map[string]string{}
	if run.Verdict != compare.Inconclusive || run.Kind == PromotedRun {
		return examples
	}
	for _, side := range []*Run{run.Old, run.New} {
		if side != nil {
			for _, refusal := range side.Refusals {
				examples[kindOf(refusal)] = refusal
			}
		}
	}
	if len(examples) == 0 {
		examples[kindOf(run.Reason)] = run.Reason
	}
	return examples
}

// kindOf leaves out of a reason what differs from job to job: paths, numbers, and the advice at its end.
func kindOf(reason string) string {
	reason, _, _ = strings.Cut(reason, "; ")
	words := strings.Fields(reason)
	for i, word := range words {
		if strings.Contains(word, "/") || '0' <= word[0] && word[0] <= '9' {
			words[i] = "…"
		}
	}
	return shortened(strings.Join(words, " "))
}
