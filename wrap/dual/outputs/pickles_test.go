package outputs

import (
	"slices"
	"strings"
	"testing"

	"sparklift/wrap/compare"
	"sparklift/wrap/dual/storage"
)

func TestPicklesAreComparedByTheirValues(t *testing.T) {
	// Each is {"n": [a number, "n"], "at": a datetime}, in the protocol of its second byte.
	const (
		third = "\x80\x03}q\x00(X\x01\x00\x00\x00nq\x01]q\x02(J\xf9\xff\xff\xffh\x01eX\x02\x00\x00\x00atq" +
			"\x03cdatetime\x0adatetime\x0aq\x04C\x0a\x07\xe9\x03\x01\x02\x00\x0b\x07\xadPq\x05\x85q\x06Rq\x07u."
		fourth = "\x80\x04\x95B\x00\x00\x00\x00\x00\x00\x00}\x94(\x8c\x01n\x94]\x94(J\xf9\xff\xff\xffh" +
			"\x01e\x8c\x02at\x94\x8c\x08datetime\x94\x8c\x08datetime\x94\x93\x94C\x0a\x07\xe9\x03\x01\x02\x00\x0b\x07\xadP\x94\x85\x94R\x94u."
		later = "\x80\x04\x95B\x00\x00\x00\x00\x00\x00\x00}\x94(\x8c\x01n\x94]\x94(J\xf9\xff\xff\xffh" +
			"\x01e\x8c\x02at\x94\x8c\x08datetime\x94\x8c\x08datetime\x94\x93\x94C\x0a\x07\xe9\x03\x01\x02\x02\x0b\x07\xadR\x94\x85\x94R\x94u."
		otherNumber = "\x80\x04\x95B\x00\x00\x00\x00\x00\x00\x00}\x94(\x8c\x01n\x94]\x94(J\xf8\xff\xff\xffh" +
			"\x01e\x8c\x02at\x94\x8c\x08datetime\x94\x8c\x08datetime\x94\x93\x94C\x0a\x07\xe9\x03\x01\x02\x02\x0b\x07\xadR\x94\x85\x94R\x94u."
	)
	for _, c := range []struct {
		old, new string
		want     compare.Verdict
	}{
		{third, later, compare.Same}, {fourth, later, compare.Same}, {fourth, otherNumber, compare.Different}, {later, fourth, compare.Different},
		{strings.ReplaceAll(fourth, "datetime", "calendar"), otherNumber, compare.Inconclusive},
	} {
		runs := Runs{Old: runWriting(t, 0, "a.pkl", c.old), New: runWriting(t, 1, "a.pkl", c.new)}
		result, err := Compare(t.Context(), &storage.Client{}, runs, compare.Options{})
		if err != nil || result.Outputs[0].Verdict != c.want {
			t.Errorf("%q and %q should be %s: %v %v", c.old, c.new, c.want, result.Outputs, err)
		}
	}
	whole, _ := pickleLines([]byte(later))
	for at := range len(later) {
		lines, isPickle := pickleLines([]byte(later[:at] + later[at+1:]))
		if isPickle && slices.Equal(lines, whole) && later[at] != pickleMemoize {
			t.Errorf("byte %d does not count", at)
		}
	}
}
