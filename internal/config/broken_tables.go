package config

import (
	"errors"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"sparklift/internal/lazy"
)

// withoutBrokenTables blanks the tables that are not valid TOML, and keeps the numbers of the lines.
// It returns no mistakes if it cannot tell whose table one is.
func withoutBrokenTables(text string) (string, []Mistake) {
	var mistakes []Mistake
	lines := strings.SplitAfter(strings.TrimPrefix(text, "\ufeff"), "\n")
	// Each round blanks one table. A table is first read alone, since an open bracket makes the next one look wrong.
	for {
		start, err := firstBroken(lines)
		if err == nil {
			return strings.Join(lines, ""), mistakes
		}
		header, headerErr := toml.Decode(lines[start], &table{})
		if !isHeader(lines[start]) || headerErr != nil {
			return text, nil
		}
		heading, end := slices.Clone(header.Keys()[0]), endOfTable(lines, start)
		heading[0] = strings.ToLower(heading[0])
		if !hasKey[Config](heading[0]) || slices.ContainsFunc(lines[start+1:end], unopenedHeader().MatchString) {
			return text, nil
		}
		for _, meant := range readingsOf(heading) {
			mistakes = append(mistakes, Mistake{meant, DescribeTOML(err)})
		}
		for i := start; i < end; i++ {
			lines[i] = "\n"
		}
	}
}

// unopenedHeader is a heading without its first bracket, whose table would pass for a part of the one before.
var unopenedHeader = lazy.Regexp(`(?i)^\s*(?:jobs|spark|submit|dual|jars)\b[^=]*\]`)

// readingsOf returns what a heading may mean. A dot after a job's name may belong to that name, or lead to a table below it.
func readingsOf(heading toml.Key) (readings []toml.Key) {
	if heading[0] != "jobs" || len(heading) == 1 {
		return []toml.Key{heading}
	}
	for end := 2; end <= len(heading); end++ {
		job := toml.Key{"jobs", strings.Join(heading[1:end], ".")}
		if end < len(heading) && strings.EqualFold(heading[end], "conf") {
			return append(readings, child(job, "conf"))
		}
		readings = append(readings, job)
	}
	return readings
}

func isHeader(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "[") }

func endOfTable(lines []string, start int) int {
	if length := slices.IndexFunc(lines[start+1:], isHeader); length >= 0 {
		return start + 1 + length
	}
	return len(lines)
}

// firstBroken returns the first line of the first table that does not parse.
func firstBroken(lines []string) (start int, err error) {
	parse := func(start, end int) error {
		_, err := toml.Decode(strings.Repeat("\n", start)+strings.Join(lines[start:end], ""), &table{})
		return err
	}
	var failure toml.ParseError
	if err = parse(0, len(lines)); !errors.As(err, &failure) {
		return 0, err
	}
	for end := endOfTable(lines, 0); ; start, end = end, endOfTable(lines, end) {
		if own := parse(start, end); own != nil {
			return start, own
		}
		if failure.Position.Line <= end || end == len(lines) { // it repeats an earlier table
			return start, err
		}
	}
}
