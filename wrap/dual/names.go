package dual

import (
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
)

const localScheme = "file://"

// set holds names of files and folders.
type set map[string]bool

func isInside(name, folder string) bool {
	rest, hasPrefix := strings.CutPrefix(name, folder)
	return hasPrefix && (rest == "" || rest[0] == '/')
}

func parentOf(name string) string { return name[:max(0, strings.LastIndexByte(name, '/'))] }

// upwards yields a name, and then each folder above it.
func upwards(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for ; strings.Contains(name, "://") && yield(name); name = parentOf(name) {
		}
	}
}

// enclosing returns the deepest key that is the name or a folder above it.
func enclosing[V any](keys map[string]V, name string) (key string, found bool) {
	for key := range upwards(name) {
		if _, found := keys[key]; found {
			return key, true
		}
	}
	return "", false
}

// covers reports whether the name, or a folder above it, is in the set.
func (s set) covers(name string) bool {
	_, found := enclosing(s, name)
	return found
}

func sortedKeys[V any](tables ...map[string]V) (keys []string) {
	for _, table := range tables {
		keys = slices.AppendSeq(keys, maps.Keys(table))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// shown returns a name as people and other programs write it.
func shown(name string) string { return strings.TrimPrefix(name, localScheme) }

// isBookkeeping reports whether a file is one that Hadoop, Spark or Hive keep beside the data.
func isBookkeeping(name string) bool {
	switch base := path.Base(name); {
	case base == "_SUCCESS", base == "_metadata", base == "_common_metadata",
		strings.HasPrefix(base, ".") && strings.HasSuffix(base, ".crc"), strings.HasSuffix(base, "_$folder$"):
		return true
	}
	return slices.ContainsFunc([]string{"/_temporary/", "/_spark_metadata/", "/.spark-staging-", "/.hive-staging", "/.sparkStaging/", "/.Trash/", "/_tmp_space.db/"},
		func(folder string) bool { return strings.Contains(name+"/", folder) })
}

// isPart reports whether a file is named as one task's share of an output.
func isPart(name string) bool {
	base := path.Base(name)
	return strings.HasPrefix(base, "part-") || len(base) > 7 && base[6] == '_' && strings.Trim(base[:6], "0123456789") == ""
}

// partitionOf returns the name=value folders of a file beneath an output's folder.
func partitionOf(name, folder string) string {
	folders := strings.Split(strings.TrimPrefix(parentOf(name), folder), "/")
	return strings.Join(slices.DeleteFunc(folders, func(folder string) bool { return !strings.Contains(folder, "=") }), "/")
}
