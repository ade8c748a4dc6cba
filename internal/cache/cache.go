// Package cache keeps results that can be worked out again, for many processes at once.
// A cache that is missing, damaged or not writable costs time and nothing else.
package cache

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
	"github.com/zeebo/xxh3"
)

// Dir is a folder of entries. The empty one keeps nothing.
type Dir string

const (
	// unusedLife is how long an entry outlasts its last use.
	unusedLife = 35 * 24 * time.Hour
	// patience is how long a process waits for another's result before it works that out itself.
	patience = 2 * time.Minute
)

// ErrDoNotKeep is returned by a computation whose result is good for this once.
var ErrDoNotKeep = errors.New("the result is not to be kept")

// Key names an entry by all that its content depends on.
func Key(kind string, parts ...any) string {
	text, err := json.Marshal(parts)
	if err != nil {
		panic(err)
	}
	return fmt.Sprintf("%s-%x", kind, xxh3.Hash128(text).Bytes())
}

// Build tells this binary from others, for the keys of entries that depend on its logic.
var Build = sync.OnceValue(func() string {
	path, _ := os.Executable() // without it, Stat fails
	info, err := os.Stat(path)
	if err != nil {
		return time.Now().String()
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
})

// Path returns where an entry is kept.
func (d Dir) Path(key string) string { return filepath.Join(string(d), key) }

// Get returns an entry.
func (d Dir) Get(key string) (data []byte, found bool) { return d.get(key, os.ReadFile) }

// Map is Get without a copy, for a large entry. Its bytes cannot be changed, and last as long as the process.
func (d Dir) Map(key string) (data []byte, found bool) { return d.get(key, mapFile) }

// mapFile relies on Put, which replaces a file and never writes into one.
func mapFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return syscall.Mmap(int(file.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_PRIVATE)
}

func (d Dir) get(key string, read func(path string) ([]byte, error)) (data []byte, found bool) {
	if d == "" {
		return nil, false
	}
	data, err := read(d.Path(key))
	if err != nil || len(data) < crc32.Size || binary.BigEndian.Uint32(data) != crc32.ChecksumIEEE(data[crc32.Size:]) {
		return nil, false
	}
	d.Touch(key)
	return data[crc32.Size:], true
}

// Touch records a use of an entry.
func (d Dir) Touch(key string) { _ = os.Chtimes(d.Path(key), time.Time{}, time.Now()) }

// Put stores an entry whole or not at all.
func (d Dir) Put(key string, data []byte) {
	if d.Make() == nil {
		_ = renameio.WriteFile(d.Path(key), append(binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(data)), data...), 0o600)
		d.prune()
	}
}

// Make creates the folder, for its owner alone.
func (d Dir) Make() error { return os.MkdirAll(string(d), 0o700) }

// Bytes returns an entry, or stores what compute gives. Of several processes that miss at once, one computes.
func (d Dir) Bytes(ctx context.Context, key string, compute func() ([]byte, error)) ([]byte, error) {
	if data, found := d.Get(key); found {
		return data, nil
	}
	defer d.Lock(ctx, key)()
	if data, found := d.Get(key); found {
		return data, nil
	}
	data, err := compute()
	if errors.Is(err, ErrDoNotKeep) {
		return data, nil
	} else if err == nil {
		d.Put(key, data)
	}
	return data, err
}

// Value is Bytes for what JSON can hold.
func Value[T any](ctx context.Context, d Dir, key string, compute func() (T, error)) (value T, err error) {
	data, err := d.Bytes(ctx, key, func() ([]byte, error) {
		computed, err := compute()
		data, unfit := json.Marshal(computed)
		return data, cmp.Or(unfit, err)
	})
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	return value, err
}

// Lock waits for other processes that work on an entry. It only saves work, so it gives up in the end.
func (d Dir) Lock(ctx context.Context, key string) (unlock func()) {
	if d.Make() != nil {
		return func() {}
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	lock := flock.New(d.Path(key + ".lock"))
	_, _ = lock.TryLockContext(ctx, 20*time.Millisecond)
	return func() {
		_ = os.Remove(lock.Path())
		_ = lock.Close()
	}
}

// prune removes unused entries, at most once a day.
func (d Dir) prune() {
	const stamp = "pruned"
	if info, err := os.Stat(d.Path(stamp)); err == nil && time.Since(info.ModTime()) < 24*time.Hour {
		return
	}
	_ = os.WriteFile(d.Path(stamp), nil, 0o600)
	_ = filepath.WalkDir(string(d), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > unusedLife {
				_ = os.Remove(path)
			}
		}
		return nil
	})
}
