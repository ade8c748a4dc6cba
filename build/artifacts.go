package build

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sparklift/build/internal/traced"
	"sparklift/internal/edit"
)

// Declarations returns a test for whether the JVM build nearest above a source file declares a library, which is
// named without its group or Scala suffix. The test keeps none of the builds in memory, and is safe for concurrent use.
func (s *Set) Declarations() func(path, artifact string) (declares, hasBuild bool) {
	type declared struct {
		folders []string
		names   map[string]bool
	}
	var all []declared
	for _, b := range s.Builds {
		if b.Tool == Python {
			continue
		}
		d := declared{[]string{b.Dir}, map[string]bool{}}
		for l := range b.libraries() {
			name, _, _ := strings.Cut(l.coordinate(traced.Value.String, "2.12").Artifact, "_2.1")
			d.names[name] = true
		}
		if b.Tool == Maven { // a module may lie beside its parent
			for _, file := range b.files {
				d.folders = append(d.folders, filepath.Dir(file.Path))
			}
		}
		all = append(all, d)
	}
	byFolder := sync.OnceValue(func() map[string][]declared {
		index := map[string][]declared{}
		for _, d := range all {
			for _, folder := range d.folders {
				folder = edit.RealPath(folder)
				index[folder] = append(index[folder], d)
			}
		}
		return index
	})
	return func(path, artifact string) (bool, bool) {
		for folder := range upFrom(edit.RealPath(filepath.Dir(path))) {
			if builds := byFolder()[folder]; builds != nil {
				return slices.ContainsFunc(builds, func(d declared) bool { return d.names[artifact] }), true
			}
		}
		return false, false
	}
}
