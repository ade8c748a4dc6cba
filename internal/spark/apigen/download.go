//go:build generate

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"sparklift/internal/spark"
	"sparklift/internal/testenv"
)

// locate returns a release's folder of jars, and the import path of its Python package.
func locate(version spark.Version) (jars string, pythonPath []string, err error) {
	if version.Major == 2 {
		// Its setup.py no longer runs, so pip cannot fetch it; the tests' installation serves.
		home := filepath.Join(testenv.Cache(), "spark-2.4", "lib", "python3.7", "site-packages", "pyspark")
		return filepath.Join(home, "jars"), nil, nil
	}
	home, err := download(version)
	py4j, _ := filepath.Glob(filepath.Join(home, "lib", "py4j-*.zip"))
	return filepath.Join(home, "deps", "jars"), append(py4j, home), err
}

// download returns the unpacked source distribution of a PySpark release, fetching it once.
func download(version spark.Version) (string, error) {
	cache := filepath.Join(testenv.Cache(), "releases")
	home := filepath.Join(cache, "pyspark-"+version.String())
	stamp := filepath.Join(home, ".unpacked")
	if _, err := os.Stat(stamp); err == nil {
		return home, nil
	}
	for _, args := range [][]string{
		{"python3", "-m", "pip", "download", "--quiet", "--no-deps", "--dest", cache, "pyspark==" + version.String()},
		{"tar", "-xzf", home + ".tar.gz", "-C", cache},
	} {
		if out, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
			return "", fmt.Errorf("%v: %w\n%s", args, err, out)
		}
	}
	if err := os.Remove(home + ".tar.gz"); err != nil {
		return "", err
	}
	return home, os.WriteFile(stamp, nil, 0o666)
}
