package hook

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sparklift/internal/cache"
	"sparklift/internal/project"
	"sparklift/internal/source"
)

// maxDrift is how many files may differ from the cached index before it is brought up to date.
const maxDrift = 100

// indexes returns what leads to the files of HEAD, and of both sides of the changes.
// That of an earlier commit serves too, with the files that have changed since in the place of its own.
func (g Gate) indexes(ctx context.Context, changes []change, blobs *blobReader) []project.Index {
	changed := g.indexOf(versionsOf(changes), blobs)
	head, err := blobs.resolve("HEAD")
	if err != nil { // the first commit
		return []project.Index{changed}
	}
	store, key := indexCache(), cache.Key("index", cache.Build(), g.Root)
	entry, _ := store.Map(key)
	commit, data, found := bytes.Cut(entry, []byte("\n"))
	index := project.Index{Stored: data}
	if found && string(commit) == head {
		return []project.Index{index, changed}
	}
	drift, outdated, usable := g.versionsSince(ctx, string(commit), head)
	switch {
	case !usable:
		index = g.indexOfHead(ctx, blobs)
	case len(drift) <= maxDrift:
		return []project.Index{index.Without(outdated), g.indexOf(drift, blobs), changed}
	default:
		index = index.Without(outdated).Merge(g.indexOf(drift, blobs))
	}
	if ctx.Err() == nil {
		store.Put(key, slices.Concat([]byte(head+"\n"), index.Stored))
	}
	return []project.Index{index, changed}
}

func indexCache() cache.Dir {
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return cache.Dir(filepath.Join(dir, "sparklift"))
}

// versionsSince returns the files of head that an earlier commit has otherwise, and that commit's paths which head
// has otherwise, if git still has the commit.
func (g Gate) versionsSince(ctx context.Context, commit, head string) (versions []version, outdated []string, known bool) {
	if commit == "" {
		return nil, nil, false
	}
	changes, err := g.diff(ctx, false, "--no-renames", commit, head)
	for _, c := range changes {
		versions, outdated = append(versions, c.after), append(outdated, c.before.path)
	}
	return versions, outdated, err == nil
}

// indexOfHead reads the work tree wherever that holds what HEAD does, which is faster, and fetches nothing in a partial clone.
func (g Gate) indexOfHead(ctx context.Context, blobs *blobReader) project.Index {
	listing, _ := g.git(ctx, "ls-tree", "-r", "-z", "--name-only", "--full-tree", "HEAD") // HEAD was read a moment ago
	edited, _ := g.diff(ctx, true, "--no-renames", "HEAD")
	blobOf := map[string]string{}
	for _, c := range edited {
		blobOf[c.before.path] = c.before.blob
	}
	var versions []version
	for path := range strings.SplitSeq(listing, "\x00") {
		versions = append(versions, version{path, blobOf[path]})
	}
	return g.indexOf(versions, blobs)
}

func (g Gate) indexOf(versions []version, blobs *blobReader) project.Index {
	versions = slices.DeleteFunc(versions, func(v version) bool { return source.LanguageOf(v.path) == 0 && !mayBeScript(v.path) })
	paths := make([]string, len(versions))
	for i, v := range versions {
		paths[i] = v.path
	}
	return project.NewIndex(paths, func(i int) ([]byte, error) { return g.content(versions[i], blobs) })
}

func mayBeScript(path string) bool { return path != "" && filepath.Ext(path) == "" }
