package wrap

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

const canHandOverUnnamed = true

// handOverUnnamed returns a path to text that is on no disk. It lasts as long as this process, or what exec makes of it.
func handOverUnnamed(text string) (string, error) {
	fd, err := unix.MemfdCreate("sparklift", 0)
	if err == nil {
		_, err = unix.Write(fd, []byte(text))
	}
	return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), fd), err
}
