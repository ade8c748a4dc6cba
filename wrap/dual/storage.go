package dual

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// entry is what tells one version of a file from the next.
type entry struct {
	// size is -1 for a folder.
	size, modifiedMillis int64
}

func (e entry) isFolder() bool { return e.size < 0 }

// listing maps names to entries.
type listing map[string]entry

// storage reaches files by their names: local ones itself, and others through a JVM with the job's Hadoop settings.
// What does not exist gives an empty answer, not an error.
type storage struct {
	// start launches that JVM, which happens at most once.
	start func(context.Context) (*storageTool, error)
	tool  *storageTool
}

// storageTool is a running Storage.java.
type storageTool struct {
	requests io.WriteCloser
	answers  *bufio.Reader
	stop     func()
}

func (s *storage) close() {
	if s.tool != nil {
		s.tool.stop()
		s.tool = nil
	}
}

func (s *storage) ask(ctx context.Context, command, name string) (answers [][]string, err error) {
	if s.tool == nil {
		if s.tool, err = s.start(ctx); err != nil {
			return nil, fmt.Errorf("cannot reach %s: %w", name, err)
		}
	}
	defer context.AfterFunc(ctx, s.tool.stop)()
	_, err = fmt.Fprintln(s.tool.requests, command, url.QueryEscape(name))
	for err == nil {
		var line string
		line, err = s.tool.answers.ReadString('\n')
		switch answer := fieldsOf(line); {
		case answer[0] != "sparklift":
		case answer[1] == "done":
			return answers, nil
		case answer[1] == "failed":
			return nil, fmt.Errorf("cannot %s %s: %s", command, name, answer[2])
		default:
			answers = append(answers, answer[1:])
		}
	}
	s.close()
	return nil, fmt.Errorf("cannot %s %s: %w", command, name, errors.Join(context.Cause(ctx), errors.New("the Hadoop client ended")))
}

func (s *storage) askEntries(ctx context.Context, command, name string) (listing, error) {
	answers, err := s.ask(ctx, command, name)
	entries := listing{}
	for _, answer := range answers {
		entries[answer[1]] = entry{number(answer[2]), number(answer[3])}
	}
	return entries, err
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func (s *storage) stat(ctx context.Context, name string) (found entry, exists bool, err error) {
	path, isLocal := strings.CutPrefix(name, localScheme)
	if !isLocal {
		entries, err := s.askEntries(ctx, "stat", name)
		for _, found := range entries {
			return found, true, nil
		}
		return found, false, err
	}
	switch info, err := os.Stat(filepath.Join("/", path)); {
	case isMissing(err):
		return found, false, nil
	case err != nil:
		return found, false, err
	case info.IsDir():
		return entry{size: -1}, true, nil
	default:
		return entry{info.Size(), info.ModTime().UnixMilli()}, true, nil
	}
}

// list returns what a folder holds, or a file itself.
func (s *storage) list(ctx context.Context, name string) (listing, error) {
	path, isLocal := strings.CutPrefix(name, localScheme)
	if !isLocal {
		return s.askEntries(ctx, "list", name)
	}
	names := []string{name}
	if children, err := os.ReadDir(filepath.Join("/", path)); err == nil {
		names = nil
		for _, child := range children {
			names = append(names, name+"/"+child.Name())
		}
	} else if !isMissing(err) {
		return nil, err
	}
	entries := listing{}
	for _, name := range names {
		if found, exists, err := s.stat(ctx, name); err != nil {
			return nil, err
		} else if exists {
			entries[name] = found
		}
	}
	return entries, ctx.Err()
}

// walk adds the files at and beneath a name to files.
func (s *storage) walk(ctx context.Context, name string, files listing) error {
	entries, err := s.list(ctx, name)
	for child, found := range entries {
		if !found.isFolder() {
			files[child] = found
		} else if err := s.walk(ctx, child, files); err != nil {
			return err
		}
	}
	return err
}

// fetch returns the path of a file, or of a local copy that lasts as long as the run.
func (s *storage) fetch(ctx context.Context, name string) (string, error) {
	if path, isLocal := strings.CutPrefix(name, localScheme); isLocal {
		return path, nil
	}
	answers, err := s.ask(ctx, "fetch", name)
	if err != nil {
		return "", err
	} else if len(answers) == 0 {
		return "", fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	return answers[0][1], nil
}

// removeStaging is the only way in which this package deletes through a name. It follows no link.
func (s *storage) removeStaging(ctx context.Context, name, runID string) error {
	if !isRunID(runID) || !strings.HasSuffix(name, "/"+stagingPrefix+runID) {
		return fmt.Errorf("%s is not the staging folder of run %s", name, runID)
	}
	if path, isLocal := strings.CutPrefix(name, localScheme); isLocal {
		return os.RemoveAll(path)
	}
	_, err := s.ask(ctx, "remove", name)
	return err
}
