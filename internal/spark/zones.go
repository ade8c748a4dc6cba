package spark

import (
	_ "embed"
	"strings"
)

//go:embed zones.txt
var zoneNames string

// IsTimeZone reports whether Spark knows the name of a zone, in that letter case. Offsets are no names.
func IsTimeZone(name string) bool {
	return !strings.Contains(name, "\n") && strings.Contains(zoneNames, "\n"+name+"\n")
}
