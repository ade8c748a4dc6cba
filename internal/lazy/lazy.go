// Package lazy puts work off until it is needed, since every submit and commit waits for start-up.
package lazy

import (
	"regexp"
	"sync"
)

// Pattern gives a regular expression that is compiled on the first call.
type Pattern func() *regexp.Regexp

// Regexp returns the Pattern of an expression.
func Regexp(expression string) Pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
