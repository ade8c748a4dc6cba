//go:build bench

// Package bench times bin/sparklift beside its peers. It prints figures and asserts only that the runs worked.
package bench

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"syscall"
	"testing"
	"time"

	"sparklift/internal/testenv"
)

const benchGit = "git -c user.name=bench -c user.email=bench@example.invalid -c gc.auto=0"

type measurement struct {
	wall, cpu time.Duration
	peakMB    int64
}

func (m measurement) String() string {
	return fmt.Sprintf("%.3f s wall, %.3f s CPU, %d MB", m.wall.Seconds(), m.cpu.Seconds(), m.peakMB)
}

func binary() string { return filepath.Join(testenv.Root(), "bin", "sparklift") }

func command(dir, program string, args ...string) func() *exec.Cmd {
	return func() *exec.Cmd {
		cmd := exec.Command(program, args...)
		cmd.Dir = dir
		return cmd
	}
}

// measure returns the median run by wall time. Exit status 1 is a result, not a failure.
func measure(t *testing.T, runs int, newCommand func() *exec.Cmd) measurement {
	t.Helper()
	// A child's peak starts at this process's, so that is set back first. Only Linux can.
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
	var all []measurement
	for range runs {
		cmd := newCommand()
		start := time.Now()
		err := cmd.Run()
		wall := time.Since(start)
		if exit := (*exec.ExitError)(nil); err != nil && (!errors.As(err, &exit) || exit.ExitCode() != 1) {
			t.Fatalf("%s: %v", cmd, err)
		}
		state := cmd.ProcessState
		all = append(all, measurement{wall, state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss >> 10})
	}
	slices.SortFunc(all, func(a, b measurement) int { return cmp.Compare(a.wall, b.wall) })
	return all[len(all)/2]
}

func mustRun(t *testing.T, dir, program string, args ...string) {
	t.Helper()
	if out, err := command(dir, program, args...)().CombinedOutput(); err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, out)
	}
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
		t.Fatal(err)
	}
}
