package lint

import (
	"context"
	"iter"
	"runtime"
	"slices"
	"strings"
	"sync"

	"sparklift/internal/edit"
	"sparklift/internal/source"
)

// CheckFiles checks files in parallel. A file that cannot be checked is a Problem, and ends nothing.
func (c *Checker) CheckFiles(ctx context.Context, files iter.Seq[source.Entry]) (Result, error) {
	return c.eachFile(ctx, files, func(file source.Entry, data []byte) (Result, error) {
		result, err := c.CheckFile(file.Path, data)
		for _, f := range result.Findings {
			if f.Fix != nil {
				f.Fix.Edits, f.Fix.meant, f.Fix.elsewhere = nil, nil, nil // only their kind is reported, and a large tree has many
			}
		}
		return result, err
	})
}

// fixJob is what is asked of FixFiles.
type fixJob struct {
	policy   Policy
	plan     *edit.Plan
	writable map[string]source.Entry
}

// FixFiles adds the fixes that policy allows to plan, and returns what is left.
func (c *Checker) FixFiles(ctx context.Context, files iter.Seq[source.Entry], policy Policy, plan *edit.Plan) (Result, error) {
	c = c.keepingMarks()
	var (
		mu    sync.Mutex
		users []source.Entry // files whose findings or fixes reach into others
	)
	fix := func(file source.Entry, data []byte) (result Result, err error) {
		defer func() {
			if slices.ContainsFunc(result.Findings, reachesElsewhere) {
				mu.Lock()
				defer mu.Unlock()
				users = append(users, file)
			}
		}()
		if file.Foreign != "" || c.passesOver(file.Path, data) {
			return c.checkEntry(file, data)
		}
		fixed, err := c.Fix(file.Path, data, policy)
		if err != nil || len(fixed.Applied) == 0 {
			return resultOf(file.Path, fixed.Left, fixed.flaw), err
		}
		return Result{Files: 1, Findings: fixed.Left, Fixed: fixed.Applied}, plan.Write(file.Path, data, fixed.Content)
	}
	result, err := c.eachFile(ctx, files, fix)
	if err == nil && len(users) > 0 {
		slices.SortFunc(users, func(a, b source.Entry) int { return strings.Compare(a.Path, b.Path) })
		err = c.fixAcrossFiles(ctx, users, fixJob{policy, plan, c.writable(files)}, &result)
	}
	result.Sort()
	return result, err
}

// writable returns the files that a run may change, by their paths in the project.
func (c *Checker) writable(files iter.Seq[source.Entry]) map[string]source.Entry {
	byPath := map[string]source.Entry{}
	for file := range files {
		if file.Err == nil && file.Foreign == "" {
			byPath[c.Project.Files.PathOf(file.Path)] = file
		}
	}
	return byPath
}

// checkEntry is Check, and says so where a file is never written.
func (c *Checker) checkEntry(file source.Entry, data []byte) (Result, error) {
	result, err := c.CheckFile(file.Path, data)
	for i, f := range result.Findings {
		if f.Fix != nil && file.Foreign != "" {
			result.Findings[i].Fix, result.Findings[i].Remedy = nil, file.Foreign
		}
	}
	return result, err
}

type fileWork func(file source.Entry, data []byte) (Result, error)

func (c *Checker) eachFile(ctx context.Context, files iter.Seq[source.Entry], work fileWork) (Result, error) {
	read := source.Read
	if c.Project.Files != nil {
		read = c.Project.Files.Content
	}
	return Parallel(ctx, files, func(file source.Entry) Result {
		if file.Err != nil {
			return Unreadable(file.Path, file.Err)
		}
		if file.SparkCopy {
			return Result{Skipped: []Problem{{Path: file.Path, Message: "it is a copy of Spark itself, which is replaced and not edited"}}}
		}
		data, err := read(file.Path)
		if err != nil {
			return Unreadable(file.Path, err)
		}
		result, err := work(file, data)
		if err != nil {
			return Unchecked(file.Path, data, err)
		}
		return result
	})
}

const maxShare = 128

// Parallel does work on every core, and returns the merged, sorted result.
func Parallel[T any](ctx context.Context, items iter.Seq[T], work func(T) Result) (Result, error) {
	var (
		results []Result
		mu      sync.Mutex
		workers sync.WaitGroup
	)
	left := slices.Collect(items)
	// A worker takes neighbours, which mostly refer to the same other files. Its share shrinks towards the end.
	take := func(done Result) (share []T) {
		mu.Lock()
		defer mu.Unlock()
		results = append(results, done)
		size := min(len(left), 1+len(left)/(4*runtime.GOMAXPROCS(0)), maxShare)
		share, left = left[:size], left[size:]
		return share
	}
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for share := take(Result{}); len(share) > 0; {
				var done []Result
				for _, item := range share {
					if ctx.Err() == nil {
						done = append(done, work(item))
					}
				}
				share = take(merged(done))
			}
		})
	}
	workers.Wait()
	total := merged(results)
	total.Sort()
	return total, context.Cause(ctx)
}

// merged uses up the results. It copies their findings at most once, since those can be most of what a run holds.
func merged(results []Result) (total Result) {
	var findings [][]Finding
	for _, result := range results {
		if len(result.Findings) > 0 {
			findings, result.Findings = append(findings, result.Findings), nil
		}
		total.Add(result)
	}
	if len(findings) == 1 {
		total.Findings = findings[0]
	} else {
		total.Findings = slices.Concat(findings...)
	}
	return total
}
