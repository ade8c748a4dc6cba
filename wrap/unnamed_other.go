//go:build !linux

package wrap

import "errors"

const canHandOverUnnamed = false

func handOverUnnamed(string) (string, error) {
	return "", errors.New("it holds a secret or state_dir is not writable; make the change in the file itself")
}
