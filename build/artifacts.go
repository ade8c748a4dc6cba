package build

import (
	"strings"

	"sparklift/build/internal/traced"
)

// Artifacts lists the names of the libraries that the builds declare, without their Scala suffixes.
func (s *Set) Artifacts() (names []string) {
	for _, b := range s.Builds {
		for l := range b.libraries() {
			name, _, _ := strings.Cut(l.coordinate(traced.Value.String, "2.12").Artifact, "_2.1")
			names = append(names, name)
		}
	}
	return names
}
