package launch

import (
	"fmt"
	"path"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/launch"
	"sparklift/internal/lazy"
	"sparklift/internal/lint"
	"sparklift/internal/spark"
	"sparklift/jarmap"
)

var oldPackage = &lint.Rule{
	ID: "old-package", Severity: lint.Error, Languages: settingLanguages,
	Summary: "A package or jar on the command line that is built for another Scala or Spark",
	Doc: "A library built for another Scala than Spark's fails to link, as with `NoClassDefFoundError: scala/Product$class`. " +
		"A coordinate in `--packages` or `spark.jars.packages` is rewritten only to a release that is known to exist. " +
		"A file in `--jars` is judged by its name alone, so that is a warning; `sparklift jar check` reads its classes.",
	Words: lint.Words(
		"packages spark", "packages pyspark", "packages pyspark_submit_args", "packages spark2", "packages spark_submit",
		"jars spark", "jars spark2", "packages airflow", "jars airflow", "maven coordinates", "jar_file_uris", "jarFileUris",
		"dataproc_jars", "dataproc_spark_jars", "dataproc_pyspark_jars", "libraries jar", "jars dataproc", "jars className", "extra jars",
	),
	Setters: settersOfKeys(launch.PackagesKey, launch.JarsKey),
	Run: func(p *lint.Pass) {
		release, _ := spark.ReleaseOf(p.To)
		for _, s := range p.Settings() {
			for written, at := range s.Items() {
				switch s.Key {
				case launch.PackagesKey:
					checkPackage(p, s, written, at, release.ScalaBinary())
				case launch.JarsKey:
					checkJarName(p, path.Base(written), at, release.ScalaBinary())
				}
			}
		}
	},
}

func checkJarName(p *lint.Pass, name string, at edit.Span, scala string) {
	f := lint.Finding{Span: at, Severity: lint.Warning, Remedy: "Name a jar that is built for the new Spark; `sparklift jar map` finds it."}
	builtFor := launch.SparkOfJar(name)
	switch itsScala, itsSpark := scalaInFileName().FindStringSubmatch(name), sparkInFileName().FindStringSubmatch(name); {
	case itsScala != nil && itsScala[1] != scala:
		f.Message = otherScala(p, name, itsScala[1], scala)
	case itsSpark != nil && spark.LeadingVersion(itsSpark[1]).Major < p.To.Major:
		f.Message = name + " is built for Spark " + itsSpark[1]
	case !builtFor.IsZero() && !builtFor.AtLeast(p.To):
		f.Message = name + " is built for Spark " + builtFor.String()
	default:
		return
	}
	p.Report(f)
}

var (
	scalaInFileName = lazy.Regexp(`_(2\.1[0-3])(?:-.*)?\.jar$`)
	// sparkInFileName wants the library's own version first, as in deequ-1.1.0-spark-2.4.jar.
	sparkInFileName = lazy.Regexp(`\d[-_]spark[-_]?([2-4]\.\d)\b.*\.jar$`)
)

func otherScala(p *lint.Pass, name, has, needs string) string {
	return fmt.Sprintf("%s is built for Scala %s, and Spark %s runs on Scala %s", name, has, p.To.Line(), needs)
}

func checkPackage(p *lint.Pass, s launch.Setting, written string, item edit.Span, scala string) {
	old, err := jarmap.ParseCoordinate(written)
	if err != nil {
		return
	}
	mapping := jarmap.MapArtifact(old, p.To)
	f := lint.Finding{Span: item, Severity: lint.Warning, Message: fmt.Sprintf("%s is not the release for Spark %s", written, p.To.Line())}
	switch has := old.ScalaBinary(); {
	case has != "" && has != scala:
		f.Severity, f.Message = errorUnlessDoubtful(s), otherScala(p, written, has, scala)
	case launch.HasHole(written) || mapping.Status == jarmap.ArtifactFits || mapping.Status == jarmap.ArtifactUnlisted:
		return
	}
	switch mapping.Status {
	case jarmap.ArtifactReplaced:
		f.Remedy = "Use " + mapping.To.String() + "."
		if !launch.HasHole(written) {
			edits := []edit.Edit{edit.Replace(item, mapping.To.String())}
			f.Fix = &lint.Fix{Safe: mapping.Note == "" && !s.Doubtful, FollowsSpark: true, Edits: edits}
			if startsVendorsSpark2().Match(p.Whole()) {
				f.Fix.Safe, f.Remedy = false, f.Remedy+" Move the Spark 2 that this file starts first."
			} else if launch.IsChosenByVersion(p.Text, item) {
				f.Fix.Safe, f.Remedy = false, f.Remedy+" "+launch.ChosenByVersion
			}
		}
	case jarmap.ArtifactBuiltIn:
		f.Remedy = "Remove it; Spark itself now does this."
	default:
		f.Remedy = fmt.Sprintf("No release for Spark %s is known; find or build one for Scala %s.", p.To.Line(), scala)
	}
	f.Remedy = strings.TrimSpace(f.Remedy + " " + mapping.Note)
	p.Report(f)
}
