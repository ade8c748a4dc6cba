package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/fatih/color"
	"github.com/mattn/go-isatty"
	"github.com/urfave/cli/v2"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/report"
	"sparklift/internal/rules"
)

func isTerminal(file *os.File) bool { return isatty.IsTerminal(file.Fd()) }

func wantsColor(file *os.File) bool {
	return isTerminal(file) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// printFindings writes a result in the chosen format, with a closing summary if one is given.
func printFindings(c *cli.Context, out *os.File, result lint.Result, summary string) error {
	format := formatOf(c)
	options := report.Options{Format: format, Notes: c.Bool("notes"), Color: wantsColor(out), Rules: rules.All(), Version: c.App.Version}
	if err := report.Write(out, result, options); err != nil {
		return err
	}
	printProblems(result)
	if summary == "" || format == report.JSON || format == report.SARIF {
		return nil
	}
	if format != report.Text {
		out = os.Stderr // the other formats are one finding a line
	}
	_, err := fmt.Fprintln(out, summary)
	return err
}

func printProblems(result lint.Result) {
	for _, problem := range result.Problems {
		logf("sparklift: %s: %s", problem.Path, problem.Message)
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

// carryOut applies a plan, or shows it under --diff, and reports what is left for a person.
func carryOut(c *cli.Context, plan *edit.Plan, left lint.Result) error {
	document := struct {
		report.Document
		Changed []string `json:"changed"`
		Diff    string   `json:"diff,omitempty"`
	}{Document: report.NewDocument(left), Changed: []string{}}
	for _, change := range plan.Changes() {
		document.Changed = append(document.Changed, change.Path)
	}
	out, verb := os.Stdout, "Changed"
	if c.Bool("diff") {
		document.Diff, verb = plan.Diff(), "Would change"
	} else if err := plan.Apply(c.Context); err != nil {
		return err
	}
	if formatOf(c) == report.JSON {
		printProblems(left)
		return cmp.Or(report.WriteJSON(out, document), statusOf(left, lint.Error))
	}
	if c.Bool("diff") {
		if err := printDiff(document.Diff); err != nil {
			return err
		}
		out = os.Stderr // so that the output is a patch and nothing else
	}
	summary := fmt.Sprintf("%s %s", verb, report.Plural(len(document.Changed), "file"))
	if len(left.Fixed) > 0 {
		summary += ", fixing " + report.Plural(len(left.Fixed), "finding")
	}
	summary += ". Left: " + strings.Replace(report.Summary(left, c.Bool("notes")), "No", "no", 1)
	return cmp.Or(printFindings(c, out, left, summary), statusOf(left, lint.Error))
}

// printDiff writes exact bytes to a pipe, and harmless, coloured text to a terminal.
func printDiff(diff string) error {
	if isTerminal(os.Stdout) {
		var shown strings.Builder
		paints := map[byte]func(string, ...any) string{'+': color.GreenString, '-': color.RedString, '@': color.CyanString}
		for line := range strings.Lines(diff) {
			text := report.Printable(strings.TrimRight(line, "\r\n"))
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
