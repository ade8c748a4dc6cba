package dual

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"

	"sparklift/internal/config"
	"sparklift/wrap"
	"sparklift/wrap/dual/deploy"
	"sparklift/wrap/dual/history"
	"sparklift/wrap/dual/outputs"
	"sparklift/wrap/dual/storage"
)

// Options adjust one call of Both.
type Options struct {
	// Adjust, unless nil, changes the job's [dual] settings.
	Adjust func(*config.Dual)
	// Progress gets a line as each step starts.
	Progress func(string)
	// Keep leaves staging in place. After, unless "", names the run or the job whose kept staging both sides start from.
	Keep  bool
	After string
	// Cure and LeastCompat each run the new side again, at most MaxRuns times.
	Cure, LeastCompat bool
	MaxRuns           int
}

// Both runs spark-submit's arguments on both Sparks, both isolated, and records the verdict.
// What keeps it from a verdict makes the record inconclusive; an error is one of the arguments or the set-up.
func Both(ctx context.Context, cfg *config.Config, args []string, options Options) (*history.Record, error) {
	line := wrap.Parse(args)
	if line.Err != nil {
		return nil, fmt.Errorf("spark-submit would not take these arguments: %w", line.Err)
	}
	if err := requireBatchJob(line); err != nil {
		return nil, err
	}
	for _, side := range []wrap.Side{wrap.Old, wrap.New} {
		if _, err := wrap.Open(cfg, side); err != nil {
			return nil, err
		}
	}
	t, err := newTrial(cfg, args, "dual")
	if err != nil {
		return nil, err
	}
	defer t.close(ctx)
	if options.Adjust != nil {
		configured := criteriaOf(t.job.Dual)
		options.Adjust(&t.job.Dual)
		t.record.OneOff = criteriaOf(t.job.Dual) != configured
	}
	if options.Keep {
		t.keepable = map[wrap.Side]deploy.KeptSide{}
	}
	if options.After != "" {
		if t.record.After, t.earlier, err = findKept(cfg, options.After); err != nil {
			return nil, err
		}
		t.record.OneOff = true // in production the job reads what the other Spark may have written
	}
	t.conclude(t.runBoth(ctx, options.Progress))
	if ctx.Err() != nil {
		t.recordInterrupted()
		return nil, errors.New("interrupted; nothing was published")
	}
	t.search(ctx, options)
	keepErr := t.keep()
	return t.record, errors.Join(keepErr, t.history.Add(t.record))
}

func (t *trial) runBoth(ctx context.Context, progress func(string)) error {
	code, err := t.readCode(ctx)
	if err == nil {
		err = t.prepareRuns(ctx, code)
	}
	if err != nil {
		return err
	}
	run := func(side wrap.Side) *outcome {
		progress(fmt.Sprintf("running the job on the %s Spark, isolated", side))
		return t.isolate(ctx, side, false)
	}
	var candidate *outcome
	var beside sync.WaitGroup
	if t.isParallel() {
		beside.Go(func() { candidate = run(wrap.New) })
	}
	old := run(wrap.Old)
	beside.Wait()
	t.collect(ctx, old)
	t.old, t.record.Old = old, old.result
	if candidate == nil {
		if err := old.failure(); err != nil {
			return err
		}
		candidate = run(wrap.New)
	}
	t.collect(ctx, candidate)
	t.record.New = candidate.result
	progress("comparing")
	return t.judgeIsolated(ctx, old, candidate)
}

// judgeIsolated gives the verdict on two isolated runs.
func (t *trial) judgeIsolated(ctx context.Context, old, candidate *outcome) error {
	if err := requireComparable(old, candidate); err != nil {
		return err
	}
	if err := t.compareIsolated(ctx, old, candidate); err != nil || !t.wantsSecondOldRun {
		return err
	}
	if err := t.repeatOld(ctx, old); err != nil {
		return err
	}
	return t.compareIsolated(ctx, old, candidate)
}

func (t *trial) compareIsolated(ctx context.Context, old, candidate *outcome) error {
	oldChanges := *old.Changes
	oldChanges.Removed = maps.Clone(old.Removed) // the comparison adds to it, and a search compares the run again
	runs := outputs.Runs{Old: &oldChanges, New: candidate.Changes, Varied: old.varied}
	runs.DropInherited()
	ctx, cancel := t.comparisonDeadline(ctx)
	defer cancel()
	removed := maps.Clone(oldChanges.Removed)
	maps.Copy(removed, candidate.Removed)
	before, err := t.files.WalkAll(ctx, removed)
	if err = cmp.Or(err, t.requireSameInputs(ctx, old.Journal, nil), t.requireSameInputs(ctx, candidate.Journal, nil)); err != nil {
		return err
	}
	runs.Before = before
	runs.AddRemovedObjects()
	t.weighCost(old, candidate)
	return t.judge(ctx, candidate, runs)
}

func (t *trial) comparisonDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, t.timeout(), fmt.Errorf("the comparison did not finish within the timeout of %s", t.timeout()))
}

// RemoveAbandoned clears what crashed runs left on this machine.
func RemoveAbandoned(ctx context.Context, cfg *config.Config) {
	for _, stateDir := range history.StateDirs(cfg) {
		deploy.RemoveAbandoned(ctx, stateDir, "", &storage.Client{})
	}
}
