package build

import (
	"slices"

	"sparklift/build/internal/traced"
	"sparklift/internal/lazy"
)

// A twin is a variable or a module that is there for an old Spark or Scala, beside one for a later version.
// Moving both would make them the same, so only the later one moves.

// sparkInName matches the version in a name such as spark2Version or spark_2.4.version.
var sparkInName = lazy.Regexp(`(?i)spark[-_.]?([1-9])[-_.]?\d*`)

// holdTwinVariables keeps spark_2.version beside spark_3.version.
func (b *bump) holdTwinVariables() {
	split := func(name string) (stem string, major int) {
		if match := sparkInName().FindStringSubmatch(name); match != nil {
			return sparkInName().ReplaceAllString(name, "spark"), int(match[1][0] - '0')
		}
		return "", 0
	}
	latest := map[string]int{}
	for s := range current(b.variables) {
		if stem, major := split(s.name); major > latest[stem] && major <= b.target.Spark.Major {
			latest[stem] = major
		}
	}
	for s, v := range current(b.variables) {
		if stem, major := split(s.name); major < latest[stem] {
			b.holdTwin(v)
		}
	}
}

// holdTwinModules keeps core_2.11 beside core_2.12.
func (b *bump) holdTwinModules() {
	latest := map[string]string{}
	for _, v := range current(b.moduleNames) {
		moved := b.withScala(v.String())
		latest[moved] = max(latest[moved], v.String())
	}
	for s, v := range current(b.moduleNames) {
		isInherited := slices.ContainsFunc(v.Pieces, func(p traced.Piece) bool { return p.File != s.at.File })
		if latest[b.withScala(v.String())] != v.String() && !isInherited {
			b.holdTwin(v)
		}
	}
}

// holdTwin also holds the values that are made from the twin, which would otherwise get a literal in its place.
func (b *bump) holdTwin(twin traced.Value) {
	values := []traced.Value{twin}
	for l := range b.libraries() {
		values = append(values, l.name, l.version)
	}
	for _, v := range current(slices.Concat(b.variables, b.scala)) {
		values = append(values, v)
	}
	isForeign := func(p traced.Piece) bool { return !slices.Contains(twin.Pieces, p) }
	for _, v := range values {
		if len(v.Pieces) > 0 && !slices.ContainsFunc(v.Pieces, isForeign) {
			v.Hold()
		}
	}
}
