package outputs

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"sparklift/internal/lazy"
	"sparklift/wrap/compare"
	"sparklift/wrap/compare/files"
	"sparklift/wrap/dual/storage"
)

const (
	standardOutput = "standard output"
	longestLine    = 200
	// largestMarker bounds the binary files that are too small to be data.
	largestMarker = 256
)

var (
	statusName    = lazy.Regexp(`(?i)(^|[^a-z])(status|audit|logs?|history|runs|done|success|marker|heartbeat)($|[^a-z])`)
	versionBanner = lazy.Regexp(`(?i)(spark[ _.]?version(?: is)?[ :=]*)(\d(?:[\w.-]*\w)?)`)
)

// OnlyReports reports whether what a run printed, or sent over HTTP, is all that it has to compare.
func (o *Changes) OnlyReports() bool {
	hasReported := o.hasPrinted() || len(o.Journal.Requests) > 0
	return hasReported && o.MayPrintResults() && len(o.Journal.Catalog) == 0 && len(o.ChangedPaths()) == 0
}

func (o *Changes) hasPrinted() bool { return len(bytes.TrimSpace(o.Journal.Printed)) > 0 }

// MayPrintResults reports whether a run stored at most its status through Spark, and nothing in a database,
// so that its results may be what it prints.
func (o *Changes) MayPrintResults() bool {
	j := o.Journal
	if len(j.Iceberg) > 0 || o.ChangesDatabase() {
		return false
	}
	for output, names := range LayoutOf(o).group(o) {
		_, isMovedPart := j.WriterOf(output)
		isStatus := j.RowsWritten <= 1 && statusName().MatchString(path.Base(output))
		if (isMovedPart || names[0] != output) && !isStatus {
			return false
		}
	}
	return true
}

// printsResults reports whether printed lines count: beside status files they do, and beside data they do not.
func (c *comparison) printsResults(ctx context.Context) bool {
	if !c.old.hasPrinted() && !c.new.hasPrinted() || !c.old.MayPrintResults() || !c.new.MayPrintResults() {
		return false
	}
	for name := range LayoutOf(c.new).group(c.new) {
		if file, isSingle := c.new.Written[name]; isSingle && c.isData(ctx, name, file) {
			return false
		}
	}
	return true
}

// isData reports whether a file of the job's own is large, binary, or a table of several rows whose name says no status.
func (c *comparison) isData(ctx context.Context, name string, file storage.File) bool {
	if statusName().MatchString(path.Base(name)) {
		return false
	}
	if file.Size > maxTextWithTimes {
		return true
	}
	content, _ := c.files.Read(ctx, file.Name) // the file's own verdict has the error
	isBinary := !utf8.Valid(content) && file.Size > largestMarker
	return isBinary || files.Compression(name) == "" && holdsRows(name, content) && bytes.Count(bytes.TrimSpace(content), []byte("\n")) > 1
}

// planPrinted compares what the runs printed.
func (c *comparison) planPrinted() {
	old, candidate := c.old.Journal, c.new.Journal
	if old.PrintedTooMuch || candidate.PrintedTooMuch {
		c.addVerdict(standardOutput, compare.Inconclusive, "it is too long to be compared")
		return
	}
	c.planLines(standardOutput, c.old.printedWithoutVersion(), c.new.printedWithoutVersion())
	c.hasEqualBytes = c.hasEqualBytes || candidate.RowsRead > 0
}

// printedWithoutVersion blanks a banner such as "Spark version: 3.5.5", if it names the Spark that really ran.
func (o *Changes) printedWithoutVersion() []byte {
	return versionBanner().ReplaceAllFunc(o.Journal.Printed, func(banner []byte) []byte {
		parts := versionBanner().FindSubmatch(banner)
		if string(parts[2]) != o.Journal.Spark {
			return banner
		}
		return slices.Concat(parts[1], []byte("(its own)"))
	})
}

// planLines compares text of the job's own making, in which the order of lines may mean something.
func (c *comparison) planLines(name string, old, candidate []byte) compare.Verdict {
	linesOf := func(text []byte) []string {
		if c.members[name] && path.Ext(name) == ".xml" { // a workbook's sheet is one long line
			text = bytes.ReplaceAll(text, []byte("<c "), []byte("\n<c "))
		}
		lines := strings.Split(string(text), "\n")
		if files.Ending(name) == ".properties" {
			return sortedProperties(lines)
		}
		return lines
	}
	return c.reportLines(name, "line", linesOf(old), linesOf(candidate))
}

func (c *comparison) reportLines(name, line string, oldLines, newLines []string) compare.Verdict {
	verdict, at := c.judgeLines(oldLines, newLines)
	if verdict == compare.Same {
		c.addVerdict(name, verdict, "the same lines")
		return verdict
	}
	c.addVerdict(name, verdict, "%s %d is %s on the old Spark, %s on the new%s",
		line, at+1, c.old.quoteLine(oldLines, at), c.new.quoteLine(newLines, at), doubtNote(verdict))
	return verdict
}

func (c *comparison) judgeLines(old, candidate []string) (verdict compare.Verdict, at int) {
	return worstOf(len(old), len(candidate), func(i int) compare.Verdict {
		return c.noise.judgeWithin(passageAround(old, candidate, i), old[i], candidate[i], prose)
	})
}

// worstOf judges two lists item by item, and returns the worst verdict with the first place that has it.
func worstOf(oldCount, newCount int, judge func(i int) compare.Verdict) (worst compare.Verdict, at int) {
	worst = compare.Same
	for i := range min(oldCount, newCount) {
		if verdict := judge(i); verdict == compare.Different {
			return verdict, i
		} else if verdict == compare.Inconclusive && worst == compare.Same {
			worst, at = verdict, i
		}
	}
	if oldCount != newCount {
		return compare.Different, min(oldCount, newCount)
	}
	return worst, at
}

func doubtNote(verdict compare.Verdict) string {
	if verdict == compare.Inconclusive {
		return "; it may only hold the run's duration, speed or id, or a hash of its time, but nothing shows that"
	}
	return ""
}

func (o *Changes) quoteLine(lines []string, i int) string {
	if i >= len(lines) {
		return "missing"
	}
	return strconv.Quote(o.excerpt(lines[i]))
}

// excerpt returns the start of a text of the job's, without secrets.
func (o *Changes) excerpt(text string) string {
	line := o.Secrets.Hider()(text)
	if len(line) > longestLine {
		line = strings.ToValidUTF8(line[:longestLine], "") + "..."
	}
	return line
}
