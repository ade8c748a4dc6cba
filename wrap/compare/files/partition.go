package files

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sparklift/wrap/compare/data"
)

// FolderSuffix ends the name of a partition column that the files store as well.
const FolderSuffix = " (folder)"

// PartitionValue is what a name=value folder says.
type PartitionValue struct {
	Name, Value string
	Null        bool
}

// Append appends the value as one of type t.
func (p PartitionValue) Append(dst []byte, t data.Type) []byte {
	if p.Null {
		return data.AppendNull(dst)
	}
	return data.AppendText(dst, []byte(p.Value), t)
}

// TooManyPartitions is the error for a table that is past the limit.
func TooManyPartitions(name string, limit int) error {
	return fmt.Errorf("%s has more than %d partitions, so it was not read; raise --max-partitions if the cluster can bear it", name, limit)
}

func partitionOf(folders []string) (partition []PartitionValue) {
	for _, folder := range folders {
		if name, value, isPartition := strings.Cut(folder, "="); isPartition {
			partition = append(partition, PartitionValue{unescape(name), unescape(value), value == "__HIVE_DEFAULT_PARTITION__"})
		}
	}
	return partition
}

// Base returns the folder above a file's partition folders, if it lies directly in them.
func Base(path string, partition []PartitionValue) (string, bool) {
	names := strings.Split(path, "/")
	depth := max(0, len(names)-1-len(partition))
	return strings.Join(names[:depth], "/"), len(partition) > 0 && slices.Equal(partitionOf(names[depth:len(names)-1]), partition)
}

// unescape undoes Hive's %XX, and like Hive keeps a % that starts none.
func unescape(text string) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '%' && i+2 < len(text) {
			if code, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				out.WriteByte(byte(code))
				i += 2
				continue
			}
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

// PartitionColumns returns the names in the partition folders.
func (s *Set) PartitionColumns() (names []string) {
	for _, p := range s.Files[0].Partition {
		names = append(names, p.Name)
	}
	return names
}

// WithPartitions adds the partition columns to the files' own. As in Spark, a folder's value hides a column of its name.
func (s *Set) WithPartitions(t data.Type) data.Type {
	names := s.PartitionColumns()
	own := slices.DeleteFunc(slices.Clone(t.Fields), func(f data.Field) bool { return slices.Contains(names, f.Name) })
	return data.Type{Kind: data.Struct, Fields: append(own, data.StructOf(data.Scalar("text"), names...).Fields...)}
}

// Unhide renames the partition columns that both sides' files store as well, so that the stored values are compared too:
// whoever reads one folder gets those. stored gives the columns in a side's files.
func Unhide(sets [2]*Set, stored func(side int) (data.Type, error)) error {
	if slices.ContainsFunc(sets[:], func(s *Set) bool { return s == nil || len(s.Files) == 0 }) {
		return nil
	}
	hidden := slices.Concat(sets[0].PartitionColumns(), sets[1].PartitionColumns())
	for side := 0; side < len(sets) && len(hidden) > 0; side++ {
		t, err := stored(side)
		if err != nil {
			return err
		}
		names, folders := t.Names(), sets[side].PartitionColumns()
		hidden = slices.DeleteFunc(hidden, func(name string) bool { return !slices.Contains(names, name) || !slices.Contains(folders, name) })
	}
	for _, set := range sets {
		for _, file := range set.Files {
			for i, value := range file.Partition {
				if slices.Contains(hidden, value.Name) {
					file.Partition[i].Name += FolderSuffix
				}
			}
		}
	}
	return nil
}
