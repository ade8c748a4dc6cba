//go:build unix

package process

import (
	"os"
	"syscall"
)

// ExitStatus returns how a process ended, as a shell reports it.
func ExitStatus(state *os.ProcessState) int {
	if status, isUnix := state.Sys().(syscall.WaitStatus); isUnix && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
