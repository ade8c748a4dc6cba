package compare

import (
	"io"
	"slices"
	"strings"

	"github.com/fatih/color"

	"sparklift/internal/report"
)

// A terminal shows this many columns of a row, and this many characters of a value.
const (
	textColumns = 12
	textWidth   = 60
)

// WriteText writes the report for a terminal. Each output starts with its verdict.
func (r *Report) WriteText(w io.Writer, colored bool) error {
	paint := func(text string, attributes ...color.Attribute) string {
		if !colored {
			return text
		}
		c := color.New(attributes...)
		c.EnableColor()
		return c.Sprint(text)
	}
	colors := map[Verdict]color.Attribute{Same: color.FgGreen, Different: color.FgRed, Inconclusive: color.FgYellow}
	var out strings.Builder
	for i, o := range r.Outputs {
		if i > 0 {
			out.WriteString("\n")
		}
		headline := o.Reason
		if o.Name != "" {
			headline = o.Name + ": " + headline
		}
		out.WriteString(paint(report.Printable(string(o.Verdict))+":", colors[o.Verdict], color.Bold) + " " + report.Printable(headline) + "\n")
		for _, remark := range o.remarks() {
			out.WriteString(report.Printable(remark) + "\n")
		}
		for _, s := range o.sections() {
			out.WriteString("\n" + paint(report.Printable(s.Title), color.Bold) + "\n")
			for i, line := range s.lines() {
				if i == 0 {
					line = paint(line, color.Faint)
				}
				out.WriteString(line + "\n")
			}
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// lines lays the header and the rows out in columns.
func (s section) lines() []string {
	var rows [][]string
	for _, row := range append([][]string{s.Header}, s.Rows...) {
		rows = append(rows, append([]string{""}, s.shortened(row)...))
	}
	return report.Columns(rows)
}

func (s section) shortened(row []string) []string {
	row = slices.Clone(row)
	if last := len(row) - 1; s.SideBySide {
		row[last-1], row[last] = excerpts(row[last-1], row[last], textWidth)
	} else if len(row) > textColumns {
		row = append(row[:textColumns], "...")
	}
	for i, cell := range row {
		row[i] = excerpt([]rune(cell), 0, textWidth+2*len("..."))
	}
	return row
}

// excerpts shortens two values so that their first difference stays in view.
func excerpts(before, after string, width int) (string, string) {
	a, b := []rune(before), []rune(after)
	from := 0
	if max(len(a), len(b)) > width {
		for from < min(len(a), len(b)) && a[from] == b[from] {
			from++
		}
		from = max(0, from-width/3)
	}
	return excerpt(a, from, width), excerpt(b, from, width)
}

func excerpt(text []rune, from, width int) string {
	shown := string(text[from:min(len(text), from+width)])
	if from > 0 {
		shown = "..." + shown
	}
	if from+width < len(text) {
		shown += "..."
	}
	return shown
}
