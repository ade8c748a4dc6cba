package outputs

import (
	"slices"
	"strings"
	"time"

	"sparklift/internal/lazy"
	"sparklift/wrap/compare"
	"sparklift/wrap/dual/journal"
)

// hashLength is that of the shortest usual hash, MD5, in hexadecimal digits.
const hashLength = 32

// drawnUUID matches the versions that come from a clock or from random numbers.
var drawnUUID = lazy.Regexp(`(?i)^[0-9a-f]{8}-?[0-9a-f]{4}-?[147][0-9a-f]{3}-?[89ab][0-9a-f]{3}-?[0-9a-f]{12}$`)

// idWithoutLetter is a labelled run's id in hexadecimal digits, of which one in 17 happens to be a number.
var idWithoutLetter = lazy.Regexp(`(?i)(run|batch|job|load|exec).*="?\d{6,8}"?$`)

// signs are the kinds of noise that one of the old run's values seems to hold.
type signs struct{ reading, shiftedReading, duration, uuid, shortID, hash, variedID bool }

func (n *noise) signsIn(column, text string) (found signs) {
	tokens := n.tokensOf(n.old, labelled(column, text), value)
	for i, t := range tokens {
		_, isDuration := n.old.durationAt(tokens, i, value)
		isReading := slices.ContainsFunc(n.zones, func(zone *time.Location) bool { return n.old.spans(readTime(t.text, zone)) })
		_, isShifted := n.shiftOf(n.old, t.text)
		switch {
		case isReading || strings.Contains(t.before, applicationMark):
			found.reading = true
		case isShifted || processLabel().MatchString(t.before) || len(t.text) >= len("150405") && n.holdsTimeOfDay(n.old, t.text):
			found.shiftedReading = true
		case isDuration || t.text != "" && isRateAt(tokens, i):
			found.duration = true
		case drawnUUID().MatchString(t.text):
			found.uuid, found.variedID = true, found.variedID || n.hasVaried(t.text)
		case areIDs(t.text, t.text):
			found.hash, found.shortID = found.hash || isHash(t.text), true
		}
	}
	return found
}

// labelled lets a column's name say that it holds a duration.
func labelled(column, text string) string { return column + "=" + text }

// suspect finds the columns whose noise no plan shows: it came from a UDF, from the driver's own rows, or from an earlier write.
func (n *noise) suspect(column, oldValue string) (compare.Volatile, bool) {
	found := n.signsIn(column, oldValue)
	v := compare.Volatile{Varying: compare.Varying{Column: column}, Check: compare.ExplainedRows}
	switch {
	case found.uuid || found.shortID && !found.reading || idWithoutLetter().MatchString(labelled(column, oldValue)):
		v.Because = "ids that each run draws anew"
	case found.reading || found.shiftedReading:
		v.Because = "its values hold the run's own time or id"
	case found.duration:
		v.Because = "how long the run took"
	default:
		return v, false
	}
	v.Doubt = doubtOf(column, "may hold the run's own time, duration or ids")
	v.Weigh = func(old, candidate compare.Values) compare.Verdict { return n.weighSuspect(column, old, candidate) }
	return v, true
}

func (n *noise) weighSuspect(column string, old, candidate compare.Values) compare.Verdict {
	first, isOneValue := n.signsIn(column, old.Distinct[0]), len(old.Distinct) == 1 && len(candidate.Distinct) == 1
	areUnique := int64(len(old.Distinct)) == old.Rows && int64(len(candidate.Distinct)) == candidate.Rows
	if areUnique && n.wasGeneratedEarlier(column) && areUUIDs(old) && areUUIDs(candidate) {
		return compare.Same
	}
	// A hash of the run's time and of data varies too, and would hide a change in the data.
	verdict := compare.Different
	if !first.hash {
		verdict = n.weighEach(column, old, candidate, value)
	}
	isMixed := func(text string) bool { found := n.signsIn(column, text); return found.reading || found.variedID }
	switch {
	case verdict == compare.Same && first.uuid && !isOneValue && !areUnique:
		return compare.Inconclusive // which rows share an id is data
	case verdict == compare.Same && first.shortID && !isOneValue:
		return compare.Inconclusive // each may be the start of such a hash
	case verdict == compare.Different && !isOneValue && all(old.Distinct, isMixed):
		return compare.Inconclusive
	}
	return verdict
}

// wasGeneratedEarlier reports whether an earlier run of the pipeline filled a column of this name with uuid().
func (n *noise) wasGeneratedEarlier(column string) bool {
	return slices.ContainsFunc(n.old.Journal.EarlierLineages, func(l *journal.Lineage) bool {
		return l.Columns[column].Kind == journal.ID && l.Columns[column].Sources == "uuid()"
	})
}

func areUUIDs(values compare.Values) bool {
	return all(values.Distinct, func(text string) bool { return drawnUUID().MatchString(strings.Trim(text, `"`)) })
}

func all(texts []string, holds func(string) bool) bool {
	return !slices.ContainsFunc(texts, func(text string) bool { return !holds(text) })
}

// weighEach holds each side's values to the other's first. If they all differ from it by noise alone, they do so from each other.
func (n *noise) weighEach(column string, old, candidate compare.Values, s style) compare.Verdict {
	count := len(old.Distinct) + len(candidate.Distinct)
	verdict, _ := worstOf(count, count, func(i int) compare.Verdict {
		was, is := old.Distinct[0], candidate.Distinct[0]
		if i < len(old.Distinct) {
			was = old.Distinct[i]
		} else {
			is = candidate.Distinct[i-len(old.Distinct)]
		}
		if bareWas, bareIs := strings.Trim(was, `"`), strings.Trim(is, `"`); areIDs(bareWas, bareIs) {
			was, is = bareWas, bareIs // in CSV, one of them may be read as a number
		}
		return n.judge(labelled(column, was), labelled(column, is), s)
	})
	return verdict
}

// weighPlanned is for a column whose plan has a clock, which leaves a doubt whatever the values are.
func (n *noise) weighPlanned(s style) func(old, candidate compare.Values) compare.Verdict {
	return func(old, candidate compare.Values) compare.Verdict {
		if n.weighEach("", old, candidate, s) == compare.Same {
			return compare.Same
		}
		return compare.Inconclusive
	}
}

// weighShifted is for clocks with other constants in each plan. Only a round shift shows that those mean the same.
func (n *noise) weighShifted(old, candidate compare.Values) compare.Verdict {
	if n.signsIn("", old.Distinct[0]).reading {
		return compare.Inconclusive
	}
	return n.weighPlanned(plannedClock)(old, candidate)
}
