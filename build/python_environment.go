package build

import (
	"fmt"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lazy"
	"sparklift/internal/lint"
	"sparklift/internal/project"
	"sparklift/internal/rules"
	"sparklift/internal/rules/python"
	"sparklift/internal/spark"
)

// isEnvironmentOfJobs reports whether a Python build that names no version of pyspark serves Spark jobs all the same,
// as one does whose cluster supplies Spark.
func (s *Set) isEnvironmentOfJobs(b *Build) bool {
	if b.Tool != Python || len(b.requirements) == 0 {
		return false
	}
	return slices.ContainsFunc(b.requirements, requirement.bringsSpark) || s.options.HasPySpark != nil && s.options.HasPySpark(b.Dir)
}

// pythonEnvironment holds to the target what no bump moves: the interpreter, and the packages beside PySpark.
func (i inspection) pythonEnvironment() {
	i.to = i.to.Line()
	i.pythonPackages("warn", "drop")
	i.oldTools()
	i.pythonRange()
}

var pythonClassifier = lazy.Regexp(`Programming Language :: Python :: (\d(?:\.\d+)?)`)

// oldClassifiers notes the Pythons that a package claims, and that its Spark does not run on.
func (i inspection) oldClassifiers() {
	for _, file := range i.files {
		for _, match := range pythonClassifier().FindAllStringSubmatchIndex(file.Text, -1) {
			at := file.At(edit.Span{Start: match[2], End: match[3]})
			if _, tooOld := spark.PythonNamedBy(at.Source()).TooOldFor(i.to); tooOld {
				message := fmt.Sprintf("The package claims a Python that is too old for Spark %s.", i.to)
				i.add(diagnostic{rule: rules.OldBuildTool, severity: lint.Note, message: message, remedy: "Take the classifier out."}, at)
			}
		}
	}
}

// pythonPackages reports the packages whose row in the table has one of some actions, unless they have a finding.
func (i inspection) pythonPackages(actions ...string) {
	for _, r := range i.requirements {
		action, needed := spark.PythonPackage(r.name, i.sparkFor())
		isReported := slices.ContainsFunc(i.findings[r.at.File], func(f lint.Finding) bool { return f.Span == r.at.Span })
		if !slices.Contains(actions, action) || isReported {
			continue
		}
		for _, v := range r.values() {
			if action == "drop" {
				message := r.name + " holds pyspark back, and is part of it from " + needed + "."
				i.add(diagnostic{rule: rules.NoEquivalent, message: message, remedy: "Take the requirement out."}, r.at)
			} else if parseSpecifier(v.String()).endsBefore(needed) {
				message := fmt.Sprintf("PySpark %s needs %s %s or later.", i.to, r.name, needed)
				i.add(diagnostic{rule: rules.OldDependency, severity: lint.Warning, message: message, remedy: "Raise the requirement."}, r.at)
			}
		}
	}
}

// pythonRange reports what oldTools does not: a range of Pythons that starts too early or too late, and an old databricks-connect.
func (i inspection) pythonRange() {
	release, _ := spark.ReleaseOf(i.to)
	_, hasSetuptools := i.allowedRanges()["setuptools"]
	if i.Tool == Python {
		i.oldClassifiers()
	}
	for _, r := range i.requirements {
		for _, v := range r.values() {
			spec := parseSpecifier(v.String())
			switch lowest := spec.lines().Lowest; {
			case r.name == databricksConnect:
				i.databricksConnect(r, spec)
			case r.name != "python" || lowest.IsZero() || spec.endsBefore(release.Python):
			case !lowest.AtLeast(spark.LeadingVersion(release.Python)):
				i.add(i.earlyRange(r, release.Python), v.Written(), r.at)
			case lowest.AtLeast(spark.V(3, 12)) && i.to.Major == 3 && !hasSetuptools:
				f := python.NeedsSetuptools(i.to)
				i.add(diagnostic{rule: rules.OldBuildTool, message: f.Message + ".", remedy: f.Remedy}, v.Written(), r.at)
			}
		}
	}
}

// earlyRange is only a note, but for the tools that refuse a package unless it runs on all the Pythons that the project allows.
func (i inspection) earlyRange(r requirement, lowest string) diagnostic {
	d := diagnostic{
		rule: rules.OldBuildTool, severity: lint.Note,
		message: fmt.Sprintf("This range of Pythons starts too early for Spark %s.", i.to), remedy: "Start it at " + lowest + " or later.",
	}
	isNamed := func(tool string) bool { return strings.Contains(r.at.File.Text, tool) }
	if filepath.Base(r.at.File.Path) == "pyproject.toml" && slices.ContainsFunc([]string{"poetry", "tool.uv", "tool.pdm"}, isNamed) {
		d.severity, d.remedy = lint.Warning, d.remedy+" The lock must hold for each Python in it."
	}
	return d
}

// databricksConnect is never moved, since it must match the runtime of a cluster that may not have moved yet.
func (i inspection) databricksConnect(r requirement, spec specifier) {
	allowed := spec.runtimeSparks()
	if len(allowed) == 0 || slices.ContainsFunc(allowed, func(v spark.Version) bool { return v.AtLeast(i.to) }) {
		return
	}
	newest := slices.MaxFunc(allowed, spark.Version.Compare)
	d := diagnostic{rule: rules.OldDependency, message: fmt.Sprintf("This version of databricks-connect is for Spark %s.", newest)}
	if d.remedy = "Use the version of the cluster's new runtime."; !newest.AtLeast(spark.V(3, 4)) && i.to.AtLeast(spark.V(3, 4)) {
		d.remedy += " From 13 it is built on Spark Connect, which has no SparkContext and no RDDs."
	}
	if newest.Major == i.to.Major {
		d.severity = lint.Warning
	}
	i.add(d, r.at)
}

// allowedRanges returns what the build asks of Python and of each package. Where it asks twice, both must hold.
func (b *Build) allowedRanges() map[string]project.Range {
	ranges := map[string]project.Range{}
	for _, r := range b.requirements {
		for _, v := range r.values() {
			own, known := parseSpecifier(v.String()).lines(), ranges[r.name]
			if known.Lowest.AtLeast(own.Lowest) {
				own.Lowest = known.Lowest
			}
			if !known.Highest.IsZero() && (own.Highest.IsZero() || own.Highest.AtLeast(known.Highest)) {
				own.Highest = known.Highest
			}
			ranges[strings.Clone(r.name)] = own
		}
	}
	return ranges
}

// lines returns the first and the last release line that a specifier allows.
func (s specifier) lines() (r project.Range) {
	if i := slices.IndexFunc(s, func(c clause) bool { return !c.isCeiling() && c.operator != "!=" }); i >= 0 {
		r.Lowest = s[i].spark().Line()
	}
	const majors, minors = 100, 100
	line := func(n int) spark.Version { return spark.V(n/minors, n%minors) }
	if end := sort.Search(majors*minors, func(n int) bool { return s.endsBefore(line(n).String()) }); 0 < end && end < majors*minors {
		r.Highest = line(end - 1)
	}
	return r
}
