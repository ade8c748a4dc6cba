package dual

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// requireSameInputs fails if a production file that the run read, or a folder that it listed, is no longer as it was.
// What production has since changed itself, at or beneath excused, does not count.
func (t *trial) requireSameInputs(ctx context.Context, j *journal, excused set) error {
	// A folder on the way to a new output is new as well.
	ours := set{localScheme + t.job.StateDir: true, parentOf(t.space.staging): true}
	leading := set{}
	for _, name := range sortedKeys(excused, ours) {
		for folder := range upwards(name) {
			leading[folder] = true
		}
	}
	counts := func(name string) bool {
		return !isBookkeeping(name) && !excused.covers(name) && !leading[name] && !ours.covers(name)
	}
	now := listing{}
	for _, folder := range sortedKeys(j.listed) {
		entries, err := t.files.list(ctx, folder)
		if err != nil {
			return err
		}
		for name, found := range entries {
			if _, seen := j.saw[name]; !seen && counts(name) && !strings.HasSuffix(name, ".crc") {
				return changedInput(name, "appeared")
			}
			now[name] = found
		}
	}
	for _, name := range sortedKeys(j.saw) {
		if !counts(name) {
			continue
		}
		found, exists := now[name]
		if !exists {
			var err error
			if found, exists, err = t.files.stat(ctx, name); err != nil {
				return err
			}
		}
		if !exists {
			return changedInput(name, "is gone")
		} else if !isSameFile(found, j.saw[name]) {
			return changedInput(name, "changed")
		}
	}
	return nil
}

// requireSameCatalog fails if a catalog gave the runs different answers, or one of them a partition that it got meanwhile.
// Any other partition that only one run read may be a true difference, in how the Sparks filter.
func requireSameCatalog(old, candidate *outcome) error {
	since := min(old.started.UnixMilli(), candidate.started.UnixMilli()) - clockSlack.Milliseconds()
	var changes []string
	for _, runs := range [][2]*outcome{{old, candidate}, {candidate, old}} {
		for asked, own := range runs[0].journal.learned {
			if other, alsoAsked := runs[1].journal.learned[asked]; alsoAsked && own.value != other.value {
				changes = append(changes, fmt.Sprintf("%s changed its %s", asked.table, asked.property))
			} else if !alsoAsked && own.createdMillis >= since {
				changes = append(changes, fmt.Sprintf("%s gained the %s", asked.table, asked.property))
			}
		}
	}
	if len(changes) == 0 {
		return nil
	}
	return changedInput("the table", slices.Min(changes))
}

// isSameFile allows for Java 8 and S3, which may drop the milliseconds.
func isSameFile(a, b entry) bool {
	inSeconds := a.modifiedMillis%1000 == 0 || b.modifiedMillis%1000 == 0
	return a == b || a.size == b.size && inSeconds && a.modifiedMillis/1000 == b.modifiedMillis/1000
}

func changedInput(name, how string) error {
	return fmt.Errorf("the two runs may not have had the same input: %s %s", shown(name), how)
}
