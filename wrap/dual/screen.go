package dual

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sparklift/internal/redact"
	"sparklift/jarmap/link"
	"sparklift/wrap"
)

// screen reads a job's code before launch. It finds what could write past the agent, and fingerprints the code.
type screen struct {
	allowed []string
	digest  hash.Hash
	// found maps each name that the allow list lacks to where it is used.
	found   map[string]string
	streams bool
	visited set
}

func newScreen(allowed []string) *screen {
	return &screen{allowed: allowed, digest: sha256.New(), found: map[string]string{}, visited: set{}}
}

func (s *screen) fingerprint() string { return hex.EncodeToString(s.digest.Sum(nil)[:16]) }

func isWithin(name, module string) bool { return name == module || strings.HasPrefix(name, module+".") }

func (s *screen) flag(name, kind, where string) {
	if s.found[name] == "" && !slices.ContainsFunc(s.allowed, func(allowed string) bool { return isWithin(name, allowed) }) {
		s.found[name] = fmt.Sprintf("%s (%s, in %s)", name, kind, where)
	}
}

// refusal explains what was found, or is nil.
func (s *screen) refusal() error {
	if len(s.found) == 0 {
		return nil
	}
	var uses, entries []string
	for _, name := range sortedKeys(s.found) {
		uses, entries = append(uses, s.found[name]), append(entries, fmt.Sprintf("%q", name))
	}
	return fmt.Errorf("the job uses %s, whose writes cannot be isolated; if they may really happen in each run, set allow = [%s] for this job",
		strings.Join(uses, ", "), strings.Join(entries, ", "))
}

// read takes in one side's code.
func (s *screen) read(ctx context.Context, c *wrap.Command, files *storage) error {
	release, _ := c.Installation.Release() // without one, the runs still say what they are
	_, _ = fmt.Fprintln(s.digest, release.Spark, c.Class(), c.List("spark.jars.packages"))
	for _, coordinate := range c.List("spark.jars.packages") {
		s.readCoordinate(coordinate)
	}
	for i, location := range slices.Concat([]string{c.Resource}, c.List("spark.submit.pyFiles"), c.List("spark.jars")) {
		paths, err := s.localCopies(ctx, location, files)
		for _, path := range paths {
			err = errors.Join(err, s.readFile(path, i == 0, c.Class()))
		}
		if err != nil {
			return fmt.Errorf("the job's code cannot be read: %s", redact.Text(err.Error()))
		}
	}
	return nil
}

func (s *screen) localCopies(ctx context.Context, location string, files *storage) ([]string, error) {
	location, _, _ = strings.Cut(location, "#")
	address, err := url.Parse(location)
	switch {
	case err != nil || address.Scheme == "":
	case address.Scheme == "file" || address.Scheme == "local":
		location = address.Path
	case slices.Contains([]string{"http", "https", "ftp", "ivy"}, address.Scheme):
		_, _ = fmt.Fprintln(s.digest, location)
		s.flag(path.Base(address.Path), "code that sparklift cannot read", "the command")
		return nil, nil
	default:
		fetched, err := files.fetch(ctx, location)
		return []string{fetched}, err
	}
	if matches, _ := filepath.Glob(location); len(matches) > 0 || strings.Contains(location, "*") {
		return matches, nil
	}
	return []string{location}, nil
}

func (s *screen) readFile(path string, isProgram bool, mainClass string) error {
	if s.visited[path] {
		return nil
	}
	s.visited[path] = true
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.IsDir() {
		return err // the modules of a folder meet the guard as they run
	}
	if _, err := io.Copy(s.digest, file); err != nil {
		return err
	}
	if strings.HasSuffix(path, ".py") {
		return s.readScript(path)
	}
	archive, err := link.OpenArchive(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	defer archive.Close()
	if strings.HasSuffix(path, ".jar") {
		return s.readJar(archive, filepath.Base(path), isProgram, mainClass)
	}
	return s.readPythonArchive(archive, filepath.Base(path))
}

func isNativeLibrary(name string) bool {
	return slices.Contains([]string{".so", ".dylib", ".jnilib", ".dll", ".pyd"}, path.Ext(name))
}

// readKafkaSetting finds Spark's Kafka source and sink, which no import shows.
func (s *screen) readKafkaSetting(code []byte, where string) {
	if bytes.Contains(code, []byte("kafka.bootstrap.servers")) {
		s.flag(kafkaPackage, kafkaClient, where)
	}
}
