package sqlrules

import (
	"slices"
	"strings"

	"sparklift/internal/lazy"
	"sparklift/internal/lint"
	"sparklift/internal/syntax/sql"
)

const (
	monthEndCall      = "IF(to_date(?1) = last_day(?1), last_day(?0), ?0)"
	monthEndOfDate    = "IF(?1 = last_day(?1), last_day(?0), ?0)"
	monthEndTimestamp = "IF(to_date(?1) = last_day(?1), CAST(concat(last_day(?0), substr(CAST(?0 AS STRING), 11)) AS TIMESTAMP), ?0)"
	lastDaysOfMonths  = "filter(transform(?0, month_step -> last_day(month_step)), month_step -> month_step <= ?2)"
	monthEndSequence  = "IF(?1 = last_day(?1), " + lastDaysOfMonths + ", ?0)"
)

var monthEnd = rule{
	id: "month-end", severity: lint.Warning, since: "3.0", code: "add_months,expr interval",
	summary: "Adding months no longer keeps to the end of the month",
	doc: "Spark 2 moved the last day of a month to the last day of the target month: 28 February plus one month was 31 March, and is " +
		"now 28 March. That holds for `add_months`, for adding an interval of months or years, and for `sequence`. No setting brings " +
		"it back.\n\n" +
		"The fix spells the old rule out, and so repeats the operands. Unless those are names or literals, it needs `--unsafe`. " +
		"Nothing is reported where the day cannot be a month's last, or only the month of the result is used.",
	run: func(p *pass) {
		const remedy = "To keep the old result, take last_day of it when the start is the last day of its month."
		for _, call := range p.Calls("add_months") {
			if months, ok := call.Arg(1).Float(); (!ok || months != 0) && mayMoveMonthEnd(call, call.Arg(0)) {
				f := finding{at: call, message: "add_months no longer moves the end of a month to the end of the target month", remedy: remedy}
				if len(call.Args) == 2 {
					f.fix = p.rewrite(call, monthEndFrom(call.Arg(0)), call.Arg(0))
				}
				p.report(f)
			}
		}
		for _, interval := range p.All(sql.Interval) {
			if !hasMonths(interval) {
				continue
			}
			f := finding{message: "an interval of months no longer moves the end of a month to the end of the target month", remedy: remedy}
			if sum, start := shiftedBy(interval); sum != nil && p.FamilyOf(start) != sql.Duration && mayMoveMonthEnd(sum, start) {
				switch family := p.FamilyOf(start); {
				case hasDays(interval) || family == sql.Text:
				case family == sql.Timestamp:
					f.fix = p.rewrite(sum, monthEndTimestamp, start)
				default:
					f.fix = p.rewrite(sum, monthEndFrom(start), start).assumingUnless(family == sql.Date, "the start is a DATE")
				}
				f.at = sum
				p.report(f)
			} else if call := interval.User(); call.Is(sql.Call, "sequence") && mayStepOnMonthEnd(call) {
				f.at, f.fix = call, p.sequenceFix(call, interval)
				p.report(f)
			}
		}
	},
}

// monthEndFrom leaves to_date out where the start is written as a date. A column keeps it, since its type may change with Spark.
func monthEndFrom(start *sql.Node) string {
	start = start.Bare()
	if start.Is(sql.Call, "to_date", "current_date", "last_day", "date_add", "date_sub") || start.Is(sql.Cast, "date") {
		return monthEndOfDate
	}
	return monthEndCall
}

func mayStepOnMonthEnd(sequence *sql.Node) bool {
	start := sequence.Arg(0)
	return mayMoveMonthEnd(sequence, start) || mayReachMonthEnd(start)
}

// mayReachMonthEnd knows a start such as 29 January. Spark 2 took each step from the last, so it kept to months' ends after February.
func mayReachMonthEnd(start *sql.Node) bool {
	day, isLiteral := dateIn(start)
	return isLiteral && day.day >= 28 && !day.isMonthEnd()
}

func (p *pass) sequenceFix(call, step *sql.Node) *fix {
	start, stop := call.Arg(0), call.Arg(1)
	mayGoBack := slices.ContainsFunc(step.Args, func(unit *sql.Node) bool {
		amount, known := unit.Arg(0).Float()
		return !known || amount <= 0
	})
	isHiddenByLambda := stop.Any(func(n *sql.Node) bool { return n.Is(sql.Column) && strings.EqualFold(n.Name, "month_step") })
	if mayGoBack || isHiddenByLambda || hasDays(step) || !p.mayBe(start, sql.Date) || mayReachMonthEnd(start) {
		return nil
	}
	// A program's constant may be given another day, so the query itself has to test it.
	isBorrowed := slices.ContainsFunc(p.Borrowed, func(b sql.Borrowed) bool { return b.Overlaps(start.Span) })
	template := monthEndSequence
	if day, isLiteral := dateIn(start); isLiteral && day.isMonthEnd() && !isBorrowed {
		template = lastDaysOfMonths
	}
	return p.rewrite(call, template, start, stop).
		assumingUnless(p.CommonType(call.Args[:2]).Family == sql.Date, "both ends are DATEs").
		assumingUnless(template == lastDaysOfMonths, "no step reaches a month's end unless the start is one")
}

func hasMonths(interval *sql.Node) bool { return interval.HasUnit("month") || interval.HasUnit("year") }

func hasDays(interval *sql.Node) bool {
	return interval.HasUnit("week") || interval.HasUnit("day") || interval.HasTime()
}

// shiftedBy returns the sum or difference that applies an interval, and its other operand.
func shiftedBy(interval *sql.Node) (sum, start *sql.Node) {
	switch sum = interval.User(); {
	case sum.Is(sql.Binary, "+", "-") && sum.Arg(1) == interval.Outer():
		return sum, sum.Arg(0)
	case sum.Is(sql.Binary, "+"):
		return sum, sum.Arg(1)
	}
	return nil, nil
}

func mayMoveMonthEnd(shift, start *sql.Node) bool {
	isRewritten := slices.ContainsFunc([]string{monthEndCall, monthEndOfDate, monthEndTimestamp, monthEndSequence, lastDaysOfMonths},
		func(template string) bool { return wrapped(shift, template) })
	if isRewritten || usesMonthAlone(shift.User()) || start == nil || start.Bare().Is(sql.Constant, "null") {
		return false
	}
	if day, ok := dateIn(start); ok {
		return day.isMonthEnd()
	}
	return !isEarlyInMonth(start, 0)
}

var earlyDay = lazy.Regexp(`-(0[1-9]|1\d|2[0-7])$`)

// isEarlyInMonth reports whether the way in which a date is built keeps it from being the last of a month.
func isEarlyInMonth(n *sql.Node, depth int) bool {
	n = n.Bare()
	last := n.Arg(len(n.Args) - 1)
	switch {
	case depth > 16:
		return false
	case n.Is(sql.String):
		return earlyDay().MatchString(n.Name)
	case n.Is(sql.Call, "concat"), n.Is(sql.Binary, "||"), n.Is(sql.Cast, "date", "timestamp"), n.Is(sql.Typed):
		return last != nil && isEarlyInMonth(last, depth+1)
	case n.Is(sql.Call, "to_date", "to_timestamp") && n.Arg(0) != nil:
		pattern, _ := n.Arg(1).Text()
		hasNoDay := pattern != "" && !strings.ContainsAny(lettersOf(fieldsOf(pattern)), "dDEFuwW")
		isCompactFirst := pattern == "yyyyMMdd" && n.Arg(0).Is(sql.Call, "concat") && n.Arg(0).Arg(len(n.Arg(0).Args)-1).Is(sql.String, "01")
		return hasNoDay || isCompactFirst || (len(n.Args) == 1 || pattern == "yyyy-MM-dd") && isEarlyInMonth(n.Arg(0), depth+1)
	case n.Is(sql.Call, "make_date"):
		day, known := n.Arg(2).Float()
		return known && day < 28
	case n.Is(sql.Call, "add_months") && n.Arg(0) != nil, n.Is(sql.Binary, "+", "-") && last.Is(sql.Interval) && !hasDays(last):
		day, known := dateIn(n.Arg(0))
		return known && day.day < 28 || isEarlyInMonth(n.Arg(0), depth+1)
	}
	return truncatesToMonth(n)
}

func truncatesToMonth(n *sql.Node) bool {
	unit, _ := n.Arg(1).Text()
	if n.Is(sql.Call, "date_trunc") {
		unit, _ = n.Arg(0).Text()
	}
	switch strings.ToLower(unit) {
	case "mm", "mon", "month", "quarter", "yy", "yyyy", "year":
		return n.Is(sql.Call, "trunc", "date_trunc")
	}
	return false
}

func usesMonthAlone(user *sql.Node) bool {
	if pattern, ok := user.Arg(1).Text(); ok && user.Is(sql.Call, "date_format") {
		return !strings.ContainsAny(lettersOf(fieldsOf(pattern)), "dDEFuwWY")
	}
	if user.Is(sql.Call, "extract") {
		return user.Arg(0).Is(sql.Constant, "year", "quarter", "month")
	}
	length, _ := user.Arg(2).Float()
	from, _ := user.Arg(1).Float()
	return user.Is(sql.Call, "last_day", "year", "month", "quarter") || truncatesToMonth(user) ||
		user.Is(sql.Call, "substr", "substring") && from >= 0 && length > 0 && max(from, 1)+length <= 8
}
