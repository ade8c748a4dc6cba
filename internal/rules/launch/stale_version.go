package launch

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/launch"
	"sparklift/internal/lint"
	"sparklift/internal/project"
	"sparklift/internal/rules/python"
	"sparklift/internal/search"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/jarmap"
)

// StaleVersion is exported for the build package, which reports it for profiles and paths in builds.
var StaleVersion = &lint.Rule{
	ID: "stale-version", Severity: lint.Warning, Languages: settingLanguages,
	Summary: "A manifest, Dockerfile, CI file, script, profile or path still names an old version",
	Doc: "It finds Spark, Scala, Java, Hadoop, Py4J, Delta Lake, Hudi and Iceberg in variables, images, downloads and paths. " +
		"`upgrade` moves those that it can prove, such as `sparkVersion` in a manifest or a download from Apache's archive. " +
		"An image is only reported, since its tag may not exist for the new version, and so is a profile, which may be kept on purpose. " +
		"See [Platforms](platforms.md#other-versions).",
	Words: lint.Words(
		"py4j zip", "spark-1.", "spark-2.", "spark-3.", "spark-4.", "pyspark-2.", "spark/2.", "spark/3.", "spark_version", "sparkVersion",
		"image spark", "pyspark==", "PythonVersion", "python_version glue", "delta_spark_version", "spark2", "pyspark2", "spark_major_version",
	),
	AlsoWants:  mayNameScala,
	WantsSetup: func(text []byte) bool { return source.NamesSpark(text) || mayNameScala(text) },
	Run: func(p *lint.Pass) {
		if p.IsBuildFile() {
			return
		}
		stale := slices.DeleteFunc(slices.Clone(p.Versions()), func(v launch.Version) bool { return !isStale(p, v) })
		moves, reported := movesOf(p, stale), map[int]bool{}
		// A line gets one finding, and Spark's version says the most.
		slices.SortStableFunc(stale, func(a, b launch.Version) int { return b.Spark().Major - a.Spark().Major })
		for _, v := range stale {
			f := staleFinding(p, v)
			f.Fix, f.Remedy = moves.fixFor(v), strings.TrimSpace(f.Remedy+" "+v.Doubt)
			if line := edit.LineAt(p.Text, v.At.Start).Start; !reported[line] || f.Fix != nil && v.Role == launch.InRequest {
				reported[line] = true
				reportVersion(p, v, f)
			}
		}
		noteHadoop2(p, reported)
		noteVendorsSpark2(p, reported)
	},
}

// noteHadoop2 is for a move from Spark 2 to one that has downloads for both Hadoops. It passes over the lines that have a finding.
func noteHadoop2(p *lint.Pass, reported map[int]bool) {
	for _, v := range p.Versions() {
		isHadoop2 := v.Of == launch.OfHadoop && strings.HasPrefix(v.Number, "2") && isSparksHadoop(p, v)
		if line := edit.LineAt(p.Text, v.At.Start).Start; isHadoop2 && p.From.Major < 3 && !reported[line] {
			reported[line] = true
			p.Report(lint.Finding{
				Span: v.At, Severity: lint.Note, Message: "this still names Hadoop " + v.Number,
				Remedy: fmt.Sprintf("Spark %s still runs on it, and has a download for Hadoop 3 too. Spark 3.5 needs Hadoop 3.", p.To.Line()),
			})
		}
	}
}

// isSparksHadoop reports whether a version of Hadoop goes with an installation of Spark.
func isSparksHadoop(p *lint.Pass, v launch.Version) bool {
	return (len(sparksIn(p)) > 0 || search.Has(p.Text, "-bin-hadoop")) && !isInPackages(p, v)
}

func mayNameScala(text []byte) bool { return search.Has(text, "scala-2.1", "_2.1") }

func isStale(p *lint.Pass, v launch.Version) bool {
	release, _ := spark.ReleaseOf(p.To)
	switch v.Of {
	case launch.OfSpark:
		return !v.Spark().AtLeast(p.To) && !isInPackages(p, v)
	case launch.OfScala:
		return v.Number[:len("2.11")] < release.ScalaBinary() && isSparksTool(p, source.JVM) && !isInPackages(p, v)
	case launch.OfJava:
		major, _, _ := strings.Cut(strings.TrimPrefix(v.Number, "1."), ".")
		level, _ := strconv.Atoi(major)
		return level < release.Java && isSparksTool(p, source.JVM|source.Python)
	case launch.OfPython:
		_, tooOld := v.Python().TooOldFor(p.To)
		isInToolVariable := v.Role == launch.InVariable && (v.Variable == strings.ToUpper(v.Variable) || len(sparksIn(p)) > 0)
		isSetUp := source.SetsUpTools(p.Path) || isInToolVariable
		return tooOld && (isJobsOwn(v) || isSetUp && isSparksTool(p, source.Python))
	case launch.OfPy4J:
		hasLater := slices.ContainsFunc(p.Versions(), func(other launch.Version) bool { return isLater(p, other) })
		return v.Number != p.To.Py4J() && !hasLater && source.NamesSpark(p.Whole())
	case launch.OfDelta, launch.OfHudi, launch.OfIceberg:
		isSparks := v.Of == launch.OfDelta || source.NamesSpark(p.Whole())
		return isSparks && jarmap.CompareVersions(v.Number, libraryFor(p, v)) < 0 && !isInPackages(p, v)
	case launch.OfOwnImage:
		return p.From.Exact && spark.LeadingVersion(v.Number).Line() == p.From.Line() && !p.From.AtLeast(p.To)
	case launch.OfPackage:
		action, needed := spark.PythonPackage(strings.ToLower(v.Variable), p.To)
		return (action == "drop" || action != "" && jarmap.CompareVersions(v.Number, needed) < 0) && source.NamesSpark(p.Whole())
	case launch.OfHadoop:
		return isSparksHadoop(p, v) && isStaleHadoop(p, v)
	}
	return false
}

// artifactOf returns the coordinate under which jarmap knows a library, or zero for another subject.
func artifactOf(v launch.Version) jarmap.Coordinate {
	return map[launch.Subject]jarmap.Coordinate{
		launch.OfDelta:   {Group: "io.delta", Artifact: "delta-core_2.12", Version: v.Number},
		launch.OfHudi:    {Group: "org.apache.hudi", Artifact: "hudi-spark-bundle_2.12", Version: v.Number},
		launch.OfIceberg: {Group: "org.apache.iceberg", Artifact: "iceberg-spark-runtime_2.12", Version: v.Number},
	}[v.Of]
}

// libraryFor returns the release of a library to use on the target.
func libraryFor(p *lint.Pass, v launch.Version) string {
	return cmp.Or(jarmap.MapArtifact(artifactOf(v), p.To).To.Version, v.Number)
}

// sparksIn returns the release lines of Spark that the text names, oldest first.
func sparksIn(p *lint.Pass) []spark.Version {
	return lint.Shared(p, "named Sparks", func() (lines []spark.Version) {
		for _, v := range p.Versions() {
			if v.Of == launch.OfSpark && !v.IsShown {
				lines = append(lines, v.Spark().Line())
			}
		}
		slices.SortFunc(lines, spark.Version.Compare)
		return slices.Compact(lines)
	})
}

// isJobsOwn reports whether a version is seen to be what a job is started with.
func isJobsOwn(v launch.Version) bool {
	return v.Role == launch.InRequest || v.Role == launch.InInterpreter
}

// isLater reports whether a place names a Spark beyond the target, or its Py4J.
func isLater(p *lint.Pass, v launch.Version) bool {
	return v.Spark().Compare(p.To) > 0 || v.Of == launch.OfPy4J && strings.HasPrefix(v.Number, "0.10.9") && v.Number > p.To.Py4J()
}

// isStaleHadoop knows that Spark 3.5 dropped Hadoop 2, and that the downloads have been named hadoop3 since 3.3.
func isStaleHadoop(p *lint.Pass, v launch.Version) bool {
	isHadoop2 := strings.HasPrefix(v.Number, "2")
	if namesDownload := strings.Count(v.Number, ".") < 2; namesDownload && p.Breaks(spark.V(3, 3)) {
		return isHadoop2 || v.Number == "3.2"
	}
	if shipped := hadoopOf(p.To); search.Has(p.Text, "hadoop-aws", "hadoop-azure") && strings.Count(v.Number, ".") == 2 {
		return p.Breaks(spark.V(3, 2)) && jarmap.CompareVersions(v.Number, shipped) < 0
	}
	return isHadoop2 && p.Breaks(spark.V(3, 5))
}

// hadoopOf returns the Hadoop that a Spark ships. The connectors for cloud storage must have the same version.
func hadoopOf(to spark.Version) string {
	return jarmap.MapArtifact(jarmap.Coordinate{Group: "org.apache.hadoop", Artifact: "hadoop-aws", Version: "2.6.0"}, to).To.Version
}

// isInPackages leaves a coordinate or a jar of the job's to old-package.
func isInPackages(p *lint.Pass, v launch.Version) bool {
	return slices.ContainsFunc(p.Settings(), func(s launch.Setting) bool {
		return (s.Key == launch.PackagesKey || s.Key == launch.JarsKey) && s.ValueAt.Contains(v.At)
	})
}

// isSparksTool reports whether a compiler or an interpreter in the file is likely the one that Spark jobs get.
func isSparksTool(p *lint.Pass, languages source.Language) bool {
	return lint.Shared(p, fmt.Sprint("tools for ", languages), func() bool {
		if source.NamesSpark(p.Whole()) {
			return true
		}
		if p.Project.Files == nil || search.Has(p.Text, "kafka", "KAFKA", "flink", "FLINK") {
			return false
		}
		withSpark, _ := p.Project.Files.BuildsWithSpark(p.Path, languages)
		return withSpark
	})
}

func staleFinding(p *lint.Pass, v launch.Version) lint.Finding {
	release, _ := spark.ReleaseOf(p.To)
	f := lint.Finding{Span: v.At, Message: fmt.Sprintf("this still names %s %s", v.Of, v.Number)}
	switch v.Of {
	case launch.OfPython:
		f, _ = python.TooOld(v.Python(), p.To)
		if f.Span = v.At; !isJobsOwn(v) {
			f.Severity = lint.Warning // nothing shows that the jobs run on this one
		}
	case launch.OfScala:
		f.Remedy = fmt.Sprintf("Spark %s runs on Scala %s.", p.To.Line(), release.ScalaBinary())
	case launch.OfJava:
		f.Remedy = fmt.Sprintf("Spark %s needs Java %d or later.", p.To.Line(), release.Java)
	case launch.OfPy4J:
		f.Remedy = fmt.Sprintf("Spark %s ships py4j-%s-src.zip.", p.To.Resolved(), p.To.Py4J())
	case launch.OfDelta, launch.OfHudi, launch.OfIceberg:
		f.Remedy = fmt.Sprintf("Each release is built for certain Sparks, and %s is for Spark %s.", libraryFor(p, v), p.To.Line())
	case launch.OfPackage:
		action, needed := spark.PythonPackage(strings.ToLower(v.Variable), p.To)
		f.Message = fmt.Sprintf("this still names %s %s", v.Variable, v.Number)
		if f.Remedy = fmt.Sprintf("PySpark %s needs %s or later.", p.To.Line(), needed); action == "drop" {
			f.Remedy = "Take it out; it is part of PySpark from " + needed + "."
		}
	case launch.OfOwnImage:
		f.Message = "this tag repeats the old Spark's version, " + v.Number
		f.Remedy = fmt.Sprintf("If the image holds that Spark, name one with Spark %s.", p.To.Line())
	case launch.OfHadoop:
		f.Remedy = fmt.Sprintf("Spark %s is built for Hadoop 3, and its download ends in -bin-hadoop%s.", p.To.Line(), p.To.Hadoop())
		if strings.Count(v.Number, ".") == 2 {
			f.Remedy = fmt.Sprintf("Spark %s ships Hadoop %s, and connectors such as hadoop-aws must match it.", p.To.Line(), hadoopOf(p.To))
		}
	default:
		f.Remedy = fmt.Sprintf("Move it to Spark %s, with what depends on it.", p.To.Line())
	}
	if isTestedBeside := v.IsListed && v.Spark().Major == p.To.Major && slices.Contains(sparksIn(p), p.To.Line()); isTestedBeside {
		f.Severity = lint.Note
	}
	if v.Role == launch.InImage && v.Of == launch.OfSpark {
		f.Remedy = fmt.Sprintf("Name an image with Spark %s. sparklift cannot know which tags exist.", p.To.Line())
	}
	return f
}

// reportVersion makes a note of a version in a text for people, and in a test or its data, where an old one is often the point.
func reportVersion(p *lint.Pass, v launch.Version, f lint.Finding) {
	if v.ChoosesSpark() {
		if f.Runs = new(edit.Span); !p.Embedded() {
			*f.Runs = v.Runs()
		}
	}
	mayBeTestData := p.Language.In(source.Code | source.JSON | source.XML | source.Foreign)
	if files := p.Project.Files; v.IsShown || files != nil && mayBeTestData && project.IsTest(files.PathOf(p.Path)) {
		f.Severity, f.Fix = lint.Note, nil
	}
	if f.Rule != "" {
		p.ReportUnder(f)
		return
	}
	p.Report(f)
}
