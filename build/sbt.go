// Package build reads and edits builds.
package build

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
)

// declared is a version and where it is written.
type declared struct {
	text string
	span edit.Span
}

// readSbt follows Spark's coordinates and the scalaVersion key to their literals.
func readSbt(data []byte) (sparks, scalas []declared, err error) {
	file, err := syntax.Parse(source.Scala, data)
	if err != nil {
		return nil, nil, err
	}
	for _, n := range file.All(syntax.Binary) {
		text, span, ok := file.PlainString(n.Value)
		if !ok {
			continue
		}
		if n.Name == ":=" && n.Target.Dotted() == "scalaVersion" {
			scalas = append(scalas, declared{text, span})
		}
		if n.Name == "%" && n.Target.Is(syntax.Binary) {
			if group, _, _ := file.PlainString(n.Target.Target); group == "org.apache.spark" {
				sparks = append(sparks, declared{text, span})
			}
		}
	}
	return sparks, scalas, nil
}

// SparkVersion returns the Spark that the build in dir declares, or zero.
func SparkVersion(dir string) spark.Version {
	data, _ := os.ReadFile(filepath.Join(dir, "build.sbt")) // Bump reports a build that cannot be read
	sparks, _, _ := readSbt(data)
	for _, d := range sparks {
		if version, err := spark.ParseVersion(d.text); err == nil {
			return version
		}
	}
	return spark.Version{}
}

// Bump plans to move the build in dir to the target's Spark and Scala.
func Bump(dir string, m spark.Migration, plan *edit.Plan) (lint.Result, error) {
	path := filepath.Join(dir, "build.sbt")
	data, err := plan.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return lint.Result{}, nil
	} else if err != nil {
		return lint.Result{}, err
	}
	sparks, scalas, err := readSbt(data)
	if err != nil {
		return lint.Result{}, err
	}
	release, _ := spark.ReleaseOf(m.To)
	var edits []edit.Edit
	raise := func(versions []declared, to spark.Version) {
		for _, d := range versions {
			if version, err := spark.ParseVersion(d.text); err == nil && !version.AtLeast(to) {
				edits = append(edits, edit.Replace(d.span, to.String()))
			}
		}
	}
	raise(sparks, m.To.Resolved())
	raise(scalas, spark.MustParseVersion(release.Scala))
	return lint.Result{Files: 1}, plan.Edit(path, data, edits)
}
