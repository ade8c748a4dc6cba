package redact

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"sparklift/internal/lazy"
)

// Known holds the secrets that a program was given. It may print them with no name beside them.
type Known []string

// shortestKnown keeps a value such as 1 or id from being hidden all over a log.
const shortestKnown = 5

func (k *Known) add(text string, secrets []span) {
	for _, secret := range secrets {
		value := text[secret.start:secret.end]
		for _, part := range append(strings.Split(value, "\n"), strings.TrimPrefix(value, "Bearer ")) {
			if len(part) >= shortestKnown {
				*k = append(*k, part)
			}
		}
	}
}

// AddArgs adds the secrets of a command line.
func (k *Known) AddArgs(args []string) {
	for i, arg := range args {
		k.add(arg, inArgument(args, i))
	}
}

// AddSetting adds those of a setting or a variable. PWD is the working folder.
func (k *Known) AddSetting(name, value string) {
	if name != "PWD" && name != "OLDPWD" {
		k.add(value, inSetting(name, value))
	}
}

// Hider returns a function that is Text for what the program printed.
func (k Known) Hider() func(string) string {
	longestFirst := slices.SortedFunc(slices.Values(k), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, secret := range longestFirst {
		pairs = append(pairs, secret, Mask)
	}
	replacer := strings.NewReplacer(pairs...)
	return func(text string) string { return Text(replacer.Replace(text)) }
}

// keyLine matches a line of a private key's body, with or without a logger's prefix.
var keyLine = lazy.Regexp(`(?m)[A-Za-z\d+/]{40,}=*|^\s*?[A-Za-z\d+/]+=*\r?$|[A-Za-z\d+/]+=+\r?$`)

// ByLine extends hide to the lines of one text, in their order. A private key's lines show only together what they are.
func ByLine(hide func(string) string) func(line string) string {
	inKey := false
	return func(line string) string {
		shown := hide(line)
		if inKey {
			shown = keyLine().ReplaceAllString(shown, Mask)
		}
		if strings.Contains(line, "PRIVATE KEY") {
			inKey = strings.LastIndex(line, "-----BEGIN") > strings.LastIndex(line, "-----END")
		}
		return shown
	}
}

// CleanLog hides the secrets in a log that is no longer written to. It removes a log that it cannot clean.
func (k Known) CleanLog(path string) (err error) {
	log, err := os.Open(path)
	if err != nil {
		return err
	}
	defer log.Close()
	defer func() {
		if err != nil {
			err = errors.Join(err, os.Remove(path))
		}
	}()
	clean, err := renameio.NewPendingFile(path, renameio.WithPermissions(0o600))
	if err != nil {
		return err
	}
	defer clean.Cleanup() //nolint:errcheck // nothing is left to remove after a success
	hide, in, out := ByLine(k.Hider()), bufio.NewReader(log), bufio.NewWriter(clean)
	for err == nil {
		var line string
		line, err = in.ReadString('\n')
		content := strings.TrimSuffix(line, "\n")
		_, _ = out.WriteString(hide(content) + line[len(content):]) // Flush reports a failure
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return clean.CloseAtomicallyReplace()
}
