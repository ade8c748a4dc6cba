package launch

import (
	"path"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lazy"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/document"
)

// These match a word in lower case, and their first group is the number.
var (
	sparkInName = lazy.Regexp(`(?:^|^-p|[^a-z0-9])(?:py|apache-?)?spark[-_/]?v?(\d\.\d+(?:\.\d+)?)`)
	sparksOwn   = lazy.Regexp(`(?:^|[/:])spark-(?:core|sql|hive|avro|mllib|graphx|examples|streaming|yarn|kubernetes|hadoop-cloud|` +
		`(?:sql|streaming|token-provider)-(?:kafka|kinesis)[a-z0-9-]*)_2\.1\d[-/:](\d\.\d\.\d+)|iceberg-spark-[a-z]+-(\d\.\d)_`)
	sparkImage = lazy.Regexp(`(?:^|/)(?:(?:docker|apache|all|hadoop)-)?(?:py)?spark` +
		`(?:[-_](?:py|r|base|master|worker|submit|standalone|cluster|history|server|thrift|driver|executor|operator|notebook|hadoop|` +
		`docker|on|k8s|kubernetes|java|scala|python|maven|sbt|template))*$`)
	sparkBuild   = lazy.Regexp(`^v?(\d\.\d\.\d+)-hadoop`)
	sparkInTag   = lazy.Regexp(`(?:^|-)v?(\d\.\d+(?:\.\d+)?)`)
	scalaInName  = lazy.Regexp(`(?:scala[-_/:]?|^\+\+)(2\.1[0-3])(?:\D|$)|_(2\.1[0-3])(?:$|[-/:*]|\.jar)`)
	hadoopInName = lazy.Regexp(`-bin-hadoop(\d(?:\.\d)?)|hadoop-(?:aws|azure)[-/:](\d\.\d+\.\d+)`)
	deltaInName  = lazy.Regexp(`(?:^|[/:])delta-(?:storage|(?:core|spark)_2\.1\d)[-/:](\d\.\d\.\d)`)
	py4jInName   = lazy.Regexp(`py4j-(0\.\d+(?:\.\d+)*)-src\.zip`)
	javaInName   = lazy.Regexp(`(?:jdk|jre|java|temurin|corretto|zulu)[-:@]?(?:1\.)?(7|8|11)(?:\D|$)`)
	pythonInName = lazy.Regexp(`(?:^|/)(?:python:?|pypy:)([23](?:\.\d+)*)(?:$|[-:])|(?:^|[-/])py(?:thon-?)?(2[67]|3\d\d?)(?:$|[-:])`)
)

// titleWithJava matches a project's own name, such as spark-java8-examples.
var titleWithJava = lazy.Regexp(`^spark-java\d+(?:-[a-z]+)+$`)

// inWord reads the versions within a path, a file's name or an image.
func (r versionReader) inWord(v value) (versions []Version) {
	word := textAt(r.lower, v.Span)
	add := func(of Subject, role Role, pattern lazy.Pattern, accepts func(before, number, after string) bool) {
		for _, match := range pattern().FindAllStringSubmatchIndex(word, -1) {
			start, end := max(match[2], match[len(match)-2]), max(match[3], match[len(match)-1])
			if accepts == nil || accepts(word[:start], word[start:end], word[end:]) {
				versions = append(versions, Version{Of: of, Role: role, At: edit.Span{Start: v.Start + start, End: v.Start + end}})
			}
		}
	}
	role := InName
	if strings.Contains(word, "-bin-") || strings.Contains(word, "dist/spark/") {
		role = InDownload
	} else if r.isImage(v) {
		role = InImage
	}
	if strings.Contains(word, "spark") {
		versions = sparkOfImage(v, word)
		add(OfSpark, role, sparkInName, isSparksNumber)
		add(OfSpark, InName, sparksOwn, nil)
	}
	if strings.Contains(word, "2.1") && (strings.Contains(word, "spark") || !containsAny(word, "kafka flink akka hadoop")) {
		add(OfScala, InName, scalaInName, nil)
	}
	if strings.Contains(word, "hadoop") {
		add(OfHadoop, role, hadoopInName, nil)
		add(OfSpark, InImage, sparkBuild, func(_, number, _ string) bool { // as in TAG=2.4.5-hadoop2.7
			return spark.LeadingVersion(number).IsRelease() && containsAny(document.Plain(v.name), "tag spark")
		})
	}
	if strings.Contains(word, "delta-") {
		add(OfDelta, InName, deltaInName, nil)
	}
	if strings.Contains(word, "py4j") {
		add(OfPy4J, InName, py4jInName, nil)
	}
	isLibrary := containsAny(word, ".jar connector-java /maven2/") // as in mysql-connector-java-8.0.22
	isTitle := role == InName && titleWithJava().MatchString(word)
	if !r.Language.In(source.Code) && containsAny(word, "jdk jre java temurin corretto zulu") && !isLibrary && !isTitle {
		add(OfJava, role, javaInName, nil)
	}
	if !r.Language.In(source.Code) && strings.Contains(word, "py") {
		add(OfPython, role, pythonInName, nil)
	}
	return versions
}

func (r versionReader) isImage(v value) bool {
	return strings.Contains(v.text, ":") && !strings.Contains(v.text, ":/") && strings.Contains(document.Plain(v.name), "image")
}

// isSparksNumber tells spark-2.4.5 from the versions of a library or an application whose name ends so, as delta-spark-2.4.0 does.
func isSparksNumber(before, number, after string) bool {
	version := spark.LeadingVersion(number)
	name := before[strings.LastIndexAny(strings.TrimSuffix(before, "/"), "/:")+1:]
	standsAlone := syntax.IsOneOf(strings.Trim(name, "-_/v"), "spark pyspark pspark apache-spark apachespark oozie-spark")
	isOwnJar := strings.HasPrefix(after, ".jar") || strings.HasPrefix(after, "-snapshot")
	switch {
	case !version.IsRelease() || isOwnJar:
		return false
	case strings.HasPrefix(after, "-bin-"):
		return true
	}
	return version.Major > 1 && (standsAlone || !version.Exact || strings.HasSuffix(before, "spark"))
}

// sparkOfImage reads the tag of an image that is Spark itself. That of an application's image is the application's version.
func sparkOfImage(v value, word string) []Version {
	colon := strings.LastIndexByte(word, ':')
	repository, tag := word[:max(0, colon)], word[colon+1:]
	isSparks := sparkImage().MatchString(repository) || strings.Contains(path.Base(repository), "spark") && strings.Contains(tag, "hadoop")
	if !isSparks || strings.Contains(repository, "://") || strings.Contains(tag, "spark") {
		return nil
	}
	for _, match := range sparkInTag().FindAllStringSubmatchIndex(tag, -1) {
		version := spark.LeadingVersion(tag[match[2]:match[3]])
		hasOwnNumbers := strings.HasSuffix(repository, "operator") && !strings.Contains(tag, "beta") && !strings.Contains(tag, "alpha")
		if version.IsRelease() && version.Major > 1 && !hasOwnNumbers {
			return []Version{{Of: OfSpark, Role: InImage, At: edit.Span{Start: v.Start + colon + 1 + match[2], End: v.Start + colon + 1 + match[3]}}}
		}
	}
	return nil
}

var leadingRelease = lazy.Regexp(`^v?(\d\.\d+\.\d+)`)

// ownImage reads an image's tag, whether that follows the name or stands beside it, as in Helm's values.
func (r versionReader) ownImage(v value) []Version {
	name, tag, _ := strings.Cut(path.Base(v.text), ":")
	if document.Plain(v.name) == "tag" && v.line.Len() == 0 {
		name, tag = path.Base(r.repositoryOf(v.node.Parent)), v.text
	} else if !r.isImage(v) {
		return nil
	}
	match := leadingRelease().FindStringSubmatchIndex(tag)
	if match == nil || !strings.Contains(name, "spark") || strings.HasSuffix(name, "operator") {
		return nil
	}
	start := v.End - len(tag)
	return []Version{{Of: OfOwnImage, Role: InImage, At: edit.Span{Start: start + match[2], End: start + match[3]}}}
}

// SparkOfJar returns the Spark in the name of a jar that is made for one release line, or zero.
func SparkOfJar(name string) spark.Version {
	match := sparksOwn().FindStringSubmatch(name)
	if match == nil {
		return spark.Version{}
	}
	return spark.LeadingVersion(match[1] + match[2])
}

func (r versionReader) repositoryOf(image *document.Node) string {
	return strings.ToLower(r.Source(image.Get("repository", "repo", "image", "name")))
}

// isSparkImage reads an image that Helm's values give in parts.
func (r versionReader) isSparkImage(image *document.Node) bool {
	repository := r.repositoryOf(image)
	return sparkImage().MatchString(repository) && !strings.HasSuffix(repository, "operator")
}

// isSparksChart knows a Chart.yaml for Spark itself. That of an application or an operator has its own versions.
func (r versionReader) isSparksChart(chart *document.Node) bool {
	name := strings.ToLower(r.Source(chart.Get("name")))
	return chart.Get("apiversion") != nil && sparkImage().MatchString(name) && !strings.HasSuffix(name, "operator")
}
