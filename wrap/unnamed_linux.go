package wrap

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

const canHandOverUnnamed = true

// handOverUnnamed returns a path to text that is on no disk. Each process that this one starts, or becomes, inherits it.
func handOverUnnamed(text string) (string, error) {
	const aboveOthersFiles = 100
	fd, err := unix.MemfdCreate("sparklift", unix.MFD_CLOEXEC)
	if err != nil {
		return "", err
	}
	file := os.NewFile(uintptr(fd), "sparklift")
	defer file.Close()
	if _, err := file.WriteString(text); err != nil {
		return "", err
	}
	inherited, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD, aboveOthersFiles)
	return fmt.Sprintf("/proc/self/fd/%d", inherited), err
}
