package process

import (
	"slices"
	"strings"

	"sparklift/internal/lazy"
)

var plainWord = lazy.Regexp(`^[\w@%+=:,./-]+$`)

// ShellWords quotes words for a POSIX shell.
func ShellWords(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !plainWord().MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
