package jarmap

import (
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// location is a jar as spark-submit takes it: a path or a URL, perhaps a pattern, perhaps with an alias.
type location struct {
	// prefix is the scheme and the host; suffix is the query and the alias.
	scheme, prefix, path, suffix string
}

func parseLocation(text string) (l location) {
	l.path = text
	if scheme, rest, found := strings.Cut(text, ":"); found && strings.HasPrefix(rest, "/") && !strings.Contains(scheme, "/") {
		l.scheme, l.path = strings.ToLower(scheme), rest
		if host, hasHost := strings.CutPrefix(rest, "//"); hasHost {
			l.path = host[strings.IndexByte(host+"/", '/'):]
		}
		l.prefix = strings.TrimSuffix(text, l.path)
	}
	ends := "#"
	if l.isWeb() {
		ends = "#?"
	}
	if end := strings.IndexAny(l.path, ends); end >= 0 {
		l.path, l.suffix = l.path[:end], l.path[end:]
	}
	return l
}

func (l location) String() string { return l.prefix + l.path + l.suffix }

func (l location) at(path string) location {
	l.path = path
	return l
}

func (l location) isWeb() bool { return l.scheme == "http" || l.scheme == "https" }

// isOnNodes reports whether the jar is on each of the cluster's machines, of which this one may not be one.
func (l location) isOnNodes() bool { return l.scheme == "local" }

func (l location) isRemote() bool { return l.scheme != "" && l.scheme != "file" && !l.isOnNodes() }

func (l location) isPattern() bool { return !l.isWeb() && strings.ContainsAny(l.path, "*?[{") }

// file returns the path on this machine of a location that is not remote.
func (l location) file() string {
	if decoded, err := url.PathUnescape(l.path); err == nil && l.scheme != "" {
		return decoded
	}
	return l.path
}

// existing returns the files that a location names on this machine.
func (l location) existing() (found []listed) {
	if _, err := os.Stat(l.file()); err == nil {
		return []listed{{Path: l.path}}
	}
	if l.isPattern() {
		paths, _ := doublestar.FilepathGlob(strings.ReplaceAll(l.file(), "**", "*")) // a bad pattern matches nothing
		slices.Sort(paths)
		for _, path := range paths {
			if l.scheme != "" {
				path = (&url.URL{Path: path}).EscapedPath()
			}
			found = append(found, listed{Path: path})
		}
	}
	return found
}

func (l location) withoutAlias() string {
	query, _, _ := strings.Cut(l.suffix, "#")
	return l.prefix + l.path + query
}

// names reports whether the location, which may be a pattern, names the file at a path of its file system.
func (l location) names(file string) bool {
	return path.Clean(l.path) == file || l.isPattern() && doublestar.MatchUnvalidated(path.Clean(l.path), file)
}

// Covers reports whether a jar is the one that item names, or one of those if item is a pattern.
func Covers(item, jar string) bool {
	return item == jar || parseLocation(item).names(path.Clean(parseLocation(jar).path))
}

// IsJar reports whether a path or a URL is named as a jar.
func IsJar(text string) bool { return strings.EqualFold(path.Ext(parseLocation(text).path), ".jar") }
