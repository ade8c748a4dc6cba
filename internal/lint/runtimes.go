package lint

import (
	"slices"

	"sparklift/internal/edit"
	"sparklift/internal/source"
)

// withholdWhereSparkStays keeps what is made for one Spark, such as a package, as it is while the image or release that runs it stays.
// A release that would move then stays with it.
func (c *Checker) withholdWhereSparkStays(path string, findings []Finding) {
	for i, f := range findings {
		if !f.hasSafeFix() || !f.Fix.FollowsSpark {
			continue
		}
		sparks := sparksRunning(f, findings)
		if len(sparks) == 0 {
			if site := c.siteKeepingSpark(path); site != "" {
				findings[i].needUnsafe("Move the Spark in " + site + " first; it may be the one that runs this.")
			}
			continue
		}
		if !slices.ContainsFunc(sparks, (*Finding).keepsSpark) {
			continue
		}
		findings[i].needUnsafe("Move the Spark that this file names first.")
		for _, other := range sparks {
			if other.hasSafeFix() {
				other.needUnsafe("What it runs may also run on a Spark that this file keeps.")
			}
		}
	}
}

// sparksRunning returns the findings of the old Sparks that a place may run on: those of its own job, or else those of no job.
func sparksRunning(place Finding, findings []Finding) []*Finding {
	var ofJob, ofFile []*Finding
	for i, f := range findings {
		switch {
		case f.Runs == nil:
		case *f.Runs == edit.Span{}:
			ofFile = append(ofFile, &findings[i])
		case place.FoundFrom == "" && f.Runs.Contains(place.Span):
			ofJob = append(ofJob, &findings[i])
		}
	}
	if len(ofJob) > 0 {
		return ofJob
	}
	return ofFile
}

// keepsSpark reports whether a finding is of an old Spark that no default fix moves.
func (f Finding) keepsSpark() bool { return f.Runs != nil && f.Severity != Note && !f.hasSafeFix() }

// siteKeepingSpark returns another file that may start this one on an old Spark which no default fix moves, or "".
func (c *Checker) siteKeepingSpark(path string) string {
	if c.Project.Launched == nil {
		return ""
	}
	hasBuild, _ := c.Project.Files.BuildsWithSpark(path, source.JVM|source.Python)
	isBuilt := hasBuild && source.LanguageOf(path).In(source.Code)
	return c.Project.Launched.Keeping(path, isBuilt, func(site string, text []byte) bool {
		aside := c.Seeing(c.Project.Files)
		aside.marks = nil
		result, err := aside.checkFor(c.Migration, site, text, false)
		c.noteIfSuperseded(site, result.findings)
		return err != nil || slices.ContainsFunc(result.findings, Finding.keepsSpark)
	})
}
