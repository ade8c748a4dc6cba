package outputs

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"sparklift/internal/lazy"
	"sparklift/wrap/dual/journal"
	"sparklift/wrap/dual/storage"
)

const (
	// A time keeps one separator, and a fraction follows no comma, so that a number beside a reading is no part of it.
	timePattern = `20\d\d[-/_.]?\d\d[-/_.]?\d\d[T_ /-]?` +
		`(?:\d\d:\d\d(?::\d\d)?|\d\d-\d\d(?:-\d\d)?|\d\d_\d\d(?:_\d\d)?|\d\d\.\d\d\.\d\d|\d{4}(?:\d\d(?:\d{6}|\d{3})?)?)(?:\.\d+)?`
	// epochPattern matches seconds since 1970, or their thousandths and smaller parts.
	epochPattern = `1\d{9}(?:\d{3}){0,3}(?:\.\d+)?|1\.\d+E(?:9|12)`

	// dashedTimePattern matches a time of day as the name of a file has it.
	dashedTimePattern = `[012]\d-[0-5]\d-[0-5]\d|[012]\d_[0-5]\d_[0-5]\d`

	// roundingSlack allows for a reading that was rounded up.
	roundingSlack = time.Second
	// zoneStep divides the offset of every zone.
	zoneStep      = 15 * time.Minute
	secondsPerDay = 24 * 60 * 60

	// dateLayouts are the ways in which jobs write a date before a time.
	dateLayouts = "2006-01-02|2006/01/02|20060102|2006_01_02|02/01/2006|01/02/2006|2/1/2006|1/2/2006|02-01-2006|01-02-2006|02.01.2006|" +
		"02012006|01022006|02_01_2006|01_02_2006|06/01/02|02/01/06|01/02/06|060102|Jan 02|Jan _2|Jan 2|Jan 02, 2006|Jan 2, 2006|" +
		"January 02, 2006|January 2, 2006|02 Jan 2006|2 Jan 2006|02 January 2006|2 January 2006|02-Jan-2006|02/Jan/2006|02Jan2006"
	// afterDate matches what joins a time to its date, and the time: with colons, or in six digits.
	afterDate = `(?:([^\d\n]{1,12})(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?)( ?[AP]M\b)?|([^\d\n,]{1,12})(\d\d[-_]?\d\d[-_]?\d\d))`
)

var (
	isTime  = lazy.Regexp(`^(?:` + timePattern + `)$`)
	isEpoch = lazy.Regexp(`^(?:` + epochPattern + `)$`)
	// spreadsheetDay is a time as Excel stores it, in days since the end of 1899.
	spreadsheetDay = lazy.Regexp(`^[45]\d{4}\.\d{6,}$`)
	// bareTime is a time without a date, where a line of a log or a summary has it.
	bareTime = lazy.Regexp(`(?m)(^\[?|\b(?i:at|(?:start|end|finish)(?:ed|[ _]?time)?) ?[:=]? )(\d\d:\d\d:\d\d)`)
	digit    = lazy.Regexp(`\d`)
	// timeOfDay may follow a date of six or eight digits, or have no seconds.
	timeOfDay = lazy.Regexp(`^(\d{8}|\d{6})?([012]\d[-_:]?[0-5]\d[-_:]?[0-5]\d)(?:\.\d+)?$|^([012]\d[0-5]\d)$`)
	// pythonTime and pythonDuration are the reprs, which leave out the parts that are 0.
	pythonTime     = lazy.Regexp(`\bdatetime\((20\d\d), (\d\d?), (\d\d?), (\d\d?), (\d\d?)(?:, (\d\d?)(?:, (\d{1,6}))?)?\b`)
	pythonDuration = lazy.Regexp(`\btimedelta\((?:seconds=(\d+)(?:, )?)?(?:microseconds=(\d{1,6}))?\)`)
)

// calendar knows a run's dates in each of their spellings.
type calendar struct {
	dateOf  map[string]string
	pattern *regexp.Regexp
	// today is the local date on which the run started.
	today string
}

func (o *Changes) calendar(zones []*time.Location) calendar {
	c := calendar{dateOf: map[string]string{}, today: o.Started.Local().Format(time.DateOnly)}
	for _, run := range append(slices.Clone(o.Journal.EarlierRuns), journal.Span{Started: o.Started, Ended: o.Ended}) {
		for _, zone := range zones {
			for layout := range strings.SplitSeq(dateLayouts, "|") {
				for _, moment := range []time.Time{run.Started.In(zone), run.Ended.In(zone)} {
					c.dateOf[moment.Format(layout)] = moment.Format(time.DateOnly)
				}
			}
		}
	}
	var spellings []string
	for _, spelling := range storage.SortedKeys(c.dateOf) {
		spellings = append(spellings, regexp.QuoteMeta(spelling))
	}
	c.pattern = regexp.MustCompile(`(` + strings.Join(spellings, "|") + `)` + afterDate)
	return c
}

// respell puts the date, year first, right before each time that follows another spelling of it.
func (c calendar) respell(text string, s style) string {
	text = c.pattern.ReplaceAllStringFunc(text, func(found string) string {
		if isTime().MatchString(found) {
			return found
		}
		parts := c.pattern.FindStringSubmatch(found)
		date, hour, half := parts[1], parts[3], strings.TrimSpace(parts[5])
		if hour == "" {
			return date + parts[6] + "\x00" + c.dateOf[date] + " " + parts[7]
		}
		hours, _ := strconv.Atoi(hour) // the pattern is a number
		switch half {
		case "AM":
			hours %= 12
		case "PM":
			hours = hours%12 + 12
		}
		return fmt.Sprintf("%s%s\x00%s %02d%s", date, parts[2], c.dateOf[date], hours, parts[4])
	})
	if s == prose {
		return bareTime().ReplaceAllString(text, "${1}\x00"+c.today+" ${2}")
	}
	return text
}

// respellPython writes the repr of a datetime or a timedelta as one token.
func respellPython(text string) string {
	respell := func(repr *regexp.Regexp, format string) {
		text = repr.ReplaceAllStringFunc(text, func(found string) string {
			var numbers []any
			for _, part := range repr.FindStringSubmatch(found)[1:] {
				number, _ := strconv.Atoi(part) // a missing part is 0
				numbers = append(numbers, number)
			}
			return fmt.Sprintf(format, numbers...)
		})
	}
	respell(pythonTime(), "datetime(\x00%d-%02d-%02d %02d:%02d:%02d.%06d")
	respell(pythonDuration(), "timedelta(\x00%d.%06d seconds)")
	return text
}

// areTimesOfDay reports whether each may be the time of its own run, without a date that shows it.
func (n *noise) areTimesOfDay(old, candidate string) bool {
	return formOf(old) == formOf(candidate) && slices.ContainsFunc(n.zones, func(zone *time.Location) bool {
		return n.spansTimeOfDay(n.old, old, zone) && n.spansTimeOfDay(n.new, candidate, zone)
	})
}

func (n *noise) holdsTimeOfDay(o *Changes, text string) bool {
	return slices.ContainsFunc(n.zones, func(zone *time.Location) bool { return n.spansTimeOfDay(o, text, zone) })
}

func (n *noise) spansTimeOfDay(o *Changes, text string, zone *time.Location) bool {
	parts := timeOfDay().FindStringSubmatch(text)
	if parts == nil || parts[1] != "" && n.calendars[o].dateOf[parts[1]] == "" {
		return false
	}
	return slices.ContainsFunc([]time.Time{o.Started, o.Ended}, func(day time.Time) bool {
		return o.spans(readTime(day.In(zone).Format(time.DateOnly)+" "+parts[2]+parts[3], zone))
	})
}

// areReadings reports whether each is a time within its own run, in one form and one zone.
func (n *noise) areReadings(old, candidate string) bool {
	return formOf(old) == formOf(candidate) && slices.ContainsFunc(n.zones, func(zone *time.Location) bool {
		return n.old.spans(readTime(old, zone)) && n.new.spans(readTime(candidate, zone))
	})
}

// areShiftedReadings reports whether both lie the same round time away from their runs, as in another zone or a day ago.
func (n *noise) areShiftedReadings(old, candidate string) bool {
	oldShift, isOldShifted := n.shiftOf(n.old, old)
	newShift, isNewShifted := n.shiftOf(n.new, candidate)
	return isOldShifted && isNewShifted && oldShift == newShift && formOf(old) == formOf(candidate)
}

func (n *noise) shiftOf(o *Changes, reading string) (shift time.Duration, isShifted bool) {
	moment, precision := readTime(reading, time.UTC)
	unit := zoneStep
	if max(n.old.Ended.Sub(n.old.Started), n.new.Ended.Sub(n.new.Started)) > zoneStep/2 { // any time would fit
		unit = secondsPerDay * time.Second
	}
	shift = moment.Sub(o.Started).Round(unit)
	return shift, !moment.IsZero() && o.spans(moment.Add(-shift), precision)
}

// formOf leaves out a fraction, whose length depends on its value and on the JVM's clock.
func formOf(reading string) string {
	if _, exponent, isScientific := strings.Cut(reading, "E"); isScientific {
		return "E" + exponent
	}
	if point := strings.LastIndexByte(reading, '.'); point > len("2006.01") || spreadsheetDay().MatchString(reading) {
		reading = reading[:point]
	}
	return digit().ReplaceAllString(reading, "0")
}

// readTime returns the moment that a reading names and how exactly, or the zero time.
func readTime(reading string, zone *time.Location) (moment time.Time, precision time.Duration) {
	if isEpoch().MatchString(reading) {
		seconds, _ := strconv.ParseFloat(reading, 64) // the pattern is a number
		for seconds >= 1e10 {
			seconds /= 1000
		}
		return time.Unix(int64(math.Floor(seconds)), 0), time.Second
	}
	if spreadsheetDay().MatchString(reading) {
		days, _ := strconv.ParseFloat(reading, 64) // the pattern is a number
		return time.Date(1899, 12, 30+int(days), 0, 0, int((days-math.Floor(days))*secondsPerDay), 0, zone), time.Second
	}
	if !isTime().MatchString(reading) {
		return time.Time{}, 0
	}
	layout, precision := "20060102150405", time.Second
	digits := strings.Join(digit().FindAllString(reading, len(layout)), "")
	if len(digits) < len(layout) {
		layout, precision = "200601021504", time.Minute
	}
	moment, _ = time.ParseInLocation(layout, digits, zone) // digits that are no time give the zero time
	return moment, precision
}

func (o *Changes) spans(moment time.Time, precision time.Duration) bool {
	holds := func(run journal.Span) bool {
		return moment.Add(precision).After(run.Started) && moment.Before(run.Ended.Add(roundingSlack))
	}
	return holds(journal.Span{Started: o.Started, Ended: o.Ended}) || slices.ContainsFunc(o.Journal.EarlierRuns, holds)
}

// isOneDay reports whether both runs lie within one date, in every zone.
func (n *noise) isOneDay() bool {
	for _, zone := range n.zones {
		for _, moment := range []time.Time{n.old.Ended, n.new.Started, n.new.Ended} {
			if moment.In(zone).Format(time.DateOnly) != n.old.Started.In(zone).Format(time.DateOnly) {
				return false
			}
		}
	}
	return true
}
