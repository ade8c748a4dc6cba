package sqlrules

import (
	"cmp"
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/search"
	"sparklift/internal/syntax/sql"
)

// fix is a rewrite. Its methods accept nil, which is no rewrite.
type fix struct {
	edits []edit.Edit
	// assumes says what must be true for the old result; needs is the first release that runs the rewrite.
	assumes, needs string
	// named marks a fix that sees to the name of its column itself.
	named bool
	// unwieldy says why a fix that assumes nothing is still no default, and copies lists what it writes twice.
	unwieldy string
	copies   []*sql.Node
}

func (f *fix) isDefault() bool { return f != nil && f.assumes == "" && f.unwieldy == "" }

// optIn keeps a fix for --unsafe. The reason follows "The fix".
func (f *fix) optIn(reason string) *fix {
	if f != nil {
		f.unwieldy = cmp.Or(f.unwieldy, reason)
	}
	return f
}

// caveat returns what a finding says about a fix that is no default.
func (f *fix) caveat() string {
	switch {
	case f.assumes != "":
		return "The fix assumes that " + f.assumes + "."
	case f.unwieldy != "":
		return "The fix " + f.unwieldy + "."
	}
	return ""
}

// growth returns the number of bytes that a fix adds.
func (f *fix) growth() (bytes int) {
	for _, e := range f.edits {
		bytes += len(e.Text) - e.Len()
	}
	return bytes
}

// calledNames returns the functions that a fix writes, in lower case.
func (f *fix) calledNames() (names []string) {
	for _, e := range f.edits {
		for start, end := range search.ASCII.Words([]byte(e.Text)) {
			if strings.HasPrefix(e.Text[end:], "(") {
				names = append(names, strings.ToLower(e.Text[start:end]))
			}
		}
	}
	return names
}

func (f *fix) calls(function string) bool { return slices.Contains(f.calledNames(), function) }

func (f *fix) assuming(condition string) *fix {
	if f != nil && !strings.Contains(f.assumes, condition) {
		f.assumes = strings.TrimPrefix(f.assumes+", and that "+condition, ", and that ")
	}
	return f
}

func (f *fix) assumingUnless(known bool, condition string) *fix {
	if known {
		return f
	}
	return f.assuming(condition)
}

func (f *fix) needing(release string) *fix {
	if f != nil {
		f.needs = max(f.needs, release)
	}
	return f
}

// and joins two rewrites that are made together or not at all.
func (f *fix) and(other *fix) *fix {
	if f == nil || other == nil {
		return nil
	}
	f.edits, f.needs = append(f.edits, other.edits...), max(f.needs, other.needs)
	f.copies = append(f.copies, other.copies...)
	return f.assuming(other.assumes).optIn(other.unwieldy)
}

func edits(all ...edit.Edit) *fix { return &fix{edits: all} }
