package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"sparklift/internal/lint"
	"sparklift/internal/spark"
)

// Compat is the compatibility settings that some code needs.
type Compat struct {
	Settings []NeededSetting `json:"settings"`
	// Optional holds those that only the data can show a need for, and those that only notes ask for and that harm some jobs.
	Optional []NeededSetting `json:"optional"`
	// Uncovered counts the errors and warnings that no setting helps with.
	Uncovered int `json:"uncovered"`
}

// NeededSetting is a setting with the number of findings that it covers.
type NeededSetting struct {
	Key      string `json:"key"`
	Value    string `json:"value"`
	Reason   string `json:"reason"`
	Findings int    `json:"findings"`
}

// NewCompat picks the settings that findings name.
func NewCompat(m spark.Migration, findings []lint.Finding) Compat {
	compat := Compat{Settings: []NeededSetting{}, Optional: []NeededSetting{}}
	all, counts, certain := spark.AllCompat(m), map[string]int{}, map[string]bool{}
	for _, f := range findings {
		i := slices.IndexFunc(all, func(s spark.CompatSetting) bool { return s.String() == f.Setting })
		if i < 0 {
			if f.Severity != lint.Note {
				compat.Uncovered++
			}
			continue
		}
		for _, key := range []string{all[i].Key, all[i].Needs} {
			counts[key]++
			certain[key] = certain[key] || f.Severity != lint.Note
		}
	}
	slices.SortFunc(all, func(a, b spark.CompatSetting) int { return strings.Compare(a.Key, b.Key) })
	for _, s := range all {
		needed := NeededSetting{s.Key, s.Value, s.Reason, counts[s.Key]}
		if needed.Findings > 0 && (s.Default || certain[s.Key]) {
			compat.Settings = append(compat.Settings, needed)
		} else if needed.Findings > 0 || s.Unseen {
			compat.Optional = append(compat.Optional, needed)
		}
	}
	return compat
}

// WriteDefaults writes the needed settings in the form of spark-defaults.conf.
func (c Compat) WriteDefaults(out io.Writer) error {
	var text strings.Builder
	for _, s := range c.Settings {
		fmt.Fprintf(&text, "# %s (%s).\n%s %s\n", s.Reason, Plural(s.Findings, "finding"), s.Key, s.Value)
	}
	_, err := io.WriteString(out, text.String())
	return err
}

// Remarks says what the needed settings leave open.
func (c Compat) Remarks() string {
	text := fmt.Sprintf("The code needs %s. No setting covers %s; sparklift check lists them.", Plural(len(c.Settings), "setting"), Plural(c.Uncovered, "finding"))
	if c.Uncovered == 0 {
		text, _, _ = strings.Cut(text, " No setting")
	}
	if len(c.Optional) > 0 {
		text += fmt.Sprintf("\nOnly the data can show a need for %d more, which --format json lists; try the job with sparklift dual before it drops them.", len(c.Optional))
	}
	return text
}
