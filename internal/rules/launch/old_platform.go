package launch

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/launch"
	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/spark"
)

// OldPlatform is exported for the commands that move versions alone.
var OldPlatform = &lint.Rule{
	ID: "old-platform", Severity: lint.Warning, Languages: settingLanguages,
	Summary: "A release of EMR, Glue, Dataproc or Databricks that runs an older Spark",
	Doc: "The release decides which Spark a job gets, whatever its build says. The fix writes the release that `--to` names, " +
		"or else the newest one with the target's Spark. It is made by `upgrade`, and by `fix --drop-old`. " +
		"[Platforms](platforms.md) lists the releases, and the cases that are left to a person.",
	Words: lint.Words(
		"emr-4.", "emr-5.", "emr-6.", "emr-7.", "emr_version", "emr_release", "emr_release_label", "scala2", "glue_version", "GlueVersion",
		"withGlueVersion", "image_version", "imageVersion", "setImageVersion", "runtime_config", "runtimeConfig version", "dataproc version",
		"dataproc_version", "dataproc_image", "dataproc_image_version",
	),
	WantsSetup: source.NamesSpark,
	Run: func(p *lint.Pass) {
		for _, v := range p.Versions() {
			if v.Of == launch.OfPlatform && v.Release.IsBehind(p.Migration) {
				reportVersion(p, v, platformFinding(p, v))
			}
		}
	},
}

func platformFinding(p *lint.Pass, v launch.Version) lint.Finding {
	title := v.Release.Platform.Title()
	f := lint.Finding{Span: v.At, Message: fmt.Sprintf("%s %s runs Spark %s", title, v.Release.Number, v.Spark().Line())}
	successor, exists := v.Release.Successor(p.Migration)
	switch {
	case !exists:
		f.Remedy = fmt.Sprintf("sparklift knows no release of %s to move to for Spark %s; name one with --to.", title, p.To.Line())
	case v.Respell == nil || v.IsListed:
		f.Remedy = fmt.Sprintf("%s %s runs Spark %s.", title, successor.Number.Line(), successor.Spark.Line())
	default:
		label := v.Respell(successor)
		brings := fmt.Sprintf("Use %s, which has Spark %s, Scala %s, Java %d and Python %s.",
			label, successor.Spark, successor.Scala, successor.Java, successor.Python)
		if isNamedAfter(p, v.Release.Number) {
			v.Doubt = "The file is named after the old release."
		}
		f.Remedy = strings.TrimSpace(brings + " " + v.Doubt)
		f.Fix = &lint.Fix{Safe: v.Doubt == "", Edits: []edit.Edit{edit.Replace(v.At, label)}}
	}
	return f
}

// isNamedAfter knows a file that is there for one release, such as emr6.5-benchmark.sh, cluster_104.json or dbr-10.4/job.json.
func isNamedAfter(p *lint.Pass, release spark.Version) bool {
	path := filepath.Base(p.Path)
	if p.Project.Files != nil {
		path = p.Project.Files.PathOf(p.Path)
	}
	return regexp.MustCompile(fmt.Sprintf(`(?:^|[^\d.])%d[-._]?%d(?:\D|$)`, release.Major, release.Minor)).MatchString(path)
}
