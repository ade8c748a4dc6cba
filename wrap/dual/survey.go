package dual

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"
)

// clockSlack allows for file systems whose clocks run apart from ours, or count in seconds.
const clockSlack = 2 * time.Second

// places returns the outputs that an isolated run wrote, and what it removed. Of a table, only the log tells.
func (o *outcome) places() set {
	l := layoutOf(o)
	places := maps.Clone(o.removed)
	for output := range l.group(o) {
		if !l.tables[output] {
			places[output] = true
		} else if o.journal.iceberg[output] == nil {
			places[parentOf(output+deltaLog)] = true
		}
	}
	return places
}

// survey finds what production changed: exactly where the candidate wrote, and elsewhere as its driver's journal says.
func (s *shadow) survey(ctx context.Context, old, candidate *outcome) error {
	after, err := s.walkAll(ctx, s.watched)
	if err != nil {
		return err
	}
	for name, was := range s.before {
		if is, exists := after[name]; !exists || is != was {
			old.removed[name] = true
		}
	}
	j, l := old.journal, layoutOf(old, candidate)
	unwatched := set{}
	for _, name := range sortedKeys(j.wrote, j.arrived, namesOf(j.formats)) {
		if !s.watched.covers(name) && !l.tables.covers(name) && l.counts(name) {
			unwatched[name] = true
		}
	}
	others, err := s.walkAll(ctx, unwatched)
	if err != nil {
		return err
	}
	for name, is := range others {
		if !s.watched.covers(name) && (j.wrote[name] || j.arrived.covers(name) || is.modifiedMillis >= old.started.Add(-clockSlack).UnixMilli()) {
			after[name] = is
		}
	}
	for name, is := range after {
		if was, existed := s.before[name]; !existed || is != was {
			old.written[name] = stored{name, is}
		}
	}
	for name := range j.removedOthers {
		if !s.watched.covers(name) && !l.tables.covers(name) {
			s.before[name], old.removed[name] = entry{}, true
		}
	}
	return nil
}

// excused returns what production itself has changed since the candidate read it.
func (s *shadow) excused(old, candidate *outcome) set {
	if s.isParallel() {
		return nil // it may have done so earlier
	}
	excused := namesOf(old.written)
	for _, changed := range []set{old.removed, old.journal.removed, s.watched, namesOf(old.journal.iceberg)} {
		maps.Copy(excused, changed)
	}
	for folder := range old.journal.made {
		if _, wasThere := candidate.journal.saw[folder]; !wasThere && !candidate.journal.listed[folder] && candidate.journal.listed[parentOf(folder)] {
			excused[folder] = true
		}
	}
	return excused
}

// requireUndisturbed stands in for freeze when the two ran at once, and fails if production may have got in the way.
func (s *shadow) requireUndisturbed(ctx context.Context, old, candidate *outcome) (err error) {
	if candidate.result.ExitStatus != 0 {
		return errors.New(candidate.describeFailure() + "; production ran beside it, and may be the cause")
	}
	isEarlier := func(file entry) bool { return file.modifiedMillis < old.started.UnixMilli() }
	for _, name := range sortedKeys(candidate.journal.saw) {
		if !isEarlier(candidate.journal.saw[name]) && !isBookkeeping(name) {
			return changedInput(name, "changed")
		}
	}
	for _, name := range sortedKeys(old.journal.removedOthers) {
		if !candidate.removed.covers(name) && !isBookkeeping(name) {
			return fmt.Errorf("production removed %s while the new Spark ran beside it", shown(name))
		}
	}
	s.watched = candidate.places()
	if s.before, err = s.walkAll(ctx, s.watched); err == nil {
		maps.DeleteFunc(s.before, func(name string, file entry) bool { return !isEarlier(file) || old.journal.arrived.covers(name) })
	}
	return err
}
