package launch

import (
	"bytes"
	"path/filepath"
	"slices"
	"sync"

	"sparklift/internal/project"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/document"
)

// Sparks knows which Sparks a project's jobs are started on, for code that has no build to say so.
type Sparks struct {
	// below holds, by folder, what the files at or below it name.
	below func() map[string]launchSites
	files *project.Files
	// keeps holds, by a launch site's path, whether an upgrade leaves it on an old Spark.
	keeps sync.Map
}

// launchSites holds the range of the Sparks that some files name, and those of the files that choose one.
type launchSites struct {
	oldest, newest spark.Version
	paths          []string
}

func (s launchSites) with(path string, v Version) launchSites {
	if isLast := len(s.paths) > 0 && s.paths[len(s.paths)-1] == path; v.ChoosesSpark() && !isLast {
		s.paths = append(s.paths, path)
	}
	named := v.Spark()
	s.oldest, s.newest = project.SparkRange([]project.Module{
		{OldestSpark: s.oldest, NewestSpark: s.newest}, {OldestSpark: named, NewestSpark: named},
	})
	return s
}

// SparksOf reads the launch sites of a project when they are first needed.
func SparksOf(files *project.Files) *Sparks {
	return &Sparks{files: files, below: sync.OnceValue(func() map[string]launchSites {
		below := map[string]launchSites{}
		for _, path := range files.NamingRuntimes() {
			if files.Excluded.Match(files.Absolute(path)) {
				continue
			}
			text, _ := files.Read(path) // a file that is gone starts nothing
			for _, v := range versionsInFile(path, text) {
				for dir := path; dir != "." && tellsSpark(v); {
					dir = filepath.Dir(dir)
					below[dir] = below[dir].with(path, v)
				}
			}
		}
		return below
	})}
}

// At returns the range of Sparks in the nearest folder above a file that holds launch sites, or zeros.
func (s *Sparks) At(named string) (oldest, newest spark.Version) {
	found := s.nearest(named, func(sites launchSites) bool { return !sites.oldest.IsZero() })
	return found.oldest, found.newest
}

func (s *Sparks) nearest(named string, counts func(launchSites) bool) launchSites {
	for dir := s.files.PathOf(named); dir != "." && filepath.IsLocal(dir); {
		dir = filepath.Dir(dir)
		if found := s.below()[dir]; counts(found) {
			return found
		}
	}
	return launchSites{}
}

// Keeping returns the first of the nearest launch sites that keeps an old Spark, or "". A file that names its own Spark has
// no other. A program that a build makes follows the build, unless the site names the file.
func (s *Sparks) Keeping(named string, isBuilt bool, keeps func(site string, text []byte) bool) string {
	sites := s.nearest(named, func(sites launchSites) bool { return len(sites.paths) > 0 }).paths
	if slices.Contains(sites, s.files.PathOf(named)) {
		return ""
	}
	for _, site := range sites {
		text, _ := s.files.Read(site) // it was read a moment ago
		if isBuilt && !bytes.Contains(text, []byte(filepath.Base(named))) {
			continue
		}
		answer, isKnown := s.keeps.Load(site)
		if !isKnown {
			answer = keeps(s.files.NameBeside(site, named), text)
			s.keeps.Store(site, answer)
		}
		if answer.(bool) {
			return site
		}
	}
	return ""
}

func versionsInFile(path string, text []byte) []Version {
	switch language := source.Detect(path, text); {
	case language.In(source.Descriptor):
		return Versions(document.Parse(path, language, text))
	case language.In(source.Shell | source.Properties):
		return Versions(document.OfLines(text))
	case language.In(source.Code):
		if f, err := syntax.Parse(language, text); err == nil {
			defer f.Release()
			return Versions(DataOf(f))
		}
	}
	return nil
}
