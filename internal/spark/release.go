package spark

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"
)

// Release is a release line and what its stock build needs.
type Release struct {
	Newest Version
	Scala  string
	Java   int
	Python string
}

// ScalaBinary returns the suffix of the release's artifacts, such as "2.12".
func (r Release) ScalaBinary() string { return r.Scala[:strings.LastIndexByte(r.Scala, '.')] }

//go:embed releases.tsv
var releaseTable string

var releases = sync.OnceValue(func() (all []Release) {
	for row := range Rows(releaseTable) {
		java, _ := strconv.Atoi(row[2])
		all = append(all, Release{Newest: MustParseVersion(row[0]), Scala: row[1], Java: java, Python: row[3]})
	}
	return all
})

// Releases lists the known release lines, oldest first.
func Releases() []Release { return releases() }

// NewestRelease returns the last known release line.
func NewestRelease() Release { return releases()[len(releases())-1] }

// ReleaseOf returns the release line that v is on.
func ReleaseOf(v Version) (Release, bool) {
	for _, release := range releases() {
		if release.Newest.Compare(v) == 0 {
			return release, true
		}
	}
	return Release{}, false
}

// Resolved returns v itself if it names a patch, else the newest known patch of its line.
func (v Version) Resolved() Version {
	if release, known := ReleaseOf(v); known && !v.Exact {
		return release.Newest
	}
	return v
}
