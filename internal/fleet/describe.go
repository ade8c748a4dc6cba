package fleet

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sparklift/internal/lint"
	"sparklift/internal/report"
)

func title(r Report) string { return "Upgrade to Spark " + r.To.String() }

func commitMessage(r Report) string {
	message := title(r) + "\n"
	if len(r.Moved) > 0 {
		message += "\n" + bullets(moves(r, report.Printable))
	}
	if len(r.Fixed) > 0 {
		message += "\nFixed:\n"
	}
	for _, rule := range slices.Sorted(maps.Keys(r.Fixed)) {
		message += fmt.Sprintf("- %s: %d\n", rule, r.Fixed[rule])
	}
	return message
}

func moves(r Report, quote func(string) string) (lines []string) {
	for _, move := range r.Moved {
		switch {
		case move.To == "":
			lines = append(lines, "Removed "+quote(move.What))
		case move.From == "":
			lines = append(lines, quote(move.What)+": added "+quote(move.To))
		default:
			lines = append(lines, fmt.Sprintf("%s from %s to %s", quote(move.What), quote(move.From), quote(move.To)))
		}
	}
	return lines
}

// pullRequestText says in Markdown what changed, what is left and what was verified.
func pullRequestText(o Outcome) string {
	var changed, fixed []string
	for _, path := range o.Changed {
		changed = append(changed, code(path))
	}
	for _, rule := range slices.Sorted(maps.Keys(o.Fixed)) {
		fixed = append(fixed, fmt.Sprintf("%s (%d)", code(rule), o.Fixed[rule]))
	}
	left := leftItems(o.Report)

	text := "## What changed\n\n"
	if len(o.Moved) > 0 {
		text += bullets(moves(o.Report, code)) + "\n"
	}
	text += report.Plural(len(changed), "file") + " changed for Spark " + o.To.String() + ":\n\n" + bullets(changed)
	if len(fixed) > 0 {
		text += "\nFixes: " + strings.Join(fixed, ", ") + ".\n"
	}
	text += "\n## What is left\n\n"
	switch {
	case len(left) == 0:
		text += "No error or warning.\n"
	case o.State == Blocked:
		text += "**This is not ready to merge.** A person must still see to these:\n\n" + bullets(left)
	default:
		text += bullets(left)
	}
	text += "\n## What was verified\n\n"
	if o.Verify == nil {
		text += "Nothing: the fleet file names no `verify` command for this repository.\n"
	} else {
		text += fmt.Sprintf("%s passed on commit %s.\n", code(o.Verify.Command), o.Commit)
	}
	return text + "\nsparklift keeps this branch up to date until a person adds to it. Close this pull request to decline the upgrade."
}

// leftItems says in Markdown what a person must still see to.
func leftItems(r Report) (left []string) {
	for _, problem := range slices.Concat(r.Problems, r.PassedOver) {
		left = append(left, fmt.Sprintf("**not checked** %s: %s", code(problem.Path), code(problem.Message)))
	}
	for _, severity := range []lint.Severity{lint.Error, lint.Warning} {
		for _, f := range r.Left {
			if f.Severity == severity {
				line := fmt.Sprintf("**%s** %s: %s %s", severity, code(report.Place(f)), code(f.Message), prose(f.Remedy))
				left = append(left, strings.TrimSpace(line))
			}
		}
	}
	return left
}

// listBudget keeps the text within GitHub's limit of 65,536 characters.
const listBudget = 18_000

func bullets(items []string) string {
	var list strings.Builder
	for i, item := range items {
		if list.Len()+len(item) > listBudget {
			fmt.Fprintf(&list, "- and %d more\n", len(items)-i)
			break
		}
		list.WriteString("- " + item + "\n")
	}
	return list.String()
}

// code keeps text from being read as Markdown, a mention or a link.
func code(text string) string {
	const longest = 1000
	text = report.Printable(strings.Join(strings.Fields(text), " "))
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "..."
	}
	if !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	fence := "``"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + " " + text + " " + fence
}

// prose leaves a plain sentence as it is, and makes code of one that Markdown might act on.
func prose(text string) string {
	if strings.ContainsAny(text, "@#<>[]*_~&\\\n`") || strings.Contains(text, "://") || text != report.Printable(text) {
		return code(text)
	}
	return text
}
