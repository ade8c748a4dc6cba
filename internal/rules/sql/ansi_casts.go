package sqlrules

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/syntax/sql"
)

const ansiSetting = "ansi.enabled"

// castsUnderANSI reports whether a string is a value of a type. Where that is hard to tell, it is.
func castsUnderANSI(text string, target sql.Family) bool {
	text = strings.ToLower(strings.TrimSpace(text))
	switch {
	case target.Integral():
		_, err := strconv.ParseInt(text, 10, 8<<(target-sql.Tinyint))
		return err == nil
	case target.Numeric():
		_, err := strconv.ParseFloat(text, 64)
		_, unsuffixed := strconv.ParseFloat(strings.TrimRight(text, "df"), 64)
		return err == nil || unsuffixed == nil && target.Floating()
	case target == sql.Boolean:
		return slices.Contains([]string{"t", "true", "y", "yes", "1", "f", "false", "n", "no", "0"}, text)
	case target.Datetime():
		if d, ok := parseDay(strings.ToUpper(text)); ok {
			return d.exists() && (target == sql.Date || d.hasValidClock())
		}
		year, _, _ := strings.Cut(strings.TrimLeft(text, "+-"), "-")
		mayBeTime := strings.Contains(text, ":") && !strings.Contains(text, "/")
		isYear := len(year) >= 4 && len(year) <= 7 && strings.Trim(year, "0123456789") == ""
		return isSpecialDay(text) || mayBeTime || isYear
	}
	return true
}

const hardToRead = "writes a regular expression that is hard to read"

// withoutFraction cuts '1.9' to '1' and '-.5' to '-0', as the old cast to a whole number did.
const withoutFraction = "regexp_replace(?0, '^([^!-~]*[+-]?)([0-9]*)[.][0-9]*([^!-~]*)$', '$10$2$3')"

var ansiCast = rule{
	id: "ansi-cast", severity: lint.Note, breaks: true, since: "4.0", setting: ansiSetting, code: "cast,astype",
	summary: "A cast throws on a malformed string or on overflow",
	doc: "It gave NULL, or wrapped around. Some casts, such as from a date to a number, are refused whatever the data. It is an error " +
		"where that is certain, and otherwise a note.\n\n" +
		"The fix writes `try_cast`. For a whole number it first cuts the fraction off a string, since `'1.9'` was 1 and `try_cast` " +
		"makes it NULL; so it needs to know that the operand is a string.",
	run: func(p *pass) {
		for _, cast := range p.All(sql.Cast) {
			if !cast.Has(sql.Try) {
				checkANSICast(p, cast)
			}
		}
	},
}

func checkANSICast(p *pass, cast *sql.Node) {
	operand, target := cast.Arg(0), p.TypeOf(cast)
	from, to := p.FamilyOf(operand), target.Family
	text, isText := operand.Text()
	number, isNumber := operand.Float()
	f := finding{at: cast, message: "a cast throws on a malformed string or on overflow", remedy: "try_cast gives NULL instead."}
	switch {
	case isRefusedCast(from, to):
		f.severity, f.message, f.remedy = lint.Error, "a cast from "+from.String()+" to "+to.String()+" is refused", ""
	case to == sql.Array || to == sql.Map:
		checkElementCast(p, cast)
		return
	case !to.Numeric() && !to.Datetime() && to != sql.Boolean:
		return
	case from == sql.Timestamp && to.Integral() && to != sql.Bigint:
		d, known := dateIn(operand)
		overflows := to != sql.Int || known && !fits(float64(d.time().Add(12*time.Hour).Unix()), to)
		if known && !overflows {
			return
		}
		f.severity, f.setting, f.remedy = noteUnless(overflows, lint.Error), noSetting, "Cast it to BIGINT."
		f.message = "a cast of a TIMESTAMP that the integer type cannot hold throws"
	case isText && castsUnderANSI(text, to) && (to != sql.Decimal || fitsDecimal(text, target)):
		return
	case from == sql.Text:
		if f.severity, f.fix = noteUnless(isText, lint.Error), tryCast(p, cast); to.Integral() && (!isText || strings.Contains(text, ".")) {
			f.fix = f.fix.and(p.rewrite(operand, withoutFraction)).optIn(hardToRead)
		}
	case isNumber && (to.Integral() && fits(number, to) || to == sql.Decimal && fitsDecimal(strconv.FormatFloat(number, 'f', -1, 64), target)):
		return
	case from.Numeric() && (to.Integral() && from > to || to == sql.Decimal && !holdsAll(target, p.TypeOf(operand))):
		if f.severity, f.message = noteUnless(isNumber, lint.Error), "a cast of a number that the type cannot hold throws"; to == sql.Decimal {
			f.fix = tryCast(p, cast)
		}
	case !p.isUnknown(operand) && (p.Code == nil || !operand.Is(sql.Hole)):
		return
	case to.Integral():
		f.remedy = "try_cast gives NULL instead, but also for '1.9', which was 1."
	default:
		f.fix = tryCast(p, cast).assuming("the operand is a string or a number")
	}
	f.fix = f.fix.assumingUnless(p.startsAt("3.2"), "no string has white space around it, or is one that only Spark 3 reads")
	p.report(f)
}

// isRefusedCast knows the casts that ANSI mode refuses whatever the data.
func isRefusedCast(from, to sql.Family) bool {
	switch from {
	case sql.Date:
		return to.Numeric() || to == sql.Boolean
	case sql.Timestamp:
		return to == sql.Boolean
	case sql.Boolean:
		return to == sql.Timestamp
	}
	return from.Numeric() && to == sql.Bytes
}

// holdsAll reports whether a decimal type has room for every value of another type.
func holdsAll(decimal, other sql.Type) bool {
	room := decimal.Precision - decimal.Scale
	if other.Family.Integral() {
		return room >= [...]int8{3, 5, 10, 19}[other.Family-sql.Tinyint]
	}
	return other.Precision > 0 && (room > other.Precision-other.Scale || room == other.Precision-other.Scale && decimal.Scale >= other.Scale)
}

func fitsDecimal(text string, t sql.Type) bool {
	number, _ := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return t.Precision == 0 || math.Abs(number) < math.Pow10(int(t.Precision-t.Scale))
}

func tryCast(p *pass, cast *sql.Node) *fix {
	switch {
	case p.Code != nil && cast.Name != "" && p.Text[cast.End-1] == ')':
		if at := strings.LastIndex(p.Source(cast.Span), ".cast("); cast.Start+at >= cast.Arg(0).End {
			return edits(edit.Insert(cast.Start+at+1, "try_")).needing("4.0")
		}
		return nil
	case p.Code == nil && p.TokensIn(cast.Span).Are(0, "cast", "("):
		return p.replace(p.TokensIn(cast.Span)[0].Span, "try_cast").needing("3.2")
	}
	return p.rewrite(cast, "try_cast(?1 AS "+strings.ToUpper(cast.Name)+")", cast.Arg(0)).needing("3.2")
}

var decimalText = rule{
	id: "decimal-to-string", severity: lint.Warning, since: "4.0", setting: ansiSetting, code: "cast,astype",
	summary: "A small decimal is cast to plain digits",
	doc: "With more than six decimal places, zero and tiny values had an exponent, as in `0E-10`. That holds for the cast that " +
		"`concat` makes too. The fix prints them as before.",
	run: func(p *pass) {
		for _, cast := range p.All(sql.Cast) {
			if p.FamilyOf(cast) == sql.Text {
				checkDecimalText(p, cast, cast, cast.Arg(0))
			}
		}
		for _, n := range slices.Concat(p.Calls("concat", "concat_ws", "length", "lpad", "rpad", "trim"), p.All(sql.Binary)) {
			for i, operand := range n.Args {
				if n.Is(sql.Call, "concat", "concat_ws") || n.Is(sql.Binary, "||") || n.Is(sql.Call) && i == 0 {
					checkDecimalText(p, n, operand, operand)
				}
			}
		}
	},
}

// checkDecimalText takes an operation that prints an operand, and the part of it that a fix replaces.
func checkDecimalText(p *pass, operation, replaced, operand *sql.Node) {
	value, literal := operand.Float()
	if operand.Is(sql.Cast) {
		value, literal = operand.Arg(0).Float()
	}
	if t := p.TypeOf(operand); t.Family != sql.Decimal || t.Scale <= 6 || literal && math.Abs(value) >= 1e-6 {
		return
	}
	template := "IF(?1 IS NULL, NULL, format_string('%s', ?1))"
	if literal {
		template = "format_string('%s', ?1)"
	}
	p.report(finding{
		at:      operation,
		message: "a tiny DECIMAL is cast to plain digits, not to a form such as 0E-10,",
		fix:     p.rewrite(replaced, template, operand),
	})
}

// The functions that cast a string to a date or to a timestamp first.
var (
	takeDates = []string{
		"year", "month", "day", "dayofmonth", "dayofweek", "dayofyear", "weekofyear", "quarter", "last_day",
		"date_add", "date_sub", "add_months", "datediff", "trunc",
	}
	takeTimestamps = []string{
		"hour", "minute", "second", "date_format", "months_between", "date_trunc", "from_utc_timestamp", "to_utc_timestamp",
	}
)

var ansiDatetime = rule{
	id: "ansi-datetime", severity: lint.Note, breaks: true, since: "4.0", setting: ansiSetting,
	code:    "to_date,to_timestamp,unix_timestamp," + strings.Join(slices.Concat(takeDates, takeTimestamps), " functions,") + " functions",
	summary: "Text that is no date or time throws",
	doc: "`to_date`, `to_timestamp` and `unix_timestamp` gave NULL, as did functions such as `year` that are given a string. The fix " +
		"uses `try_to_timestamp` or `try_cast`. It is not offered from Spark 2, where it would hide the values that only the old " +
		"parser read.",
	run: func(p *pass) {
		for _, call := range p.Calls("to_date", "to_timestamp", "unix_timestamp", "to_unix_timestamp") {
			checkANSIParsing(p, call)
		}
		for _, call := range p.Calls(slices.Concat(takeDates, takeTimestamps)...) {
			target, operands := sql.Date, call.Args[:min(1, len(call.Args))]
			if call.Is(sql.Call, takeTimestamps...) {
				target = sql.Timestamp
			}
			if call.Is(sql.Call, "datediff", "months_between") {
				operands = call.Args[:min(2, len(call.Args))]
			} else if call.Name == "date_trunc" {
				operands = call.Args[len(operands):]
			}
			for _, operand := range operands {
				text, literal := operand.Text()
				mayBeText := p.FamilyOf(operand) == sql.Text || p.Code == nil && p.isUnknown(operand)
				if !mayBeText || operand.Has(sql.Holed) || literal && castsUnderANSI(text, target) {
					continue
				}
				f := finding{at: call, severity: noteUnless(literal, lint.Error), message: call.Name + " throws for a string that is no date or time"}
				if p.FamilyOf(operand) == sql.Text && p.startsAt("3.2") {
					f.fix = p.rewrite(operand, "try_cast(?0 AS "+target.String()+")")
				}
				p.report(f)
			}
		}
	},
}

func checkANSIParsing(p *pass, call *sql.Node) {
	input := call.Arg(0)
	text, literal := input.Text()
	pattern, patterned := call.Arg(1).Text()
	isParsedNumber := patterned && p.FamilyOf(input).Integral() && !input.IsLiteral() // such as 20200131
	if !p.mayBe(input, sql.Text) && !isParsedNumber && (p.Code == nil || !input.Is(sql.Hole)) {
		return
	}
	if len(call.Args) == 1 && strings.Contains(call.Name, "unix") {
		pattern, patterned = "yyyy-MM-dd HH:mm:ss", true
	}
	outcome := undecided
	if literal && patterned && len(pattern) <= maxPattern {
		outcome, _ = read(fieldsOf(pattern), text, p.startsAt("3.0"))
	} else if literal && len(call.Args) == 1 {
		outcome = map[bool]reading{true: readable, false: unreadable}[castsUnderANSI(text, p.FamilyOf(call))]
	}
	if outcome == readable {
		return
	}
	f := finding{
		at: call, severity: noteUnless(outcome == unreadable, lint.Error),
		message: call.Name + " throws for text that it cannot parse, and no longer gives NULL,",
	}
	template := "try_to_timestamp(?1, ?2)"
	switch {
	case len(call.Args) == 1 && patterned:
		template = "try_to_timestamp(?1, " + sql.Quote(pattern, '\'') + ")"
	case len(call.Args) == 1:
		template = "try_to_timestamp(?1)"
	}
	switch {
	case call.Name == "to_date" && len(call.Args) == 1:
		template = "try_cast(?1 AS DATE)"
	case call.Name == "to_date":
		template = "CAST(" + template + " AS DATE)"
	case call.Name != "to_timestamp":
		template = "unix_timestamp(" + template + ")"
	}
	if p.startsAt("3.2") && !isParsedNumber { // try_to_timestamp takes no number with a pattern
		f.fix = p.rewrite(call, template, call.Args...).needing("3.5").assumingUnless(p.FamilyOf(input) == sql.Text, "the operand is a string")
	}
	p.report(f)
}

var ansiArgument = rule{
	id: "ansi-argument", severity: lint.Note, breaks: true, since: "4.0", setting: ansiSetting, code: "next_day,make_date,parse_url",
	summary: "make_date, next_day, parse_url and others throw on a bad argument",
	doc: "They gave NULL, and `conv` stopped at the largest value. It is an error for a bad literal. The fix uses the `try_` function " +
		"where there is one.",
	run: func(p *pass) {
		for _, call := range p.Calls("next_day", "make_date", "parse_url", "make_timestamp", "conv") {
			f := finding{at: call, message: call.Name + " throws on a bad argument"}
			if bad, known := badArgument(call); known && !bad {
				continue
			} else if bad {
				f.severity = lint.Error
			}
			if p.Code == nil && call.Is(sql.Call, "parse_url", "make_timestamp") {
				f.fix = edits(edit.Insert(call.Start, "try_")).needing("4.0")
			}
			p.report(f)
		}
	},
}

func badArgument(call *sql.Node) (bad, known bool) {
	switch call.Name {
	case "next_day":
		name, known := call.Arg(1).Text()
		if isWeekday(name) {
			return false, true
		}
		return known, known
	case "parse_url":
		url, known := call.Arg(0).Text()
		return strings.ContainsAny(url, " \"<>\\^`{|}") || strings.HasPrefix(url, ":"), known
	case "make_date", "make_timestamp":
		year, a := call.Arg(0).Float()
		month, b := call.Arg(1).Float()
		date, c := call.Arg(2).Float()
		return a && b && c && !day{year: int(year), month: int(month), day: int(date)}.exists(), a && b && c && call.Name == "make_date"
	}
	digits, known := call.Arg(0).Text()
	return false, known && len(digits) <= 12 || call.Arg(0).Is(sql.Call, "substr", "substring")
}

func isWeekday(name string) bool {
	for weekday := time.Sunday; weekday <= time.Saturday; weekday++ {
		full := weekday.String()
		if strings.EqualFold(name, full) || strings.EqualFold(name, full[:3]) || strings.EqualFold(name, full[:2]) {
			return true
		}
	}
	return false
}
