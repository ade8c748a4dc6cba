package build

import (
	"cmp"
	"os"
	"slices"
	"testing"

	"sparklift/internal/spark"
)

func TestPythonPackageRowsAreWellFormed(t *testing.T) {
	table, err := os.ReadFile("../internal/spark/python_packages.tsv")
	if err != nil {
		t.Fatal(err)
	}
	earlier := map[string]spark.Version{}
	for row := range spark.Rows(string(table)) {
		if len(row) != 4 {
			t.Fatalf("%d fields in %q", len(row), row)
		}
		name, from, action, version := row[0], spark.LeadingVersion(row[1]), row[2], row[3]
		if match := requirementStart().FindStringSubmatch(name + "=="); match == nil || match[1] != name {
			t.Errorf("no reader finds the package %s", name)
		}
		if _, known := spark.ReleaseOf(from); !known || from.String() != row[1] {
			t.Errorf("%s: there is no Spark %s", name, row[1])
		}
		if before, found := earlier[name]; found && cmp.Or(from.Compare(before), from.Patch-before.Patch) >= 0 {
			t.Errorf("%s: the row for Spark %s hides that for %s", name, before, from)
		}
		earlier[name] = from
		hasVersion := !spark.LeadingVersion(version).IsZero()
		if !slices.Contains([]string{"move", "warn", "drop"}, action) || hasVersion == (action == "drop") {
			t.Errorf("bad action or version in %q", row)
		}
	}
}
