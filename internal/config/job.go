package config

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Job is the settings for one job: [submit] and [dual], under every [jobs] table that matches it.
type Job struct {
	Submit
	Dual
}

// ForJob returns a job's settings. Of several patterns that match, the more literal one wins.
func (c *Config) ForJob(name string) Job {
	job := Job{c.Submit, c.Dual}
	literalness := func(pattern string) int { return len(pattern) - 2*strings.Count(pattern, "*") }
	patterns := slices.SortedFunc(maps.Keys(c.Jobs), func(a, b string) int {
		return cmp.Or(cmp.Compare(literalness(a), literalness(b)), cmp.Compare(a, b))
	})
	// A job's name is no path: * matches its slashes too.
	flat := strings.NewReplacer("/", "\x00")
	for _, pattern := range patterns {
		if pattern == name || doublestar.MatchUnvalidated(flat.Replace(pattern), flat.Replace(name)) {
			var override Job
			_ = c.meta.PrimitiveDecode(c.Jobs[pattern], &override) // validateJob has decoded it before
			overlay(&job.Submit, override.Submit)
			overlay(&job.Dual, override.Dual)
		}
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

func (c *Config) validateJob(pattern string) error {
	if !doublestar.ValidatePattern(pattern) {
		return fmt.Errorf("[jobs.%q] is not a valid pattern", pattern)
	}
	if err := c.meta.PrimitiveDecode(c.Jobs[pattern], &Job{}); err != nil {
		return DescribeTOML(err)
	}
	return nil
}
