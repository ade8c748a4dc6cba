package dual

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"sparklift/internal/testenv"
	"sparklift/wrap/compare"
)

// The folder is allowed so that the kernel does not guard it, as where there is no Landlock.
func TestEmbeddedDatabasesOpenReadOnly(t *testing.T) {
	testenv.Full(t)
	dir := t.TempDir()
	jars := []string{testenv.MavenJar(t, "org.xerial:sqlite-jdbc:3.46.1.3"), testenv.MavenJar(t, "org.duckdb:duckdb_jdbc:1.1.3")}
	database{url: "jdbc:sqlite:" + dir + "/shop.db", jars: jars}.run(t, seedTotals...)
	database{url: "jdbc:duckdb:" + dir + "/shop.duckdb", jars: jars}.run(t, seedTotals...)
	guardFolder(t, dir)
	cfg := configure(t, "3.5", "4.1", fmt.Sprintf("allow = ['jdbc:sqlite:', 'jdbc:duckdb:', '%s']", dir))
	script := fixture("allow/embedded_files.py")
	_, log := runIsolated(t, cfg, "--master", "local[1]", "--driver-class-path", strings.Join(jars, ":"), script, dir)
	if strings.Count(log, "\nstopped: ") != 4 {
		t.Errorf("both should be read, and each attempt stopped:\n%s", tail(log))
	}
}

func TestPythonsSQLiteIsStagedAndComparedByItsRows(t *testing.T) {
	testenv.Full(t)
	dir, script := t.TempDir(), fixture("jobs/control_database.py")
	testenv.Succeed(t, exec.Command(testenv.SparkOf(t, "3.5").Python, script, dir, "seed"))
	guardFolder(t, dir)
	cfg := configure(t, "2.4", "3.5", "")
	requireNamedVerdicts(t, expect(t, compare.Different, cfg, "--master", "local[1]", script, dir).Outputs, 3)
	if o, _ := runIsolated(t, cfg, "--master", "local[1]", script, dir, "killed"); o.failure() == nil || o.Journal.OpenRowFiles == 0 {
		t.Error("a run whose rows were never written should not count")
	}
}
