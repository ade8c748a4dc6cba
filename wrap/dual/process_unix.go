//go:build unix

package dual

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// watchdogScript ends its process group when its standard input closes, as it does however its parent dies.
// SIGTERM comes first, on which Spark cancels its cluster application.
const watchdogScript = `trap '' TERM HUP INT; echo; read _; kill -s TERM 0; sleep 3; kill -s KILL 0`

// group is a process group that cannot outlive this process.
type group struct {
	watchdog *exec.Cmd
	leash    io.Closer
	// kill ends the group at once.
	kill func()
}

// newGroup starts a group's watchdog, which holds the lease until the group is gone.
func newGroup(lease *os.File) (*group, error) {
	watchdog := exec.Command("/bin/sh", "-c", watchdogScript)
	watchdog.Env = []string{"PATH=/usr/bin:/bin"}
	watchdog.ExtraFiles = []*os.File{lease}
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	leash, inErr := watchdog.StdinPipe()
	ready, outErr := watchdog.StdoutPipe()
	if err := errors.Join(inErr, outErr, watchdog.Start()); err != nil {
		return nil, err
	}
	g := &group{watchdog: watchdog, leash: leash}
	// The group's id stays ours until Wait has collected its leader.
	g.kill = sync.OnceFunc(func() {
		_ = syscall.Kill(-watchdog.Process.Pid, syscall.SIGKILL)
		_ = watchdog.Wait()
	})
	if _, err := ready.Read(make([]byte, 1)); err != nil {
		g.kill()
		return nil, err
	}
	return g, nil
}

// adopt makes a command start in the group, and makes its context end the group in order.
func (g *group) adopt(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.watchdog.Process.Pid}
	cmd.Cancel = g.leash.Close
}

func tryLock(file *os.File) error { return unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) }

// diskSpace returns the free and the total bytes of a folder's file system.
func diskSpace(dir string) (free, total int64, err error) {
	var disk unix.Statfs_t
	err = unix.Statfs(dir, &disk)
	blockSize := int64(disk.Bsize) //nolint:unconvert // its type differs between systems
	return int64(disk.Bavail) * blockSize, int64(disk.Blocks) * blockSize, err
}

// statusOf returns how a process ended, as a shell reports it.
func statusOf(state *os.ProcessState) int {
	if status, isUnix := state.Sys().(syscall.WaitStatus); isUnix && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
