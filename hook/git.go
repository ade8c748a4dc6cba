// Package hook is the commit gate: it finds what a change adds, and installs itself in git.
package hook

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"sparklift/internal/edit"
)

// Repository is a work tree, read through the git program: only git itself reads
// every kind of index, and knows which one a commit in progress uses.
type Repository struct {
	// Root is the top of the work tree.
	Root string
	// mergeHeadFile lists the other parents during a merge.
	mergeHeadFile string
	hooksDir      string
	// workDir is where git runs, since its variables may hold relative paths.
	workDir string
}

// Open finds the repository that holds dir.
func Open(ctx context.Context, dir string) (*Repository, error) {
	r := &Repository{workDir: dir}
	out, err := r.git(ctx, "rev-parse", "--show-toplevel", "--git-path", "MERGE_HEAD", "--git-path", "hooks")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("this needs git, which is not on PATH")
	} else if err != nil {
		return nil, fmt.Errorf("%w; run this inside a git work tree", err)
	}
	lines := strings.Split(strings.TrimSuffix(out, "\n"), "\n")
	if len(lines) != 3 {
		return nil, errors.New("git names no work tree here; run this inside one")
	}
	r.Root, r.mergeHeadFile, r.hooksDir = lines[0], r.absolute(lines[1]), r.absolute(lines[2])
	return r, nil
}

func (r *Repository) absolute(path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(edit.RealPath(r.workDir), path)
	}
	return edit.RealPath(path)
}

func (r *Repository) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "diff.relative=false"}, args...)...)
	cmd.Dir = r.workDir
	return cmd
}

func (r *Repository) git(ctx context.Context, args ...string) (string, error) {
	out, err := r.command(ctx, args...).Output()
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		return "", fmt.Errorf("git %s: %s", args[0], cmp.Or(string(bytes.TrimSpace(exit.Stderr)), exit.Error()))
	}
	return string(out), err
}

// checkedOut returns a blob as a work tree would hold it, after filters such as those of Git LFS and git-crypt, or nothing.
func (r *Repository) checkedOut(ctx context.Context, v version) []byte {
	cmd := r.command(ctx, "cat-file", "--filters", "--path="+v.path, v.blob)
	cmd.Dir = r.Root
	data, _ := cmd.Output()
	return data
}
