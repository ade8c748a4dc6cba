package testenv

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Fixture returns the path of a file or folder in fixtures.
func Fixture(name string) string { return filepath.Join(Root(), "fixtures", name) }

// ReadFixture returns a fixture's content.
func ReadFixture(t T, name string) []byte {
	data, err := os.ReadFile(Fixture(name))
	require(t, err)
	return data
}

// Snapshot describes every file and folder beneath dir: its mode, its time and its bytes.
func Snapshot(t T, dir string) (lines []string) {
	err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		var content []byte
		if info.Mode().IsRegular() {
			content, err = os.ReadFile(path)
		}
		lines = append(lines, fmt.Sprintf("%s %s %d %x", path, info.Mode(), info.ModTime().UnixNano(), sha256.Sum256(content)))
		return err
	})
	require(t, err)
	return lines
}

// RequireCurrent fails unless a generated file of the project has this content. UPDATE=1 writes it.
func RequireCurrent(t T, name string, content []byte) {
	path := filepath.Join(Root(), name)
	if os.Getenv("UPDATE") != "" {
		require(t, os.WriteFile(path, content, 0o666))
	}
	if written, _ := os.ReadFile(path); string(written) != string(content) {
		t.Fatal(name + " is out of date; run this test with UPDATE=1")
	}
}
