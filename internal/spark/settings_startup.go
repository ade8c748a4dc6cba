package spark

import (
	_ "embed"
	"sync"
)

//go:embed settings_startup.tsv
var startupTable string

var startupKeys = sync.OnceValue(func() map[string]Version {
	since := map[string]Version{}
	for row := range Rows(startupTable) {
		since[row[0]] = MustParseVersion(row[1])
	}
	return since
})

// StartupOnly reports whether the target throws when the key is set on a running session, and since when.
func (m Migration) StartupOnly(key string) (since Version, refused bool) {
	since, listed := startupKeys()[key]
	return since, listed && m.Breaks(since)
}

// StartupKeys lists the keys that are StartupOnly on the target, in no order.
func (m Migration) StartupKeys() (keys []string) {
	for key, since := range startupKeys() {
		if m.Breaks(since) {
			keys = append(keys, key)
		}
	}
	return keys
}
