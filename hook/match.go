package hook

import (
	"bytes"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
)

// use is a finding with what identifies it when lines shift.
type use struct {
	lint.Finding
	// file is the path after the change, the same on both sides of a rename.
	file string
	// user is the file whose check led here. It is another if that runs SQL which is written in this one.
	user string
	// line and neighbours are the finding's line and the two around it, without blanks.
	line, neighbours string
}

func usesOf(findings []lint.Finding, file, user string, data []byte) []use {
	uses := make([]use, len(findings))
	for i, f := range findings {
		uses[i] = use{Finding: f, file: file, user: user}
		if i > 0 && f.Line == findings[i-1].Line {
			uses[i].line, uses[i].neighbours = uses[i-1].line, uses[i-1].neighbours
			continue
		}
		line := edit.LineAt(data, f.Span.Start)
		above := edit.LineAt(data, max(0, line.Start-1))
		below := edit.LineAt(data, min(len(data), line.End+bytes.IndexByte(data[line.End:], '\n')+1))
		uses[i].line = squeeze(data[line.Start:line.End])
		uses[i].neighbours = squeeze(data[min(above.Start, line.Start):max(below.End, line.End)])
	}
	return uses
}

func squeeze(text []byte) string {
	var squeezed strings.Builder
	squeezed.Grow(len(text))
	for field := range bytes.FieldsSeq(text) {
		squeezed.Write(field)
	}
	return squeezed.String()
}

// added returns the uses in after that nothing in before accounts for. Each old
// use accounts for one new one, and the likeliest pairs are taken first.
func added(before, after []use) []use {
	before, after = unpaired(before, after, isUntouched)
	before, after = unpaired(before, after, func(u use) (file, text string) { return u.file, u.line }) // moved in its file
	before, after = unpaired(before, after, func(u use) (file, text string) { return "", u.line })     // moved to another file
	before, after = unpaired(before, after, func(u use) (file, text string) { return u.file, "" })     // its line was edited
	_, after = unpaired(before, after, func(u use) (file, text string) { return u.user, "" })          // it became another file's constant
	return after
}

// An identity says what two uses must share, beside their findings' words, to be taken for one.
type identity func(use) (file, text string)

func isUntouched(u use) (file, text string) { return u.file, u.neighbours }

// unpaired returns what is left of both sides once equal uses have cancelled out.
func unpaired(before, after []use, identify identity) (gone, come []use) {
	key := func(u use) useKey {
		file, text := identify(u)
		return useKey{u.Rule, string(u.Severity), u.Message, file, text}
	}
	return without(before, after, key), without(after, before, key)
}

type useKey [5]string

// without returns uses, less one for each of others that has the same key.
func without(uses, others []use, key func(use) useKey) (rest []use) {
	available := map[useKey]int{}
	for _, other := range others {
		available[key(other)]++
	}
	for _, u := range uses {
		if k := key(u); available[k] > 0 {
			available[k]--
		} else {
			rest = append(rest, u)
		}
	}
	return rest
}
