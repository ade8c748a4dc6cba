package compare

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sparklift/internal/testenv"
)

// reading is two texts that can be read in more than one way, and what both engines must say of them.
type reading struct {
	ending, old, new, want string
	options                map[string]string
	// columns is the writer's schema, as names and types in turn.
	columns []string
	// quick ones run on Spark under make test.
	quick bool
}

const (
	mayBeDecimals = "holds doubles, but not if it holds decimals"
	oneDiffers    = "different 1/1 only=1/1"
)

func schemaOf(columns ...string) string {
	var fields []string
	for pair := range slices.Chunk(columns, 2) {
		if !strings.HasPrefix(pair[1], "{") {
			pair = []string{pair[0], strconv.Quote(pair[1])}
		}
		fields = append(fields, fmt.Sprintf(`{"name":%q,"type":%s}`, pair[0], pair[1]))
	}
	return `{"type":"struct","fields":[` + strings.Join(fields, ",") + "]}"
}

func readings() []reading {
	header, hive := map[string]string{"header": "true"}, map[string]string{"sep": "\x01"}
	encoded := func(name string) map[string]string { return map[string]string{"encoding": name} }
	const mapOfDoubles = `{"type":"map","keyType":"string","valueType":{"type":"array","elementType":"double"}}`
	return []reading{
		// Columns and headers.
		{ending: "csv", old: "paris,alice\nrome,bob\noslo,carl\n", new: "alice,paris\nbob,rome\ncarl,oslo\n", want: "different 3/3 only=3/3"},
		{ending: "csv", old: "a,b,c\n1,2,3\n", new: "b,a,c\n2,1,3\n", want: "different 1/1 a:1>2 b:2>1", quick: true},
		{ending: "csv", old: "a,b\nx,y\n", new: "b,a\ny,x\n", want: "different 1/1 a:1>2 b:2>1", options: header},
		{ending: "csv", old: "a,b\n", new: "b,a\n", want: "different 0/0 a:1>2 b:2>1", options: header},
		{ending: "csv", old: "a,b\n1,2\n", new: "z,a,b\n0,1,2\n", want: "different 1/1 z:>text"},
		{ending: "csv", old: "", new: "id,name\n", want: "may be a header or a row"},
		{ending: "csv", old: "", new: "id,name\n", want: "same 0/0", options: header},
		{ending: "csv", old: "", new: "1,ann\n", want: "different 0/1 only=0/1"},
		{ending: "csv", old: "1,2\n", new: "1;2\n", want: "neither has a header to confirm it"},
		{ending: "csv", old: "1,\"a\"\n", new: "1,a\n", want: "different 1/1 changed=1 key=_c0 _c1:1", options: map[string]string{"quote": ""}},
		{ending: "csv", old: "1,\"a\r\nb\"\n", new: "1,\"a\nb\"\n", want: "different 1/1 changed=1 key=_c0 _c1:1", quick: true},
		{ending: "csv", old: "1,a\r\n2,\"b\"\r\n", new: "1,a\r2,b\r", want: "same 2/2"},
		{ending: "csv", old: "1,\"a\r\nb\"\r\n", new: "1,\"a\nb\"\r\n", want: "different 1/1 changed=1 key=_c0 _c1:1"},

		// Blank lines.
		{ending: "csv", old: "a\n1\n\n2\n", new: "a\n1\n2\n", want: "blank lines (1 old, 0 new)", quick: true},
		{ending: "csv", old: "1\r\n2\r\n", new: "1\r\n2\r\n\r\n", want: "blank lines (0 old, 1 new)"},
		{ending: "csv", old: "\n1\n", new: "1\n\n\n", want: "blank lines (1 old, 2 new)"},
		{ending: "csv", old: "\n\n", new: "", want: "blank lines (2 old, 0 new)"},
		{ending: "csv", old: "a\n1\n\n2\n", new: "a\n2\n1\n\n", want: "same 2/2"},
		{ending: "csv", old: "\na\n1\n", new: "a\n1", want: "same 1/1"},
		{ending: "csv", old: "a\n1\n\n", new: "a\n1\n", want: "same 1/1", options: map[string]string{"skipBlankLines": "true"}},
		{ending: "csv", old: "a,b\n1,2\n\n", new: "a,b\n1,2\n", want: "same 1/1"},

		// Decimals and doubles.
		{ending: "json", old: `{"v":[1.0E7,25000000.01]}`, new: `{"v":[1.0E7,25000000.02]}`, want: mayBeDecimals},
		{ending: "csv", old: "25000000.01\n1.0E-4\n", new: "25000000.02\n1.0E-4\n", want: mayBeDecimals},
		{ending: "csv", old: "1234567.891\n", new: "1234567.892\n", want: oneDiffers, quick: true},
		{ending: "csv", old: "1.5\n1234567.891\n", new: "1.5\n1234567.892\n", want: "different 2/2 only=1/1"},
		{ending: "csv", old: "12345678901234.56\n", new: "12345678901234.57\n", want: oneDiffers},
		{ending: "csv", old: "0.3333333333\n", new: "0.3333333333333333\n", want: mayBeDecimals},
		{ending: "csv", old: "0.12345678901234567\n", new: "0.12345678901234568\n", want: mayBeDecimals},
		{ending: "csv", old: "1.2345678901231E-7\n", new: "1.2345678901232E-7\n", want: oneDiffers},
		{
			ending: "csv", old: "0.3333333333333333\n0.5000000000000000\n", new: "0.3333333333333334\n0.5000000000000000\n",
			want: "different 2/2 only=1/1",
		},
		{ending: "csv", old: "0.3333333333333333\n0.5\n", new: "0.3333333333333334\n0.5\n", want: "same 2/2 tolerated=1"},
		{ending: "csv", old: "0.3333333333333333\n", new: "0.33333333333333337\n", want: "same 1/1 tolerated=1"},
		{ending: "csv", old: "1.234567890123E7\n", new: "1.234567890124E7\n", want: "same 1/1 tolerated=1"},
		{ending: "csv", old: "1577836800.123456\n1577836801.5\n", new: "1577836800.923456\n1577836801.5\n", want: mayBeDecimals},
		{ending: "csv", old: "0.3,1234567.891\n", new: "0.30000000000000004,1234567.892\n", want: oneDiffers},
		{
			ending: "csv", old: "12345678.9,1e-05,1e+16,5e-324,0.0\n", new: "1.23456789E7,1.0E-5,1.0E16,4.9E-324,-0.0\n",
			want: "same 1/1", quick: true,
		},
		{ending: "csv", old: "2.82879384806159e+17\n", new: "2.82879384806159008E17\n", want: "same 1/1"},
		{ending: "json", old: `{"v":12345678.9}`, new: `{"v":1.23456789E7}`, want: "same 1/1"},
		{ending: "json", old: `{"s":{"r":0.3,"p":1234567.891}}`, new: `{"s":{"r":0.30000000000000004,"p":1234567.892}}`, want: oneDiffers},
		{
			ending: "json", old: `{"s":{"r":0.3,"p":1234567.891}}`, new: `{"s":{"r":0.30000000000000004,"p":1234567.891}}`,
			want: "same 1/1 tolerated=1",
		},

		// The writer's schema decides.
		{ending: "csv", old: "1234567.891\n", new: "1234567.892\n", want: "same 1/1 tolerated=1", columns: []string{"x", "double"}},
		{ending: "csv", old: "0.1\n", new: "0.10000001\n", want: "same 1/1 tolerated=1", columns: []string{"x", "float"}},
		{ending: "csv", old: "0.3\n", new: "0.30000000000000004\n", want: oneDiffers, columns: []string{"x", "string"}},
		{ending: "csv", old: "0.3333333333333333\n", new: "0.3333333333333334\n", want: oneDiffers, columns: []string{"x", "decimal(38,16)"}},
		{
			ending: "json", old: `{"m":{"k":[1234567.891]}}`, new: `{"m":{"k":[1234567.892]}}`,
			want: "same 1/1 tolerated=1", columns: []string{"m", mapOfDoubles},
		},
		{
			ending: "hive-text", old: "\"\xff\x01\\N\x010.3\n\x01\x012.5\nshort\n", new: "short\n\x01\x012.5\n\"\xff\x01\\N\x010.3000000001\n",
			want: "same 3/3 tolerated=1", options: hive, columns: []string{"a", "string", "b", "string", "x", "double"}, quick: true,
		},
		{ending: "hive-text", old: "0.3\n", new: "0.3000000001\n", want: oneDiffers, options: hive, columns: []string{"x", "decimal(38,10)"}},
		{
			ending: "hive-text", old: "1.5\n10\n0\n", new: "1.50\n10.00\n0.00\n",
			want: "same 3/3", options: hive, columns: []string{"x", "decimal(9,2)"},
		},
		{ending: "hive-text", old: "1.5\n", new: "1.50\n", want: oneDiffers, options: hive, columns: []string{"x", "string"}},
		{ending: "hive-text", old: "a\x01\xff\n", new: "a\x01\xfe\n", want: oneDiffers, options: hive, columns: []string{"s", "string"}},
		{ending: "hive-text", old: "\\N\n", new: "\n", want: oneDiffers, options: hive, columns: []string{"s", "string"}},

		// Repeated keys.
		{ending: "json", old: `{"m":{"a":1,"a":2}}`, new: `{"m":{"a":2,"a":1}}`, want: oneDiffers},
		{ending: "json", old: `{"m":[{"a":1,"b":0,"a":2}]}`, new: `{"m":[{"b":0,"a":1,"a":2}]}`, want: "same 1/1"},

		// Charsets.
		{ending: "csv", old: "1,\x81\n", new: "1,\x8d\n", want: "its encoding does not define", options: encoded("cp1252")},
		{ending: "csv", old: "1,\x81\n", new: "1,\x8d\n", want: "different 1/1 changed=1 key=_c0 _c1:1", options: encoded("latin1")},
		{ending: "csv", old: "1,\xe9\n", new: "1,\xe8\n", want: "its encoding does not define", options: encoded("US-ASCII")},
		{ending: "csv", old: "\x93\x8c\n", new: "\x8b\x9e\n", want: oneDiffers, options: encoded("shift_jis")},
		{ending: "csv", old: "\xff\xfe\x00\xd8a\x00", new: "\xff\xfe\x01\xd8a\x00", want: "its encoding does not define"},
		{ending: "csv", old: "a\n", new: "a\n", want: `the encoding "klingon" is not known`, options: encoded("klingon")},
	}
}

func conformOnReadings(t *testing.T, r *runner, all bool) {
	for _, c := range readings() {
		if !all && !c.quick {
			continue
		}
		dir := tree(t, "old", c.old, "new", c.new)
		source := func(name string) Source {
			s := Source{Path: filepath.Join(dir, name), Format: c.ending, Options: c.options}
			if c.columns != nil {
				s.Schema = schemaOf(c.columns...)
			}
			return s
		}
		got := r.compare(t.Context(), Pair{Old: source("old"), New: source("new")})
		text := digest(got)
		if got.Verdict == Inconclusive {
			text = got.Reason
		}
		if text != c.want && (got.Verdict != Inconclusive || !strings.Contains(text, c.want)) {
			t.Errorf("%q and %q:\n got %s\nwant %s", c.old, c.new, text, c.want)
		}
	}
	dir := unpacked(t, "arrow.zip")
	cases := [][3]string{
		{"s", "ms", "different 1/1 v:duration(s)>duration(ms)"},
		{"long-map-12", "long-map-21", oneDiffers},
		{"long-map-12", "long-map-12-mixed", "same 1/1"},
		{"map-12", "map-21", oneDiffers},
		{"us", "us", "same 1/1"},
		{"ns", "count", "different 1/1 v:duration(ns)>bigint"},
		{"nested-s", "nested-ms", "different 1/1 v.laps.element:duration(s)>duration(ms) v.by.value:duration(s)>duration(ms)"},
		{"days", "months", `different 1/1 v:pandas.period{"freq": "D"}>pandas.period{"freq": "M"}`},
	}
	if !all {
		cases = cases[:2]
	}
	for _, c := range cases {
		expectAll(t, r, [][3]string{{dir + "/" + c[0] + ".parquet", dir + "/" + c[1] + ".parquet", c[2]}})
	}
}

func TestReadings(t *testing.T) { conformOnReadings(t, &runner{}, true) }

func TestReadingsOnSpark(t *testing.T) {
	testenv.Full(t)
	for _, line := range []string{"3.5", "4.1"} {
		t.Run(line, func(t *testing.T) {
			r := sparkRunner(t, line)
			conformOnReadings(t, r, true)
			conformOnRareKeys(t, r)
			conformOnLateDoubles(t, r)
		})
	}
}

func TestAGuessAtTheLayoutGivesNoSame(t *testing.T) {
	dir := tree(t, "two/a.csv", "ann,x\nbob,y\n", "two/b.csv", "ann,x\ncy,z\n", "one/a.csv", "ann,x\nbob,y\ncy,z\n",
		"other/a.csv", "ann,x\ncy,z\nbob,y\n", "other/b.csv", "",
		"part-0.csv", `1,"a\\b,"`+"\n", "plain.csv", `1,"a\b,"`+"\n",
		"header/a.csv", "a,b\n", "headers/a.csv", "a,b\n", "headers/b.csv", "a,b\n",
		"early/p=1/a.csv", "1\n\n", "early/p=2/a.csv", "2\n", "late/p=1/a.csv", "1\n", "late/p=2/a.csv", "2\n\n")
	expectAll(t, &runner{}, [][3]string{
		{dir + "/two", dir + "/one", "if each file's first line is a header, but not if it is a row"},
		{dir + "/header", dir + "/headers", "if each file's first line is a header, but not if it is a row"},
		{dir + "/headers", dir + "/headers", "same 0/0"},
		{dir + "/early", dir + "/late", "blank lines (1 old, 1 new)"},
		{dir + "/other", dir + "/one", "same 2/2"},
		{dir + "/part-0.csv", dir + "/plain.csv", "only if a backslash is an escape on one side"},
	})
}

func TestLateRowsShowThatAColumnHoldsDoubles(t *testing.T) { conformOnLateDoubles(t, &runner{}) }

func conformOnLateDoubles(t *testing.T, r *runner) {
	for ending, row := range map[string]string{".csv": "%d,%s\n", ".json": `{"id":%d,"x":%s}` + "\n"} {
		var round strings.Builder
		for i := range 3000 {
			fmt.Fprintf(&round, row, i, "0.0")
		}
		dir := tree(t, "old"+ending, round.String()+fmt.Sprintf(row, -1, "0.3"),
			"new"+ending, round.String()+fmt.Sprintf(row, -1, "0.30000000000000004"))
		expectAll(t, r, [][3]string{{dir + "/old" + ending, dir + "/new" + ending, "same 3001/3001 tolerated=1"}})
	}
}

func TestAChangeInADecimalsLastDigitIsNeverTheSame(t *testing.T) {
	random, dir := rand.New(rand.NewPCG(8, 1)), t.TempDir()
	digits := func(n int) (text string) {
		for range n {
			text += strconv.Itoa(random.IntN(10))
		}
		return text
	}
	for range 300 {
		whole, scale := random.IntN(14), 1+random.IntN(18)
		number := func(last string) string { return "1" + digits(whole) + "." + digits(scale-1) + last }
		row, ending := "%s\n", ".csv"
		if random.IntN(2) == 0 {
			row, ending = `{"a":[{"d":%s}]}`+"\n", ".json"
		}
		var shared string
		for range random.IntN(4) {
			shared += fmt.Sprintf(row, number(digits(1)))
		}
		changed := number("")
		before, after := shared+fmt.Sprintf(row, changed+"3"), shared+fmt.Sprintf(row, changed+"4")
		check(t, os.WriteFile(dir+"/old"+ending, []byte(before), 0o666))
		check(t, os.WriteFile(dir+"/new"+ending, []byte(after), 0o666))
		if compared(t, dir+"/old"+ending, dir+"/new"+ending, Options{}).Verdict == Same {
			t.Errorf("%q and %q are called the same", before, after)
		}
	}
}

func conformOnRareKeys(t *testing.T, r *runner) {
	lines := func(odd string) string {
		var text strings.Builder
		for i := range 2000 {
			fmt.Fprintf(&text, `{"id":%d,"k%d":%d}`+"\n", i, i%900, i)
		}
		return text.String() + `{"id":-1,` + odd + "}\n"
	}
	dir := tree(t, "old.json", lines(`"k1":0.3,"k2":1`), "noise.json", lines(`"k3":null,"k2":1,"k1":0.30000000000000004`),
		"changed.json", lines(`"k1":0.3,"k2":2`), "moved.json", lines(`"k1":0.3,"k3":1`), "added.json", lines(`"k1":0.3,"k2":1,"z":1`))
	const changed = "different 2001/2001 changed=1 key=id (rare keys):1"
	expectAll(t, r, [][3]string{
		{dir + "/old.json", dir + "/changed.json", changed},
		{dir + "/old.json", dir + "/moved.json", changed},
		{dir + "/old.json", dir + "/added.json", "different 2001/2001 z:>json"},
	})
	if r.Engine != Spark { // which sees only the first lines' numbers
		expectAll(t, r, [][3]string{{dir + "/old.json", dir + "/noise.json", "same 2001/2001 tolerated=1"}})
	}
	r.IgnoreColumns = []string{"k2"}
	expectAll(t, r, [][3]string{{dir + "/old.json", dir + "/changed.json", "same 2001/2001"}})
	r.IgnoreColumns = nil
}

func TestRareKeysAreComparedAsOneColumn(t *testing.T) { conformOnRareKeys(t, &runner{}) }
