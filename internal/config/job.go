package config

import (
	"cmp"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"sparklift/internal/lazy"
)

// Job is the settings for one job: [submit] and [dual], under every [jobs] table that matches it.
type Job struct {
	Submit
	Dual
}

// ForJob returns a job's settings. Of several patterns that match, the more literal one wins.
func (c *Config) ForJob(name string) Job {
	job := Job{c.Submit, c.Dual}
	for _, pattern := range c.patternsFor(name) {
		conf := job.Conf.With(c.Jobs[pattern].Conf)
		overlay(&job.Submit, c.Jobs[pattern].Submit)
		job.Conf = conf
		overlay(&job.Dual, c.Jobs[pattern].Dual)
	}
	job.Mode = cmp.Or(job.Mode, ModeOld)
	job.StateDir, job.Staging = c.localPath(job.StateDir), c.localPath(job.Staging)
	return job
}

// overlay copies the fields that are set. A key whose zero value means something must be a pointer.
func overlay[T any](base *T, override T) {
	target, from := reflect.ValueOf(base).Elem(), reflect.ValueOf(override)
	for i := range from.NumField() {
		if !from.Field(i).IsZero() {
			target.Field(i).Set(from.Field(i))
		}
	}
}

// patternsFor returns the patterns that match a job, the weakest first.
func (c *Config) patternsFor(name string) []string {
	patterns := slices.DeleteFunc(slices.Collect(maps.Keys(c.Jobs)), func(pattern string) bool { return !matches(pattern, name) })
	slices.SortFunc(patterns, compareLiteralness)
	return patterns
}

func compareLiteralness(a, b string) int {
	return cmp.Or(cmp.Compare(literalness(a), literalness(b)), cmp.Compare(a, b))
}

var (
	escapedCharacter = lazy.Regexp(`\\.`)
	anyCharacter     = lazy.Regexp(`\?|\[[^\]]*\]`)
	alternatives     = lazy.Regexp(`\{[^{}]*\}`)
)

// literalness counts the characters that a pattern spells out, less one for each star. A plain name beats every pattern.
func literalness(pattern string) int {
	pattern = escapedCharacter().ReplaceAllString(pattern, "x")
	if !strings.ContainsAny(pattern, "*?[{") {
		return math.MaxInt
	}
	pattern = alternatives().ReplaceAllStringFunc(anyCharacter().ReplaceAllString(pattern, ""), func(list string) string {
		return slices.MinFunc(strings.Split(strings.Trim(list, "{}"), ","), func(a, b string) int { return len(a) - len(b) })
	})
	return len(pattern) - 2*strings.Count(pattern, "*")
}

func matches(pattern, name string) bool {
	// A job's name is no path: * matches its slashes too.
	flat := func(text string) string { return strings.ReplaceAll(text, "/", "\x00") }
	return pattern == name || doublestar.MatchUnvalidated(flat(pattern), flat(name))
}

func (j Job) has(key string) bool {
	field, isKey := fieldsOf(reflect.TypeOf(j))[key]
	return isKey && !reflect.ValueOf(j).FieldByIndex(field.Index).IsZero()
}

// PatternOf returns the pattern that matches one job's name and no other.
func PatternOf(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace(name)
}
