// Package testenv gives tests the real programs that scripts/setup-tools installs.
//
// SPARKLIFT_TEST chooses how much runs: unset, nothing that needs them;
// "real" under make test; "all" under make test-all.
package testenv

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
)

// T is what testing.TB and a script have in common.
type T interface {
	Name() string
	Skip(args ...any)
	Fatal(args ...any)
}

func require(t T, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

// Succeed runs a command that must not fail, and returns its output.
func Succeed(t T, cmd *exec.Cmd) string {
	const shown = 6000 // of a Spark's long log
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatal(fmt.Sprintf("%s: %v\n%s", cmd, err, out[max(0, len(out)-shown):]))
	}
	return string(out)
}

// packageDir is where go test starts a package's tests, before one of them changes folder.
var packageDir, _ = os.Getwd()

// Root returns the top of the source tree.
func Root() string {
	for dir := packageDir; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil || dir == filepath.Dir(dir) {
			return dir
		}
	}
}

// Cache returns the folder of installed programs. It is read before a script changes HOME.
func Cache() string {
	home, _ := os.UserHomeDir() // without one, nothing is found there
	return cmp.Or(os.Getenv("SPARKLIFT_TEST_CACHE"), filepath.Join(home, ".cache", "sparklift-test"))
}

// Full skips the test unless the whole matrix was asked for.
func Full(t T) {
	if os.Getenv("SPARKLIFT_TEST") != "all" {
		t.Skip("runs under make test-all")
	}
}

// Tool returns the folder of a row of scripts/tools.tsv.
func Tool(t T, name string) string {
	if os.Getenv("SPARKLIFT_TEST") == "" {
		t.Skip("needs " + name + "; runs under make test")
	}
	dir := filepath.Join(Cache(), name)
	if _, err := os.Stat(filepath.Join(dir, ".installed")); err != nil {
		skipMissing(t, name+" is not installed")
	}
	return dir
}

// skipMissing skips a test that should have run, so that make test can list it. In CI it fails the test.
func skipMissing(t T, reason string) {
	if os.Getenv("CI") == "true" {
		t.Fatal(reason)
	}
	if log, err := os.OpenFile(os.Getenv("SPARKLIFT_TEST_SKIPS"), os.O_APPEND|os.O_WRONLY, 0); err == nil {
		_, _ = fmt.Fprintf(log, "  %s: %s\n", t.Name(), reason)
		_ = log.Close()
	}
	t.Skip(reason)
}

// FreePort returns a loopback port for a server.
func FreePort(t T) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require(t, err)
	defer listener.Close()
	port := listener.Addr().(*net.TCPAddr).Port
	if _, isGiven := givenPorts.LoadOrStore(port, true); isGiven { // its server may not listen yet
		return FreePort(t)
	}
	return port
}

var givenPorts sync.Map
