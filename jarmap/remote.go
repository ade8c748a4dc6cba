package jarmap

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"sparklift/internal/cache"
	"sparklift/internal/redact"
)

// Remote looks up and fetches jars that are not on this machine, and remembers what it saw.
type Remote struct {
	// Hadoop runs the installation's own `hadoop fs`. It is nil if there is no installation.
	Hadoop func(ctx context.Context, args ...string) (stdout, stderr string, err error)
	// Scope stands for what gives a URL its meaning, such as the default file system.
	Scope string
	Cache cache.Dir
	// Refresh ignores what is remembered.
	Refresh bool

	seen       map[string]listing
	usedMemory bool
}

// memory is how long a listing is believed, unless it would stop a job.
const memory = 24 * time.Hour

// listed is a file that exists. It leaves out the URL's host and query, which may hold secrets.
type listed struct {
	Path string
	// Stamp changes with the content.
	Stamp string
}

type listing struct {
	Files []listed
	At    time.Time
	err   error
}

// Retry runs work again with nothing remembered, if it failed on what was.
func (r *Remote) Retry(work func() error) error {
	err := work()
	if err != nil && r.usedMemory && !r.Refresh {
		r.Refresh, r.seen = true, nil
		return work()
	}
	return err
}

func (r *Remote) key(kind string, l location, more ...string) string {
	return cache.Key(kind, r.Scope, l.withoutAlias(), more)
}

func (r *Remote) recall(l location) bool {
	if _, known := r.seen[l.withoutAlias()]; known {
		return true
	}
	var kept listing
	data, found := r.Cache.Get(r.key("listing", l))
	if r.Refresh || !found || json.Unmarshal(data, &kept) != nil || time.Since(kept.At) > memory {
		return false
	}
	r.seen[l.withoutAlias()], r.usedMemory = kept, true
	return true
}

// lookUp lists the remote ones among names, all with one start of Hadoop's client.
func (r *Remote) lookUp(ctx context.Context, names []location) {
	if r.seen == nil {
		r.seen = map[string]listing{}
	}
	isSettled := func(l location) bool { return !l.isRemote() || r.recall(l) }
	if names = slices.DeleteFunc(slices.Clone(names), isSettled); len(names) > 0 {
		defer r.Cache.Lock(ctx, r.key("listing", names[0]))()
		r.ask(ctx, slices.DeleteFunc(names, isSettled))
	}
}

func (r *Remote) ask(ctx context.Context, names []location) {
	var forHadoop []location
	for _, l := range names {
		if l.isWeb() {
			files, err := headURL(ctx, l)
			r.remember(l, files, err)
		} else {
			forHadoop = append(forHadoop, l)
		}
	}
	// One file system's failure must not be taken for another's.
	for len(forHadoop) > 0 {
		prefix := forHadoop[0].prefix
		batch := slices.DeleteFunc(slices.Clone(forHadoop), func(l location) bool { return l.prefix != prefix })
		forHadoop = slices.DeleteFunc(forHadoop, func(l location) bool { return l.prefix == prefix })
		files, err := r.listWithHadoop(ctx, batch)
		for _, l := range batch {
			r.remember(l, slices.DeleteFunc(slices.Clone(files), func(file listed) bool { return !l.names(file.Path) }), err)
		}
	}
}

func (r *Remote) remember(l location, files []listed, err error) {
	kept := listing{Files: files, At: time.Now()}
	if err != nil {
		kept.err = errors.New(redact.Text(fmt.Sprintf("cannot look up jars in %s: %v", l.prefix+path.Dir(l.path), err)))
	} else if data, err := json.Marshal(kept); err == nil {
		r.Cache.Put(r.key("listing", l), data)
	}
	r.seen[l.withoutAlias()] = kept
}

func (r *Remote) list(ctx context.Context, l location) ([]listed, error) {
	r.lookUp(ctx, []location{l})
	return r.seen[l.withoutAlias()].Files, r.seen[l.withoutAlias()].err
}

// listAfresh is for a pattern that a job names: a jar that was added since must not be left out.
func (r *Remote) listAfresh(ctx context.Context, l location) ([]listed, error) {
	r.lookUp(ctx, nil)
	r.ask(ctx, []location{l})
	return r.list(ctx, l)
}

// File is a jar's content on this machine, or why there is none.
type File struct {
	Path string
	Err  error
}

// Files returns the jars as files on this machine, fetching the remote ones into the cache.
func (m *Mapper) Files(ctx context.Context, jars []string) []File {
	files, locations := make([]File, len(jars)), make([]location, len(jars))
	for i, jar := range jars {
		locations[i] = parseLocation(jar)
	}
	r := m.Remote
	r.lookUp(ctx, locations)
	wanted := map[string]location{} // by the key of the copy
	for i, l := range locations {
		found, err := m.list(ctx, l)
		switch {
		case err != nil:
			files[i].Err = err
		case len(found) != 1:
			files[i].Err = os.ErrNotExist
		case !l.isRemote():
			files[i].Path = l.file()
		default:
			key := r.key("jar", l, found[0].Stamp)
			files[i].Path = r.Cache.Path(key)
			if _, err := os.Stat(files[i].Path); err != nil || r.Refresh {
				wanted[key] = l
			} else {
				r.usedMemory = true
			}
		}
	}
	if err := r.fetch(ctx, wanted); err != nil {
		for i := range files {
			if _, missing := os.Stat(files[i].Path); missing != nil && files[i].Err == nil {
				files[i].Err = errors.New(redact.Text("cannot fetch it: " + err.Error()))
			}
		}
	}
	return files
}

// fetch copies jars to the cache's entries of the given keys.
func (r *Remote) fetch(ctx context.Context, wanted map[string]location) error {
	if len(wanted) == 0 {
		return nil
	}
	if err := r.Cache.Make(); err != nil {
		return err
	}
	defer r.Cache.Lock(ctx, "fetch")()
	var errs []error
	for len(wanted) > 0 {
		// Hadoop copies many files at once into one folder, so a round takes one of each name.
		round := map[string]string{}
		var sources []location
		for key, l := range wanted {
			if _, err := os.Stat(r.Cache.Path(key)); err == nil && !r.Refresh {
				delete(wanted, key)
			} else if name := path.Base(l.path); round[name] == "" {
				round[name], sources = key, append(sources, l)
				delete(wanted, key)
			}
		}
		errs = append(errs, r.fetchRound(ctx, sources, round))
	}
	return errors.Join(errs...)
}

func (r *Remote) fetchRound(ctx context.Context, sources []location, keys map[string]string) error {
	dir, err := os.MkdirTemp(string(r.Cache), "fetching-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	var (
		errs      []error
		forHadoop []location
	)
	for _, l := range sources {
		if l.isWeb() {
			errs = append(errs, getURL(ctx, l, filepath.Join(dir, path.Base(l.path))))
		} else {
			forHadoop = append(forHadoop, l)
		}
	}
	// After a failure, a file may be there in part.
	if err := errors.Join(append(errs, r.getWithHadoop(ctx, forHadoop, dir))...); err != nil {
		return err
	}
	for name, key := range keys {
		errs = append(errs, os.Rename(filepath.Join(dir, name), r.Cache.Path(key)))
	}
	return errors.Join(errs...)
}
