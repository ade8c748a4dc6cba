package hook

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sparklift/build"
	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/project"
	"sparklift/internal/source"
)

// side is the project before a change or after it.
type side struct {
	checker *lint.Checker
	files   *project.Files
	// here is the real path of the working folder.
	here string

	mu   sync.Mutex
	uses []use
	// settled holds the places of a file's own uses, if some are left out of uses. Other files may lead to them again.
	settled map[string][]place
}

type reader func(path string) ([]byte, error)

// readerAfter reads the project as the changes from HEAD leave it. Where those are the work tree's, so is the rest.
func (g Gate) readerAfter(fromHead []change, staged bool, blobs *blobReader) reader {
	unchanged := func(path string) ([]byte, error) {
		if !staged {
			return g.content(version{path: path}, blobs)
		}
		if strings.Contains(path, "\n") {
			return nil, fs.ErrNotExist
		}
		return blobs.read("HEAD:" + path)
	}
	return g.overlay(fromHead, func(c change) (now, gone version) { return c.after, c.before }, unchanged, blobs)
}

// overlay reads one version of each change, and other files with the reader beneath.
func (g Gate) overlay(changes []change, pick func(change) (now, gone version), beneath reader, blobs *blobReader) reader {
	versions := map[string]version{}
	for _, c := range changes {
		now, gone := pick(c)
		if _, replaced := versions[gone.path]; !replaced {
			versions[gone.path] = version{}
		}
		versions[now.path] = now
	}
	return func(path string) ([]byte, error) {
		v, changed := versions[path]
		isRead := g.reads(version{path: path}) || build.IsBuildFile(path) // which may name the adapter of a dbt project
		switch {
		case changed && v.path == "", !isRead, !filepath.IsLocal(path), source.InForeignFolder(path):
			return nil, fs.ErrNotExist
		case changed:
			return g.content(v, blobs)
		}
		return beneath(path)
	}
}

// sides returns the project before and after some changes, given the files after them.
func (g Gate) sides(changes []change, after *project.Files, readAfter reader, blobs *blobReader) (old, now *side) {
	undo := func(c change) (now, gone version) { return c.before, c.after }
	before := after.Reading(g.overlay(changes, undo, readAfter, blobs))
	sideOf := func(files *project.Files) *side {
		return &side{checker: g.Checker.Seeing(files), files: files, here: edit.RealPath("."), settled: map[string][]place{}}
	}
	return sideOf(before), sideOf(after)
}

// check returns the uses that one file leads to. renamed gives each file its path after the change.
func (s *side) check(path string, data []byte, renamed map[string]string) ([]use, error) {
	result, err := s.checker.CheckFile(s.shown(path), data)
	return s.usesIn(result.Findings, path, data, renamed), err
}

func (s *side) usesIn(findings []lint.Finding, path string, data []byte, renamed map[string]string) (uses []use) {
	text, _, _ := source.Decode(data) // what cannot be decoded has no findings
	user := cmp.Or(renamed[path], path)
	for len(findings) > 0 {
		count := 1
		for count < len(findings) && findings[count].Path == findings[0].Path {
			count++
		}
		if findings[0].FoundFrom != "" {
			path = s.files.PathOf(findings[0].Path)
			text, _ = s.files.Read(path) // the check has just read it
		}
		uses = append(uses, usesOf(findings[:count], cmp.Or(renamed[path], path), user, text)...)
		findings = findings[count:]
	}
	return uses
}

func (s *side) shown(path string) string {
	relative, _ := filepath.Rel(s.here, s.files.Absolute(path)) // both are absolute
	return relative
}

// add takes those of a file's uses that the other side has not accounted for, and all of them.
func (s *side) add(unpaired, all []use) {
	var places []place
	for _, u := range all {
		if u.FoundFrom == "" {
			places = append(places, placeOf(u))
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.uses = append(s.uses, unpaired...); len(unpaired) < len(all) {
		s.settled[all[0].file] = places
	}
}

// place tells a use from the others in its file.
type place struct {
	edit.Span
	rule, message string
}

func placeOf(u use) place { return place{u.Span, u.Rule, u.Message} }

// sorted returns the uses by file, each once however many files led to it.
func (s *side) sorted() []use {
	s.uses = slices.DeleteFunc(s.uses, func(u use) bool { return u.FoundFrom != "" && slices.Contains(s.settled[u.file], placeOf(u)) })
	slices.SortStableFunc(s.uses, func(a, b use) int {
		return cmp.Or(strings.Compare(a.file, b.file), lint.Compare(a.Finding, b.Finding))
	})
	return slices.CompactFunc(s.uses, func(a, b use) bool { return a.Repeats(b.Finding) })
}

// comparison finds what one list of changes adds.
type comparison struct {
	Gate
	old, now *side
	blobs    *blobReader
	selected func(string) bool
	changed  map[string]bool
	renamed  map[string]string

	// dependents holds the files that may be affected by a selected change.
	dependents sync.Map
}

// run reads all changes, selected or not, since a line may have moved out of any of them.
func (c *comparison) run(ctx context.Context, changes []change) (lint.Result, error) {
	for _, one := range changes {
		c.changed[one.after.path] = true
		if one.before.path != "" && one.after.path != "" {
			c.renamed[one.before.path] = one.after.path
		}
	}
	result, err := lint.Parallel(ctx, slices.Values(changes), func(one change) lint.Result { return c.checkChange(ctx, one) })
	if err != nil {
		return result, err
	}
	untouched := func(yield func(string) bool) {
		for path := range c.dependents.Range {
			if !c.changed[path.(string)] && !yield(path.(string)) {
				return
			}
		}
	}
	if _, err := lint.Parallel(ctx, untouched, c.checkDependent); err != nil {
		return result, err
	}
	for _, u := range added(c.old.sorted(), c.now.sorted()) {
		if c.concerns(u.file) || u.FoundFrom != "" && c.concerns(c.now.files.PathOf(u.FoundFrom)) {
			result.Findings = append(result.Findings, u.Finding)
		}
	}
	return result, nil
}

func (c *comparison) concerns(path string) bool {
	_, isDependent := c.dependents.Load(path)
	return isDependent && !c.changed[path] || c.selected(path)
}

func (c *comparison) checkChange(ctx context.Context, one change) (result lint.Result) {
	var (
		old, now       []use
		oldErr, nowErr error
		oldData, data  []byte
	)
	file := cmp.Or(one.after.path, one.before.path)
	if c.reads(one.after) {
		data, nowErr = c.content(one.after, c.blobs)
		if nowErr != nil && c.selected(file) {
			return lint.Unreadable(c.now.shown(file), nowErr)
		}
		var checked lint.Result
		checked, nowErr = c.now.checker.CheckFile(c.now.shown(file), data)
		if now = c.now.usesIn(checked.Findings, file, data, nil); c.selected(file) {
			result.Files, result.Skipped = checked.Files, checked.Skipped
		}
	}
	if c.reads(one.before) {
		oldData, _ = c.content(one.before, c.blobs) // what cannot be read excuses nothing
		old, oldErr = c.old.check(one.before.path, oldData, c.renamed)
		if source.IsOpaque(oldErr) && len(now) > 0 {
			old, oldErr = c.old.check(one.before.path, c.checkedOut(ctx, one.before), c.renamed)
		}
	}
	if nowErr != nil && c.selected(file) {
		result = lint.Unchecked(c.now.shown(file), data, nowErr)
		if oldErr != nil { // the change is not to blame
			return lint.Result{Skipped: append(result.Skipped, result.Problems...)}
		}
		return result
	}
	c.add(old, now)
	if c.selected(file) {
		c.noteDependents(file, oldData, data)
	}
	return result
}

// add takes what one file leads to on both sides. Most of it is untouched, and only its places are kept.
func (c *comparison) add(old, now []use) {
	isForeign := func(u use) bool { return u.FoundFrom != "" }
	gone, come := old, now
	if !slices.ContainsFunc(old, isForeign) && !slices.ContainsFunc(now, isForeign) {
		gone, come = unpaired(old, now, isUntouched)
	}
	c.old.add(gone, old)
	c.now.add(come, now)
}

func (c *comparison) noteDependents(file string, before, after []byte) {
	before, _, _ = source.Decode(before) // what cannot be decoded declares nothing
	after, _, _ = source.Decode(after)
	for _, path := range c.now.files.Dependents(file, before, after) {
		c.dependents.Store(path, true)
	}
}

// checkDependent checks a file that is the same on both sides. If it cannot be checked, the change is not to blame.
func (c *comparison) checkDependent(path string) lint.Result {
	text, _ := c.now.files.Read(path)
	if now, _ := c.now.check(path, text, nil); len(now) > 0 {
		old, _ := c.old.check(path, text, c.renamed)
		c.add(old, now)
	}
	return lint.Result{}
}
