package hook

import (
	"context"
	"os"
	"slices"

	"sparklift/internal/edit"
	"sparklift/internal/launch"
	"sparklift/internal/lint"
	"sparklift/internal/project"
	"sparklift/internal/source"
)

// Gate finds the findings that a change adds to a repository.
type Gate struct {
	*Repository
	Checker *lint.Checker
	Walker  source.Walker
	Modules *project.Modules
	// CheckAll reports everything in the files, old or new.
	CheckAll func(ctx context.Context, files []string) (lint.Result, error)
}

// Run is the hook. With no files it judges what is staged. Files come from
// pre-commit, which names those of a commit, of a range of commits, or all of them.
func (g Gate) Run(ctx context.Context, files []string) (lint.Result, error) {
	if rev := os.Getenv("PRE_COMMIT_FROM_REF"); rev != "" {
		return g.Since(ctx, rev, files)
	}
	parents, err := g.stagedChanges(ctx)
	if err != nil {
		return lint.Result{}, err
	}
	committing := os.Getenv("GIT_INDEX_FILE") != "" || len(parents) > 1
	if !committing && !g.allStaged(files, parents[0]) {
		// These are not a commit's files, so nothing is new or old: all of it counts.
		result, err := g.CheckAll(ctx, files)
		return skipProblemsWithoutSpark(result), err
	}
	return g.judge(ctx, parents, true, files)
}

// Since judges what the work tree adds since rev, at or below paths.
func (g Gate) Since(ctx context.Context, rev string, paths []string) (lint.Result, error) {
	changes, err := g.changesSince(ctx, rev)
	if err != nil {
		return lint.Result{}, err
	}
	return g.judge(ctx, [][]change{changes}, false, paths)
}

func (g Gate) allStaged(files []string, changes []change) bool {
	staged := map[string]bool{}
	for _, c := range changes {
		staged[g.absoluteInTree(c.after.path)] = c.after.path != ""
	}
	return !slices.ContainsFunc(files, func(file string) bool { return !staged[edit.RealPath(file)] })
}

// judge returns the findings at or below paths that are new against every parent.
func (g Gate) judge(ctx context.Context, parents [][]change, staged bool, paths []string) (lint.Result, error) {
	blobs, err := g.openBlobs(ctx)
	if err != nil {
		return lint.Result{}, err
	}
	defer blobs.close()
	g.prepare(slices.Concat(parents...), blobs)
	selected, readAfter := g.selection(paths), g.readerAfter(parents[0], staged, blobs)
	indexes := func() []project.Index { return g.indexes(ctx, slices.Concat(parents...), blobs) }
	after := project.NewFiles(g.Root, g.Modules, indexes, readAfter)
	g.Checker = g.Checker.Seeing(after)
	g.Checker.Project.Launched = launch.SparksOf(after)
	var result lint.Result
	for i, changes := range parents {
		c := comparison{Gate: g, blobs: blobs, selected: selected, changed: map[string]bool{}, renamed: map[string]string{}}
		c.old, c.now = g.sides(changes, after, readAfter, blobs)
		against, err := c.run(ctx, changes)
		if err != nil {
			return lint.Result{}, err
		}
		against.Add(g.addedToBuilds(changes, blobs, selected))
		against.Sort()
		if i == 0 {
			result = against
			continue
		}
		result.Findings = alsoIn(result.Findings, against.Findings, func(f lint.Finding) any { return [...]any{f.Path, f.Span, f.Rule} })
		result.Problems = alsoIn(result.Problems, against.Problems, func(p lint.Problem) any { return p })
	}
	return skipProblemsWithoutSpark(result), nil
}

// prepare fetches the changed files, while an idle core gets ready for their languages.
func (g Gate) prepare(changes []change, blobs *blobReader) {
	var ids []string
	var languages source.Language
	for _, v := range versionsOf(changes) {
		if language := source.LanguageOf(v.path); v.blob != "" && language != 0 && g.Walker.Wants(g.absoluteInTree(v.path)) {
			ids, languages = append(ids, v.blob), languages|language
		}
	}
	g.Checker.Prepare(languages)
	blobs.prefetch(ids)
}

// skipProblemsWithoutSpark lets a file that could not be checked block a commit only if it shows a sign of Spark.
func skipProblemsWithoutSpark(result lint.Result) lint.Result {
	problems := result.Problems
	result.Problems = nil
	for _, problem := range problems {
		if problem.NoSignOfSpark {
			result.Skipped = append(result.Skipped, problem)
		} else {
			result.Problems = append(result.Problems, problem)
		}
	}
	result.Sort()
	result.Skipped = slices.Compact(result.Skipped) // a file may be both code and part of a build
	return result
}

func alsoIn[T any](items, others []T, key func(T) any) []T {
	present := map[any]bool{}
	for _, other := range others {
		present[key(other)] = true
	}
	return slices.DeleteFunc(items, func(item T) bool { return !present[key(item)] })
}

// selection returns a test for whether a path in the tree lies at or below one of paths.
func (g Gate) selection(paths []string) func(string) bool {
	isNamed := edit.WithinAny(paths)
	return func(inTree string) bool { return len(paths) == 0 || isNamed(g.absoluteInTree(inTree)) }
}

func (g Gate) reads(v version) bool {
	path := g.absoluteInTree(v.path)
	return v.path != "" && g.Walker.Wants(path) && !source.InSparkCopy(path)
}

func (g Gate) content(v version, blobs *blobReader) ([]byte, error) {
	if v.blob == "" {
		return source.Read(g.absoluteInTree(v.path))
	}
	return blobs.read(v.blob)
}
