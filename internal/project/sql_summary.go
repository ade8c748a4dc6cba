package project

import (
	"bytes"
	"encoding/binary"
	"path/filepath"
	"slices"
	"strings"

	"sparklift/internal/search"
	"sparklift/internal/source"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/hosted"
)

// The kinds of key about SQL. Under the empty name stand the files that compute such a name.
const (
	// isSQLFile is a file's base name, and isInFolder the name of each folder above it. All have isInFolder "".
	isSQLFile keyKind = iota + 100
	isInFolder
	// namesSQLFile is a base name in a program or a script.
	namesSQLFile
	// offersSQLFile is a name by which other files reach a program that names one.
	offersSQLFile
	// changesTable and readsTable are a table's name without its database.
	changesTable
	readsTable
	// registersFunction is the name that udf.register or CREATE FUNCTION gives.
	registersFunction
	// isModel is the name that dbt would give to a file of SQL.
	isModel
)

// readSQLFiles adds whether a file is one of SQL, or names any.
func (s *summary) readSQLFiles(path string, language source.Language, text []byte) {
	if language == source.SQL {
		s.add(isSQLFile, filepath.Base(path))
		s.add(isModel, modelName(path))
		s.add(isInFolder, "")
		for folder := range strings.SplitSeq(filepath.Dir(path), "/") {
			s.add(isInFolder, folder)
		}
	}
	if language.In(source.Code|source.Jupyter|source.Shell) || language == source.XML && source.HasOozieHiveAction(text) {
		names := sqlFileNames(path, text)
		for _, name := range names {
			s.add(namesSQLFile, name)
		}
		if len(names) > 0 {
			s.addOwners(path, text)
		}
	}
}

func (s *summary) addOwners(path string, text []byte) {
	if source.LanguageOf(path) == source.Python {
		s.add(offersSQLFile, syntax.ModuleName(path))
		s.add(offersSQLFile, filepath.Base(filepath.Dir(path))) // its package may pass its names on
		return
	}
	for _, name := range declaredNames(text) {
		s.add(offersSQLFile, name)
	}
}

// declaredNames returns what may be the classes and objects of Scala or Java.
func declaredNames(text []byte) (names []string) {
	namesClass := false
	for start, end := range search.Names.Words(text) {
		if namesClass && startsDeclaration(text, start) {
			names = append(names, string(text[start:end]))
		}
		word := string(text[start:end])
		namesClass = word == "class" || word == "object" || word == "trait" || word == "interface"
	}
	return names
}

// startsDeclaration tells the name of a class or a package object from a word in a comment.
func startsDeclaration(text []byte, name int) bool {
	return 'A' <= text[name] && text[name] <= 'Z' || bytes.HasSuffix(text[:name], []byte("package object "))
}

// sqlFileNames returns the base names that end in .sql or .hql, and "" for one that is computed or a pattern.
func sqlFileNames(path string, text []byte) (names []string) {
	endings := `"'\`
	if source.Detect(path, text).In(source.Shell | source.XML) {
		endings += " \t\r\n;)`<]#"
	}
	for _, at := range slices.AppendSeq(slices.Collect(search.All(text, "ql")), search.All(text, "QL")) {
		dot, end := at-len(".s"), at+len("ql")
		endsName := end == len(text) || strings.IndexByte(endings, text[end]) >= 0
		if dot < 0 || text[dot] != '.' || !endsName || source.LanguageOf(string(text[dot:end])) != source.SQL {
			continue
		}
		start := dot
		for start > 0 && (search.Names.Has(text[start-1]) || text[start-1] == '-' || text[start-1] == '.') {
			start--
		}
		switch name := string(text[start:end]); {
		case name == "org.apache.spark.sql" || name == "pyspark.sql":
		case start == dot || start > 0 && strings.IndexByte("}*$%?]", text[start-1]) >= 0:
			names = append(names, "")
		default:
			names = append(names, name)
		}
	}
	return names
}

// tableScanner finds the names of tables and of functions by the words before them.
type tableScanner struct {
	text        []byte
	add         func(keyKind, string)
	skipsTables bool
}

// readWord goes by a word's last letters, since an escape such as \n may cling to its start.
func (t *tableScanner) readWord(start, end int) {
	if end-start < len("from") {
		return
	}
	const lower = 0x20202020
	ending := [4]byte{}
	binary.LittleEndian.PutUint32(ending[:], binary.LittleEndian.Uint32(t.text[end-len(ending):])|lower)
	switch string(ending[:]) {
	case "able", "view", "teto":
		if !t.skipsTables {
			scanAfterTableWord(t.text, start, end, t.add)
		}
	case "from", "join", "into":
		if !t.skipsTables {
			scanSources(t.text, end, t.add)
		}
	case "tion", "ster":
		t.readFunction(start, end)
	}
}

func (t *tableScanner) readFunction(start, end int) {
	word, before := t.text[start:end], t.text[:start]
	switch {
	case bytes.HasPrefix(word, []byte("register")) && syntax.IsOneOf(string(word), "registerFunction registerJavaFunction"):
		end = min(end+1, len(t.text))
	case string(word) == "register" && (bytes.HasSuffix(before, []byte("udf.")) || bytes.HasSuffix(before, []byte("udf()."))):
		end += bytes.IndexByte(restOfLine(t.text, end), '(') + 1
	case !bytes.EqualFold(word, []byte("function")) || !followsDDL(t.text, start):
		return
	}
	if name, _ := tableNameAt(t.text, skipWords(t.text, end, "if not exists")); name != "" {
		t.add(registersFunction, name)
	}
}

// readConstants takes the strings that may hold a table's name, or that of a model of dbt.
func (t *tableScanner) readConstants() {
	if t.skipsTables {
		return
	}
	for _, opening := range [...]string{`= "`, `= '`, `ref("`, `ref('`, `ref( "`, `ref( '`} {
		for at := range search.All(t.text, opening) {
			start := at + len(opening)
			if name, next := tableNameAt(t.text, start); name != "" && next < len(t.text) && t.text[next] == t.text[start-1] {
				t.add(readsTable, name)
			}
		}
	}
}

func scanAfterTableWord(text []byte, start, end int, add func(keyKind, string)) {
	if end == len(text) {
		return
	}
	word := string(text[start:end])
	if text[end] == '(' {
		name, _ := tableNameAt(text, skipFiller(text, end+1))
		if isLiteral := bytes.ContainsAny(text[end:skipFiller(text, end+1)], `"'`); !isLiteral {
			name = ""
		}
		if slices.Contains(hosted.ViewMakers, word) || slices.Contains(hosted.TableMakers, word) {
			add(changesTable, name)
		} else if word == "table" {
			add(readsTable, name)
		}
		return
	}
	if !hasSuffixFold(word, "table") && !hasSuffixFold(word, "view") {
		return
	}
	name, next := tableNameAt(text, skipWords(text, end, "if not exists"))
	verb := wordBefore(text, start)
	switch {
	case followsDDL(text, start):
		add(changesTable, name)
		if after := skipFiller(text, next); skipWords(text, next, "rename") > after {
			add(changesTable, "")
		}
	case hasSuffixFold(verb, "into") || hasSuffixFold(verb, "overwrite"):
		add(readsTable, name)
	}
}

// ddlWords stand before TABLE or VIEW in a statement that decides its columns.
var ddlWords = []string{"create", "replace", "external", "temporary", "temp", "alter", "cache", "lazy"}

func followsDDL(text []byte, at int) bool {
	verb := wordBefore(text, at)
	return slices.ContainsFunc(ddlWords, func(ddl string) bool { return hasSuffixFold(verb, ddl) })
}

// hasSuffixFold lets a word follow an escape such as \n.
func hasSuffixFold(word, suffix string) bool {
	extra := len(word) - len(suffix)
	return (extra == 0 || extra == 1) && strings.EqualFold(word[extra:], suffix)
}

// scanSources reads the list of tables after FROM, JOIN or INTO.
func scanSources(text []byte, at int, add func(keyKind, string)) {
	if at == len(text) || text[at] > ' ' && text[at] != '\\' {
		return
	}
	const maxSources = 16
	for range maxSources {
		name, next := tableNameAt(text, skipFiller(text, at))
		if at = skipWords(text, next, "as"); name == "" || bytes.HasPrefix(text[at:], []byte("import")) {
			return
		}
		add(readsTable, name)
		for at < len(text) && search.Names.Has(text[at]) { // an alias
			at++
		}
		if at = skipFiller(text, at); at == len(text) || text[at] != ',' {
			return
		}
		at++
	}
}

func wordStart(text []byte, end int) int {
	for end > 0 && search.Names.Has(text[end-1]) {
		end--
	}
	return end
}

// filler is what may stand between two words of SQL in a program: blanks, margins, and the joints of literals.
const filler = " \t\r\n|\"'+\\"

func wordBefore(text []byte, at int) string {
	before := bytes.TrimRight(text[:at], filler)
	before = bytes.TrimRight(bytes.TrimSuffix(before, []byte(`\n`)), filler)
	return string(before[wordStart(before, len(before)):])
}

func skipFiller(text []byte, at int) int {
	for ; at < len(text) && strings.IndexByte(filler, text[at]) >= 0; at++ {
		if text[at] == '\\' && at+1 < len(text) {
			at++
		}
	}
	return at
}

// skipWords returns the offset of the first word that is none of the given ones.
func skipWords(text []byte, at int, words string) int {
	for {
		at = skipFiller(text, at)
		end := at
		for end < len(text) && search.Names.Has(text[end]) {
			end++
		}
		if end == at || end-at > len(words) || !syntax.IsOneOf(strings.ToLower(string(text[at:end])), words) {
			return at
		}
		at = end
	}
}

// maxTableName bounds the search for the end of a placeholder.
const maxTableName = 256

// tableNameAt returns the last part of a dotted name in lower case, or "" if a program or a template computes that part.
func tableNameAt(text []byte, start int) (name string, end int) {
	last, braces, isComputed := start, 0, false
	for end = start; end < min(len(text), start+maxTableName); end++ {
		switch c := text[end]; {
		case c == '{':
			braces, isComputed = braces+1, true
		case c == '}' && braces > 0:
			braces--
		case braces > 0, search.Names.Has(c), c == '`':
		case c == '$', c == '%':
			isComputed = true
		case c == '.':
			last, isComputed = end+1, false
		default:
			if isComputed || isConcatenated(text, start, end) {
				return "", end
			}
			return strings.ToLower(string(bytes.Trim(text[last:end], "`"))), end
		}
	}
	if isComputed {
		return "", end
	}
	return strings.ToLower(string(bytes.Trim(text[last:end], "`"))), end
}

// isConcatenated reports whether a + joins what stands in a span to more of the name.
func isConcatenated(text []byte, start, end int) bool {
	before, after := bytes.TrimRight(text[:start], " \t\r\n"), bytes.TrimLeft(text[end:], `"'`)
	isVariable := bytes.HasSuffix(before, []byte("+"))
	continues := len(after) < len(text)-end && bytes.HasPrefix(bytes.TrimLeft(after, " "), []byte("+"))
	return isVariable || continues
}
