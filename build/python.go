package build

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sparklift/build/internal/script"
	"sparklift/build/internal/traced"
	"sparklift/internal/lazy"
	"sparklift/internal/spark"
)

const (
	pyspark           = "pyspark"
	databricksConnect = "databricks-connect"
)

// requirement is a Python package whose value holds a version specifier.
type requirement struct {
	setting
	// hashed ones are part of a lock, which only its own tool can write.
	hashed bool
}

// extraForSpark matches what leads into a list that is named after a Spark, as in "spark2": [.
var extraForSpark = lazy.Regexp(`spark[-_]?(\d)[\d._]*["']?\s*[:=]\s*\[[^\]]*$`)

// isInExtraForAnother reports whether a requirement belongs to an extra that is there for another major version of Spark.
func (r requirement) isInExtraForAnother(to spark.Version) bool {
	const reach = 300
	match := extraForSpark().FindStringSubmatch(r.at.File.Text[max(0, r.at.Start-reach):r.at.Start])
	return match != nil && match[1] != strconv.Itoa(to.Major)
}

func (s *Set) readPython(paths []string) (builds []*Build) {
	rootOf := func(dir string) string { return strings.TrimSuffix(dir, "/requirements") }
	for root, seeds := range byRoot(paths, rootOf) {
		b := &Build{Tool: Python, Dir: root}
		if s.moduleLimit == 0 {
			seeds = slices.Concat(seeds, s.list(root, ""), s.list(filepath.Join(root, "requirements"), ""))
		}
		queue := slices.DeleteFunc(unique(seeds), func(path string) bool { return toolByName(path) != Python })
		for i := 0; i < len(queue); i++ {
			s.readPythonFile(b, queue[i])
			queue = unique(append(queue, s.includedRequirements(queue[i])...))
		}
		builds = append(builds, b)
	}
	return builds
}

var includeOption = lazy.Regexp(`(?m)^\W*-(?:r|c|-requirement|-constraint)[ =]*([\w./-]+\.(?:txt|in|pip))\b`)

// includedRequirements returns the files that "-r" and "-c" name, whatever they are called.
func (s *Set) includedRequirements(path string) (paths []string) {
	if file, err := s.open(path); err == nil && s.wantsModules() {
		for _, match := range includeOption().FindAllStringSubmatch(file.Text, -1) {
			if !strings.Contains(match[0], "#") {
				paths = append(paths, filepath.Join(filepath.Dir(path), match[1]))
			}
		}
	}
	return paths
}

func (s *Set) readPythonFile(b *Build, path string) {
	switch name := filepath.Base(path); name {
	case "setup.py":
		program := &script.Program{}
		if code := s.readScript(b, program, path); code != nil {
			code.Tokens.Walk(func(c *script.Cursor) {
				b.readRequirementString(code, c)
				b.readOwnVersion(code, c)
			})
		}
	case "pyproject.toml", "Pipfile":
		if code := s.readScript(b, &script.Program{}, path); code != nil {
			b.readPythonTOML(code)
		}
	case ".python-version", "runtime.txt":
		if file := s.include(b, path); file != nil {
			b.readInterpreter(file)
		}
	default:
		if file := s.include(b, path); file != nil {
			b.readRequirementLines(file)
		}
	}
}

const tiedPackages = `pyspark[-_]stubs|pyspark|py4j|delta[-_]spark|databricks[-_]connect|pandas|pyarrow|numpy|koalas|setuptools`

// The name, and what follows it up to a marker, an option or a comment.
var requirementText = lazy.Regexp(`(?i)(?:^|[\s"'=:,;])` +
	`((` + tiedPackages + `|python_requires|python|openjdk)` +
	`(?:\[[^\]]*\])?(?:[\s(=,|]*(?:[<>=!~^]=*\s*|\s)\d[\w.*+]*(?:=\w+)?)*)(?:$|[\s"';),\\])`)

func (b *Build) require(name string, s setting, hashed bool) {
	s.name = strings.ReplaceAll(strings.ToLower(name), "_", "-")
	if strings.Contains(s.name, "python") {
		s.name = "python"
	}
	b.requirements = append(b.requirements, requirement{s, hashed})
}

// readRequirementLines reads requirements files, setup.cfg and conda environments.
func (b *Build) readRequirementLines(file *traced.File) {
	hashed, inProse := strings.Contains(file.Text, "--hash="), false
	for line := range lines(file) {
		text, _, _ := strings.Cut(line.Source(), "#")
		if filepath.Ext(file.Path) == ".cfg" && strings.HasPrefix(text, "[") {
			inProse = !strings.HasPrefix(text, "[options")
		}
		if inProse || strings.HasPrefix(strings.TrimSpace(text), ";") || strings.HasPrefix(text, "name:") {
			continue
		}
		for _, match := range requirementText().FindAllStringSubmatchIndex(text, -1) {
			b.require(submatch(line, match, 2).Source(), literal("", submatch(line, match, 1)), hashed)
		}
	}
}

var namedInterpreter = lazy.Regexp(`(?m)^\W*?(?:python-|pypy|cpython-)?([23]\.\d+[\d.]*)`)

// readInterpreter reads the file in which pyenv, uv or a host finds the version of Python. The first that it names is the default.
func (b *Build) readInterpreter(file *traced.File) {
	for line := range lines(file) {
		if match := namedInterpreter().FindStringSubmatchIndex(line.Source()); match != nil && !strings.Contains(line.Source()[:match[2]], "#") {
			b.require("python", literal("", submatch(line, match, 1)), false)
			return
		}
	}
}

// readRequirementString reads "pyspark==2.4.8", and the same built from a variable.
func (b *Build) readRequirementString(s *script.Script, c *script.Cursor) {
	t := c.Here(0)
	if t.Kind != script.String || t.Kids.At(0).Kind != script.Chars || c.Here(-1).Is("+") {
		return
	}
	if c.Here(-1).Is("=") && c.Here(-2).Is("python_requires") {
		b.require("python", settingAt(s, c.Expression(c.I)), false)
		return
	}
	written := c.Expression(c.I)
	if end := written.Index("if", "for", ":"); end > 0 {
		written = written[:end]
	}
	if match := requirementStart().FindStringSubmatch(t.Kids[0].Text); match != nil {
		b.require(match[1], settingAt(s, written), false)
	} else if match := bareSpark().FindStringSubmatch(t.Kids[0].Text); match != nil && len(written) == 1 && len(t.Kids) == 1 {
		b.require(match[1], literal("", s.Place(t.Kids[0])), false)
	} else if len(t.Text) == 3 && c.Here(-1).Is("=") && strings.Contains(strings.ToLower(c.Here(-2).Text), "require") {
		for _, found := range requirementText().FindAllStringSubmatchIndex(t.Kids[0].Text, -1) {
			b.require(submatch(s.Place(t.Kids[0]), found, 2).Source(), literal("", submatch(s.Place(t.Kids[0]), found, 1)), false)
		}
	}
}

// readOwnVersion reads the version that setup gives the package, and those that it asks of packages that are not tied to Spark.
func (b *Build) readOwnVersion(s *script.Script, c *script.Cursor) {
	switch t := c.Here(0); {
	case t.Is("version") && c.Here(1).Is("=") && c.Parent.Label() == "setup":
		b.versions = append(b.versions, settingAt(s, c.Expression(c.I+2)))
	case t.Kind == script.String && anyRequirement().MatchString(t.Kids.At(0).Text) && !requirementStart().MatchString(t.Kids.At(0).Text):
		b.versions = append(b.versions, settingAt(s, c.Expression(c.I)))
	}
}

var anyRequirement = lazy.Regexp(`^[\w.-]+(?:\[[^\]]*\])? *[<>=~]=[^\n]*$`)

var requirementStart = lazy.Regexp(`(?i)^\s*(` + tiedPackages + `)(?:\[[^\]]*\])?[\s(]*[<>=!~]`)

// bareSpark matches a requirement that brings Spark and names no version.
var bareSpark = lazy.Regexp(`(?i)^\s*(pyspark|delta[-_]spark|databricks[-_]connect|koalas|setuptools)(?:\[[^\]]*\])?\s*(?:$|;)`)

// readPythonTOML reads the lists of PEP 621, and the tables of Poetry and Pipenv.
func (b *Build) readPythonTOML(s *script.Script) {
	for _, entry := range s.Entries() {
		path, value := entry.Path, entry.Value
		if len(path) > 1 && path[len(path)-1] == "version" {
			path = path[:len(path)-1]
		}
		name, table := path[len(path)-1], strings.Join(path[:len(path)-1], ".")
		isTable := strings.HasSuffix(table, "dependencies") || strings.HasSuffix(table, "packages")
		isPackage := isTable && requirementStart().MatchString(name+"=")
		isPython := isTable && name == "python" || name == "requires-python" || table == "requires" && name == "python_version"
		switch {
		case table == "build-system": // what builds the package does not run with it
		case value.At(0).Kind == script.String && (isPackage || isPython):
			b.require(name, settingAt(s, value), false)
		case value.At(0).Is("["):
			value.Walk(func(c *script.Cursor) {
				if c.Here(-2).Is("version") && isPackage { // Poetry's list of constraints
					b.require(name, settingAt(s, c.Tokens[c.I:c.I+1]), false)
				} else {
					b.readRequirementString(s, c)
				}
			})
		}
	}
}
