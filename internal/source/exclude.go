package source

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Globs is a list of patterns relative to a folder. A pattern without a slash
// matches at any depth, and one that matches a folder covers what is in it.
type Globs struct {
	root     string
	patterns []string
}

// NewGlobs checks patterns, which are relative to the folder root.
func NewGlobs(root string, patterns []string) (Globs, error) {
	root, err := filepath.Abs(root)
	globs := Globs{root: root}
	for _, typed := range patterns {
		pattern := strings.TrimSuffix(typed, "/")
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
		if !doublestar.ValidatePattern(pattern) {
			return globs, fmt.Errorf("%q is not a valid pattern", typed)
		}
		globs.patterns = append(globs.patterns, pattern+"/**")
	}
	return globs, err
}

// IsEmpty reports whether there is no pattern.
func (g Globs) IsEmpty() bool { return len(g.patterns) == 0 }

// Match reports whether a pattern covers path.
func (g Globs) Match(path string) bool {
	if g.IsEmpty() {
		return false
	}
	absolute, _ := filepath.Abs(path) // on failure, Rel fails too
	relative, err := filepath.Rel(g.root, absolute)
	if err != nil || !filepath.IsLocal(relative) {
		return false
	}
	for _, pattern := range g.patterns {
		if doublestar.MatchUnvalidated(pattern, filepath.ToSlash(relative)) {
			return true
		}
	}
	return false
}
