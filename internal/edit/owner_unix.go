//go:build unix

package edit

import (
	"os"
	"syscall"
)

// keepOwner gives file the owner of the one it replaces, so that a run as root,
// common in containers, does not take a checkout from its user.
func keepOwner(file *os.File, replaced string) {
	info, err := os.Stat(replaced)
	if err != nil {
		return
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid)) // only root may; others own the file already
	}
}
