// Package redact hides secrets in settings, arguments and URLs before they are printed or stored.
package redact

import (
	"slices"
	"strings"

	"sparklift/internal/lazy"
)

// Mask stands where a secret was.
const Mask = "*****"

// secretWords extends Spark's own spark.redaction.regex with the names that storage clients and signed URLs use.
const secretWords = `secret|passw(?:or)?d|passphrase|pwd|token|credential|authorization|signature|jaas\.config|user\.info|connection[._-]?string|` +
	`(?:access|account|api|private|encryption|sas|auth|license)[._-]?key|\.sas\.|(?:\b|_)(?:sig|pass)\b`

var (
	secretName = lazy.Regexp(`(?i)` + secretWords)
	// A password may hold slashes, as S3's keys do; a port cannot be one.
	userInfo   = lazy.Regexp(`(://[^\s/:@,]*:)(?:[^\s/]*|\d*[^\s\d/,][^\s@,]*)@|(https?://)[^\s/:@,]+@|(jdbc:oracle:\w+:\w+/)[^\s@]+@`)
	assignment = lazy.Regexp(`(?i)((?:` + secretWords + `)[\w.-]*(?:=|"\s*:\s*))(?:"[^"]*"|'[^']*'|[^\s&;"']+)`)
)

// IsSecret reports whether a setting, variable or option of this name holds a secret.
func IsSecret(name string) bool { return secretName().MatchString(name) }

// Text hides the passwords in URLs, and the values in name=value pairs whose names are those of secrets.
func Text(text string) string {
	if strings.Contains(text, "@") {
		text = userInfo().ReplaceAllString(text, "${1}${2}${3}"+Mask+"@")
	}
	if strings.ContainsAny(text, `="`) {
		text = assignment().ReplaceAllString(text, "${1}"+Mask)
	}
	return text
}

// Setting returns what may be shown of the value of a setting or a variable.
func Setting(name, value string) string {
	if value != "" && value != "true" && value != "false" && IsSecret(name) {
		return Mask
	}
	return Text(value)
}

// Args returns what may be shown of a command line, the application's own options included.
func Args(args []string) []string {
	shown := slices.Clone(args)
	for i, arg := range args {
		prefix := ""
		if rest, joined := strings.CutPrefix(arg, "--conf="); joined {
			prefix, arg = "--conf=", rest
		}
		name, value, isPair := strings.Cut(arg, "=")
		switch {
		case i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "=") && IsSecret(args[i-1]):
			shown[i] = Mask
		case isPair && !strings.ContainsAny(name, " :/") && !strings.HasPrefix(name, "-D"):
			shown[i] = prefix + name + "=" + Setting(name, value)
		default:
			shown[i] = prefix + Text(arg)
		}
	}
	return shown
}
