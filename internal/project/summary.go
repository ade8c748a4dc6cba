package project

import (
	"bytes"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"sparklift/internal/search"
	"sparklift/internal/source"
	"sparklift/internal/syntax"
)

// key says something that a file may do, such as declare a class. It is a hash, so the file may not do it after all.
type key uint32

// keyKind keeps apart the things that a name can stand for in the index.
type keyKind uint64

const (
	// hasPath is a file's own path, and isModule the last name of a Python module.
	hasPath keyKind = iota + 1
	isModule
	// declares is a qualified class or object, and inPackage a file's package or one above it.
	declares
	inPackage
	// mentions is a name that starts with a capital, or one in an import or a package clause.
	mentions
	// namesSetting is a key of Spark's, or the start of one.
	namesSetting
	// holdsSetting is a key that is the value of a variable.
	holdsSetting
	// isPythonThat is a trait of a file of Python, such as that it uses Spark.
	isPythonThat
)

func keyOf(kind keyKind, name string) key { return key(xxh3.HashStringSeed(name, uint64(kind))) }

// summary is what the first pass over a file finds. It is read from words alone, which is many times faster than
// parsing, and errs towards too much: whoever is led to a file by it parses that file.
type summary struct {
	keys []key
	// recent keeps most repetitions out of keys.
	recent [1 << 9]key
}

func (s *summary) add(kind keyKind, name string) { s.addKey(keyOf(kind, name)) }

func (s *summary) addBytes(kind keyKind, name []byte) {
	s.addKey(key(xxh3.HashSeed(name, uint64(kind))))
}

func (s *summary) addKey(k key) {
	if last := &s.recent[int(k)%len(s.recent)]; *last != k || k == 0 {
		*last, s.keys = k, append(s.keys, k)
	}
}

// summarize starts anew with a file's path from the top of the project, and its text.
func (s *summary) summarize(path string, text []byte) {
	s.keys = s.keys[:0]
	clear(s.recent[:])
	if !source.ConcernsSpark(path, text) {
		return
	}
	s.add(hasPath, path)
	s.readSettings(text)
	switch source.LanguageOf(path) {
	case source.Python:
		s.add(isModule, syntax.ModuleName(path))
		s.readPython(text)
	case source.Jupyter, source.Zeppelin:
		s.readPython(text)
	}
	language := source.Detect(path, text)
	s.readRuntimes(language, text)
	s.readSQLFiles(path, language, text)
	if language.In(source.Code | source.Jupyter | source.Zeppelin | source.SQL) {
		s.readWords(path, text)
	}
}

// readWords finds what a program or a file of SQL declares, names and does with tables.
func (s *summary) readWords(path string, text []byte) {
	jvm, isJVM := jvmReader{summary: s, packages: []string{""}}, source.LanguageOf(path).In(source.Scala|source.Java)
	tables := tableScanner{text: text, add: s.add, skipsTables: IsTest(path)}
	for start, end := range search.Names.Words(text) {
		if isJVM {
			jvm.readWord(text, start, end)
		}
		tables.readWord(start, end)
	}
	tables.readConstants()
}

func (s *summary) mentionAll(text []byte) {
	for start, end := range search.Names.Words(text) {
		s.addBytes(mentions, text[start:end])
	}
}

func restOfLine(text []byte, from int) []byte {
	line, _, _ := bytes.Cut(text[from:], []byte("\n"))
	return line
}

// jvmReader takes the words of Scala or Java in their order.
type jvmReader struct {
	*summary
	packages []string
	// namesClass is set after a keyword such as class.
	namesClass bool
}

func (r *jvmReader) readWord(text []byte, start, end int) {
	word := text[start:end]
	if r.namesClass {
		for _, pkg := range r.packages {
			r.add(declares, strings.TrimPrefix(pkg+"."+string(word), "."))
		}
	}
	if r.namesClass = false; 'A' <= word[0] && word[0] <= 'Z' {
		r.addBytes(mentions, word)
		return
	}
	switch string(word) {
	case "class", "object", "trait", "interface", "enum", "record":
		r.namesClass = true
	case "sparkContext": // gives its type to a member that names none
		r.add(mentions, "SparkContext")
	case "sqlContext":
		r.add(mentions, "SQLContext")
	case "import":
		r.mentionAll(restOfLine(text, end))
	case "package":
		if startsLine(text, start) {
			r.packages = r.enterPackage(r.packages, restOfLine(text, end))
		}
	}
}

func startsLine(text []byte, at int) bool {
	before := bytes.TrimRight(text[:at], " \t\ufeff")
	return len(before) == 0 || strings.IndexByte("\n;{/", before[len(before)-1]) >= 0
}

// maxPackages bounds the readings of a file with many package clauses.
const maxPackages = 8

// enterPackage reads the rest of a package clause. It may nest in the one before or, after a closing brace, stand beside it.
func (s *summary) enterPackage(packages []string, clause []byte) []string {
	endsName := func(r rune) bool { return r <= ' ' || strings.ContainsRune(";{:/", r) }
	words := strings.FieldsFunc(strings.ReplaceAll(string(clause), "`", ""), endsName)
	if len(words) == 0 || words[0] == "object" || len(packages) > maxPackages {
		return packages
	}
	s.mentionAll([]byte(words[0]))
	entered := slices.DeleteFunc(slices.Clone(packages), func(pkg string) bool { return pkg == "" })
	for _, outer := range packages {
		entered = append(entered, strings.TrimPrefix(outer+"."+words[0], "."))
	}
	for _, pkg := range entered {
		for ; pkg != ""; pkg = pkg[:max(0, strings.LastIndexByte(pkg, '.'))] {
			s.add(inPackage, pkg)
		}
	}
	return entered
}

// readPython takes the words of each line that holds an import, and of the brackets that it opens.
func (s *summary) readPython(text []byte) {
	s.readPythonTraits(text)
	for at := 0; ; {
		n := bytes.Index(text[at:], []byte("import"))
		if n < 0 {
			return
		}
		start := bytes.LastIndexByte(text[at:at+n], '\n') + at + 1
		end := at + n + len(restOfLine(text, at+n))
		if line := text[start:end]; bytes.Count(line, []byte("(")) > bytes.Count(line, []byte(")")) {
			end += bytes.IndexByte(text[end:], ')') + 1
		}
		for end < len(text) && bytes.HasSuffix(bytes.TrimRight(text[start:end], "\r"), []byte(`\`)) {
			end += 1 + len(restOfLine(text, end+1))
		}
		s.mentionAll(text[max(at, start-1):end])
		at = end
	}
}
