//go:build unix

package dual

import (
	"golang.org/x/sys/unix"
)

// diskSpace returns the free and the total bytes of a folder's file system.
func diskSpace(dir string) (free, total int64, err error) {
	var disk unix.Statfs_t
	err = unix.Statfs(dir, &disk)
	blockSize := int64(disk.Bsize) //nolint:unconvert // its type differs between systems
	return int64(disk.Bavail) * blockSize, int64(disk.Blocks) * blockSize, err
}
