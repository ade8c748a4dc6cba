package lint

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"sparklift/internal/lazy"
	"sparklift/internal/spark"
)

// folderForVersion matches a folder such as spark2, compat_spark-2.4, shim/2.4 or scala-2.11.
// Its groups are the word, the major version, what leads to the minor one, and that.
var folderForVersion = lazy.Regexp(`(?i)(?:^|[-_/])(spark|scala|shims?)[-_/]?(\d)(?:([._]?)(\d+))?/`)

// noteIfSuperseded is for a file that is kept for an old version beside its twin for a later one. It must stay as it is.
func (c *Checker) noteIfSuperseded(path string, findings []Finding) {
	if len(findings) == 0 || c.Project.Files == nil {
		return
	}
	twin := c.laterTwin(filepath.ToSlash(c.Project.Files.PathOf(path)))
	if twin == "" {
		return
	}
	for i := range findings {
		findings[i].Severity, findings[i].Fix = Note, nil
		findings[i].Remedy = "The file is kept for an older version, beside " + twin + "."
	}
}

// laterTwin returns the same file in the folder for a later version, up to the target, or "".
func (c *Checker) laterTwin(path string) string {
	match := folderForVersion().FindStringSubmatchIndex(path)
	if match == nil {
		return ""
	}
	group := func(n int) string { return path[max(0, match[2*n]):max(0, match[2*n+1])] }
	twinFor := func(v spark.Version) (twin string, exists bool) {
		number := fmt.Sprint(v.Major)
		if group(4) != "" {
			number += group(3) + fmt.Sprint(v.Minor)
		}
		twin = path[:match[4]] + number + path[match[1]-1:]
		_, err := c.Project.Files.Read(filepath.FromSlash(twin))
		return twin, err == nil && twin != path
	}
	own := spark.LeadingVersion(group(2) + "." + cmp.Or(group(4), "0"))
	// Folders that start at 1, as those of nodes or lessons do, are only numbered.
	if _, hasFirst := twinFor(spark.V(1, own.Minor)); hasFirst || own.Major < 2 {
		return ""
	}
	for _, release := range spark.Releases() {
		later := release.Newest.Line()
		if strings.EqualFold(group(1), "scala") {
			later = spark.LeadingVersion(release.ScalaBinary())
		}
		if own.AtLeast(later) || !c.Migration.To.AtLeast(release.Newest.Line()) {
			continue
		}
		if twin, exists := twinFor(later); exists {
			return twin
		}
	}
	return ""
}
