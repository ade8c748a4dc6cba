package launch

import (
	"bytes"

	"sparklift/internal/edit"
	"sparklift/internal/lazy"
	"sparklift/internal/syntax"
)

// ChosenByVersion is the doubt about a place for which IsChosenByVersion holds.
const ChosenByVersion = "It stands in a branch or an entry for one version."

const namesVersion = `(?:version|_ver\b|major|release|spark|scala)`

var (
	// testsVersion matches a condition such as spark_version == "2.4", [ $SPARK_MAJOR -lt 3 ] or is_spark2.
	testsVersion = lazy.Regexp(`(?i)(?:\b(?:if|elif|when|unless)\b|\[ |\bvar\.).*(?:\bis_?spark_?\d|` + namesVersion +
		`[\w"'\])}]*(?:\[\w*:?\d\])?\s*(?:[=!]=|=~|[<>]=?|-(?:eq|ne|[lg][te])|in\b|\.starts_?with)[\s"'(\[^]*v?\d)|` +
		`\[ .*` + namesVersion + `[\w}"]* = ["']?\d|^\s*ifn?eq.*` + namesVersion + `.*\d`)
	// keysByVersion matches the start of an entry, a case or a variable, as in "2.4": and SPARK2_PACKAGES=.
	keysByVersion = lazy.Regexp(`(?i)(?:(?:spark[-_]?[2-4]|scala[-_]?2|emr[-_]?[4-7]|dbr[-_]?\d)[\w.*]*|` +
		`(?:^|[\s"'{,|])\d(?:\.[\dx*]+){1,2}\*?)["']?\s*(?:=>|->|=|:[\s"'\[{(]|:$|\))`)
	continuesTest = lazy.Regexp(`^[\s}]*(?:else|elif|then)\b`)
)

// IsChosenByVersion reports whether a place lies in a branch or an entry for one version, to which it must keep.
// Blocks are told by their indentation, which serves for all languages.
func IsChosenByVersion(text []byte, at edit.Span) bool {
	const reachInLine, reachAbove = 200, 8 << 10
	if syntax.IsForeign(at) {
		return false
	}
	before := bytes.Split(text[max(0, at.Start-reachAbove):at.Start], []byte("\n"))
	lead := before[len(before)-1]
	rest, _, _ := bytes.Cut(text[at.Start:min(len(text), at.End+reachInLine)], []byte("\n"))
	near := lead[max(0, len(lead)-reachInLine):]
	if keysByVersion().Match(near) || testsVersion().Match(text[at.Start-len(near):at.Start+len(rest)]) {
		return true
	}
	depth := depthOfOpener(lead)
	for i := len(before) - 2; i >= 0 && depth > 0; i-- {
		line := bytes.TrimRight(before[i], " \t\r")
		if len(line) == 0 || indentOf(line) >= depth || line[indentOf(line)] == '#' {
			continue
		}
		if testsVersion().Match(line) || keysByVersion().Match(line) {
			return true
		}
		depth = depthOfOpener(line)
	}
	return false
}

// depthOfOpener returns the indentation below which an earlier line governs this one. An else goes with the if beside it.
func depthOfOpener(line []byte) int {
	if continuesTest().Match(line) {
		return indentOf(line) + 1
	}
	return indentOf(line)
}

func indentOf(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " \t")) }
