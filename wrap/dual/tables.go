package dual

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"strings"

	"sparklift/wrap/compare"
)

// tableChange is what a run's commits did to an Iceberg or Delta table.
type tableChange struct {
	// added and removed map data files to the partition values that they do not hold themselves.
	added, removed map[string]string
	// definition is a Delta table's new schema and partitioning, if the run set them.
	definition string
	// obstacle is why the data files alone do not show the table's rows.
	obstacle string
}

func newTableChange() *tableChange {
	return &tableChange{added: map[string]string{}, removed: map[string]string{}}
}

func (t *tableChange) remove(file, partition string) {
	if _, isOwn := t.added[file]; isOwn {
		delete(t.added, file)
	} else {
		t.removed[file] = partition
	}
}

// planTable compares the snapshots that the two runs committed, by the data files in which they differ.
func (c *comparison) planTable(ctx context.Context, table string) {
	old, oldErr := c.changeOf(ctx, c.old, table)
	candidate, newErr := c.changeOf(ctx, c.new, table)
	switch err := cmp.Or(oldErr, newErr); {
	case err != nil:
		c.settle(table, compare.Inconclusive, "its log cannot be read: %v", err)
	case old == nil && candidate == nil:
	case old == nil || candidate == nil:
		c.settle(table, compare.Different, "only the %s Spark committed to it", sideName(old != nil))
	case old.obstacle != "" || candidate.obstacle != "":
		c.settle(table, compare.Inconclusive, "its rows are not compared, since %s", cmp.Or(old.obstacle, candidate.obstacle))
	case old.definition != candidate.definition:
		c.settle(table, compare.Different, "its definition is %s on the old Spark, %s on the new", orUnchanged(old.definition), orUnchanged(candidate.definition))
	default:
		c.planFolder(table, c.old.snapshot(old, candidate), c.new.snapshot(candidate, old))
	}
}

// snapshot lists the files of this run's version of a table that the other's lacks.
// A commit deletes no file, so those that only the other removed are still in production.
func (o *outcome) snapshot(own, other *tableChange) (source compare.Source) {
	add := func(name, partition string) {
		name = cmp.Or(o.written[name].name, name)
		source.Files = append(source.Files, compare.File{Path: shown(name), Base: shown(parentOf(name)), Partition: partition})
	}
	for _, name := range sortedKeys(own.added) {
		add(name, own.added[name])
	}
	for _, name := range sortedKeys(other.removed) {
		if _, alsoRemoved := own.removed[name]; !alsoRemoved {
			add(name, other.removed[name])
		}
	}
	return source
}

// changeOf returns nil if the run did not commit to the table.
func (c *comparison) changeOf(ctx context.Context, o *outcome, table string) (change *tableChange, err error) {
	if change = o.journal.iceberg[table]; change != nil {
		return change, nil
	}
	for _, name := range sortedKeys(o.written) {
		if version, isJSON := strings.CutSuffix(strings.TrimPrefix(name, table+deltaLog), ".json"); isJSON && strings.Trim(version, "0123456789") == "" {
			commit, err := c.read(ctx, o.written[name].name)
			if change == nil {
				change = newTableChange()
			}
			if err == nil {
				err = change.readDeltaCommit(commit, table)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path.Base(name), err)
			}
		}
	}
	return change, nil
}

// deltaFile is an add or a remove action of Delta's protocol.
type deltaFile struct {
	Path           string
	DeletionVector any
}

func (t *tableChange) readDeltaCommit(commit []byte, table string) error {
	for actions := json.NewDecoder(bytes.NewReader(commit)); actions.More(); {
		var action struct {
			Add, Remove *deltaFile
			MetaData    *struct {
				SchemaString     string
				PartitionColumns []string
				Configuration    map[string]string
			}
		}
		if err := actions.Decode(&action); err != nil {
			return err
		}
		if table := action.MetaData; table != nil {
			t.definition = fmt.Sprintf("%s partitioned by %s", table.SchemaString, table.PartitionColumns)
			if mode := table.Configuration["delta.columnMapping.mode"]; mode != "" && mode != "none" {
				t.obstacle = "it maps column names"
			}
		}
		file := cmp.Or(action.Add, action.Remove)
		if file == nil {
			continue
		}
		relative, err := url.PathUnescape(file.Path)
		if err != nil {
			return err
		}
		name := table + "/" + relative
		partition := partitionOf(name, table)
		switch {
		case file.DeletionVector != nil:
			t.obstacle = "it has deletion vectors"
		case strings.Contains(file.Path, ":/") || partition == "" && strings.Contains(relative, "/"):
			t.obstacle = "its files do not lie in partition folders"
		case action.Add == nil:
			t.remove(name, partition)
		default:
			if _, isRestored := t.removed[name]; isRestored {
				delete(t.removed, name)
			} else {
				t.added[name] = partition
			}
		}
	}
	return nil
}
