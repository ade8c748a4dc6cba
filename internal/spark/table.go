package spark

import (
	"iter"
	"strings"
)

// Rows yields the fields of each line of an embedded tab-separated table, less comments and empty lines.
func Rows(table string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for line := range strings.Lines(table) {
			line = strings.TrimRight(line, "\r\n")
			if line != "" && line[0] != '#' && !yield(strings.Split(line, "\t")) {
				return
			}
		}
	}
}
