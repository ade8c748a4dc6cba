package config

import (
	"os"
	"path/filepath"
)

// Nearest returns the configuration in dir or the nearest folder above it, or "".
// The source commands use it.
func Nearest(dir string) string {
	dir, err := filepath.Abs(dir)
	for ; err == nil; dir = filepath.Dir(dir) {
		if path := filepath.Join(dir, FileName); isFile(path) {
			return path
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return ""
}

// InstalledPaths lists where commands that start Spark look: the user's file, then the system's.
// They never read the working folder's, since a file there could name any program to run.
func InstalledPaths() (paths []string) {
	if dir, err := os.UserConfigDir(); err == nil {
		paths = append(paths, filepath.Join(dir, "sparklift", FileName))
	}
	return append(paths, filepath.Join("/etc/sparklift", FileName))
}

// Installed returns the first of InstalledPaths that exists, or "".
func Installed() string {
	for _, path := range InstalledPaths() {
		if isFile(path) {
			return path
		}
	}
	return ""
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
