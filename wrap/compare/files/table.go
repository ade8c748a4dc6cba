package files

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// tableIn returns the table format of a folder with these entries, if it has one.
// Such a folder holds files that are deleted or not yet committed, so it is never read as plain files.
func (s *Set) tableIn(entries []Entry) (Format, error) {
	for _, entry := range entries {
		switch name := entry.Name(); {
		case !entry.IsDir:
		case name == "_delta_log":
			return Delta, nil
		case name == ".hoodie":
			return Hudi, nil
		case name == "metadata":
			inner, err := s.FS.List(entry.Path)
			if err != nil || slices.ContainsFunc(inner, func(e Entry) bool { return strings.Contains(e.Name(), ".metadata.json") }) {
				return Iceberg, err
			}
		}
	}
	return "", nil
}

// refuseInsideTable refuses the data folder, or a partition folder, of a table.
func (s *Set) refuseInsideTable(dir string) error {
	inner := dir
	if _, isLocal := s.FS.(Local); isLocal {
		inner, _ = filepath.Abs(dir)
		inner, _ = filepath.EvalSymlinks(inner)
	}
	for name := (Entry{Path: inner}).Name(); name == "data" || strings.Contains(name, "="); name = (Entry{Path: inner}).Name() {
		inner = strings.TrimSuffix(strings.TrimSuffix(inner, name), "/")
		var markers []Entry
		for _, marker := range []string{"_delta_log", ".hoodie", "metadata"} {
			if entry, err := s.FS.Stat(inner + "/" + marker); err == nil {
				markers = append(markers, entry)
			}
		}
		if table, _ := s.tableIn(markers); table != "" {
			return fmt.Errorf("%s is part of the %s table %s, whose log says which files count; name the table", dir, table, inner)
		}
	}
	return nil
}

// keepCommitted drops the files below dir that a streaming sink's log does not list, as Spark does.
// The log holds absolute paths, so files go by their unique names and the folder may have been moved.
func (s *Set) keepCommitted(dir, log string) error {
	batches, err := s.FS.List(log)
	if err != nil {
		return err
	}
	committed := map[string]bool{}
	for _, batch := range batches {
		if !isHidden(batch.Name()) && !strings.HasSuffix(batch.Name(), ".tmp") {
			if err := s.readSinkLog(batch.Path, committed); err != nil {
				return Blame(batch.Path, err)
			}
		}
	}
	s.Files = slices.DeleteFunc(s.Files, func(f File) bool {
		return (dir == "." || strings.HasPrefix(f.Path, dir+"/")) && !committed[f.Name()]
	})
	for _, file := range s.Files {
		delete(committed, file.Name())
	}
	for name := range committed {
		return fmt.Errorf("%s lists %s, which is missing", log, name)
	}
	return nil
}

func (s *Set) readSinkLog(path string, committed map[string]bool) error {
	file, err := s.FS.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Scan() // the version
	for lines.Scan() {
		var entry struct{ Path string }
		if err := json.Unmarshal(lines.Bytes(), &entry); err != nil {
			return err
		}
		name, err := url.PathUnescape(Entry{Path: entry.Path}.Name())
		if err != nil {
			return err
		}
		committed[name] = true
	}
	return lines.Err()
}
