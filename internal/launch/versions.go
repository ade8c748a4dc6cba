package launch

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lazy"
	"sparklift/internal/search"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/document"
)

// Subject is what a version is of.
type Subject string

// The subjects.
const (
	OfPlatform Subject = "platform"
	OfSpark    Subject = "Spark"
	OfScala    Subject = "Scala"
	OfJava     Subject = "Java"
	OfPython   Subject = "Python"
	OfHadoop   Subject = "Hadoop"
	OfPy4J     Subject = "Py4J"
	OfDelta    Subject = "Delta Lake"
	OfHudi     Subject = "Hudi"
	OfIceberg  Subject = "Iceberg"
	// OfPackage is for a pin of a Python package, which Variable names.
	OfPackage Subject = "package"
	// OfOwnImage is for the tag of an image that is named after Spark and is not Spark's own. The tag may repeat its Spark.
	OfOwnImage Subject = "image"
)

// Role is the way in which a version is written.
type Role int

// The roles.
const (
	InName        Role = iota // within the name of a folder, a jar or the like
	InVariable                // all of a variable's value
	InDownload                // within the name of one of Apache's archives, as in spark-2.4.5-bin-hadoop2.7
	InImage                   // within an image's tag
	InPackage                 // a pin for pip
	InRequest                 // a field by which a manifest or a request chooses what its job runs on
	InInterpreter             // the command that PYSPARK_PYTHON or its kin name
	InCopy                    // a label or a tag that only repeats the file's Spark
)

// Version is one place that names a version of something that a job runs on.
type Version struct {
	Of   Subject
	Role Role
	// Number is the text at At.
	Number string
	At     edit.Span
	// Variable is the name that it is given, as that is written.
	Variable string
	// IsListed marks one of several, as in a test matrix.
	IsListed bool
	// IsShown marks one in a text that a script only prints.
	IsShown bool
	// IsHome marks the folder of an installation, and IsGlues the Python of a Glue job.
	IsHome, IsGlues bool
	// Doubt, if it is set, says what a move of the version may break.
	Doubt string

	// Release is set for a platform, and Respell writes another in the same form. That is nil if it cannot be known to exist.
	Release spark.PlatformRelease
	Respell func(to spark.PlatformRelease) string

	// job holds the work that runs on the version, if that is in view.
	job *document.Node
}

// Spark returns the Spark that the place names or brings, or zero.
func (v Version) Spark() spark.Version {
	if v.Of == OfSpark {
		return spark.LeadingVersion(v.Number)
	}
	return v.Release.Spark
}

// Python returns the Python that the place names, which may be written without a dot, as in py36.
func (v Version) Python() spark.Python {
	return cmp.Or(spark.PythonNamedBy(v.Number), spark.PythonNamedBy("py"+v.Number))
}

type versionReader struct {
	*document.Document
	// lower is the text in lower case.
	lower []byte
	// compared holds the words that are tested for, and mentioned the answers of mentions.
	compared, mentioned map[string]bool
	// servesOthers holds the labels that reach a cluster or a job without Spark.
	servesOthers map[edit.Span]bool
}

// Versions returns, in the order of the text, the versions that a document names.
func Versions(d *document.Document) (versions []Version) {
	values, users := valuesOf(d)
	r := versionReader{
		Document: d, lower: asciiLower(d.Text), compared: map[string]bool{}, mentioned: map[string]bool{}, servesOthers: map[edit.Span]bool{},
	}
	for _, v := range values {
		r.compared[v.text] = r.compared[v.text] || isOnlyCompared(v) && !strings.HasSuffix(document.Plain(v.name), "capacity")
	}
	for _, v := range values {
		if !isOnlyCompared(v) {
			versions = append(versions, r.read(v, slices.Concat(users[v.name], users[v.node.Alias]))...)
		}
	}
	for i, v := range versions {
		if r.servesOthers[v.At] {
			versions[i].Doubt = "A cluster or a job without Spark shares this value."
		}
	}
	versions = append(versions, r.copies(values, versions)...)
	markMatrices(versions)
	// A constant is read once for each use, and a doubt about any of them counts.
	slices.SortStableFunc(versions, func(a, b Version) int {
		return cmp.Or(cmp.Compare(a.At.Start, b.At.Start), cmp.Compare(b.Doubt, a.Doubt))
	})
	return slices.CompactFunc(versions, func(a, b Version) bool { return a.At == b.At })
}

// markMatrices takes a variable that has several values for one of a test matrix.
func markMatrices(versions []Version) {
	first, varies := map[string]string{}, map[string]bool{}
	for _, v := range versions {
		if v.Role == InVariable {
			first[v.Variable] = cmp.Or(first[v.Variable], v.Number)
			varies[v.Variable] = varies[v.Variable] || first[v.Variable] != v.Number
		}
	}
	for i, v := range versions {
		versions[i].IsListed = v.IsListed || v.Role == InVariable && varies[v.Variable]
	}
}

// asciiLower moves no byte, as bytes.ToLower may.
func asciiLower(text []byte) []byte {
	lower := bytes.Clone(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	return lower
}

func (r versionReader) mentions(words string) bool {
	if _, isKnown := r.mentioned[words]; !isKnown {
		r.mentioned[words] = containsAny(string(r.lower), words)
	}
	return r.mentioned[words]
}

// isOnlyCompared also knows the lists of what is allowed, and the names of bounds and of what was.
func isOnlyCompared(v value) bool {
	isChoice := syntax.IsOneOf(document.Plain(v.name), "allowedvalues options choices enum exclude")
	return v.name == document.Compared || isChoice || hasOneOf(wordsOf(v.name), "min minimum max maximum old legacy previous since supported")
}

// read takes a value under the names of the places that use its variable, and failing that under its own.
func (r versionReader) read(v value, users []value) (versions []Version) {
	for _, user := range users {
		if user.name == document.Compared {
			r.compared[v.text] = true
		}
	}
	isUsed := false
	for _, user := range users {
		use := v
		use.name, use.node, use.line = user.name, user.node, user.line
		if found, isLabel := r.label(use); isLabel && user.name != "" && user.name != document.Compared {
			versions, isUsed = append(versions, found...), true
		}
	}
	if !isUsed {
		versions, isUsed = r.label(v)
		if len(versions) > 0 && len(users) > 0 && v.line.Len() > 0 {
			versions[0].Doubt = "The script is not seen to pass this variable to the platform."
		}
	}
	switch {
	case isUsed || r.Language == source.Foreign || namesPackages(v.name):
	case !choosesInterpreter(v.name):
		if versions = append(r.named(v), r.inWord(v)...); len(versions) == 0 {
			versions = r.ownImage(v)
		}
	case r.Language.In(source.Descriptor): // elsewhere the rules about Python read it
		versions = []Version{{Of: OfPython, Role: InInterpreter, At: v.Span}}
	}
	for i := range versions {
		found := &versions[i]
		found.Number, found.Variable, found.IsListed = textAt(r.Text, found.At), v.name, v.isListed
		found.IsShown = v.isShown
		if found.IsHome = r.isHome(*found, v); len(users) == 0 {
			found.job = r.jobAround(v)
		}
		found.Doubt = cmp.Or(r.doubtAbout(v, isUsed), found.Doubt)
	}
	return versions
}

// doubtAbout says what else in the file ties a value to its present version, if anything does.
func (r versionReader) doubtAbout(v value, isLabel bool) string {
	switch {
	case r.compared[v.text] || v.node.Parent.Get("validation", "allowedpattern", "pattern") != nil:
		return "The file also tests for this value."
	case isLabel && r.isInPath(v.name):
		return "The variable is also part of a path."
	case IsChosenByVersion(r.Text, v.Span):
		return ChosenByVersion
	}
	return ""
}

// isInPath reports whether a variable is put in beside a slash, as in s3://boot/$RELEASE or ${var.release}/install.sh.
func (r versionReader) isInPath(variable string) bool {
	if variable == "" {
		return false
	}
	for at := range search.All(r.Text, variable) {
		before := bytes.TrimSuffix(bytes.TrimSuffix(r.Text[:at], []byte("var.")), []byte("local."))
		outside, after := bytes.TrimRight(before, "${"), bytes.TrimPrefix(r.Text[at+len(variable):], []byte("}"))
		if len(outside) < len(before) && (bytes.HasSuffix(outside, []byte("/")) || bytes.HasPrefix(after, []byte("/"))) {
			return true
		}
	}
	return false
}

// namesPackages knows the options whose values are read as settings.
func namesPackages(name string) bool {
	return syntax.IsOneOf(name, "--packages --jars spark.jars spark.jars.packages")
}

func choosesInterpreter(name string) bool {
	plain := document.Plain(name)
	return strings.HasSuffix(plain, "pysparkpython") || strings.HasSuffix(plain, "pysparkdriverpython")
}

var (
	// sparkVariable matches the plain form of a name. Other words around Spark name a library, as in DELTA_SPARK_VERSION.
	sparkVariable = lazy.Regexp(`^(?:d|p|env|default|target|install|test|build|base|cluster|docker|apache|bitnami|synapse|matrix)?` +
		`(?:py)?spark(?:(?:test|compat|binary|major|short|full|image|input|dist|download|core)?(?:version|ver|release|tag)s?)?$`)
	toolVariable = lazy.Regexp(`^(?:d|env|default|target|spark|matrix|base)?(scala|python|py|java|jdk|openjdk|hadoop|py4j)` +
		`(?:(?:aws|azure|compat|binary|major|short|full|image)?(?:version|ver|release|tag|profile)s?)?$`)
	deltaVariable = lazy.Regexp(`^delta(?:spark|(?:spark|core|lake)version)$`)
	plainNumber   = lazy.Regexp(`^v?(\d+(?:\.\d+){0,3})(?:$|[-.][a-zA-Z*].*)`)
	// codeVariable matches the only names that count in a program, where most versions are bounds or test data.
	codeVariable = lazy.Regexp(`^(?i:spark_?version|python_?version)$`)
)

// named reads a number whose name says what it is.
func (r versionReader) named(v value) []Version {
	match := plainNumber().FindStringSubmatchIndex(v.text)
	if match == nil || v.name == "" || r.Language.In(source.Code) && !codeVariable().MatchString(v.name) {
		return nil
	}
	found := Version{At: edit.Span{Start: v.Start + match[2], End: v.Start + match[3]}, Role: InVariable}
	if found.At.End < v.End {
		found.Role = InName
	}
	number, name := v.text[match[2]:match[3]], document.Plain(v.name)
	if syntax.IsOneOf(name, "version tag") && v.line.Len() == 0 {
		if r.isSparkImage(v.node.Parent) && name == "tag" {
			name, found.Role = "spark", InImage
		} else if v.node.Parent != nil {
			name = document.Plain(v.node.Parent.Key) + name
		}
	}
	if name == "appversion" && r.isSparksChart(v.node.Parent) {
		name, found.Role = "spark", InImage // a chart's images usually take it for their tag
	}
	found.Of = r.subjectNamed(name, number, v)
	switch {
	case found.Of == "", name == "pythonversion" && r.isGlueJobWithoutSpark(v):
		return nil
	case name == "pyspark" && found.Role == InVariable:
		if found.Role = InPackage; strings.Contains(r.context(v), "additionalpythonmodules") {
			found.Role, found.Doubt = InName, "Glue brings its own PySpark. Take this one out, or give it the version of the job's Glue."
		}
	case name == "sparkversion" && v.node.Type == document.Label:
		found.Role = InCopy
	case syntax.IsOneOf(name, "sparkversion pythonversion") && found.Role == InVariable && isInSparkApplication(r.Document, v.node):
		found.Role = InRequest
	case name == "pythonversion" && found.Role == InVariable && r.isGlueJob(v):
		if found.Role, found.IsGlues = InRequest, true; r.lacksGlueVersion(v) {
			found.Doubt = "Name a version of Glue too. A job without one may be on Glue 0.9, which has no Python 3."
		}
	case r.Language.In(source.Code) && found.Of == OfPython:
		return nil
	}
	return []Version{found}
}

// subjectNamed returns what a name in plain form says that a number is of, or "".
func (r versionReader) subjectNamed(name, number string, v value) Subject {
	hasPatch := strings.Count(number, ".") == 2
	switch tool := toolVariable().FindStringSubmatch(name); {
	case tool != nil:
		return subjectOf(tool[1], number)
	case sparkVariable().MatchString(name) && spark.LeadingVersion(number).IsRelease():
		return OfSpark
	case deltaVariable().MatchString(name) && hasPatch && !r.isOfDeltaInRust(name):
		return OfDelta
	case syntax.IsOneOf(strings.ToLower(v.name), pinnedPackages) && bytes.HasSuffix(r.Text[:v.Start], []byte("==")):
		return OfPackage
	case name == "hudiversion" && hasPatch:
		return OfHudi
	case name == "icebergversion" && hasPatch:
		return OfIceberg
	}
	return ""
}

// isOfDeltaInRust knows the package deltalake, which has its own versions and needs no Spark.
func (r versionReader) isOfDeltaInRust(name string) bool {
	return name == "deltalakeversion" && r.mentions("deltalake== deltalake>= deltalake~=")
}

// subjectOf returns the tool with a name, if it has had the number.
func subjectOf(tool, number string) Subject {
	hasPrefix := func(prefixes string) bool {
		return slices.ContainsFunc(strings.Fields(prefixes), func(prefix string) bool { return strings.HasPrefix(number+".", prefix+".") })
	}
	switch {
	case tool == "scala" && hasPrefix("2.10 2.11 2.12 2.13"):
		return OfScala
	case (tool == "python" || tool == "py") && hasPrefix("2 3"):
		return OfPython
	case syntax.IsOneOf(tool, "java jdk openjdk") && hasPrefix("1.7 1.8 7 8 9 10 11 12 13 14 15 16 17 21"):
		return OfJava
	case tool == "hadoop" && hasPrefix("2 3"):
		return OfHadoop
	case tool == "py4j" && hasPrefix("0"):
		return OfPy4J
	}
	return ""
}

func (r versionReader) isGlueJobWithoutSpark(v value) bool {
	around := r.surroundings(v)
	return containsAny(around, glueOtherJobs) && !containsAny(around, glueSparkJobs)
}

// context returns, in plain form, the names that lead to a value, and its line.
func (r versionReader) context(v value) string {
	return namesAround(v.node) + " " + document.Plain(textAt(r.Text, v.line))
}

// surroundings returns, in lower case, the command that a value stands in, or the entries beside it.
func (r versionReader) surroundings(v value) string {
	if v.line.Len() > 0 || v.node.Parent == nil {
		return textAt(r.lower, v.line)
	}
	return textAt(r.lower, spanOf(v.node.Parent))
}

// copies finds the tags and labels that repeat a release of Spark which the file names in full.
func (r versionReader) copies(values []value, known []Version) (copies []Version) {
	sparks := map[string]bool{}
	for _, v := range known {
		sparks[v.Number] = sparks[v.Number] || v.Of == OfSpark && v.Spark().Exact
	}
	for _, v := range values {
		name := document.Plain(v.name)
		if !syntax.IsOneOf(name, "version tag image appversion appkubernetesioversion sparkapacheorgversion imagetag") {
			continue
		}
		tagStart := strings.LastIndexByte(v.text, ':') + 1
		match := plainNumber().FindStringSubmatchIndex(v.text[tagStart:])
		if match == nil || !sparks[v.text[tagStart:][match[2]:match[3]]] {
			continue
		}
		at := edit.Span{Start: v.Start + tagStart + match[2], End: v.Start + tagStart + match[3]}
		found := Version{Of: OfSpark, Role: InCopy, Number: textAt(r.Text, at), At: at}
		if name == "image" {
			found.Role = InImage
		}
		isSparks := found.Role == InImage && strings.Contains(v.text, "spark") || strings.Contains(v.name, "/")
		isInUnparsedManifest := v.line.Len() > 0 && r.mentions("sparkoperator.k8s.io")
		if isSparks || isInUnparsedManifest || isInSparkApplication(r.Document, v.node) {
			copies = append(copies, found)
		}
	}
	return copies
}
