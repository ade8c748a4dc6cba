package build

import (
	"path/filepath"
	"slices"
	"strings"

	"sparklift/build/internal/traced"
	"sparklift/internal/lazy"
	"sparklift/jarmap"
)

// sbt 0.13 does not run on Java 17.

// sbtPlugin is one that the build adds. Its name is empty if the line is not plain enough to read.
type sbtPlugin struct {
	name    string
	version traced.Place
}

var addedPlugin = lazy.Regexp(`addSbtPlugin(?:\s*\(\s*"[\w.-]+"\s*%%?\s*"([\w-]+)"\s*%\s*"([\w.-]+)"\s*\))?`)

func (b *Build) sbtPlugins() (plugins []sbtPlugin) {
	for _, file := range b.files {
		for _, match := range addedPlugin().FindAllStringSubmatchIndex(file.Text, -1) {
			switch whole := (traced.Place{File: file}); {
			case isInert(file, match[0]) || strings.HasSuffix(file.Path, sbtPluginsFile):
			case match[2] < 0:
				plugins = append(plugins, sbtPlugin{})
			default:
				plugins = append(plugins, sbtPlugin{submatch(whole, match, 1).Source(), submatch(whole, match, 2)})
			}
		}
	}
	return plugins
}

// forSbt1 returns a release of the plugin that sbt 1 loads and that has the same settings, or "".
func (p sbtPlugin) forSbt1() string {
	releases, isKnown := map[string]struct{ alikeFrom, forSbt1 string }{
		"sbt-assembly":         {"0.12.0", "0.14.10"},
		"sbteclipse-plugin":    {"4.0.0", "5.2.4"},
		"sbt-dependency-graph": {"0.8.0", "0.9.2"},
	}[p.name]
	switch {
	case !isKnown || jarmap.CompareVersions(p.version.Source(), releases.alikeFrom) < 0:
		return ""
	case jarmap.CompareVersions(p.version.Source(), releases.forSbt1) > 0:
		return p.version.Source()
	}
	return releases.forSbt1
}

// readsAlikeInSbt1 reports whether a build of sbt 0.13 is only settings that sbt 1 still has, and plugins that can move with it.
func (b *Build) readsAlikeInSbt1() bool {
	hasOwnCode := slices.ContainsFunc(b.files, func(file *traced.File) bool { return filepath.Ext(file.Path) == ".scala" })
	hasStuckPlugin := slices.ContainsFunc(b.sbtPlugins(), func(p sbtPlugin) bool { return p.forSbt1() == "" })
	gone := []string{"<<=", "<+=", "<++=", "Process", "ivyScala", "settings = ", "Keys.", "assemblySettings", "jarName", "mergeStrategy"}
	return !hasOwnCode && !hasStuckPlugin && !b.needsPlainHTTP() && !slices.ContainsFunc(gone, b.filesContain)
}

func (b *bump) moveToSbt1() {
	b.secureRepositories()
	for _, p := range b.sbtPlugins() {
		if was, now := p.version.Source(), p.forSbt1(); was != now {
			b.changes = append(b.changes, Change{p.name, was, now})
			p.version.Replace(now)
		}
	}
}
