package spark

import (
	"slices"
	"strings"
)

// JavaRefuses reports whether a release of Java will not start with a flag that tuned or logged Java 8's garbage collectors.
func JavaRefuses(release int, flag string) bool {
	since11 := []string{
		"PrintGCTimeStamps", "PrintGCDateStamps", "PrintGCCause", "PrintGCApplicationStoppedTime", "PrintGCApplicationConcurrentTime",
		"PrintHeapAtGC", "PrintTenuringDistribution", "PrintAdaptiveSizePolicy", "PrintReferenceGC", "PrintPromotionFailure",
		"UseGCLogFileRotation", "NumberOfGCLogFiles", "GCLogFileSize", "UseParNewGC",
	}
	since17 := []string{"UseConcMarkSweepGC", "UseParallelOldGC", "PermSize", "MaxPermSize", "AggressiveOpts"}
	return release >= 11 && slices.Contains(since11, flag) ||
		release >= 17 && (slices.Contains(since17, flag) || strings.HasPrefix(strings.TrimPrefix(flag, "Use"), "CMS"))
}
