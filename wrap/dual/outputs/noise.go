package outputs

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"sparklift/internal/lazy"
	"sparklift/wrap/compare"
	"sparklift/wrap/dual/storage"
)

const (
	uuidPattern   = `(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})`
	idPattern     = uuidPattern + `|[0-9a-f]{6,}|[0-9A-F]{6,}`
	numberPattern = `\d+(?:` + thousandsMark + `\d{3})*(?:\.\d+)?`
	// thousandsMark stands for a comma within a number.
	thousandsMark = "\x01"
	// applicationMark stands for the id of a run's own application.
	applicationMark = "\x00application\x00"
	// shortestNumericID is the length from which digits alone are more often an id than a number.
	shortestNumericID = 8
	// A double that shows its rounding has at least so many digits, and so many of them in its fraction.
	doubleDigits, doubleFractionDigits = 15, 6
)

var (
	mayVary = sync.OnceValue(func() *regexp.Regexp {
		kinds := []string{idPattern, timePattern, epochPattern, stopwatchPattern, dashedTimePattern, numberPattern}
		pattern := regexp.MustCompile(strings.Join(kinds, "|"))
		pattern.Longest()
		return pattern
	})
	isID      = lazy.Regexp(`^(?:` + idPattern + `)$`)
	wholeUUID = lazy.Regexp(uuidPattern + `|\b[0-9a-f]{32}\b`)
	// hashedUUID is made from a name, and so may stand for data.
	hashedUUID    = lazy.Regexp(`^.{8}-.{4}-[35]`)
	processLabel  = lazy.Regexp(`(?i)(^|[^a-z])(pid|process[ _]?id)\W*$`)
	isFraction    = lazy.Regexp(`^[_-](\d{3}|\d{6})$`)
	groupedNumber = lazy.Regexp(`(?:^|[ (])\d{1,3}(?:,\d{3})+(?:\.\d+)?(?:$|[ /)])`)
	// shownNull is a cell of Dataset.show, which has capitals since Spark 3.5.
	shownNull = lazy.Regexp(`(\| *)NULL( *\|)`)
)

// style says what kind of text is judged.
type style int

const (
	// value is a path, or what a column holds.
	value style = iota
	// prose is what a job prints or writes for people.
	prose
	// statement is SQL, followed by its parameters.
	statement
	// plannedClock is a value that both plans compute alike, from the clock and constants.
	plannedClock
)

func (s style) isText() bool { return s == prose || s == statement }

// noise knows the parts of a text that differ between any two runs: readings of their clocks, their durations and their ids.
type noise struct {
	old, new  *Changes
	zones     []*time.Location
	calendars map[*Changes]calendar
	// tolerance is the relative one for doubles.
	tolerance float64
	evidence
}

func noiseOf(old, candidate *Changes) *noise {
	n := &noise{old: old, new: candidate, zones: []*time.Location{time.UTC, time.Local}, evidence: evidenceOf(old.Journal)}
	names := storage.Set{}
	for _, lineage := range old.Journal.Lineages {
		names[lineage.TimeZone] = true
	}
	for name := range names {
		if zone, err := time.LoadLocation(name); err == nil {
			n.zones = append(n.zones, zone)
		}
	}
	n.calendars = map[*Changes]calendar{old: old.calendar(n.zones), candidate: candidate.calendar(n.zones)}
	return n
}

// token is a time, an id or a number, with the text since the last one. A text's last token has only that.
type token struct{ before, text string }

func (n *noise) tokensOf(o *Changes, text string, s style) (tokens []token) {
	for _, id := range o.Journal.Applications {
		if id != "" {
			text = strings.ReplaceAll(text, id, applicationMark)
		}
	}
	for s == prose && strings.HasPrefix(text, "|") && shownNull().MatchString(text) {
		text = shownNull().ReplaceAllString(text, "${1}null${2}")
	}
	if s == prose {
		text = markThousands(text)
	}
	text = n.calendars[o].respell(respellPython(text), s)
	end := 0
	for _, found := range mayVary().FindAllStringIndex(text, -1) {
		tokens, end = append(tokens, token{text[end:found[0]], text[found[0]:found[1]]}), found[1]
	}
	return append(tokens, token{before: text[end:]})
}

// markThousands makes one token of a number such as 12,345 that stands between words. Any other comma may part two numbers.
func markThousands(text string) string {
	return groupedNumber().ReplaceAllStringFunc(text, func(number string) string { return strings.ReplaceAll(number, ",", thousandsMark) })
}

func withoutThousandsMarks(number string) string {
	return strings.ReplaceAll(number, thousandsMark, "")
}

// explains reports whether two values differ in nothing but noise.
func (n *noise) explains(old, candidate string) bool {
	return n.judge(old, candidate, value) == compare.Same
}

// judge gives Inconclusive to texts that differ only in what may be noise, where the evidence is lacking.
func (n *noise) judge(old, candidate string, s style) compare.Verdict {
	return n.judgeWithin(passage{[]string{old}, []string{candidate}}, old, candidate, s)
}

func (n *noise) judgeWithin(around passage, old, candidate string, s style) compare.Verdict {
	if old == candidate {
		return compare.Same
	}
	was, is := n.tokensOf(n.old, old, s), n.tokensOf(n.new, candidate, s)
	if !slices.EqualFunc(was, is, func(a, b token) bool { return a.before == b.before }) {
		return compare.Different
	}
	var claims []claim
	for i := range was {
		a, b := was[i].text, is[i].text
		if a == b || n.areReadings(a, b) || s.isText() && n.areOneDouble(a, b) || s == prose && n.areMilliseconds(was, is, i) {
			continue
		}
		if s == plannedClock && n.areShiftedReadings(a, b) {
			continue
		}
		c, mayBeNoise := n.rateAt(was, is, i, around, s)
		if !mayBeNoise {
			c, mayBeNoise = n.claimAt(was, is, i, s)
		}
		if !mayBeNoise {
			return compare.Different
		}
		claims = append(claims, c)
	}
	return n.settle(claims)
}

// claimAt reports whether two tokens look like a duration, an id, or a time that is no full reading of the run's clock.
func (n *noise) claimAt(was, is []token, i int, s style) (c claim, mayBeNoise bool) {
	a, b := was[i].text, is[i].text
	own, isDuration := n.old.durationAt(was, i, s)
	_, isAlsoDuration := n.new.durationAt(is, i, s)
	isProcess := processLabel().MatchString(was[i].before) || n.old.isProcessID(a) && n.new.isProcessID(b)
	switch {
	case isDuration && isAlsoDuration:
		return own, true
	case isProcess || n.areShiftedReadings(a, b) || n.areTimesOfDay(a, b):
		return claim{text: was[i].before + a}, true
	case mayBeFraction(was, i) && mayBeFraction(is, i):
		isAfterReading := n.areReadings(was[i-1].text, is[i-1].text)
		return claim{text: was[i-1].text + was[i].before + a}, isAfterReading
	}
	return claim{text: a, mayHideData: s.isText() && isHash(a)}, areIDs(a, b)
}

func (o *Changes) isProcessID(text string) bool { return text != "" && text == o.Journal.ProcessID }

// mayBeFraction reports whether a token follows a time as its microseconds do in 20250301_020011_503120. So may a count.
func mayBeFraction(tokens []token, i int) bool {
	return i > 0 && isFraction().MatchString(tokens[i].before+tokens[i].text) && isTime().MatchString(tokens[i-1].text)
}

func areIDs(old, candidate string) bool {
	hasLetter := strings.ContainsAny(old+candidate, "abcdefABCDEF")
	if len(old) != len(candidate) || !hasLetter {
		return false
	}
	return isID().MatchString(old) && isID().MatchString(candidate) && !hashedUUID().MatchString(old)
}

func isHash(id string) bool { return len(id) >= hashLength && !drawnUUID().MatchString(id) }

// areMilliseconds reports whether the tokens end a reading as Python's logging writes it: 02:00:11,503 INFO.
func (n *noise) areMilliseconds(was, is []token, i int) bool {
	hasForm := i > 0 && was[i].before == "," && len(was[i].text) == 3 && len(is[i].text) == 3
	return hasForm && strings.IndexAny(was[i+1].before, " ]|:\t") == 0 && n.areReadings(was[i-1].text, is[i-1].text)
}

// areOneDouble reports whether two numbers are doubles that differ by their rounding, as sums in another order do.
func (n *noise) areOneDouble(old, candidate string) bool {
	var numbers [2]float64
	showsRounding := false
	for i, text := range []string{old, candidate} {
		text = withoutThousandsMarks(text)
		whole, fraction, hasPoint := strings.Cut(text, ".")
		numbers[i], _ = strconv.ParseFloat(text, 64) // what is no number is not spelled as one below
		if !hasPoint || strings.TrimSuffix(text, ".0") != strconv.FormatFloat(numbers[i], 'f', -1, 64) {
			return false
		}
		showsRounding = showsRounding || len(strings.TrimLeft(whole+fraction, "0")) >= doubleDigits && len(fraction) >= doubleFractionDigits
	}
	return showsRounding && math.Abs(numbers[0]-numbers[1]) <= n.tolerance*max(numbers[0], numbers[1])
}

// withoutTimesAndIDs keeps the plain numbers of a text.
func withoutTimesAndIDs(text string) string {
	return mayVary().ReplaceAllStringFunc(text, func(found string) string {
		isShortNumber := len(found) < shortestNumericID && strings.Trim(found, "0123456789") == ""
		if isID().MatchString(found) && !isShortNumber || isTime().MatchString(found) || isEpoch().MatchString(found) {
			return ""
		}
		return found
	})
}
