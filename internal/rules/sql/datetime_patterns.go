package sqlrules

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"sparklift/internal/lint"
	"sparklift/internal/syntax/hosted"
	"sparklift/internal/syntax/sql"
)

// patternUse is a literal datetime pattern, and the call or option that takes it.
type patternUse struct {
	// call is nil for an option.
	call, literal *sql.Node
	fields        []field
	parsing       bool
}

const (
	parsingWords = "to_date,to_timestamp,unix_timestamp,dateFormat,timestampFormat"
	// maxPattern is far beyond any real pattern.
	maxPattern = 500
)

func (p *pass) callsWithPattern() []*sql.Node {
	return p.Calls("date_format", "from_unixtime", "to_date", "to_timestamp", "unix_timestamp", "to_unix_timestamp")
}

func isParser(call *sql.Node) bool { return !call.Is(sql.Call, "date_format", "from_unixtime") }

func (p *pass) patternUses() (uses []patternUse) {
	add := func(call, literal *sql.Node, parsing bool) {
		if pattern, ok := literal.Text(); ok && len(pattern) <= maxPattern {
			uses = append(uses, patternUse{call, literal.Bare(), fieldsOf(pattern), parsing})
		}
	}
	isPatternKey := func(key string) bool {
		return strings.EqualFold(key, "dateFormat") || strings.EqualFold(key, "timestampFormat")
	}
	for _, call := range p.callsWithPattern() {
		add(call, call.Arg(1), isParser(call))
	}
	for _, option := range p.Script.Calls(hosted.ReadOption, hosted.WriteOption) {
		add(nil, option.Arg(0), option.Name == hosted.ReadOption)
	}
	for _, options := range p.Calls("map") {
		for i := 0; i < len(options.Args) && options.Parent.Is(sql.Call, "from_json", "to_json", "from_csv", "to_csv"); i += 2 {
			if key, _ := options.Args[i].Text(); isPatternKey(key) {
				add(nil, options.Arg(i+1), strings.HasPrefix(options.Parent.Name, "from_"))
			}
		}
	}
	for _, s := range p.Statements {
		for entry := range s.Rest.Inside(s.Rest.After("options")).Entries() {
			if value := entry.At(len(entry) - 1); value.Kind == sql.StringToken && !value.Holed && isPatternKey(p.Value(entry[0])) {
				add(nil, &sql.Node{Kind: sql.String, Name: p.Value(value), Span: value.Span}, s.Query == nil)
			}
		}
	}
	return uses
}

var datetimePattern = rule{
	id: "datetime-pattern", severity: lint.Error, since: "3.0", setting: "legacy.timeParserPolicy",
	code:    parsingWords + ",date_format,from_unixtime",
	summary: "A datetime pattern that throws, or prints something else",
	doc: "Spark 3 reads patterns with `java.time`. The week-based letters `Y`, `w`, `W` and `u` throw, as do `E` and `F` in parsing, " +
		"unknown letters, `#`, braces and too many letters in a row. `F`, `S`, `ZZZZ`, `GGGG` and square brackets print something " +
		"else.\n\n" +
		"The fix writes a pattern, or an expression, that prints what the old one did. It leaves `YYYY-MM-dd` and `SSSSSS` to you: " +
		"their old results (the next year for 30 December, `000123` for 123 milliseconds) were hardly meant.",
	run: func(p *pass) {
		for _, use := range p.patternUses() {
			checkPattern(p, use)
		}
		for _, use := range p.chosenPatterns() {
			checkChosenPattern(p, use)
		}
	},
}

func checkPattern(p *pass, use patternUse) {
	var worst verdict
	repaired, repairable, depth := slices.Clone(use.fields), true, 0
	for i, f := range use.fields {
		v := f.judge(use.parsing)
		if depth += strings.Count(f.written[:1], "[") - strings.Count(f.written[:1], "]"); depth < 0 && f.written == "]" {
			v.problem, v.fails = "a ] without a [ in a datetime pattern throws", true
		}
		if v.problem != "" {
			repaired[i].written, repairable = cmp.Or(v.instead, f.written), repairable && v.instead != ""
			if worst.problem == "" || v.fails && !worst.fails {
				worst = v
			}
		}
	}
	if worst.problem == "" {
		return
	}
	letters := lettersOf(use.fields)
	f := finding{at: use.literal, message: worst.problem}
	if !worst.fails {
		f.severity = lint.Warning
	}
	switch {
	case strings.Contains(worst.problem, "unknown letter") || strings.Contains(worst.problem, "open quote"):
		f.setting, f.remedy = noSetting, "Put text in quotes, as in yyyy-MM-dd'T'HH:mm:ss. Spark 2 could not use this pattern either."
		if use.parsing {
			f.since = "3.1" // 3.0 still gives NULL
		}
	case repairable:
		f.remedy = "Write " + patternOf(repaired) + "."
		f.fix = p.setString(use.literal, patternOf(repaired)).assumingUnless(!use.parsing, "every value has exactly the form of the pattern")
	case strings.Contains(letters, "Y") && (use.parsing || !strings.Contains(letters, "w")):
		f.remedy = "Y was the year that the week belongs to, which differs around New Year. Write y for the calendar year."
	case use.call == nil:
	case use.parsing:
		f.fix = dropDayName(p, use)
	case strings.ContainsAny(letters, "wWuF"):
		f.fix = spellOutWeeks(p, use, repaired)
	default:
		f.remedy = "Write SSS for milliseconds."
	}
	if f.fix != nil && use.call != nil {
		f.at = use.call // the whole call must agree with its twins
	}
	p.report(f)
}

// dropDayName cuts a leading EEE from the pattern and from the text.
func dropDayName(p *pass, use patternUse) *fix {
	start := 1 + slices.IndexFunc(use.fields[1:], func(f field) bool { return f.letter != 0 })
	rest := use.fields[start:]
	if use.fields[0].letter != 'E' || use.fields[0].width() > 3 || start < 2 || strings.Contains(patternOf(use.fields[:start]), "'") ||
		slices.ContainsFunc(rest, func(f field) bool { return f.judge(true).problem != "" }) {
		return nil
	}
	cut := p.rewrite(use.call.Arg(0), fmt.Sprintf("substr(?0, %d)", 3+start))
	return cut.and(p.setString(use.literal, patternOf(rest))).assuming("the name of the day has three letters, and agrees with the date")
}

// Weeks start on Sunday, and the first is the one with 1 January, as in the US locale that Spark 2 used.
const (
	weekOfYear     = "ceil(dayofyear(date_add(?1, 7 - dayofweek(?1))) / 7)"
	weekYear       = "year(date_add(?1, 7 - dayofweek(?1)))"
	weekOfMonth    = "ceil((dayofmonth(?1) + dayofweek(trunc(?1, 'MM')) - 1) / 7)"
	weekdayInMonth = "ceil(dayofmonth(?1) / 7)"
	dayFromMonday  = "(dayofweek(?1) + 5) % 7 + 1"
)

func spellOutWeeks(p *pass, use patternUse, fields []field) *fix {
	operand := "?1"
	if use.call.Name == "from_unixtime" {
		operand = "from_unixtime(?1)"
	}
	var parts []string
	for len(fields) > 0 {
		plain := slices.IndexFunc(fields, func(f field) bool { return f.letter != 0 && strings.IndexByte("wYWFu", f.letter) >= 0 })
		if plain < 0 {
			plain = len(fields)
		}
		if plain > 0 {
			if strings.Contains(patternOf(fields[:plain]), "?") {
				return nil
			}
			parts, fields = append(parts, use.call.Name+"(?1, "+sql.Quote(patternOf(fields[:plain]), '\'')+")"), fields[plain:]
			continue
		}
		f := fields[0]
		number := [...]string{weekOfYear, weekYear, weekOfMonth, weekdayInMonth, dayFromMonday}[strings.IndexByte("wYWFu", f.letter)]
		text := "CAST(" + strings.ReplaceAll(number, "?1", operand) + " AS STRING)"
		switch {
		case f.written == "YY":
			text = "substr(" + text + ", -2)"
		case f.width() > 1 && (f.letter != 'Y' || f.width() > 4):
			text = fmt.Sprintf("lpad(%s, %d, '0')", text, f.width())
		}
		parts, fields = append(parts, text), fields[1:]
	}
	template := parts[0]
	if len(parts) > 1 {
		template = "concat(" + strings.Join(parts, ", ") + ")"
	}
	return p.rewrite(use.call, template, use.call.Arg(0)).assumingUnless(isModern(use.call.Arg(0)), "the dates are after 1582")
}

// isModern reports whether a date or a time is today's, or a typed literal that both calendars put in the same week.
func isModern(n *sql.Node) bool {
	n = n.Bare()
	if n.Is(sql.Call, "date_add", "date_sub") {
		const century = 36500
		days, isLiteral := n.Arg(1).Float()
		return isLiteral && math.Abs(days) < century && isModern(n.Arg(0))
	}
	date, isLiteral := dateIn(n)
	return n.Is(sql.Call, "current_date", "current_timestamp") || n.Is(sql.Typed, "date") && isLiteral && date.year > 1900
}

// The last century's dates end where Spark 2's did: twenty years from now.
const (
	lastCenturyDate      = "IF(?0 > add_months(current_date(), 240), CAST(concat(year(?0) - 100, substr(?0, 5)) AS DATE), ?0)"
	lastCenturyTimestamp = "IF(?0 > add_months(current_date(), 240), CAST(concat(year(?0) - 100, substr(?0, 5)) AS TIMESTAMP), ?0)"
)

const strictParsing = "parsing throws for text after the pattern, for missing zeros and for the other form of a month's name"

var datetimeParsing = rule{
	id: "datetime-parsing", severity: lint.Note, breaks: true, since: "3.0", setting: "legacy.timeParserPolicy", code: parsingWords,
	summary: "Text is parsed strictly, and two-digit years and fractions are read differently",
	doc: "Spark 2 passed over text after the pattern, missing zeros and the other form of a month's name; Spark 3 throws. That is a note, " +
		"or an error where the text is a literal. Two changes are silent, and warnings: `yy` always means 2000 to 2099, where it meant the 80 " +
		"years before today and the 20 after; and `to_timestamp` keeps a fraction that it used to drop.",
	run: func(p *pass) {
		for _, use := range p.patternUses() {
			if use.parsing && !slices.ContainsFunc(use.fields, func(f field) bool { return f.judge(true).problem != "" }) {
				checkParsing(p, use)
			}
		}
		checkChosenParsing(p)
		for _, call := range p.Calls("unix_timestamp", "to_unix_timestamp") {
			if len(call.Args) == 1 && !p.FamilyOf(call.Arg(0)).Datetime() {
				checkDefaultPattern(p, call)
			}
		}
	},
}

// checkDefaultPattern is for a call that names no pattern, which reads text in that of a timestamp without a fraction.
func checkDefaultPattern(p *pass, call *sql.Node) {
	const pattern = "yyyy-MM-dd HH:mm:ss"
	text, isLiteral := call.Arg(0).Text()
	f := finding{
		at: call, message: "parsing throws for text that is not exactly " + pattern + ", as with a fraction or missing zeros,",
		remedy: "Cast the text to a timestamp first.",
	}
	if isLiteral {
		f.severity = lint.Error
	}
	if _, throws := readOnlyBySpark2(fieldsOf(pattern), text); throws || !isLiteral {
		p.report(f)
	}
}

func checkParsing(p *pass, use patternUse) {
	input := use.call.Arg(0)
	if p.FamilyOf(input).Datetime() || use.call != nil && (wrapped(use.call, lastCenturyDate) || wrapped(use.call, lastCenturyTimestamp)) {
		return
	}
	text, literal := input.Text()
	strict, _ := read(use.fields, text, true)
	taken, throws := readOnlyBySpark2(use.fields, text)
	at := cmp.Or(use.call, use.literal)
	switch letters := lettersOf(use.fields); {
	case literal && throws:
		p.report(finding{
			at: at, severity: lint.Error,
			message: "this text does not have exactly the form of the pattern, so parsing it throws",
			fix:     fitLiteral(p, use, text, taken),
		})
	case literal && strict == unreadable:
	case slices.ContainsFunc(use.fields, func(f field) bool {
		return f.written == "yy" || f.written == "y" && literal && !strings.Contains(text, "20") && !strings.Contains(text, "19")
	}):
		f := finding{
			at: at, severity: lint.Warning,
			message: "a year of two digits is never in the last century",
			remedy:  "99 was 1999 and is now 2099. Parsing also throws for text after the pattern, and for missing zeros.",
		}
		template := map[string]string{"to_date": lastCenturyDate, "to_timestamp": lastCenturyTimestamp}[at.Name]
		if template != "" && strings.Contains(use.literal.Name, "yy") {
			f.fix = p.rewrite(use.call, template).assuming("no date is 29 February 1900, or exactly twenty years from today")
		}
		p.report(f)
	case strings.Contains(letters, "S") && use.call.Is(sql.Call, "to_timestamp"):
		p.report(finding{
			at: at, severity: lint.Warning, setting: noSetting,
			message: "to_timestamp keeps the fraction of a second, and no longer drops it,",
			remedy:  "Cut it off with date_trunc('SECOND', ...) if that was meant.",
		})
	case strings.Contains(letters, "S") && !strings.Contains(use.literal.Name, ".SSS") || strings.Contains(use.literal.Name, "SSSS"):
		p.report(finding{at: at, severity: lint.Warning, message: "S is parsed as a fraction of a second, not as a number of milliseconds,"})
	case !literal || strict == undecided && strings.ContainsAny(letters, "zZ"):
		f := finding{at: at, message: strictParsing}
		if loose := patternOf(relaxed(use.fields)); loose != use.literal.Name {
			f.remedy = "The pattern " + loose + " takes numbers without zeros."
			f.fix = p.setString(use.literal, loose).assuming("nothing follows the last field, and years have four digits")
		} else if !slices.ContainsFunc(use.fields, func(f field) bool { return f.width() > 1 && f.letter != 0 && f.letter != 'y' }) {
			f.message = "parsing throws for text after the pattern"
		}
		if !input.Is(sql.Call, "substr", "substring") {
			p.report(f)
		}
	}
}

// fitLiteral finds the change under which Spark 3 reads a literal as Spark 2 did.
func fitLiteral(p *pass, use patternUse, text string, taken int) *fix {
	hasOddYear := slices.ContainsFunc(use.fields, func(f field) bool { return f.letter == 'y' && f.width() != 4 })
	if hasOddYear || strings.Contains(lettersOf(use.fields), "S") {
		return nil
	}
	otherMonth := slices.Clone(use.fields)
	for i, f := range otherMonth {
		if f.letter == 'M' && f.width() > 2 {
			otherMonth[i].written = strings.Repeat("M", 7-f.width())
		}
	}
	for _, fields := range [][]field{use.fields, relaxed(use.fields), otherMonth, relaxed(otherMonth)} {
		if outcome, _ := read(fields, text[:taken], true); outcome != readable {
			continue
		}
		f := &fix{}
		if taken < len(text) {
			f = p.rewrite(use.call.Arg(0), fmt.Sprintf("substr(?0, 1, %d)", len([]rune(text[:taken]))))
		}
		if patternOf(fields) != use.literal.Name {
			f = f.and(p.setString(use.literal, patternOf(fields)))
		}
		return f
	}
	return nil
}
