package source

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"sparklift/internal/search"
)

const (
	// MaxDescriptorSize is four times what CloudFormation takes. A larger file is data.
	MaxDescriptorSize = 4 << 20
	// maxHead is how much of a larger file says what it is.
	maxHead = 16 << 10
)

// descriptorLanguage is LanguageOf for the files that are not programs, scripts or notebooks.
func descriptorLanguage(path string) Language {
	name := strings.ToLower(filepath.Base(path))
	extension := filepath.Ext(name)
	if isReadElsewhere(name) {
		return 0
	}
	switch extension {
	case ".yaml", ".yml":
		return YAML
	case ".json", ".jsonc":
		return JSON
	case ".xml":
		return XML
	case ".tf", ".tfvars", ".hcl", ".nomad":
		return HCL
	case ".dockerfile":
		return Dockerfile
	case ".mk", ".env", ".envrc", ".ini", ".cfg", ".toml", ".bat", ".cmd", ".ps1", ".zsh", ".job", ".service", ".cron", ".jenkinsfile":
		return Lines
	case ".r", ".rmd", ".kt", ".kts", ".groovy", ".clj", ".cs", ".fs", ".ts", ".js", ".go", ".rb", ".jl", ".bicep", ".jsonnet", ".libsonnet",
		".dbc", ".snb":
		return Foreign
	case ".md", ".rst", ".txt", ".html":
		return 0
	}
	switch inner := templatedLanguage(name); {
	case inner.In(YAML | JSON | XML | HCL | Dockerfile):
		return inner
	case inner.In(Code | SQL | Jupyter | Zeppelin | Foreign):
		return Foreign
	case extension == ".template" && inner == 0: // CloudFormation's, in either of its formats
		return YAML
	case strings.HasPrefix(name, "dockerfile") || strings.HasPrefix(name, "containerfile"):
		return Dockerfile
	case inner != 0 || isToolFile(name) || strings.HasPrefix(name, ".env."):
		return Lines
	}
	return 0
}

// isReadElsewhere knows the files of builds and of sparklift itself, and those that tools write.
func isReadElsewhere(name string) bool {
	switch name {
	case "pom.xml", "pyproject.toml", "setup.cfg", "dependency-reduced-pom.xml", ".flattened-pom.xml":
		return true
	}
	isWritten := strings.Contains(name, "-lock.") || strings.Contains(name, ".lock.") || strings.HasSuffix(name, ".min.js")
	isGradles := strings.HasSuffix(name, ".gradle.kts") || strings.HasSuffix(name, ".versions.toml")
	return isWritten || isGradles || strings.Contains(name, "sparklift")
}

// templatedLanguage returns that of the file which a template makes, or zero.
func templatedLanguage(name string) Language {
	switch extension := filepath.Ext(name); strings.ToLower(extension) {
	case ".j2", ".jinja", ".jinja2", ".tpl", ".tmpl", ".tftpl", ".template", ".erb", ".mustache", ".gotmpl":
		return LanguageOf(strings.TrimSuffix(name, extension))
	}
	return 0
}

// IsTemplate reports whether a file's name says that another is made from it.
func IsTemplate(path string) bool { return templatedLanguage(path) != 0 }

func isToolFile(name string) bool {
	switch name {
	case "makefile", "gnumakefile", "justfile", "vagrantfile", "procfile", "crontab", "tox.ini":
		return true
	case ".tool-versions", ".sdkmanrc", ".dockerignore":
		return true
	}
	return strings.HasPrefix(name, "jenkinsfile")
}

// SetsUpTools reports whether a file says what a project is built, tested or packaged with, as CI files and Dockerfiles do.
func SetsUpTools(path string) bool {
	dir, name := filepath.Split(strings.ToLower("/" + filepath.ToSlash(path)))
	switch language := LanguageOf(name); language {
	case YAML:
		isNamedSo := slices.ContainsFunc([]string{"travis", "gitlab-ci", "pipelines", "appveyor", "buildspec", "cloudbuild", "drone"},
			func(word string) bool { return strings.Contains(name, word) })
		return isNamedSo || strings.Contains(dir, "/.github/") || strings.Contains(dir, "/.circleci/") || strings.Contains(dir, "/.buildkite/")
	case Lines:
		return isToolFile(name)
	default:
		return language == Dockerfile
	}
}

// ConcernsSpark tells without parsing whether a file may matter. Any may that is no descriptor.
func ConcernsSpark(path string, text []byte) bool {
	language := Detect(path, text)
	if len(text) > MaxDescriptorSize {
		text = text[:maxHead]
	}
	switch {
	case !language.In(Descriptor):
		return true
	case language == Foreign:
		return isForeignProgramOnSpark(path, text)
	case NamesSpark(text), language == XML && HasOozieHiveAction(text):
		return true
	case language.In(YAML|JSON) && MayHoldQuery(text):
		return true
	}
	maySetUpTools := language != JSON && SetsUpTools(path)
	return maySetUpTools && search.Has(text, "ython", "YTHON", "envlist", "jdk", "JDK", "java", "JAVA", "scala", "SCALA", "temurin")
}

// HasOozieHiveAction reports whether a text has the namespace of an action that gives a script to Hive.
func HasOozieHiveAction(text []byte) bool {
	return search.Has(text, "uri:oozie:hive-action:", "uri:oozie:hive2-action:")
}

// NamesSpark reports whether a text names Spark, or a platform that brings it.
func NamesSpark(text []byte) bool {
	for _, rest := range [...]string{"park", "PARK"} {
		for at := range search.All(text, rest) {
			if at > 0 && text[at-1]|0x20 == 's' && !continuesOtherWord(text[at+len(rest):]) {
				return true
			}
		}
	}
	return NamesPlatform(text) || search.Has(text, "py4j-")
}

// NamesPlatform reports whether a text may name a release of EMR, Glue, Dataproc or Databricks.
func NamesPlatform(text []byte) bool {
	return namesRelease(text) || search.Has(text, "ataproc", "ataProc", "DATAPROC")
}

// continuesOtherWord knows sparkle, sparkline, SparkPost and their kin.
func continuesOtherWord(rest []byte) bool {
	start := strings.ToLower(string(rest[:min(len(rest), len("post"))]))
	if start == "post" || strings.HasPrefix(start, "fun") && start != "func" {
		return true
	}
	return len(rest) > 0 && strings.IndexByte("ly", rest[0]) >= 0 && !bytes.HasPrefix(rest, []byte("lyr"))
}

func namesRelease(text []byte) bool {
	for at := range search.All(text, "emr-") {
		if rest := text[at+len("emr-"):]; len(rest) > 1 && rest[1] == '.' {
			return true
		}
	}
	for _, word := range [...]string{"_version", "-version", "Version", "_VERSION", "_release", "_RELEASE"} {
		for at := range search.All(text, word) {
			if isPlatformsVersion(text, at) {
				return true
			}
		}
	}
	return search.Has(text, ".x-") && search.Has(text, "-scala2.") || search.Has(text, "glueetl", "softwareConfig", "databricksruntime/")
}

// isPlatformsVersion looks around a word such as _version. Only Dataproc's images end in the name of a Linux.
func isPlatformsVersion(text []byte, at int) bool {
	const near = 80
	follows := func(name string) bool {
		return at >= len(name) && strings.EqualFold(string(text[at-len(name):at]), name)
	}
	isOfDataproc := follows("image") && search.Has(text[at:min(len(text), at+near)], "-debian", "-ubuntu", "-rocky")
	return isOfDataproc || follows("glue") || follows("emr")
}

// MayHoldQuery reports whether a text has both a key for SQL and the start of a statement.
func MayHoldQuery(text []byte) bool {
	return search.Has(text, "sql", "SQL", "Sql", "uer", "tatement", "hook") && mayStartStatement(text)
}

// mayStartStatement passes over a keyword that is all of a string or the start of a longer word, as in "select" or selector.
func mayStartStatement(text []byte) bool {
	for _, keyword := range [...]string{"SELECT", "select", "Select", "INSERT", "insert ", "CREATE", "create ", "ALTER ", "alter "} {
		for at := range search.All(text, keyword) {
			next := at + len(strings.TrimSpace(keyword))
			if next < len(text) && strings.IndexByte(" \t\r\n\\*(/", text[next]) >= 0 {
				return true
			}
		}
	}
	return false
}

func isForeignProgramOnSpark(path string, text []byte) bool {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".dbc": // an archive of Databricks notebooks; the automotive format of that name is text
		return bytes.HasPrefix(text, []byte("PK"))
	case ".js", ".ts", ".go", ".rb":
		return namesRelease(text) || search.Has(text, `"spark-submit`, "'spark-submit")
	}
	return namesRelease(text) ||
		search.Has(text, "apache.spark", "SparkSession", "sparkContext", "pyspark", "sparklyr", "SparkR", "Microsoft.Spark", "spark-submit")
}

// WithoutUnrelated drops the descriptors that cannot concern Spark. It reads them on every core, and keeps nothing of them.
func WithoutUnrelated(entries []Entry) []Entry {
	var (
		next    atomic.Int64
		workers sync.WaitGroup
	)
	isUnrelated := make([]bool, len(entries))
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			var buffer bytes.Buffer
			for i := int(next.Add(1) - 1); i < len(entries); i = int(next.Add(1) - 1) {
				if entry := entries[i]; entry.Err == nil && !entry.SparkCopy && LanguageOf(entry.Path).In(Descriptor) {
					isUnrelated[i] = readStart(entry.Path, &buffer) && IsUnrelated(entry.Path, buffer.Bytes())
				}
			}
		})
	}
	workers.Wait()
	var kept []Entry
	for i, entry := range entries {
		if !isUnrelated[i] {
			kept = append(kept, entry)
		}
	}
	return kept
}

// readStart reads as much as decides whether a descriptor concerns Spark. A link that leads nowhere is empty.
func readStart(path string, buffer *bytes.Buffer) (ok bool) {
	buffer.Reset()
	file, err := open(path)
	if err != nil {
		return os.IsNotExist(err)
	}
	defer file.Close()
	_, err = buffer.ReadFrom(io.LimitReader(file, MaxDescriptorSize+1))
	return err == nil
}

// IsUnrelated reports whether a file's bytes, in any encoding, are those of a descriptor that cannot concern Spark.
func IsUnrelated(path string, data []byte) bool {
	if !LanguageOf(path).In(Descriptor) {
		return false
	}
	if wide := wideEncoding(data); wide != nil {
		data, _ = wide.NewDecoder().Bytes(data) // what cannot be decoded names nothing
	}
	return !ConcernsSpark(path, data)
}
