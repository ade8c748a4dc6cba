package cli

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/fatih/color"
	"github.com/mattn/go-isatty"
	"github.com/urfave/cli/v2"

	"sparklift/internal/lint"
	"sparklift/internal/process"
	"sparklift/internal/report"
	"sparklift/internal/rules"
)

func isTerminal(file *os.File) bool { return isatty.IsTerminal(file.Fd()) }

func wantsColor(file *os.File) bool {
	return isTerminal(file) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// printFindings writes a result in the chosen format, with a closing summary if one is given.
func printFindings(c *cli.Context, out *os.File, result lint.Result, summary string) error {
	return printFindingsFor(c, out, result, summary, pathsOf(c))
}

// printFindingsFor names the paths in the commands that it suggests.
func printFindingsFor(c *cli.Context, out *os.File, result lint.Result, summary string, paths []string) error {
	format := formatOf(c)
	options := report.Options{
		Format: format, Notes: c.Bool("notes"), Color: wantsColor(out), FixArgs: fixArgs(c, paths), Rules: rules.All(), Version: c.App.Version,
	}
	if err := report.Write(out, result, options); err != nil {
		return err
	}
	printProblems(result)
	if hint := report.Hint(result); hint != "" {
		summary = strings.TrimSpace(hint + "\n" + summary)
	}
	if summary == "" || format == report.JSON || format == report.SARIF {
		return nil
	}
	if format != report.Text {
		out = os.Stderr // the other formats are one finding a line
	}
	_, err := fmt.Fprintln(out, summary)
	return err
}

func summaryOf(c *cli.Context, result lint.Result) string {
	return report.Summary(result, formatOf(c), c.Bool("notes"))
}

// fixArgs returns what fix must be given to see the same findings, and to change no other folder than this run's.
func fixArgs(c *cli.Context, paths []string) (args string) {
	for _, name := range []string{"from", "to"} {
		if c.IsSet(name) {
			args += " --" + name + " " + c.String(name)
		}
	}
	switch {
	case len(paths) > 3:
		args += " PATH..."
	case !slices.Equal(paths, []string{"."}):
		args += " " + process.ShellWords(paths...)
	}
	return report.Printable(args)
}

func printProblems(result lint.Result) {
	for _, problem := range result.Problems {
		logf("sparklift: %s: %s", problem.Path, problem.Message)
	}
	const mostNamed = 10 // of one cause
	counts := map[string]int{}
	for _, skipped := range result.Skipped {
		if counts[skipped.Message]++; counts[skipped.Message] <= mostNamed {
			logf("sparklift: %s was not checked: %s", skipped.Path, skipped.Message)
		}
	}
	for _, message := range slices.Sorted(maps.Keys(counts)) {
		if more := counts[message] - mostNamed; more > 0 {
			logf("sparklift: the same holds for %s, which --format json lists: %s", report.Plural(more, "more file"), message)
		}
	}
}

// statusOf fails a result that holds a finding of one of the severities, or a file that was not checked.
func statusOf(result lint.Result, failing ...lint.Severity) error {
	if len(result.Problems) > 0 {
		return exitFailure
	}
	for _, severity := range failing {
		if result.Count(severity) > 0 {
			return exitFindings
		}
	}
	return nil
}

// printDiff writes exact bytes to a pipe, and harmless, coloured text to a terminal.
func printDiff(diff string) error {
	if isTerminal(os.Stdout) {
		var shown strings.Builder
		paints := map[byte]func(string, ...any) string{'+': color.GreenString, '-': color.RedString, '@': color.CyanString}
		for line := range strings.Lines(diff) {
			narrow := strings.ReplaceAll(line, "\x00", "") // so that a file in UTF-16 can be read
			text := report.Printable(strings.TrimRight(narrow, "\r\n"))
			if paint := paints[line[0]]; paint != nil {
				text = paint("%s", text)
			}
			shown.WriteString(text + "\n")
		}
		diff = shown.String()
	}
	_, err := os.Stdout.WriteString(diff)
	return err
}

// savePage writes into the file, and does not replace it, since it may be a link or a device such as /dev/stdout.
func savePage(path string, permissions os.FileMode, render func(io.Writer) error) error {
	var page bytes.Buffer
	if err := render(&page); err != nil {
		return err
	}
	return os.WriteFile(path, page.Bytes(), permissions)
}
