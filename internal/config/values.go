package config

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"strconv"
	"time"

	"sparklift/internal/spark"
)

// Version is a Spark version, which people type with quotes and without.
type Version struct {
	spark.Version
	// Platform is set where the version is named by a platform's release, such as "emr-7.5.0".
	Platform spark.PlatformRelease `toml:"-"`
}

// UnmarshalTOML reads "3.5" and 3.5.
func (v *Version) UnmarshalTOML(value any) (err error) {
	v.Version, v.Platform, err = spark.ParseVersionOrLabel(textOf(value))
	return err
}

// textOf spells a value that has no quotes as it is usually typed, so that the version 3.0 does not become 3.
func textOf(value any) string {
	number, isFloat := value.(float64)
	if !isFloat {
		return fmt.Sprint(value)
	}
	if number == math.Trunc(number) {
		return strconv.FormatFloat(number, 'f', 1, 64)
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}

// Duration is a length of time such as "90m".
type Duration struct{ time.Duration }

// UnmarshalTOML refuses a bare number, whose unit would be a guess.
func (d *Duration) UnmarshalTOML(value any) (err error) {
	if d.Duration, err = time.ParseDuration(fmt.Sprint(value)); err != nil || d.Duration <= 0 {
		return fmt.Errorf(`%v is not a length of time; write it like "90m" or "2h"`, value)
	}
	return nil
}

// Settings maps names to values. Dotted names need no quotes, and neither do numbers and booleans.
type Settings map[string]string

// With returns the settings under some others. It changes neither.
func (s Settings) With(others Settings) Settings {
	if len(others) == 0 {
		return s
	}
	merged := Settings{}
	maps.Copy(merged, s)
	maps.Copy(merged, others)
	return merged
}

// UnmarshalTOML flattens the tables that TOML makes of dotted names.
func (s *Settings) UnmarshalTOML(value any) error {
	table, isTable := value.(map[string]any)
	if !isTable {
		return errors.New(`expected a table, such as { "name" = "value" }`)
	}
	*s = Settings{}
	return s.add("", table)
}

func (s Settings) add(prefix string, table map[string]any) error {
	for name, value := range table {
		switch value := value.(type) {
		case map[string]any:
			if err := s.add(prefix+name+".", value); err != nil {
				return err
			}
		case string, bool, int64, float64:
			s[prefix+name] = textOf(value)
		default:
			return fmt.Errorf("%s%s must be a string, a number or a boolean", prefix, name)
		}
	}
	return nil
}
