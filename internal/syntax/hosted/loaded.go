package hosted

import (
	"iter"
	"path"
	"slices"
	"strings"

	"sparklift/internal/source"
	"sparklift/internal/syntax"
)

// LoadedPaths returns the paths of the files whose text a program gives to Spark as statements, and to other engines, itself
// or through other files' functions. A path may hold the wildcards of a glob, and ${name} for a part that is not known.
func LoadedPaths(f *syntax.File) (forSpark, forOthers []string) {
	l := loader{speller: newSpeller(f, f.Uses), reachesSink: map[helperAt]bool{}}
	l.readSinks(f.Root, nil, 0)
	slices.Sort(l.forSpark)
	slices.Sort(l.forOthers)
	return slices.Compact(l.forSpark), slices.Compact(l.forOthers)
}

type loader struct {
	*speller
	forSpark, forOthers []string
	// helpers counts the calls that were followed.
	helpers int
	// reachesSink remembers what mayReachSink says.
	reachesSink map[helperAt]bool
}

type helperAt struct {
	function *syntax.Node
	depth    int
}

const (
	// maxHelperDepth is how many functions may lie between a path and the call of sql.
	maxHelperDepth = 3
	maxHelpers     = 5000
)

// mayLeadToFile spares most calls a look into their function: those without a word or a path among their arguments.
func (l *loader) mayLeadToFile(arg *syntax.Node, in *invocation) bool {
	l.steps = 0
	return slices.ContainsFunc(l.spell(arg, in), func(value spelled) bool {
		return value.isContent || !isOnePlaceholder(value.text) && !strings.ContainsAny(value.text, " \n")
	})
}

func (l *loader) pathsReadInto(arg *syntax.Node, in *invocation) (paths []string) {
	l.steps = 0
	for _, content := range contentsOf(l.spell(arg, in)) {
		paths = append(paths, content.text)
	}
	return paths
}

// pathsSurelyReadInto returns nothing where a condition may skip some of the files.
func (l *loader) pathsSurelyReadInto(arg *syntax.Node, in *invocation) []string {
	l.watchesFilters, l.metFilter = true, false
	paths := l.pathsReadInto(arg, in)
	if l.watchesFilters = false; l.metFilter {
		return nil
	}
	return paths
}

// readSinks looks at what a file or a function runs, and at what the functions that it calls do.
func (l *loader) readSinks(code *syntax.Node, in *invocation, depth int) {
	home := l.File
	if code != l.Root {
		home = code.File()
	}
	for _, s := range sinksIn(home) {
		// A helper's session is often a parameter without a type. Its caller's imports vouch for it.
		isSparks := !s.guessed || home != l.File && IsOnSpark(l.File) && !librariesOf(home).lookAlike
		if s.context == asStatement && !s.loose && !s.mayBeAnothers && isSparks && !mayReplacePySpark(l.File) && code.Contains(s.arg.Span) {
			l.forSpark = append(l.forSpark, l.pathsSurelyReadInto(s.arg, in)...)
		}
	}
	for _, arg := range otherSinksIn(home) {
		if code.Contains(arg.Span) {
			l.forOthers = append(l.forOthers, l.pathsReadInto(arg, in)...)
		}
	}
	if depth == maxHelperDepth {
		return
	}
	for call, helper := range l.helperCalls(code) {
		mayLeadToFile := func(arg *syntax.Node) bool { return l.mayLeadToFile(arg, in) }
		if l.helpers < maxHelpers && l.mayReachSink(helper, depth+1) && slices.ContainsFunc(call.Args, mayLeadToFile) {
			l.helpers++
			l.readSinks(helper, invoke(helper, call, in), depth+1)
		}
	}
}

// helperCalls yields the calls, with arguments, of other files' functions.
func (l *loader) helperCalls(code *syntax.Node) iter.Seq2[*syntax.Node, *syntax.Node] {
	return func(yield func(call, helper *syntax.Node) bool) {
		for call := range code.Descendants() {
			if !call.Is(syntax.Call) || len(call.Args) == 0 {
				continue
			}
			if helper := l.DefinitionOf(call.Target); helper.Is(syntax.Func) && !l.Holds(helper) && !yield(call, helper) {
				return
			}
		}
	}
}

// mayReachSink reports whether a function runs SQL, itself or through the helpers that would be followed from its depth.
func (l *loader) mayReachSink(function *syntax.Node, depth int) bool {
	reaches, isKnown := l.reachesSink[helperAt{function, depth}]
	if isKnown {
		return reaches
	}
	isWithin := func(arg *syntax.Node) bool { return function.Contains(arg.Span) }
	reaches = slices.ContainsFunc(sinksIn(function.File()), func(s sink) bool { return isWithin(s.arg) }) ||
		slices.ContainsFunc(otherSinksIn(function.File()), isWithin)
	if !reaches && depth < maxHelperDepth {
		for _, helper := range l.helperCalls(function) {
			if reaches = l.mayReachSink(helper, depth+1); reaches {
				break
			}
		}
	}
	l.reachesSink[helperAt{function, depth}] = reaches
	return reaches
}

// The functions of the languages' libraries, by what they do with paths and with the text of files.
const (
	joinsPaths = "Path PurePath File get of join joinpath resolve"
	keepsPath  = "str sorted list abspath realpath normpath fspath absolute as_posix toString toPath toFile toURI getPath getAbsolutePath " +
		"getResource toList toSeq sortBy filter stream asScala iterator collect as_file"
	listsFolder = "iterdir listFiles newDirectoryStream scandir"
	readsFile   = "open read_text read_bytes open_text get_data resource_string get_template fromFile fromResource fromURL " +
		"getResourceAsStream openStream readString readAllBytes readAllLines lines newBufferedReader newInputStream " +
		"FileReader FileInputStream readFileToString resourceToString Scanner textFile wholeTextFiles head"
	keepsContent = "String str list filter Template from_string dedent text split join format sub toString fromInputStream " +
		"BufferedReader InputStreamReader Scanner toByteArray readLines asList stream"
)

// spellLibraryCall knows how the languages' libraries build paths and read files.
func (s *speller) spellLibraryCall(n *syntax.Node, in *invocation) []spelled {
	callee := n
	if !n.Is(syntax.Select) {
		callee = n.Target
	}
	if callee == nil {
		return nil
	}
	var operands [][]spelled
	if callee.Is(syntax.Select) && !s.isLibrary(callee.Target) {
		receiver := s.spell(callee.Target, in)
		if contents := contentsOf(receiver); len(contents) > 0 {
			return contents
		}
		operands = append(operands, receiver)
	}
	for _, arg := range n.Args {
		if !arg.Is(syntax.NamedArg) && !arg.Is(syntax.Lambda) {
			operands = append(operands, s.spell(arg, in))
		}
	}
	contents := contentsOf(slices.Concat(operands...))
	switch {
	case len(contents) > 0 && syntax.IsOneOf(callee.Name, keepsContent):
		return contents
	case len(contents) > 0 || len(operands) == 0:
		return nil
	case syntax.IsOneOf(callee.Name, readsFile), callee.Name == "toString" && s.isLibrary(callee.Target):
		return readFrom(operands)
	case syntax.IsOneOf(callee.Name, "map flatMap") && len(n.Args) == 1 && n.Args[0].Is(syntax.Lambda):
		return s.spell(n.Args[0].Value, in)
	}
	return buildPath(callee, operands)
}

// isLibrary tells a module or a class, as in os.path.join or Files.readString, from a value.
func (s *speller) isLibrary(receiver *syntax.Node) bool {
	name, _, _ := strings.Cut(receiver.Dotted(), ".")
	if name == "" {
		return false
	}
	definition := s.DefinitionOf(receiver)
	isUndeclaredClass := definition == nil && 'A' <= name[0] && name[0] <= 'Z'
	isKnownModule := syntax.IsOneOf(name, "os glob importlib pathlib java scala")
	return definition.Is(syntax.Import) || isUndeclaredClass || isKnownModule
}

// readFrom finds the path among a reader's operands. Python's resources give a package before it.
func readFrom(operands [][]spelled) (contents []spelled) {
	for i, operand := range operands {
		if !slices.ContainsFunc(operand, mayBeSQLFile) {
			continue
		}
		if i > 0 {
			operand = concatenate(packageFolders(operands[i-1]), "/", operand)
		}
		for _, file := range operand {
			contents = append(contents, spelled{file.text, true})
		}
		break
	}
	return contents
}

func mayBeSQLFile(file spelled) bool {
	return source.LanguageOf(file.text) == source.SQL || strings.HasSuffix(file.text, "*")
}

func packageFolders(packages []spelled) (folders []spelled) {
	for _, name := range packages {
		folders = append(folders, spelled{text: strings.ReplaceAll(name.text, ".", "/")})
	}
	return folders
}

func buildPath(callee *syntax.Node, operands [][]spelled) []spelled {
	first := operands[0]
	below := func(name string) []spelled { return concatenate(first, "/", []spelled{{text: name}}) }
	switch name := callee.Name; {
	case syntax.IsOneOf(name, "parent dirname getParent"):
		return below("..")
	case name == "files":
		return packageFolders(first)
	case name == "listdir":
		return []spelled{{text: "*"}}
	case name == "walk" && callee.Dotted() == "Files.walk":
		return below("**/*")
	case name == "rglob" && len(operands) == 2:
		return concatenate(first, "/**/", operands[1])
	case name == "with_name" && len(operands) == 2:
		return concatenate(first, "/../", operands[1])
	case name == "with_suffix" && len(operands) == 2 && path.Ext(first[0].text) == "":
		return concatenate(first, "", operands[1])
	case syntax.IsOneOf(name, listsFolder) && len(operands) == 1, callee.Dotted() == "Files.list":
		return below("*")
	case syntax.IsOneOf(name, joinsPaths), syntax.IsOneOf(name, "glob iglob newDirectoryStream"):
		for _, next := range operands[1:] {
			first = concatenate(first, "/", next)
		}
		return first
	case name == "getResource":
		return operands[len(operands)-1]
	case syntax.IsOneOf(name, keepsPath):
		return first
	}
	return nil
}
