package wrap

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"sparklift/internal/cache"
	"sparklift/internal/lint"
	"sparklift/internal/redact"
	"sparklift/internal/rules"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/jarmap"
	"sparklift/jarmap/link"
)

func newChecker(m spark.Migration) *lint.Checker {
	return &lint.Checker{Rules: rules.All(), Migration: m}
}

// pythonFile is the job's script, or one of its --py-files.
type pythonFile struct {
	Name, Path string
	IsScript   bool
	// Stamp stands for the content.
	Stamp string
}

// checkPython runs the source rules on the script and --py-files. Only what is certain to fail stays an error.
func (c *Command) checkPython(ctx context.Context, mapper *jarmap.Mapper, m spark.Migration) (result lint.Result) {
	if !c.IsPython() {
		return result
	}
	var locations []string
	if c.HasProgram() {
		locations = append(locations, c.Resource)
	}
	for _, item := range c.List("spark.submit.pyFiles") {
		if !strings.HasSuffix(item, ".jar") {
			locations = append(locations, mapper.Expand(ctx, item)...)
		}
	}
	var files []pythonFile
	for i, file := range mapper.Files(ctx, locations) {
		name, _, _ := strings.Cut(redact.Text(locations[i]), "#")
		if info, err := os.Stat(file.Path); err == nil && info.Mode().IsRegular() {
			files = append(files, pythonFile{name, file.Path, i == 0 && c.HasProgram(), stampOf(name, file.Path)})
		} else if file.Err != nil && !errors.Is(file.Err, fs.ErrNotExist) {
			result.Findings = append(result.Findings, unchecked(name, file.Err))
		}
	}
	found, err := cache.Value(ctx, CacheIn(c.Job.StateDir), cache.Key("python", cache.Build(), m, files), func() (lint.Result, error) {
		return checkModules(ctx, newChecker(m), files)
	})
	if err != nil {
		found.Findings = []lint.Finding{unchecked(c.Resource, err)}
	}
	result.Add(found)
	return result
}

func isArchive(name string) bool {
	return slices.Contains([]string{".zip", ".egg", ".whl"}, strings.ToLower(path.Ext(name)))
}

// stampOf ignores a failure to read: the check reports it, and a file that is mended gets another stamp.
func stampOf(name, file string) string {
	if isArchive(name) {
		digest, _ := link.Digest(file)
		return cache.Key("archive", digest)
	}
	text, _ := source.Read(file)
	return cache.Key("text", text)
}

// module is a Python source, under the name that imports it. The script has none.
type module struct {
	name, path string
	read       func() ([]byte, error)
}

func checkModules(ctx context.Context, checker *lint.Checker, files []pythonFile) (lint.Result, error) {
	var (
		modules  []module
		problems lint.Result
	)
	for _, file := range files {
		whole := module{path: file.Name, read: func() ([]byte, error) { return source.Read(file.Path) }}
		if !file.IsScript {
			whole.name = moduleName(path.Base(file.Name))
		}
		if strings.HasSuffix(file.Name, ".py") {
			modules = append(modules, whole)
		} else if !isArchive(file.Name) {
			continue
		} else if archive, err := link.OpenArchive(file.Path); err != nil {
			problems.Add(lint.Unreadable(file.Name, err))
		} else {
			defer archive.Close()
			modules = append(modules, modulesIn(file.Name, archive)...)
		}
	}
	result, err := lint.Parallel(ctx, slices.Values(modules), func(m module) (result lint.Result) {
		text, err := m.read()
		if err == nil {
			result.Findings, err = checker.Check(m.path, text)
		}
		if err != nil {
			result.Findings = []lint.Finding{unchecked(m.path, err)}
		}
		return result
	})
	result.Findings = slices.DeleteFunc(result.Findings, func(f lint.Finding) bool { return f.Severity == lint.Note })
	newImportGraph(modules).keepCertain(result.Findings)
	if result.Add(problems); err == nil && len(problems.Problems) > 0 {
		err = cache.ErrDoNotKeep
	}
	return result, err
}

func modulesIn(name string, archive *link.Archive) (modules []module) {
	for _, f := range archive.Files {
		// Spark's own PySpark comes first on the path.
		if strings.HasSuffix(f.Name, ".py") && !strings.HasPrefix(f.Name, "pyspark/") && !strings.HasPrefix(f.Name, "__MACOSX/") {
			modules = append(modules, module{moduleName(f.Name), name + "/" + f.Name, func() ([]byte, error) { return archive.Read(f) }})
		}
	}
	return modules
}

func moduleName(file string) string {
	return strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__"), "/", ".")
}
