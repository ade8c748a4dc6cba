package project

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"sparklift/internal/edit"
	"sparklift/internal/source"
	"sparklift/internal/syntax"
)

// Files is a project's files in one state, such as on disk or as staged. It implements syntax.Sources,
// whose paths start at Root, and is safe for concurrent use.
type Files struct {
	// Root is a real path.
	Root string
	// Excluded are the files that are neither checked nor changed. They still use what the others declare.
	Excluded source.Globs
	modules  *Modules
	// indexes may lead to files that are gone, or have changed.
	indexes func() []Index
	read    func(path string) ([]byte, error)
	// pythonFolders is sys.path, where that is known.
	pythonFolders []string

	folders   sync.Map // a folder as it is named to its path from Root
	namesakes sync.Map // namesakeKey to paths
	users     sync.Map // a class with namesakes to the files that name it, by module
	lenders   sync.Map // a class to the base names of the files that name it
	present   sync.Map // a path to whether the file is there
	sql       sqlMemory
	// dbtFolders holds for a folder whether it is in a dbt project on Spark.
	dbtFolders sync.Map
	python     pythonMemory

	mu   sync.Mutex
	idle []*syntax.Workspace
}

// NewFiles takes the way to a file's bytes by its path from root. The indexes are asked for when they are first needed.
func NewFiles(root string, modules *Modules, indexes func() []Index, read func(path string) ([]byte, error)) *Files {
	return &Files{Root: root, modules: modules, indexes: sync.OnceValue(indexes), read: read}
}

// OnDisk returns the files below root as they are saved. list names them, and is called when they are first needed.
func OnDisk(root string, modules *Modules, list func() []source.Entry) *Files {
	var files *Files
	indexes := func() []Index {
		var paths []string
		for _, entry := range list() {
			if path := files.PathOf(entry.Path); entry.Err == nil && !entry.SparkCopy && filepath.IsLocal(path) {
				paths = append(paths, path)
			}
		}
		return []Index{NewIndex(paths, func(i int) ([]byte, error) { return files.read(paths[i]) })}
	}
	var contents contentCache
	files = NewFiles(edit.RealPath(root), modules, indexes, func(path string) ([]byte, error) { return contents.read(files.Absolute(path)) })
	return files
}

// contentCache keeps the files that are read first, since most projects fit and each file is read two or three times.
type contentCache struct {
	byPath sync.Map
	size   atomic.Int64
}

const maxCachedBytes = 32 << 20

func (c *contentCache) read(path string) ([]byte, error) {
	if data, known := c.byPath.Load(path); known {
		return data.([]byte), nil
	}
	data, err := source.Read(path)
	if err == nil && c.size.Add(int64(cap(data))) <= maxCachedBytes {
		c.byPath.Store(path, data)
	}
	return data, err
}

// Content returns the bytes of a file as a user names it. The caller must not change them.
func (p *Files) Content(named string) ([]byte, error) { return p.read(p.PathOf(named)) }

// Reading returns the same project, with its files' bytes from elsewhere.
func (p *Files) Reading(read func(path string) ([]byte, error)) *Files {
	other := NewFiles(p.Root, p.modules, p.indexes, read)
	other.Excluded = p.Excluded
	return other
}

// SetModules is for what more builds have told of the files. It must come before the first question.
func (p *Files) SetModules(modules *Modules) { p.modules = modules }

// Prepare has idle cores make the index.
func (p *Files) Prepare() { go p.indexes() }

// Absolute returns the real place of a path that starts at Root.
func (p *Files) Absolute(path string) string { return filepath.Join(p.Root, path) }

// PathOf returns the path from Root of a file as a user names it.
func (p *Files) PathOf(named string) string {
	dir, name := filepath.Split(named)
	return filepath.Join(p.folderOf(dir), name)
}

// folderOf asks the system about each folder once, and not about all those above it again.
func (p *Files) folderOf(dir string) string {
	return remember(&p.folders, dir, func() string {
		trimmed := strings.TrimSuffix(dir, "/")
		above, name := filepath.Split(trimmed)
		if info, err := os.Lstat(trimmed); err == nil && info.IsDir() && filepath.IsLocal(name) {
			if parent := p.folderOf(above); filepath.IsLocal(parent) {
				return filepath.Join(parent, name)
			}
		}
		folder, _ := filepath.Rel(p.Root, edit.RealPath(dir)) // both are absolute
		return folder
	})
}

// NameBeside returns a path that starts at Root as it would be named by whoever named another file so.
func (p *Files) NameBeside(path, named string) string {
	if filepath.IsAbs(named) {
		return p.Absolute(path)
	}
	relative, _ := filepath.Rel(edit.RealPath("."), p.Absolute(path)) // both are absolute
	return relative
}

// Read returns a file's decoded text.
func (p *Files) Read(path string) ([]byte, error) {
	data, err := p.read(path)
	if err != nil {
		return nil, err
	}
	text, _, err := source.Decode(data)
	return text, err
}

// Paths returns the files that the project has, or has had.
func (p *Files) Paths() (paths []string) {
	for _, index := range p.indexes() {
		for file := range index.fileCount() {
			paths = append(paths, index.path(file))
		}
	}
	return paths
}

func (p *Files) count(k key) (n int) {
	for _, index := range p.indexes() {
		n += index.count(k)
	}
	return n
}

func (p *Files) with(k key) (paths []string) {
	for _, index := range p.indexes() {
		paths = index.appendPaths(paths, k)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// maxNamesakes is the most files that are parsed to tell which of them declares a name.
const maxNamesakes = 32

type namesakeKey struct {
	key
	module string
}

// Declaring leaves out other modules' files where very many have the name.
func (p *Files) Declaring(qualified, from string) []string {
	k := keyOf(declares, qualified)
	if count := p.count(k); count == 0 {
		return nil
	} else if count <= maxNamesakes {
		return p.with(k)
	}
	wanted := namesakeKey{k, p.moduleOf(from)}
	paths, known := p.namesakes.Load(wanted)
	if !known {
		own := slices.DeleteFunc(p.with(k), func(path string) bool { return !strings.HasPrefix(path, wanted.module) })
		if len(own) > maxNamesakes {
			own = nil
		}
		paths = own
		p.namesakes.Store(wanted, paths)
	}
	return paths.([]string)
}

// HasPackage reports whether any file may be in a package of Scala or Java, or below it.
func (p *Files) HasPackage(qualified string) bool { return p.count(keyOf(inPackage, qualified)) > 0 }

// Mentions reports whether any file may name a class.
func (p *Files) Mentions(name string) bool { return p.count(keyOf(mentions, name)) > 0 }

// Mentioning returns the files that may name a class, an object, a package or a module, unless they are more than a limit.
func (p *Files) Mentioning(name string, limit int) (paths []string, all bool) {
	if k := keyOf(mentions, name); p.count(k) <= limit {
		return p.with(k), true
	}
	return nil, false
}

// NamesOfThoseMentioning returns the base names, without extension, of the files that may name a class, unless they are many.
func (p *Files) NamesOfThoseMentioning(class string) (names []string, all bool) {
	const many = 64
	if p.count(keyOf(mentions, class)) > many {
		return nil, false
	}
	return remember(&p.lenders, class, func() (names []string) {
		for _, path := range p.with(keyOf(mentions, class)) {
			names = append(names, syntax.ModuleName(path))
		}
		return names
	}), true
}

// MayUseClass is Mentioning for a class that a file declares. It leaves out the files that have another of its qualified name.
func (p *Files) MayUseClass(qualified, home string, limit int) (paths []string, all bool) {
	name, namesakes := qualified[strings.LastIndexByte(qualified, '.')+1:], keyOf(declares, qualified)
	if p.count(namesakes) <= 1 {
		return p.Mentioning(name, limit)
	}
	byModule := remember(&p.users, qualified, func() map[string][]string { return p.usersByModule(name, p.with(namesakes)) })
	paths = byModule[anyModule]
	if own := byModule[p.moduleOf(home)]; len(own) > 0 {
		paths = slices.Concat(paths, own)
	}
	if len(paths) > limit {
		return nil, false
	}
	return paths, true
}

// anyModule stands for the modules that may take a class from another.
const anyModule = "*"

// usersByModule sorts the files that name a class by whose class that is. Since the index may have taken a comment
// for a declaration, that counts only in a file that is named after the class, or where very many have one.
func (p *Files) usersByModule(name string, declaring []string) map[string][]string {
	hasItsOwn, users := map[string]bool{}, map[string][]string{}
	for _, path := range declaring {
		if syntax.ModuleName(path) == name {
			hasItsOwn[p.moduleOf(path)] = true
		}
	}
	for _, path := range p.with(keyOf(mentions, name)) {
		if _, declares := slices.BinarySearch(declaring, path); declares && len(declaring) > maxNamesakes {
			continue
		}
		module := p.moduleOf(path)
		if !hasItsOwn[module] {
			module = anyModule
		}
		users[module] = append(users[module], path)
	}
	return users
}

// moduleOf returns the start of the paths in a file's module.
func (p *Files) moduleOf(path string) string {
	dir, _ := strings.CutPrefix(p.modules.DirOf(p.Absolute(path))+"/", p.Root+"/")
	if filepath.IsAbs(dir) {
		return "" // it has no build, or one above the project
	}
	return dir
}

// InOneModule reports whether two files are built together.
func (p *Files) InOneModule(a, b string) bool { return p.moduleOf(a) == p.moduleOf(b) }

// workspaceBudget is the text that all workspaces together keep parsed between files. Its nodes take about 30 times as much.
const workspaceBudget = 6 << 20

// Borrow returns a workspace for the check of one file, and the function that gives it back.
func (p *Files) Borrow() (w *syntax.Workspace, giveBack func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		w, p.idle = p.idle[last], p.idle[:last]
	} else {
		w = syntax.NewWorkspace(p)
	}
	return w, func() {
		if w.Size() > workspaceBudget/runtime.GOMAXPROCS(0) {
			w.Reset()
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		p.idle = append(p.idle, w)
	}
}
