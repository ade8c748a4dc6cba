package data

import "fmt"

// Guarded turns a panic, such as a decoder's over damaged bytes, into an error: a comparison may share its process with a production submit.
func Guarded(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("an unexpected failure: %v", cause)
		}
	}()
	return work()
}
