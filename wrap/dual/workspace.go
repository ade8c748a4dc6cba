package dual

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"sparklift/internal/process"
)

const (
	stagingPrefix = "sparklift-"
	idTimeLayout  = "20060102-150405"
	leaseSuffix   = ".lease"
)

// workspace is what a run holds only while it lasts: a private local folder, and a staging folder.
//
// Its lease is a locked file that names the staging folder. Every process of the run holds the lock, so a lease that
// can be locked is that of a run which crashed, and whose leavings may go.
type workspace struct {
	id, dir string
	staging string
	lease   *os.File
}

func newRunID(now time.Time) string {
	return now.UTC().Format(idTimeLayout) + "-" + strings.ToLower(rand.Text()[:8])
}

func isRunID(id string) bool {
	if len(id) != len(idTimeLayout)+9 {
		return false
	}
	_, err := time.Parse(idTimeLayout+"-", id[:len(idTimeLayout)+1])
	return err == nil && strings.Trim(id[len(idTimeLayout)+1:], "abcdefghijklmnopqrstuvwxyz234567") == ""
}

func workDir(stateDir string) string { return filepath.Join(stateDir, "work") }

func openWorkspace(stateDir, id string) (*workspace, error) {
	w := &workspace{id: id, dir: filepath.Join(workDir(stateDir), id)}
	if err := os.MkdirAll(workDir(stateDir), 0o700); err != nil {
		return nil, err
	}
	// It gets its name only once it is locked.
	lease, err := os.CreateTemp(workDir(stateDir), "new-")
	if err != nil {
		return nil, err
	}
	w.lease = lease
	if err := errors.Join(process.TryLock(lease), os.Rename(lease.Name(), w.dir+leaseSuffix), os.Mkdir(w.dir, 0o700)); err != nil {
		return nil, errors.Join(err, lease.Close())
	}
	return w, nil
}

// stageUnder chooses the run's staging folder, and notes it before anything is written there.
func (w *workspace) stageUnder(base string) error {
	w.staging = base + "/" + stagingPrefix + w.id
	if _, err := fmt.Fprintln(w.lease, w.staging); err != nil {
		return err
	}
	if path, isLocal := strings.CutPrefix(w.staging, localScheme); isLocal {
		return os.MkdirAll(path, 0o700)
	}
	return nil
}

// discard removes the run's folders. The lease stays if that fails, so that a later run tries again.
func (w *workspace) discard(ctx context.Context, files *storage) error {
	if w.staging != "" {
		if err := files.removeStaging(ctx, w.staging, w.id); err != nil {
			return errors.Join(err, os.RemoveAll(w.dir))
		}
	}
	if err := os.RemoveAll(w.dir); err != nil {
		return err
	}
	return os.Remove(w.dir + leaseSuffix)
}

// sweep discards the workspaces of crashed runs whose staging is local, or under reachable.
func sweep(ctx context.Context, stateDir, reachable string, files *storage) {
	entries, _ := os.ReadDir(workDir(stateDir)) // what cannot be swept now is left for the next run
	for _, entry := range entries {
		id, isLease := strings.CutSuffix(entry.Name(), leaseSuffix)
		if !isLease || !isRunID(id) {
			continue
		}
		w := &workspace{id: id, dir: filepath.Join(workDir(stateDir), id)}
		lease, err := os.Open(w.dir + leaseSuffix)
		if err != nil {
			continue
		}
		if process.TryLock(lease) == nil {
			note, err := os.ReadFile(lease.Name())
			if line, isWhole := strings.CutSuffix(string(note), "\n"); isWhole {
				w.staging = line
			}
			if err == nil && (w.staging == "" || strings.HasPrefix(w.staging, localScheme) || parentOf(w.staging) == reachable) {
				_ = w.discard(ctx, files)
			}
		}
		_ = lease.Close()
	}
}
