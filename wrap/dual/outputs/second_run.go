package outputs

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"sparklift/internal/lazy"
	"sparklift/wrap/compare"
	"sparklift/wrap/dual/journal"
	"sparklift/wrap/dual/storage"
)

// stopwatchPattern matches a duration as Python's timedelta writes it.
const stopwatchPattern = `\d\d?:\d\d:\d\d(?:\.\d+)?`

var (
	isStopwatch  = lazy.Regexp(`^` + stopwatchPattern + `$`)
	durationUnit = lazy.Regexp(`(?i)^ ?(ms|millis(?:econds?)?|s|secs?|seconds?|m|mins?|minutes?)\b`)
	// wholeSeconds finds a unit above milliseconds, right before or after a number.
	wholeSeconds  = lazy.Regexp(`(?i)[^a-z](s|secs?|seconds?|mins?|minutes?)\W*0|0 ?(s|secs?|seconds?|m|mins?|minutes?)\b`)
	durationLabel = lazy.Regexp(`(?i:elapsed|duration|took|taken|(run|exec|execution|processing|total|wall)[ _]?time|` +
		`seconds|millis|minutes|_(s|secs?|ms|mins?)\b)|[a-z](Secs?|Ms)\b`)
	// timeLabel names a step of a job, but may name data too, so it counts only before a number with a stopwatch's many decimals.
	timeLabel = lazy.Regexp(`(?i)(?:^|[^a-z])(train(ing)?|fit|predict(ion)?|inference|scoring|eval|read|write|compute)[ _-]?time\W*$`)
)

// Varied holds the digests of the old run's ids and durations for which a second run on the old Spark had others.
type Varied map[uint64]bool

// FindVaried compares two runs on the old Spark.
func FindVaried(ctx context.Context, files *storage.Client, old, again *Changes, options compare.Options) (Varied, error) {
	first := *old
	first.Removed = maps.Clone(old.Removed)
	runs := Runs{Old: &first, New: again, Varied: Varied{}}
	runs.DropInherited()
	c := newComparison(files, runs, options)
	c.noise.isGathering = true
	_, err := c.run(ctx, nil)
	return runs.Varied, err
}

// claim is a part of the old run's text that looks like an id, a duration or a rate. Only a second run can show that it is one.
type claim struct {
	text string
	// mayRepeat is true of a number so rounded that two runs often have the same.
	mayRepeat bool
	// mayHideData is true of a hash or a rate, which varies with the time in it whatever became of the rest.
	mayHideData bool
}

// evidence is what is known about claims.
type evidence struct {
	// varied is nil until there has been a second run, and earlier comes from the pipeline's runs before this one.
	varied, earlier Varied
	// isGathering means that the other side is that second run.
	isGathering    bool
	wantsSecondRun bool
}

func evidenceOf(j *journal.Journal) evidence {
	e := evidence{earlier: Varied{}}
	for _, digest := range j.EarlierVaried {
		e.earlier[digest] = true
	}
	return e
}

func (e *evidence) hasVaried(text string) bool {
	digest := xxh3.HashString(text)
	return e.varied[digest] || e.earlier[digest]
}

// settle judges texts that differ only in the claims.
func (e *evidence) settle(claims []claim) compare.Verdict {
	if e.isGathering {
		for _, c := range claims {
			e.varied[xxh3.HashString(c.text)] = true
		}
	}
	mayHideData := slices.ContainsFunc(claims, func(c claim) bool { return c.mayHideData })
	open := slices.DeleteFunc(claims, func(c claim) bool { return e.hasVaried(c.text) })
	if len(open) == 0 && mayHideData && !e.isGathering {
		return compare.Inconclusive
	} else if len(open) == 0 {
		return compare.Same
	}
	e.wantsSecondRun = e.varied == nil
	if !e.wantsSecondRun && slices.ContainsFunc(open, func(c claim) bool { return !c.mayRepeat }) {
		return compare.Different
	}
	return compare.Inconclusive
}

// durationAt reports whether a token has the unit or the label of a duration, and is no longer than the run.
func (o *Changes) durationAt(tokens []token, i int, s style) (c claim, isDuration bool) {
	t, wall := tokens[i], o.longestRun().Seconds()+roundingSlack.Seconds()
	_, fraction, _ := strings.Cut(t.text, ".")
	c = claim{text: t.before + t.text, mayRepeat: len(fraction) < 3}
	if isStopwatch().MatchString(t.text) {
		length, isLength := readStopwatch(t.text)
		return c, isLength && length.Seconds() <= wall
	}
	number, err := strconv.ParseFloat(withoutThousandsMarks(t.text), 64)
	if err != nil {
		return c, false
	}
	isTimed := !c.mayRepeat && timeLabel().MatchString(t.before)
	c.mayRepeat = c.mayRepeat && number <= wall
	hasLabel := func(t token) bool { return durationLabel().MatchString(t.before) }
	isNamed := hasLabel(t) || durationUnit().MatchString(tokens[i+1].before) || s == statement && slices.ContainsFunc(tokens, hasLabel)
	if !wholeSeconds().MatchString(t.before + "0" + tokens[i+1].before) {
		wall *= 1000 // it may count milliseconds
	}
	return c, (isNamed || isTimed) && number <= wall
}

func readStopwatch(text string) (length time.Duration, isLength bool) {
	length, err := time.ParseDuration(strings.Replace(strings.Replace(text, ":", "h", 1), ":", "m", 1) + "s")
	return length, err == nil
}

func (o *Changes) longestRun() time.Duration {
	longest := o.Ended.Sub(o.Started)
	for _, run := range o.Journal.EarlierRuns {
		longest = max(longest, run.Ended.Sub(run.Started))
	}
	return longest
}
