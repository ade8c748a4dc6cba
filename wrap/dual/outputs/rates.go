package outputs

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"sparklift/internal/lazy"
)

const (
	perTimePattern = `(?:/|[ _-]?per[ _-]?)(?:s|secs?|second|min|minute)`

	// passageLines is how many lines before and after a rate may show its count and its duration.
	passageLines = 10
	// timerSlack allows for a rate and a duration that come from two looks at the clock.
	timerSlack = 0.002
	// distinctRateDigits are so many that two runs hardly have the same rate.
	distinctRateDigits = 3
)

var (
	rateUnit  = lazy.Regexp(`(?i)^ ?[a-z]*` + perTimePattern + `\b`)
	rateLabel = lazy.Regexp(`(?i)(?:[a-z]` + perTimePattern + `|throughput\w*|(?:^|[^a-z])[rqt]ps)["')\]]* ?[:=] *["']?$|_per_sec(?:ond)?\W*$`)
	// vagueRateLabel names data more often than a speed.
	vagueRateLabel = lazy.Regexp(`(?i)(rate|speed)\W*$`)
)

// passage holds each run's lines around those that are judged.
type passage struct{ old, new []string }

func passageAround(old, candidate []string, line int) passage {
	from, to := max(0, line-passageLines), min(line+passageLines+1, len(old), len(candidate))
	return passage{old[from:to], candidate[from:to]}
}

func isRateAt(tokens []token, i int) bool {
	return rateLabel().MatchString(tokens[i].before) || rateUnit().MatchString(tokens[i+1].before)
}

// rateAt reports whether two tokens may be a count divided by the run's duration.
// That mixes data with the clock, so it hides nothing only if the passage shows the count.
func (n *noise) rateAt(was, is []token, i int, around passage, s style) (c claim, isRate bool) {
	isNamed := isRateAt(was, i)
	if !isNamed && !vagueRateLabel().MatchString(was[i].before) {
		return c, false
	}
	old, isOldNumber := roundedOf(was[i].text)
	candidate, isNewNumber := roundedOf(is[i].text)
	if !isOldNumber || !isNewNumber {
		return c, false
	}
	showsCount := n.showsQuotient(around, s, old, candidate)
	digits := strings.TrimLeft(strings.Replace(was[i].text, ".", "", 1), "0")
	c = claim{text: was[i].before + was[i].text, mayRepeat: len(digits) < distinctRateDigits, mayHideData: !showsCount}
	return c, isNamed || showsCount
}

// showsQuotient reports whether a number that both passages have, divided by a duration of each, gives that run's rate.
func (n *noise) showsQuotient(around passage, s style, oldRate, newRate rounded) bool {
	var counts []rounded
	var durations [][2]rounded
	for line := range around.old {
		was, is := n.tokensOf(n.old, around.old[line], s), n.tokensOf(n.new, around.new[line], s)
		for i := range min(len(was), len(is)) {
			old, isOldNumber := roundedOf(was[i].text)
			candidate, isNewNumber := roundedOf(is[i].text)
			if !isOldNumber || !isNewNumber || isRateAt(was, i) {
				continue
			}
			if _, isDuration := n.old.durationAt(was, i, s); isDuration {
				durations = append(durations, [2]rounded{old, candidate})
			} else if old == candidate {
				counts = append(counts, old)
			}
		}
	}
	for _, unit := range []float64{1, 1e-3, 1.0 / 60, 60} { // of the duration, in that of the rate
		for _, pair := range durations {
			if slices.ContainsFunc(counts, func(count rounded) bool {
				return count.isProduct(oldRate, pair[0], unit) && count.isProduct(newRate, pair[1], unit)
			}) {
				return true
			}
		}
	}
	return false
}

// rounded is a number as a text has it, with the worth of its last digit.
type rounded struct{ value, step float64 }

func roundedOf(text string) (r rounded, isNumber bool) {
	if isStopwatch().MatchString(text) {
		length, isLength := readStopwatch(text)
		return rounded{length.Seconds(), stepOf(text)}, isLength
	}
	value, err := strconv.ParseFloat(withoutThousandsMarks(text), 64)
	return rounded{value, stepOf(text)}, err == nil
}

func stepOf(number string) float64 {
	_, fraction, _ := strings.Cut(number, ".")
	return math.Pow10(-len(fraction))
}

// isProduct allows for a rate that was cut off instead of rounded.
func (r rounded) isProduct(rate, duration rounded, unit float64) bool {
	least := (rate.value - rate.step/2) * (duration.value - duration.step/2) * unit
	most := (rate.value + rate.step) * (duration.value + duration.step/2) * unit
	return r.value >= least*(1-timerSlack) && r.value <= most*(1+timerSlack)
}
