// Package report writes findings for people and for programs.
package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"sparklift/internal/lint"
)

// Format is a way to write findings.
type Format string

// The formats.
const (
	Text    Format = "text"
	Concise Format = "concise"
	JSON    Format = "json"
	SARIF   Format = "sarif"
	GitHub  Format = "github"
)

// Options shape a report.
type Options struct {
	Format Format
	// Notes lists notes, which otherwise are only counted. JSON always holds them.
	Notes bool
	Color bool
	// Rules supplies SARIF's descriptions.
	Rules   []*lint.Rule
	Version string
}

// Write reports a result.
func Write(w io.Writer, result lint.Result, options Options) error {
	if options.Format == JSON {
		return WriteJSON(w, NewDocument(result))
	}
	shown := slices.DeleteFunc(slices.Clone(result.Findings), func(f lint.Finding) bool { return f.Severity == lint.Note && !options.Notes })
	if options.Format == SARIF {
		return WriteJSON(w, sarifLog(shown, result.Problems, options))
	}
	out := bufio.NewWriter(w)
	style := newStyle(options.Color)
	for _, f := range shown {
		switch options.Format {
		case GitHub:
			_, _ = out.WriteString(annotation(f))
		case Concise:
			_, _ = out.WriteString(style.headline(f))
		default:
			_, _ = out.WriteString(style.finding(f))
		}
	}
	return out.Flush() // a bufio.Writer keeps its first error
}

// Document is the JSON form of a result. Commands with more to say embed it.
type Document struct {
	Files    int            `json:"files"`
	Findings []lint.Finding `json:"findings"`
	Fixed    int            `json:"fixed,omitempty"`
	Problems []lint.Problem `json:"problems,omitempty"`
}

// NewDocument returns the JSON form of a result.
func NewDocument(result lint.Result) Document {
	if result.Findings == nil {
		result.Findings = []lint.Finding{}
	}
	return Document{result.Files, result.Findings, len(result.Fixed), result.Problems}
}

// WriteJSON writes any command's JSON result.
func WriteJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// Summary counts a result's findings in one line.
func Summary(result lint.Result, notesListed bool) string {
	var counts []string
	for _, severity := range []lint.Severity{lint.Error, lint.Warning, lint.Note} {
		if n := result.Count(severity); n > 0 {
			counts = append(counts, Plural(n, string(severity)))
		}
	}
	summary := "No findings"
	if len(counts) > 0 {
		summary = strings.Join(counts, ", ")
	}
	summary += " in " + Plural(result.Files, "file")
	if result.Count(lint.Note) > 0 && !notesListed {
		summary += " (--notes lists the notes)"
	}
	if len(result.Problems) > 0 {
		summary += "; " + Plural(len(result.Problems), "file") + " could not be checked"
	}
	return summary + "."
}

// Plural writes a count with its noun.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
