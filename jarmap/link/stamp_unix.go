//go:build unix

package link

import "golang.org/x/sys/unix"

// stampOf returns what changes whenever a file does, even if its size and its modification time are kept.
func stampOf(path string) (stamp [4]int64) {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) == nil {
		stamp = [...]int64{stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano(), int64(stat.Ino)}
	}
	return stamp
}
