package config

import (
	"errors"
	"fmt"
	"slices"

	"github.com/BurntSushi/toml"
)

// Mistake is a key or a table that cannot be used.
type Mistake struct {
	// meant is the key with its slips mended. A part that cannot be told is "".
	meant toml.Key
	cause error
}

// Use is a set of purposes for which keys are read.
type Use int

// The uses.
const (
	ChoosingMode Use = 1 << iota
	RunningOld
	RunningNew
	// Comparing is a run on both Sparks.
	Comparing
	// Recording is finding a job's records.
	Recording
)

// Review fails on the mistakes in what a job reads for these uses, and words the others as warnings.
func (c *Config) Review(job string, uses Use) (warnings []string, err error) {
	return c.sortMistakes(func(m Mistake) bool { return c.usesOf(m, job)&uses != 0 })
}

func (c *Config) sortMistakes(stops func(Mistake) bool) (warnings []string, err error) {
	for _, m := range c.Mistakes {
		if located := fmt.Errorf("%s: %w", c.Path, m.cause); stops(m) {
			err = errors.Join(err, located)
		} else {
			warnings = append(warnings, located.Error())
		}
	}
	return slices.Compact(warnings), err // a heading may have several readings
}

// usesOf returns what a mistake would change for a job.
func (c *Config) usesOf(m Mistake, job string) Use {
	key := append(slices.Clone(m.meant), "", "")
	switch key[0] {
	case "spark":
		return usesOfSide(key[1])
	case "jars":
		return RunningNew
	case "dual":
		return Comparing
	case "submit":
		return usesOfKey(key[1], c.overrides(job, "", key[1]))
	case "jobs":
		if len(m.meant) == 1 || matches(key[1], job) {
			return usesOfKey(key[2], c.overrides(job, key[1], key[2]))
		}
	}
	return 0
}

func usesOfSide(side string) Use {
	switch side {
	case "old":
		return RunningOld
	case "new":
		return RunningNew
	}
	return RunningOld | RunningNew
}

func usesOfKey(key string, isOverridden bool) Use {
	switch {
	case isOverridden && key != "conf": // whose tables add up
		return 0
	case key == "mode":
		return ChoosingMode
	case key == "state_dir":
		return RunningNew | Recording
	case hasKey[Dual](key):
		return Comparing
	case hasKey[Submit](key):
		return RunningNew
	}
	return ChoosingMode | RunningOld | RunningNew // it may stand for any key
}

// overrides reports whether a job has a key from a table that wins over that of a pattern, or over [submit] for "".
func (c *Config) overrides(job, pattern, key string) bool {
	return slices.ContainsFunc(c.patternsFor(job), func(other string) bool {
		return (pattern == "" || compareLiteralness(other, pattern) > 0) && c.Jobs[other].has(key)
	})
}
