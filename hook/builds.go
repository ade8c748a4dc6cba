package hook

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"sparklift/build"
	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/source"
)

// addedToBuilds returns what changes bring back into upgraded builds. Only the builds
// of the changed files are read, since a version may be written far from its use.
func (g Gate) addedToBuilds(changes []change, blobs *blobReader, selected func(string) bool) lint.Result {
	old, now := map[string]version{}, map[string]version{}
	var paths []string
	staged, anySelected := true, false
	for _, c := range changes {
		for _, v := range []version{c.before, c.after} {
			if path := g.absoluteInTree(v.path); v.path != "" && build.IsBuildFile(path) && g.isOwn(path) {
				paths = append(paths, path)
				anySelected = anySelected || selected(v.path)
			}
		}
		old[g.absoluteInTree(c.before.path)], now[g.absoluteInTree(c.after.path)] = c.before, c.after
		staged = staged && (c.after.path == "" || c.after.blob != "")
	}
	if !anySelected {
		return lint.Result{}
	}
	for _, path := range paths { // a side without the file is known to lack it
		for _, side := range []map[string]version{old, now} {
			if _, has := side[path]; !has {
				side[path] = version{}
			}
		}
	}
	here := edit.RealPath(".")
	load := func(side map[string]version) *build.Set {
		return build.Load(paths, build.Options{
			Dir: g.Root, Rules: g.Checker.Rules,
			Inside: g.isOwn,
			Read:   func(path string) ([]byte, error) { return g.buildFile(path, side, staged, blobs) },
		})
	}
	after := load(now)
	if slices.ContainsFunc(paths, func(path string) bool { return old[path].path == "" }) {
		paths = append(paths, after.Paths()...) // only a new file's build can say what it joins
		after = load(now)
	}
	before := load(old)
	was, result := build.Regressions(before, after, g.Checker.Migration.To)
	fresh := added(usesInBuilds(was.Findings, before), usesInBuilds(result.Findings, after))
	result.Findings = nil
	for _, u := range fresh {
		u.Path, _ = filepath.Rel(here, u.Path) // both are absolute
		result.Findings = append(result.Findings, u.Finding)
	}
	for i, problem := range result.Problems {
		result.Problems[i].Path, _ = filepath.Rel(here, problem.Path)
	}
	return result
}

func usesInBuilds(findings []lint.Finding, builds *build.Set) (uses []use) {
	for _, f := range findings {
		uses = append(uses, usesOf([]lint.Finding{f}, f.Path, f.Path, builds.Content(f.Path))...)
	}
	return uses
}

func (g Gate) isOwn(path string) bool {
	return !g.Walker.Exclude.Match(path) && !source.InSparkCopy(path)
}

// buildFile reads a file as one side of a change has it. One that the change leaves alone comes from the index, if the change does.
func (g Gate) buildFile(path string, side map[string]version, staged bool, blobs *blobReader) ([]byte, error) {
	v, changed := side[path]
	inTree, inRepository := strings.CutPrefix(path, g.Root+string(filepath.Separator))
	switch {
	case changed && v.path != "":
		return g.content(v, blobs)
	case changed || !inRepository || strings.Contains(inTree, "\n"):
		return nil, fs.ErrNotExist
	}
	data, err := source.Read(path)
	if !staged || err != nil { // most of the files that are looked for do not exist
		return data, err
	}
	if data, err = blobs.read(":0:" + inTree); err != nil {
		return nil, fs.ErrNotExist
	}
	return data, nil
}
