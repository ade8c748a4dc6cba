// Package storage names files as the agent does, and reaches them on any file system.
package storage

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"sparklift/internal/dfs"
)

// What Hadoop's client answers with.
type (
	Entry   = dfs.Entry
	Listing = dfs.Listing
)

// Client reaches files by their names: local ones itself, and others through Hadoop's client with the job's settings.
// What does not exist gives an empty answer, not an error.
type Client struct{ dfs.Hadoop }

// IsMissing reports whether an error means that a local file does not exist.
func IsMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Stat looks at one file or folder.
func (s *Client) Stat(ctx context.Context, name string) (found Entry, exists bool, err error) {
	path, isLocal := strings.CutPrefix(name, LocalScheme)
	if !isLocal {
		return s.Hadoop.Stat(ctx, name)
	}
	switch info, err := os.Stat(filepath.Join("/", path)); {
	case IsMissing(err):
		return found, false, nil
	case err != nil:
		return found, false, err
	case info.IsDir():
		return Entry{Size: -1}, true, nil
	default:
		return Entry{Size: info.Size(), ModifiedMillis: info.ModTime().UnixMilli()}, true, nil
	}
}

// List returns what a folder holds, or a file itself.
func (s *Client) List(ctx context.Context, name string) (Listing, error) {
	path, isLocal := strings.CutPrefix(name, LocalScheme)
	if !isLocal {
		return s.Hadoop.List(ctx, name)
	}
	names := []string{name}
	if children, err := os.ReadDir(filepath.Join("/", path)); err == nil {
		names = nil
		for _, child := range children {
			names = append(names, name+"/"+child.Name())
		}
	} else if !IsMissing(err) {
		return nil, err
	}
	entries := Listing{}
	for _, name := range names {
		if found, exists, err := s.Stat(ctx, name); err != nil {
			return nil, err
		} else if exists {
			entries[name] = found
		}
	}
	return entries, ctx.Err()
}

// Walk adds the files at and beneath a name to files.
func (s *Client) Walk(ctx context.Context, name string, files Listing) error {
	entries, err := s.List(ctx, name)
	for child, found := range entries {
		if !found.IsFolder() {
			files[child] = found
		} else if err := s.Walk(ctx, child, files); err != nil {
			return err
		}
	}
	return err
}

// Fetch returns the path of a file, or of a local copy that lasts as long as the run.
func (s *Client) Fetch(ctx context.Context, name string) (string, error) {
	if path, isLocal := strings.CutPrefix(name, LocalScheme); isLocal {
		return path, nil
	}
	return s.Hadoop.Fetch(ctx, name)
}

// Remove deletes a folder with all that it holds. It follows no link.
func (s *Client) Remove(ctx context.Context, name string) error {
	if path, isLocal := strings.CutPrefix(name, LocalScheme); isLocal {
		return os.RemoveAll(path)
	}
	return s.Hadoop.Remove(ctx, name)
}

// MakeFolder makes a folder for its owner alone.
func (s *Client) MakeFolder(ctx context.Context, name string) error {
	if path, isLocal := strings.CutPrefix(name, LocalScheme); isLocal {
		return os.MkdirAll(path, 0o700)
	}
	return s.Hadoop.MakeFolder(ctx, name)
}

// Copy copies a folder, if it exists, to a name that is free and on the same kind of storage.
func (s *Client) Copy(ctx context.Context, from, to string) error {
	path, isLocal := strings.CutPrefix(from, LocalScheme)
	if !isLocal {
		return s.Hadoop.Copy(ctx, from, to)
	}
	if _, err := os.Stat(path); IsMissing(err) {
		return nil
	}
	if err := s.MakeFolder(ctx, to); err != nil {
		return err
	}
	return os.CopyFS(Display(to), os.DirFS(path))
}

// Qualify spells a remote name as the agent will, with the authority that hdfs:/// leaves out.
func (s *Client) Qualify(ctx context.Context, name string) (string, error) {
	if strings.HasPrefix(name, LocalScheme) {
		return name, nil
	}
	return s.Hadoop.Qualify(ctx, name)
}

// WalkAll returns the files at and beneath the names. A name that is a link to no file is listed as itself.
func (s *Client) WalkAll(ctx context.Context, names Set) (Listing, error) {
	files := linksAmong(names)
	for _, name := range SortedKeys(names) {
		if !names.Covers(Parent(name)) {
			if err := s.Walk(ctx, name, files); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

// Read returns a file's content.
func (s *Client) Read(ctx context.Context, name string) ([]byte, error) {
	path, err := s.Fetch(ctx, name)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// ClockSlack allows for file systems whose clocks run apart from ours, or count in seconds.
const ClockSlack = 2 * time.Second

// File is a file where it really lies.
type File struct {
	Name string
	Entry
}

// linksAmong returns those of the names that are symbolic links on this machine. A walk sees only what they lead to.
func linksAmong(names Set) Listing {
	links := Listing{}
	for name := range names {
		if path, isLocal := strings.CutPrefix(name, LocalScheme); isLocal {
			if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
				links[name] = Entry{Size: info.Size(), ModifiedMillis: info.ModTime().UnixMilli()}
			}
		}
	}
	return links
}
