package sqlrules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"sparklift/internal/lint"
	"sparklift/internal/syntax/sql"
)

// day is a date as it is written, which need not exist; clock is the text after it.
type day struct {
	year, month, day int
	clock            string
}

func parseDay(text string) (d day, ok bool) {
	date := text
	if i := strings.IndexAny(text, " T"); i >= 0 {
		date, d.clock = text[:i], text[i+1:]
	}
	parts := strings.Split(date, "-")
	if len(parts) != 3 || len(parts[0]) != 4 {
		return d, false
	}
	for i, into := range []*int{&d.year, &d.month, &d.day} {
		n, err := strconv.ParseUint(parts[i], 10, 16)
		if *into = int(n); err != nil || i > 0 && len(parts[i]) > 2 {
			return d, false
		}
	}
	return d, true
}

// dateIn returns the day of '2020-01-31', also as a typed literal or in a cast.
func dateIn(n *sql.Node) (day, bool) {
	n = n.Bare()
	parsesISO := n.Is(sql.Call, "to_date", "to_timestamp") && isISOPattern(n.Arg(1))
	if n.Is(sql.Typed) || n.Is(sql.Cast, "date", "timestamp") || parsesISO {
		n = n.Arg(0)
	}
	text, _ := n.Text()
	return parseDay(text)
}

func isISOPattern(pattern *sql.Node) bool {
	text, _ := pattern.Text()
	return pattern == nil || strings.HasPrefix(text, "yyyy-MM-dd")
}

func (d day) time() time.Time {
	return time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC)
}

func (d day) exists() bool     { return d.time().Day() == d.day && int(d.time().Month()) == d.month }
func (d day) isMonthEnd() bool { return d.time().AddDate(0, 0, 1).Day() == 1 }
func (d day) isJulian() bool   { return d.year*10000+d.month*100+d.day < 15821015 }

// julianShift is how many days later the Julian calendar has the date than the Gregorian one.
func (d day) julianShift() int {
	if !d.isJulian() {
		return 0
	}
	year := d.year
	if d.month <= 2 {
		year--
	}
	return year/100 - year/400 - 2
}

func (d day) hasValidClock() bool {
	for i, part := range strings.SplitN(d.clock, ":", 3) {
		if n, err := strconv.Atoi(part[:min(len(part), 2)]); err == nil && n >= [...]int{24, 60, 60}[i] {
			return false
		}
	}
	return true
}

var ancientDate = rule{
	id: "ancient-date", severity: lint.Warning, since: "3.0",
	code:    "datediff functions,dayofweek functions,date_add functions,date_sub functions",
	summary: "Days before 15 October 1582 are counted in another calendar",
	doc: "Spark 2 used the Julian calendar for them, and Spark 3 the Gregorian one, so day counts, weekdays and Unix times shift by up " +
		"to ten days. Markers such as `0001-01-01` that are only compared are not reported.",
	run: func(p *pass) {
		calls := p.Calls("datediff", "dayofweek", "date_add", "date_sub", "weekday", "weekofyear", "dayofyear", "next_day",
			"unix_timestamp", "to_unix_timestamp", "months_between", "year", "month", "day", "dayofmonth", "last_day")
		for _, n := range slices.Concat(calls, p.All(sql.Cast)) {
			first, known := dateIn(n.Arg(0))
			second, alsoKnown := dateIn(n.Arg(1))
			if (!known || !first.isJulian()) && (!alsoKnown || !second.isJulian()) || n.Is(sql.Cast) && (!p.FamilyOf(n).Numeric() || p.Code != nil) {
				continue
			}
			f := finding{at: n, message: "a date before 15 October 1582 is counted in the Gregorian calendar, not the Julian one,"}
			if n.Name == "datediff" {
				shift := 0
				if known {
					shift = first.julianShift()
				}
				if alsoKnown {
					shift -= second.julianShift()
				}
				sign, days := "+", shift
				if shift < 0 {
					sign, days = "-", -shift
				}
				if added, _ := n.Parent.Arg(1).Float(); shift == 0 || n.Parent.Is(sql.Binary, sign) && int(added) == days {
					continue
				}
				f.fix = p.rewrite(n, fmt.Sprintf("(?0 %s %d)", sign, days)).needing("3.0").
					assumingUnless(known && alsoKnown, "the other date is after 1582")
			}
			p.report(f)
		}
	},
}

var ancientWrite = rule{
	id: "ancient-date-write", severity: lint.Warning, since: "3.0", setting: "parquet.datetimeRebaseModeInWrite",
	summary: "A very old date or timestamp is written to Parquet or Avro",
	doc: "Spark 3 throws for dates before 15 October 1582 and timestamps before 1900 until a rebase mode is chosen. Spark 4 writes them " +
		"in the Gregorian calendar, which Spark 2 and Hive 2 read as other days. `LEGACY` keeps the old bytes.",
	run: func(p *pass) {
		for _, text := range p.All(sql.String) {
			value := text.User()
			d, ok := dateIn(value)
			isTimestamp := ok && p.FamilyOf(value) == sql.Timestamp
			if !ok || !d.isJulian() && (!isTimestamp || d.year >= 1900) || !value.Clause().Is(sql.Clause, "select", "values", "from") ||
				value.User().IsComparison() || value.User().Is(sql.Between) {
				continue
			}
			s := p.StatementOf(value)
			format, stores := s.Format(), s.Creates("table") || s.Query.Arg(0).Find("insert") != nil
			f := finding{
				at: value, severity: noteUnless(stores, lint.Warning),
				message: "writing a date this old to Parquet or Avro throws, or changes it for older readers,",
			}
			switch {
			case format == "avro":
				f.setting = "avro.datetimeRebaseModeInWrite"
			case format != "" && format != "parquet" && format != "delta":
				continue
			case isTimestamp:
				f.setting = "parquet.int96RebaseModeInWrite"
			}
			p.report(f)
		}
	},
}

var invalidDate = rule{
	id: "invalid-date-literal", severity: lint.Error, since: "3.0",
	summary: "A DATE or TIMESTAMP literal names a day or time that does not exist",
	doc:     "Spark 2 rolled it over, so that `DATE '2019-02-30'` was 2 March. That was hardly meant, so there is no fix.",
	run: func(p *pass) {
		for _, literal := range p.All(sql.Typed) {
			if d, ok := dateIn(literal); ok && (!d.exists() || literal.Name == "timestamp" && !d.hasValidClock()) {
				p.report(finding{
					at:      literal,
					message: "a literal for a day or time that does not exist is refused",
					remedy:  "Spark 2 rolled it over; write what is meant.",
				})
			}
		}
	},
}

const unsignedYear = "regexp_replace(?0, '^[+]', '')"

var farYear = rule{
	id: "year-beyond-9999", severity: lint.Warning, since: "3.0", setting: "legacy.timeParserPolicy", code: "from_unixtime",
	summary: "Years after 9999 print with a plus sign",
	doc: "This mostly shows where milliseconds were given to `from_unixtime`, which takes seconds, or where days are added to " +
		"`9999-12-31`.",
	run: func(p *pass) {
		const message, lastSecond = "a year after 9999 prints with a plus sign", 253402300799
		for _, call := range p.Calls("from_unixtime") {
			pattern, literal := call.Arg(1).Text()
			seconds, _ := call.Arg(0).Float()
			mayPrintYear := !literal || strings.Contains(pattern, "yyyy")
			if seconds > lastSecond && mayPrintYear && !wrapped(call, unsignedYear) {
				f := finding{at: call, message: message, remedy: "from_unixtime takes seconds; is this a number of milliseconds?"}
				if call.Arg(1) == nil || strings.HasPrefix(pattern, "yyyy") {
					f.fix = p.rewrite(call, unsignedYear)
				}
				p.report(f)
			}
		}
		for _, n := range slices.Concat(p.Calls("date_add", "add_months"), p.All(sql.Cast)) {
			start, _ := dateIn(n.Arg(0))
			step, _ := n.Arg(1).Float()
			seconds, _ := n.Arg(0).Float()
			if p.Code == nil && (start.year == 9999 && start.month == 12 && step > 0 || n.Is(sql.Cast, "timestamp") && seconds > lastSecond) {
				p.report(finding{at: n, message: message, setting: noSetting})
			}
		}
	},
}
