package upgrade

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"sparklift/internal/edit"
	"sparklift/internal/launch"
	"sparklift/internal/lint"
	"sparklift/internal/project"
	"sparklift/internal/source"
)

// root returns the top of the project that holds p.Dir: that of its repository or, outside one,
// the working folder or the nearest build's, if those lie above it.
func (p *Project) root() string {
	if repository := source.RepositoryRoot(p.Dir); repository != "" && !isNeverAProject(repository) {
		return repository
	}
	root := edit.RealPath(p.Dir)
	for _, outer := range []string{p.modules.DirOf(filepath.Join(p.Dir, "file")), edit.RealPath(".")} {
		if outer != "" && edit.Within(outer, root) && !isNeverAProject(outer) {
			root = outer
		}
	}
	return root
}

// isNeverAProject knows the folders that may hold anything: the root, the user's home and the temporary one.
func isNeverAProject(dir string) bool {
	home, _ := os.UserHomeDir() // without one, no folder is it
	return dir == filepath.Dir(dir) || dir == edit.RealPath(cmp.Or(home, "/")) || dir == edit.RealPath(os.TempDir())
}

// lookAround lets the checker see the whole project, of which a walk of paths has found s.
func (p *Project) lookAround(s survey, paths []string) {
	root := p.root()
	list := sync.OnceValue(func() []source.Entry {
		named, walker := s.sources, source.Walker{Want: p.Walker.Want}
		if !p.Walker.Exclude.IsEmpty() { // an excluded file may use the others
			named = slices.Collect(walker.Walk(paths...))
		}
		switch {
		case edit.WithinAny(paths)(root):
			return named
		case isNeverAProject(root):
			return slices.Concat(named, filesIn(root))
		}
		return slices.Concat(named, slices.Collect(walker.Walk(root))) // what is named counts even if git ignores it
	})
	p.Checker.Project.Files = project.OnDisk(root, p.modules, list)
	p.Checker.Project.Files.Excluded = p.Walker.Exclude
	p.Checker.Project.Launched = launch.SparksOf(p.Checker.Project.Files)
	if edit.WithinAny(paths)(root) {
		p.Checker.Project.Files.Prepare() // while the builds are read
	}
}

func filesIn(dir string) (files []source.Entry) {
	entries, _ := os.ReadDir(dir) // what cannot be listed is not seen
	for _, entry := range entries {
		if entry.Type().IsRegular() && source.LanguageOf(entry.Name()) != 0 {
			files = append(files, source.Entry{Path: filepath.Join(dir, entry.Name())})
		}
	}
	return files
}

// fewFiles are quicker to parse for their users than it is to rule those out.
const fewFiles = 20

// addFromDependents adds the findings in some named files that only their users lead to, such as those in a constant's SQL.
func (p *Project) addFromDependents(ctx context.Context, s survey, paths []string, result *lint.Result) error {
	files := p.Checker.Project.Files
	if edit.WithinAny(paths)(files.Root) {
		return nil
	}
	named, users := map[string]bool{}, map[source.Entry]bool{}
	for _, file := range s.sources {
		named[files.PathOf(file.Path)] = true
	}
	isUnnamed := func(path string) bool { return !named[path] && source.LanguageOf(path).In(source.Code|source.Jupyter) }
	if len(named) > fewFiles && !slices.ContainsFunc(files.Paths(), isUnnamed) {
		return nil
	}
	for _, file := range s.sources {
		text, _ := files.Read(files.PathOf(file.Path)) // its own check has reported a failure
		if !source.LanguageOf(file.Path).In(source.Code) || len(named) > fewFiles && !files.MayBeUsedBy(file.Path, text, isUnnamed) {
			continue
		}
		for _, user := range files.UsersOfStrings(files.PathOf(file.Path), text) {
			if !named[user] {
				users[source.Entry{Path: files.NameBeside(user, file.Path)}] = true
			}
		}
	}
	found, err := p.Checker.CheckFiles(ctx, maps.Keys(users))
	for _, f := range found.Findings {
		if named[files.PathOf(f.Path)] {
			result.Findings = append(result.Findings, f)
		}
	}
	return err
}
