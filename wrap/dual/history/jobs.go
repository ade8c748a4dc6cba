package history

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"sparklift/internal/config"
	"sparklift/wrap"
	"sparklift/wrap/dual/storage"
)

// Job is where one job stands.
type Job struct {
	Name string      `json:"name"`
	Mode config.Mode `json:"mode"`
	// State is "old", "shadowing", "passed by", "promoted", "rolled back" or "new".
	State    string   `json:"state"`
	Override Override `json:"override,omitempty"`
	// Reason is that of the newest run.
	Reason string `json:"reason,omitempty"`
	// Streak counts the same verdicts in a row on the code that ran last.
	Streak       int `json:"streak"`
	PromoteAfter int `json:"promote_after"`
	// Runs start with the newest.
	Runs []*Record `json:"runs"`
	Kept []KeptRun `json:"kept,omitempty"`

	history History
	// verdicts has those of all the runs that count, also where Runs holds only the newest.
	verdicts []datedVerdict
}

// KeptRun is one whose staging has not expired.
type KeptRun struct {
	ID    string    `json:"id"`
	Until time.Time `json:"until"`
}

const defaultPromoteAfter = 3

// PromoteAfter is the streak that moves a job in mode auto.
func PromoteAfter(job config.Job) int { return int(cmp.Or(job.PromoteAfter, defaultPromoteAfter)) }

func stateDirOf(cfg *config.Config, job string) string {
	return cmp.Or(cfg.ForJob(job).StateDir, wrap.DefaultStateDir())
}

// StateDirs lists the default state_dir, and those that jobs have of their own.
func StateDirs(cfg *config.Config) []string {
	dirs := storage.Set{stateDirOf(cfg, ""): true}
	for _, job := range cfg.Jobs {
		if job.StateDir != "" {
			dirs[config.PathFrom(cfg.Dir(), job.StateDir)] = true
		}
	}
	return storage.SortedKeys(dirs)
}

// Jobs returns the jobs that have a run or a decision, by name, each with its newest run alone.
func Jobs(cfg *config.Config) ([]*Job, error) {
	all, err := histories(cfg)
	if err != nil {
		return nil, err
	}
	jobs := make([]*Job, len(all))
	var reading errgroup.Group
	reading.SetLimit(runtime.GOMAXPROCS(0))
	for i, history := range all {
		reading.Go(func() (err error) {
			if jobs[i], err = readJob(cfg, history); err == nil && len(jobs[i].Runs) > 1 {
				jobs[i].Runs = []*Record{jobs[i].Runs[0]}
			}
			return err
		})
	}
	if err := reading.Wait(); err != nil {
		return nil, err
	}
	jobs = slices.DeleteFunc(jobs, func(job *Job) bool { return job.Name == "" || !job.isInItsStateDir(cfg) })
	slices.SortStableFunc(jobs, func(a, b *Job) int { return cmp.Compare(a.Name, b.Name) })
	return jobs, nil
}

// isInItsStateDir is false for the runs from before the job got another state_dir. Mode auto does not read those.
func (j *Job) isInItsStateDir(cfg *config.Config) bool {
	return j.history == Of(stateDirOf(cfg, j.Name), j.Name)
}

func histories(cfg *config.Config) (all []History, err error) {
	for _, stateDir := range StateDirs(cfg) {
		folders, err := os.ReadDir(filepath.Join(stateDir, "jobs"))
		if err != nil && !storage.IsMissing(err) {
			return nil, err
		}
		for _, folder := range folders {
			all = append(all, History{filepath.Join(stateDir, "jobs", folder.Name())})
		}
	}
	return all, nil
}

func readJob(cfg *config.Config, history History) (*Job, error) {
	records, recordsErr := history.Records()
	stored, err := history.Decision()
	if err = cmp.Or(recordsErr, err); err != nil {
		return nil, err
	}
	job := &Job{Name: stored.Job, Override: stored.Override, Runs: append([]*Record{}, records...), history: history}
	for _, record := range records {
		job.Name = cmp.Or(job.Name, record.Job)
		if record.Kind == Compared && !record.OneOff {
			job.verdicts = append(job.verdicts, datedVerdict{record.Started, record.Verdict})
		}
		if record.IsKept() {
			job.Kept = append(job.Kept, KeptRun{record.ID, *record.KeptUntil})
		}
	}
	settings, err := wrap.JobFor(cfg, job.Name)
	if err != nil {
		return nil, err
	}
	job.Mode, job.PromoteAfter = settings.Mode, PromoteAfter(settings)
	if len(records) > 0 {
		job.Streak, job.Reason = StreakOf(records, latestCode(records)), records[0].Reason
	}
	isPassedBy := len(records) > 0 && records[0].Kind == PassedBy
	switch isAuto := job.Mode == config.ModeAuto; {
	case isAuto && job.Override != NoOverride:
		job.State = string(job.Override)
	case (isAuto || job.Mode == config.ModeShadow) && isPassedBy:
		job.State = string(PassedBy)
	case isAuto && job.Streak >= job.PromoteAfter && !slices.ContainsFunc(records, (*Record).HasStreamed):
		job.State = string(Promoted)
	case isAuto || job.Mode == config.ModeShadow:
		job.State = "shadowing"
	default:
		job.State = string(job.Mode)
	}
	return job, nil
}

// Find returns a job by its name, with its newest run if it has one, or the job of a run's id with that run.
func Find(cfg *config.Config, nameOrID string) (*Job, *Record, error) {
	all, err := histories(cfg)
	if err != nil {
		return nil, nil, err
	}
	named := Of(stateDirOf(cfg, nameOrID), nameOrID)
	for _, history := range all {
		if history != named && !history.hasRun(nameOrID) {
			continue
		}
		job, err := readJob(cfg, history)
		if err != nil {
			return nil, nil, err
		}
		if i := slices.IndexFunc(job.Runs, func(r *Record) bool { return r.ID == nameOrID || job.Name == nameOrID }); i >= 0 {
			return job, job.Runs[i], nil
		} else if job.Name == nameOrID {
			return job, nil, nil
		}
	}
	return nil, nil, fmt.Errorf("no job or run is called %q; `sparklift jobs` lists them", nameOrID)
}

// Decide overrides mode auto for a job, and returns how the job then stands.
// It takes a job without runs only if the configuration names it, so that a typing error or a pattern decides nothing.
func Decide(cfg *config.Config, name string, override Override) (*Job, error) {
	_, isConfigured := cfg.Jobs[config.PatternOf(name)]
	if job, _, err := Find(cfg, name); err == nil {
		name = job.Name
	} else if !isConfigured {
		return nil, err
	}
	history := Of(stateDirOf(cfg, name), name)
	if err := history.SetOverride(name, override); err != nil {
		return nil, err
	}
	return readJob(cfg, history)
}
