package classfile

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sparklift/internal/testenv"
)

func sample(t testing.TB) []byte { return testenv.ReadFixture(t, "link/Sample.class") }

// calls reads all that there is to read, and lists what the methods call.
func calls(c *Class) (found []string) {
	_, _, sites := c.SourceFile(), c.AnnotationText("Lscala/reflect/ScalaSignature;"), c.CallSites()
	for _, m := range slices.Concat(c.Fields, c.Methods) {
		_, _, code := JavaTypes(m.Descriptor), slices.Collect(ClassesIn(c.Signature(m.Attributes))), m.Code()
		for at := range code.Instructions() {
			for _, target := range append(sites[at.Constant].Handles, at) {
				if ref := c.ReferenceAt(target.Constant); ref.Name != "" && m.Name == "main" {
					found = append(found, fmt.Sprint(ref.Name, ":", code.Line(at.Offset), map[bool]string{true: "?"}[at.Conditional]))
				}
			}
		}
	}
	return found
}

func TestCallsWithTheirLinesAndConditions(t *testing.T) {
	c, err := Parse(sample(t))
	if err != nil {
		t.Fatal(err)
	}
	want := "yield:10 interrupted:12? activeCount:16? currentThread:19 dumpStack:21 printStackTrace:23? gc:26?"
	if got := strings.Join(calls(c), " "); got != want || c.Major != 52 || c.SourceFile() != "Sample.java" {
		t.Errorf("got %s in %s of version %d", got, c.SourceFile(), c.Major)
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	data := sample(t)
	for size := range data {
		if _, err := Parse(data[:size]); err == nil {
			t.Errorf("%d of %d bytes were taken for a class", size, len(data))
		}
	}
}

func FuzzParse(f *testing.F) {
	data := sample(f)
	for i := 0; i < len(data); i += 3 {
		f.Add(slices.Replace(slices.Clone(data), i, i+1, 0xff))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if c, err := Parse(data); err == nil {
			if calls(c); c.Name == "" {
				t.Error("a class without a name was accepted")
			}
		}
	})
}
