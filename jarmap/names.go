// Package jarmap finds the new Spark's equivalent of a jar or an artifact.
package jarmap

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"sparklift/internal/spark"
)

// MapPath returns the one existing jar that has a usual name for jar's successor.
func MapPath(jar string, to spark.Version) (string, error) {
	release, _ := spark.ReleaseOf(to)
	scala := release.ScalaBinary()
	renamed := strings.NewReplacer("_2.11", "_"+scala, "_2.12", "_"+scala, "scala-2.11", "scala-"+scala, "scala-2.12", "scala-"+scala).Replace(jar)
	suffixed := func(path string) string { return fmt.Sprintf("%s-%d.jar", strings.TrimSuffix(path, ".jar"), to.Major) }
	tried := slices.DeleteFunc(slices.Compact([]string{renamed, suffixed(renamed), suffixed(jar)}), func(path string) bool { return path == jar })
	found := slices.DeleteFunc(slices.Clone(tried), func(path string) bool {
		_, err := os.Stat(path)
		return err != nil
	})
	if len(found) != 1 {
		return "", fmt.Errorf("%d jars match %s for Spark %s; tried %s", len(found), jar, to, strings.Join(tried, ", "))
	}
	return found[0], nil
}
