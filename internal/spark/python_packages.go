package spark

import (
	"cmp"
	_ "embed"
)

//go:embed python_packages.tsv
var pythonPackages string

// PythonPackage returns what to do about a package on a Spark, and the version that it needs there or the Spark that took it in.
func PythonPackage(name string, to Version) (action, version string) {
	for row := range Rows(pythonPackages) {
		if from := MustParseVersion(row[1]); row[0] == name && cmp.Or(to.Compare(from), to.Resolved().Patch-from.Patch) >= 0 {
			return row[2], cmp.Or(row[3], row[1])
		}
	}
	return "", ""
}
