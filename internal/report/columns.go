package report

import (
	"io"
	"strings"
)

// Columns lays rows of users' text out for a terminal, two spaces apart, and returns their lines.
func Columns(rows [][]string) (lines []string) {
	shown := func(cell string) string { return Printable(strings.ReplaceAll(cell, "\t", " ")) }
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], Width(shown(cell)))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(shown(cell) + strings.Repeat(" ", widths[i]-Width(shown(cell))+2))
		}
		lines = append(lines, strings.TrimRight(line.String(), " "))
	}
	return lines
}

// WriteColumns writes the lines of Columns.
func WriteColumns(w io.Writer, rows [][]string) error {
	_, err := io.WriteString(w, strings.Join(append(Columns(rows), ""), "\n"))
	return err
}
