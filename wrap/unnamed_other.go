//go:build !linux

package wrap

import "errors"

const canHandOverUnnamed = false

func handOverUnnamed(string) (string, error) {
	return "", errors.New("the file holds a secret, which is not copied; make the change in the file itself")
}
