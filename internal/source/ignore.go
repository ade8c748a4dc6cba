package source

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"sparklift/internal/edit"
)

// RepositoryRoot returns the top of the git work tree that holds dir, or "".
func RepositoryRoot(dir string) string {
	for dir = edit.RealPath(dir); ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// ignores is git's view of one folder: its place in the work tree and the patterns in force there.
type ignores struct {
	place    []string
	patterns []ignorePattern
}

type ignorePattern struct {
	gitignore.Pattern
	// anchored is set if it has a slash before its end. Any other is about a name alone, at every depth.
	anchored bool
}

// ignoresAbove gathers the patterns that dir inherits from its repository.
func ignoresAbove(dir string) ignores {
	root := RepositoryRoot(dir)
	if root == "" {
		return ignores{}
	}
	inherited := ignores{}.read(filepath.Join(root, ".git", "info", "exclude"))
	below, err := filepath.Rel(root, edit.RealPath(dir))
	if err != nil || below == "." {
		return inherited
	}
	for name := range strings.SplitSeq(below, string(filepath.Separator)) {
		inherited = inherited.read(filepath.Join(root, ".gitignore"))
		if inherited.match(name, true) {
			return ignores{} // the user named an ignored folder, and wants it checked
		}
		root, inherited = filepath.Join(root, name), inherited.enter(name)
	}
	return inherited
}

func (g ignores) read(file string) ignores {
	data, _ := os.ReadFile(file) // without the file, nothing more is ignored
	g.patterns = slices.Clip(g.patterns)
	for line := range strings.Lines(strings.TrimPrefix(string(data), edit.BOM)) {
		if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" && line[0] != '#' {
			anchored := strings.Contains(strings.TrimRight(line, "/ "), "/")
			var domain []string
			if anchored {
				domain = g.place
			}
			g.patterns = append(g.patterns, ignorePattern{gitignore.ParsePattern(line, domain), anchored})
		}
	}
	return g
}

func (g ignores) enter(name string) ignores {
	g.place = append(slices.Clip(g.place), name)
	return g
}

func (g ignores) match(name string, isDir bool) bool {
	if len(g.patterns) == 0 {
		return false
	}
	path := g.enter(name).place
	for _, pattern := range slices.Backward(g.patterns) {
		matched := path
		if !pattern.anchored {
			matched = path[len(path)-1:]
		}
		if result := pattern.Match(matched, isDir); result != gitignore.NoMatch {
			return result == gitignore.Exclude
		}
	}
	return false
}
