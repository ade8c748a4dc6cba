package process

import "fmt"

// Survive turns a panic, such as a decoder's over damaged bytes, into an error: production may share this process.
func Survive(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("an unexpected failure: %v", cause)
		}
	}()
	return work()
}
