package outputs

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sparklift/internal/report"
	"sparklift/wrap/compare"
	"sparklift/wrap/dual/storage"
)

// The limits of what one archive unpacks to.
const (
	maxUnpackedBytes = 1 << 30
	maxMembers       = 10_000
)

var errLargeArchive = errors.New("it unpacks to more than 1 GB, or 10,000 files")

func isZip(content []byte) bool  { return bytes.HasPrefix(content, []byte("PK\x03\x04")) }
func isGzip(content []byte) bool { return bytes.HasPrefix(content, []byte("\x1f\x8b")) }

// isArchive reports whether a file packs others, together with the times at which they were written. A workbook does.
func isArchive(name string, content []byte) bool {
	isTar := func(suffix string) bool { return strings.HasSuffix(strings.ToLower(name), suffix) }
	return isZip(content) || slices.ContainsFunc([]string{".tar", ".tar.gz", ".tgz"}, isTar)
}

// planArchive gives an archive the worst verdict of its members.
func (c *comparison) planArchive(ctx context.Context, name string, old, candidate []byte) {
	members, err := c.compareMembers(ctx, name, old, candidate)
	if err != nil {
		c.addVerdict(name, compare.Inconclusive, "%v", err)
		return
	}
	if len(members) == 0 {
		c.addVerdict(name, compare.Same, "both archives are empty")
		return
	}
	verdict := compare.NewReport(members...).Verdict
	if verdict == compare.Same {
		c.addVerdict(name, verdict, "an archive of %s, all alike", report.Plural(len(members), "file"))
		c.hasEqualBytes = c.hasEqualBytes || c.new.Journal.RowsRead > 0
		return
	}
	worst := members[slices.IndexFunc(members, func(o compare.Output) bool { return o.Verdict == verdict })]
	worst.Name, worst.Reason = storage.Display(name), "in "+strings.TrimPrefix(worst.Name, storage.Display(name)+"/")+", "+worst.Reason
	c.verdicts = append(c.verdicts, worst)
}

func (c *comparison) compareMembers(ctx context.Context, name string, old, candidate []byte) ([]compare.Output, error) {
	if c.members != nil {
		return nil, errors.New("an archive within an archive is not compared")
	}
	dir, err := os.MkdirTemp(c.options.TempDir, "archive")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	was, is := unpacking{dir: filepath.Join(dir, "old"), name: name}, unpacking{dir: filepath.Join(dir, "new"), name: name}
	if err := cmp.Or(was.unpack(old), is.unpack(candidate)); err != nil {
		return nil, fmt.Errorf("the archive cannot be read: %w", err)
	}
	inner := &comparison{files: c.files, options: c.options, old: c.old, new: c.new, noise: c.noise, writes: c.writes}
	inner.members = storage.NamesOf(was.files)
	partners := inner.pairNames(inner.members, storage.NamesOf(is.files))
	for _, member := range storage.SortedKeys(was.files) {
		partner := cmp.Or(partners[member], member)
		if file, isInBoth := is.files[partner]; isInBoth {
			inner.planFile(ctx, member, partner, was.files[member], file)
		} else {
			inner.addVerdict(member, compare.Different, "only the old Spark wrote it")
		}
		delete(is.files, partner)
	}
	for member := range is.files {
		inner.addVerdict(member, compare.Different, "only the new Spark wrote it")
	}
	return inner.comparePairs(ctx)
}

// unpacking writes the members of one archive to a folder, under names of its own choosing.
type unpacking struct {
	dir, name string
	// files are by the archive's name and their path within it.
	files map[string]storage.File
	size  int64
}

func (u *unpacking) unpack(content []byte) error {
	u.files = map[string]storage.File{}
	if !isZip(content) {
		return u.unpackTar(content)
	}
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return err
	}
	for _, member := range archive.File {
		reader, err := member.Open()
		if err == nil && !member.FileInfo().IsDir() {
			err = u.add(member.Name, reader)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacking) unpackTar(content []byte) (err error) {
	var stream io.Reader = bytes.NewReader(content)
	if isGzip(content) {
		stream, err = gzip.NewReader(stream)
	}
	for archive := tar.NewReader(stream); err == nil; {
		var member *tar.Header
		if member, err = archive.Next(); err == nil && member.Typeflag != tar.TypeDir {
			err = u.add(member.Name, io.MultiReader(strings.NewReader(member.Linkname), archive))
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (u *unpacking) add(member string, content io.Reader) error {
	name := u.name + path.Clean("/"+member)
	if storage.IsBookkeeping(name) {
		return nil
	}
	if _, isRepeated := u.files[name]; isRepeated {
		return fmt.Errorf("it holds %q twice", member)
	}
	place := filepath.Join(u.dir, fmt.Sprint(len(u.files), "-", path.Base(name)))
	if err := os.MkdirAll(u.dir, 0o700); err != nil {
		return err
	}
	file, err := os.Create(place)
	if err != nil {
		return err
	}
	size, err := io.Copy(file, io.LimitReader(content, maxUnpackedBytes-u.size+1))
	u.files[name] = storage.File{Name: "file://" + place, Entry: storage.Entry{Size: size}}
	if u.size += size; u.size > maxUnpackedBytes || len(u.files) > maxMembers {
		err = errLargeArchive
	}
	return errors.Join(err, file.Close())
}
