package project

import (
	"path"
	"slices"
	"strings"

	"sparklift/internal/lazy"
	"sparklift/internal/source"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/hosted"
)

// mention is the path of a file of SQL as a program or a script gives it to an engine.
// It may be a glob, and may hold ${name} for a part that is not known.
type mention struct {
	written, from string
	bySpark       bool
	session
}

var unknownPart = lazy.Regexp(`\$\{[^{}]*\}`)

// mentionForOther takes a name that is known only at run time for any that fits, since the other engine may be given each.
func mentionForOther(written, from string, in session) mention {
	folder, name := path.Split(written)
	return mention{written: folder + unknownPart().ReplaceAllString(name, "*"), from: from, session: in}
}

// RunsOnSpark reports whether spark-sql, Spark code or dbt on Spark runs a file of SQL, and no other engine is seen to.
func (p *Files) RunsOnSpark(file string) bool {
	bySpark, byOther := p.runnersOf(file)
	return !byOther && (bySpark || p.InDbtOnSpark(file))
}

// RunsElsewhere reports whether a script or a program may give a file of SQL to another engine than Spark.
func (p *Files) RunsElsewhere(file string) bool {
	_, byOther := p.runnersOf(file)
	return byOther
}

func (p *Files) runnersOf(file string) (bySpark, byOther bool) {
	for _, m := range p.mentionsOf(file) {
		isAmbiguous := len(p.placesMeant(m)) > 1
		bySpark = bySpark || m.bySpark && !isAmbiguous
		byOther = byOther || !m.bySpark
	}
	return bySpark, byOther
}

// mentionsOf returns those that may mean a file.
func (p *Files) mentionsOf(file string) []mention {
	all := slices.Concat(p.mentionsNaming(path.Base(file)), p.mentionsNaming(""))
	return slices.DeleteFunc(all, func(m mention) bool { return !p.means(m, file) })
}

// mentionsNaming returns what the files that hold a base name run, and what the users of their constants and functions do.
func (p *Files) mentionsNaming(name string) []mention {
	return remember(&p.sql.runners, name, func() (mentions []mention) {
		for _, file := range p.with(keyOf(namesSQLFile, name)) {
			text, _ := p.Read(file) // a file that is gone runs nothing
			if !slices.Contains(sqlFileNames(file, text), name) {
				continue
			}
			for _, runner := range append(p.UsersOfStrings(file, text), file) {
				mentions = append(mentions, p.mentionsBy(runner)...)
			}
		}
		return mentions
	})
}

func (p *Files) mentionsBy(file string) []mention {
	return remember(&p.sql.mentions, file, func() []mention {
		text, _ := p.Read(file) // a file that is gone runs nothing
		return p.mentionsIn(file, text)
	})
}

func (p *Files) mentionsIn(file string, text []byte) (mentions []mention) {
	switch source.Detect(file, text) {
	case source.Shell:
		return mentionsInScript(file, text)
	case source.XML:
		return mentionsInWorkflow(file, text)
	}
	p.eachPart(file, text, func(f *syntax.File) {
		forSpark, forOthers := hosted.LoadedPaths(f)
		in := sessionOfProgram(f)
		for _, written := range forSpark {
			mentions = append(mentions, mention{written, file, true, in})
		}
		for _, written := range append(forOthers, pathsForOtherClients(f)...) {
			mentions = append(mentions, mentionForOther(written, file, session{}))
		}
	}, func([]byte, bool) {})
	return mentions
}

// glob takes apart a mention whose last part is a pattern.
func (m mention) glob() (folder, pattern string, isRecursive, isGlob bool) {
	folder, pattern = path.Split(m.written)
	folder, isRecursive = strings.CutSuffix(folder, "**/")
	return folder, pattern, isRecursive, strings.ContainsAny(pattern, "*?[")
}

// means reports whether a mention may mean a file.
func (p *Files) means(m mention, file string) bool {
	_, pattern, isRecursive, isGlob := m.glob()
	if matches, _ := path.Match(pattern, path.Base(file)); !matches {
		return false
	}
	return slices.ContainsFunc(p.placesMeant(m), func(place string) bool {
		if !isGlob {
			return place == file
		}
		return place == path.Dir(file) || isRecursive && (place == "." || strings.HasPrefix(file, place+"/"))
	})
}

// filesMeant returns all files that a mention may mean.
func (p *Files) filesMeant(m mention) []string {
	if _, _, _, isGlob := m.glob(); !isGlob {
		return p.placesMeant(m)
	}
	return slices.DeleteFunc(p.with(keyOf(isInFolder, "")), func(file string) bool { return !p.means(m, file) })
}

// placesMeant returns the files that a path may mean, or the folders that a glob may.
func (p *Files) placesMeant(m mention) []string {
	return remember(&p.sql.meanings, m, func() []string {
		folder, name, _, isGlob := m.glob()
		if !isGlob {
			namesakes := slices.DeleteFunc(p.with(keyOf(isSQLFile, name)), func(file string) bool { return !p.has(file) })
			return closest(m.written, m.from, namesakes)
		}
		switch folder = path.Clean(folder); folder {
		case ".":
			return []string{path.Dir(m.from)}
		case "/": // the top of the project, reached from the program's own file
			return []string{"."}
		}
		return closest(folder, m.from, p.foldersNamed(path.Base(folder)))
	})
}

// foldersNamed returns those that hold files of SQL, at any depth.
func (p *Files) foldersNamed(name string) (folders []string) {
	for _, file := range p.with(keyOf(isInFolder, name)) {
		for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
			if path.Base(folder) == name && !slices.Contains(folders, folder) && p.has(file) {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

// closest returns the places that a written path fits best, among those of its name.
func closest(written, from string, namesakes []string) []string {
	if unknownEnd := strings.LastIndexByte(written, '}'); unknownEnd >= 0 {
		_, written, _ = strings.Cut(written[unknownEnd:], "/")
	} else {
		for _, base := range []string{path.Dir(from), "."} {
			if exact := path.Join(base, written); slices.Contains(namesakes, exact) {
				return []string{exact}
			}
		}
	}
	// The folders at its start may be those of the place that it is deployed to.
	for tail := strings.TrimLeft(path.Clean(written), "./"); tail != ""; _, tail, _ = strings.Cut(tail, "/") {
		fitting := slices.DeleteFunc(slices.Clone(namesakes), func(place string) bool { return !strings.HasSuffix("/"+place, "/"+tail) })
		if len(fitting) > 0 {
			return fitting
		}
	}
	return nil
}

// MayRegister reports whether some file seems to register a function of SQL under a name in lower case.
func (p *Files) MayRegister(function string) bool {
	return p.count(keyOf(registersFunction, function)) > 0
}
