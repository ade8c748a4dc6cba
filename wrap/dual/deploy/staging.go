package deploy

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"

	"sparklift/internal/dfs"
	"sparklift/wrap/dual/journal"
	"sparklift/wrap/dual/storage"
)

// These stand in staging for the :// and the colon of a name.
const authorityMark, portMark = "/on-", "~"

// StagingBase returns the name of the folder under which runs stage.
func StagingBase(staging, stateDir string) (string, error) {
	staging = cmp.Or(staging, filepath.Join(stateDir, "staging"))
	local, isLocal := dfs.LocalPath(staging)
	if isLocal && filepath.IsAbs(local) {
		return storage.LocalScheme + path.Clean(local), nil
	}
	if isLocal {
		return "", errors.New("[dual] staging is neither a folder nor a URL such as hdfs:///tmp/sparklift")
	}
	if dfs.ParsePath(staging).HasPassword() {
		return "", errors.New("[dual] staging holds a password; give credentials as the job's settings")
	}
	return strings.TrimRight(staging, "/"), nil
}

func (w *Workspace) stagingOf(run string) string { return w.Staging + "/" + run }

// filesOf holds what a run wrote. Staging.java lays the folder out.
func (w *Workspace) filesOf(run string) string { return w.stagingOf(run) + "/files" }

// placeOf returns where in that folder a name is staged, and nameAt is its inverse.
func placeOf(name string) string {
	scheme, rest, _ := strings.Cut(name, "://")
	authority, path, _ := strings.Cut(rest, "/")
	return scheme + authorityMark + strings.ReplaceAll(authority, ":", portMark) + "/" + path
}

func nameAt(place string) string {
	scheme, rest, _ := strings.Cut(place, authorityMark)
	authority, path, _ := strings.Cut(rest, "/")
	return scheme + "://" + strings.ReplaceAll(authority, portMark, ":") + "/" + path
}

// StagedFiles returns what a run wrote, by the names that the job gave.
func (w *Workspace) StagedFiles(ctx context.Context, run string, files *storage.Client) (map[string]storage.File, error) {
	folder, found := w.filesOf(run), storage.Listing{}
	err := files.Walk(ctx, folder, found)
	written := map[string]storage.File{}
	for name, file := range found {
		written[nameAt(strings.TrimPrefix(name, folder+"/"))] = storage.File{Name: name, Entry: file}
	}
	return written, err
}

// Substitute has a run read other content at local paths, until withdraw is called. Only staging on this machine's disk can.
func (w *Workspace) Substitute(run string, contents map[string][]byte) (withdraw func() error, err error) {
	folder, isLocal := strings.CutPrefix(w.filesOf(run), storage.LocalScheme)
	var staged []string
	for real, content := range contents {
		if name := folder + "/" + placeOf(storage.LocalScheme+real); isLocal {
			staged = append(staged, name)
			err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, content, 0o600))
		}
	}
	return func() (err error) {
		for _, name := range staged {
			err = errors.Join(err, os.RemoveAll(name))
		}
		return err
	}, err
}

// ReadExecutorJournals adds the events that a run's executors copied to staging.
func (w *Workspace) ReadExecutorJournals(ctx context.Context, run string, files *storage.Client, into *journal.Journal) error {
	return forEachPiece(ctx, files, w.stagingOf(run)+"/journals", into.Read)
}
