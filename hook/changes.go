package hook

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// version is a file's content on one side of a change. The zero value means that there is none.
type version struct {
	path string
	// blob is empty for content in the work tree.
	blob string
}

type change struct{ before, after version }

func versionsOf(changes []change) (versions []version) {
	for _, c := range changes {
		versions = append(versions, c.before, c.after)
	}
	return versions
}

// stagedChanges returns what the commit in progress changes, against each of its parents.
func (r *Repository) stagedChanges(ctx context.Context) ([][]change, error) {
	// HEAD goes unnamed, since the first commit has none.
	parents := [][]string{{"--cached"}}
	for _, head := range r.mergeHeads() {
		parents = append(parents, []string{"--cached", head})
	}
	var all [][]change
	for _, parent := range parents {
		changes, err := r.diff(ctx, false, parent...)
		if err != nil {
			return nil, err
		}
		all = append(all, changes)
	}
	return all, nil
}

func (r *Repository) mergeHeads() []string {
	data, _ := os.ReadFile(r.mergeHeadFile) // there is no such file outside a merge
	return strings.Fields(string(data))
}

// changesSince returns what the work tree changes since its history left rev, new files included.
func (r *Repository) changesSince(ctx context.Context, rev string) ([]change, error) {
	base, err := r.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", rev+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("git knows no commit %q; in a shallow clone, fetch it first", rev)
	}
	// What rev gained or mended after the fork is not this change's doing. A shallow clone may hold no fork.
	if fork, err := r.git(ctx, "merge-base", strings.TrimSpace(base), "HEAD"); err == nil {
		base = fork
	}
	changes, err := r.diff(ctx, true, strings.TrimSpace(base))
	if err != nil {
		return nil, err
	}
	untracked, err := r.git(ctx, "ls-files", "-z", "--others", "--exclude-standard", "--full-name", ":/")
	for path := range strings.SplitSeq(strings.TrimSuffix(untracked, "\x00"), "\x00") {
		if info, err := os.Lstat(r.absoluteInTree(path)); err == nil && info.Mode().IsRegular() {
			changes = append(changes, change{after: version{path: path}})
		}
	}
	return changes, err
}

func (r *Repository) diff(ctx context.Context, toWorkTree bool, args ...string) (changes []change, err error) {
	options := []string{"diff", "--raw", "-z", "--no-abbrev", "--find-renames", "--no-ext-diff", "--no-color", "--ignore-submodules"}
	out, err := r.git(ctx, append(append(options, args...), "--")...)
	// Each record is ":mode mode blob blob status", then one path, or two for a rename.
	for fields := strings.Split(out, "\x00"); len(fields) >= 3; fields = fields[2:] {
		header := strings.Fields(fields[0][1:])
		c := change{version{fields[1], header[2]}, version{fields[1], header[3]}}
		if header[4][0] == 'R' || header[4][0] == 'C' {
			fields = fields[1:]
			c.after.path = fields[1]
		}
		if toWorkTree {
			c.after.blob = ""
		}
		const regularFile = "100"
		if !strings.HasPrefix(header[0], regularFile) {
			c.before = version{}
		}
		if !strings.HasPrefix(header[1], regularFile) {
			c.after = version{}
		}
		changes = append(changes, c)
	}
	return changes, err
}

func (r *Repository) absoluteInTree(path string) string { return filepath.Join(r.Root, path) }
