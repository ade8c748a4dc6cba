package outputs

import (
	"maps"
	"slices"

	"sparklift/wrap/compare"
	"sparklift/wrap/dual/storage"
)

// pairNames maps each name that only the old run has to the one of the new run which differs by noise alone.
// Where only a second run could show that, it pairs them too, and adds the doubt to the verdicts.
func (c *comparison) pairNames(old, candidate storage.Set) map[string]string {
	unpaired := map[string][]string{}
	for _, name := range storage.SortedKeys(candidate) {
		if !old[name] {
			shape := c.noise.shapeOf(c.new, name)
			unpaired[shape] = append(unpaired[shape], name)
		}
	}
	partners := map[string]string{}
	for _, name := range storage.SortedKeys(old) {
		if candidate[name] {
			continue
		}
		shape := c.noise.shapeOf(c.old, name)
		for at, other := range unpaired[shape] {
			verdict := c.noise.judge(name, other, value)
			if verdict == compare.Inconclusive {
				c.addVerdict("the name "+storage.Display(name), verdict, "it is %s on the new Spark%s", storage.Display(other), doubtNote(verdict))
			}
			if verdict != compare.Different {
				partners[name], unpaired[shape] = other, slices.Delete(unpaired[shape], at, at+1)
				break
			}
		}
	}
	return partners
}

// shapeOf returns a name without all that may be noise.
func (n *noise) shapeOf(o *Changes, name string) (shape string) {
	tokens := n.tokensOf(o, name, value)
	for i, t := range tokens {
		isTimeOfDay := n.holdsTimeOfDay(n.old, t.text) || n.holdsTimeOfDay(n.new, t.text)
		if shape += t.before; !o.isProcessID(t.text) && !mayBeFraction(tokens, i) && !isID().MatchString(t.text) && !isTimeOfDay {
			shape += withoutTimesAndIDs(t.text)
		}
	}
	return shape
}

// underOldNames gives each of the new run's entries whose name differs by noise alone the name of the old run's.
func underOldNames[V any](c *comparison, old, candidate map[string]V) map[string]V {
	renamed := maps.Clone(candidate)
	for name, partner := range c.pairNames(storage.NamesOf(old), storage.NamesOf(candidate)) {
		renamed[name] = candidate[partner]
		delete(renamed, partner)
	}
	return renamed
}
