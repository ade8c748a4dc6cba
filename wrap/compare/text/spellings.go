package text

import (
	"bytes"
	"strconv"

	"github.com/valyala/fastjson"

	"sparklift/wrap/compare/data"
	"sparklift/wrap/compare/files"
)

const (
	// longDigits is how many digits arithmetic in doubles leaves, at the least.
	longDigits = 15
	// enoughLong is after how many long numbers of several scales a place is known well enough.
	enoughLong = 24
	// usualScale is that of microseconds, and the least that Spark leaves to a quotient of decimals.
	usualScale = 6
	// mostPlaces bounds the memory for objects whose keys are data. The numbers at further places stay exact.
	mostPlaces = 200_000
)

// spellings is what the numbers at one place of one side, a column or a path in JSON, say of their type.
// Spark writes all of a decimal column to one scale, and each double with as few digits as it needs.
type spellings struct {
	// scale is that of the first number, and count is 0 before it.
	count, scale int
	scaleVaries  bool
	// long counts the numbers with as many digits as a double, and unlike those among them that are no double's shortest form.
	long, unlike int
	// fixed counts the long numbers that a decimal of usual scale gives too once its zeros are dropped, as times in seconds are.
	fixed int
	// noisy is true of a long number that lies next to a short one, as 0.30000000000000004 does.
	noisy                   bool
	onlyDouble, onlyDecimal bool
	// javaDouble is true of a double with Java's exponent, and plainLarge of a number that Java would have given one.
	javaDouble, plainLarge bool
	members                map[string]*spellings
}

func (s *spellings) isDecided() bool {
	return s.onlyDecimal || s.onlyDouble || s.scaleVaries && s.long-s.fixed >= enoughLong
}

// isMixed reports whether no one writer of doubles gave all the numbers, as with 1.0E7 and 25000000.01.
func (s *spellings) isMixed() bool { return s.javaDouble && s.plainLarge }

func (s *spellings) add(text []byte) {
	if s.isDecided() && !s.javaDouble {
		return
	}
	number, isNumber := data.SpellingOf(text)
	if !isNumber {
		return
	}
	const javaPlainDigits = 7 // before the point
	s.plainLarge = s.plainLarge || len(number.Exponent) == 0 && len(number.Whole) > javaPlainDigits && len(number.Fraction) > 0
	if s.isDecided() {
		return
	}
	scale := len(number.Fraction)
	if len(number.Exponent) > 0 {
		const leastPlainPower = -6 // of Java's BigDecimal and Python's Decimal
		power, _ := strconv.Atoi(string(number.Exponent[1:]))
		decimalsToo := number.Exponent[0] == 'E' && (power < leastPlainPower || number.Exponent[1] == '+')
		scale, s.onlyDouble = scale-power, !decimalsToo
		s.javaDouble = s.onlyDouble && number.Exponent[0] == 'E'
	}
	if s.count++; s.count == 1 {
		s.scale = scale
	}
	s.scaleVaries = s.scaleVaries || scale != s.scale
	s.onlyDouble = s.onlyDouble || string(text) == "-0.0"
	s.onlyDecimal = number.OnlyDecimal()
	isAmount := len(number.Whole) >= 8 && len(number.Fraction) <= 4
	if number.Digits() >= longDigits && !isAmount {
		s.addLong(text, number)
	}
}

func (s *spellings) addLong(text []byte, number data.Spelling) {
	style := byte('f')
	if len(number.Exponent) > 0 {
		style = 'e'
	}
	f, _ := data.ParseFloat(text, true)
	shortest, _ := data.SpellingOf(strconv.AppendFloat(make([]byte, 0, 32), f, style, -1, 64))
	if s.long++; !bytes.Equal(shortest.Fraction, number.Fraction) {
		s.unlike++
	}
	if len(number.Exponent) == 0 && len(number.Fraction) <= usualScale {
		s.fixed++
	}
	tail := number.Fraction[max(0, len(number.Fraction)-9):]
	s.noisy = s.noisy || bytes.Contains(tail, []byte("0000")) || bytes.Contains(tail, []byte("9999"))
}

// Likelihood is how sure it is that the numbers at a place are doubles.
type Likelihood int

// The likelihoods. Doubles are possible where decimals would be written alike.
const (
	unlikely Likelihood = iota
	Possible
	Shown
)

func likelihoodOf(a, b *spellings) Likelihood {
	long := a.long + b.long
	// A scale that changes between the sides may be a decimal's, unless the numbers look like noise.
	looksLikeNoise := a.noisy || b.noisy || a.count == 1 && b.count == 1 && long == 2
	sidesVary := a.count > 0 && b.count > 0 && a.scale != b.scale && looksLikeNoise
	switch {
	case a.onlyDecimal || b.onlyDecimal:
		return unlikely
	case a.isMixed() || b.isMixed():
		return Possible
	case a.onlyDouble || b.onlyDouble:
		return Shown
	case long == 0:
		return unlikely
	case long == a.fixed+b.fixed:
		return Possible
	case (a.scaleVaries || b.scaleVaries || sidesVary) && 4*(a.unlike+b.unlike) <= long:
		return Shown
	}
	return Possible
}

// floatsAt returns the places at and below two sides' place that are at least so likely to hold doubles, and counts them.
func floatsAt(a, b *spellings, least Likelihood) (floats *data.Floats, places int) {
	floats = new(data.Floats)
	if likelihoodOf(a, b) >= least {
		floats.Tag, places = data.TagDouble, 1
	}
	for _, side := range [...]*spellings{a, b} {
		for key := range side.members {
			if side == b && a.members[key] != nil {
				continue
			}
			if member, n := floatsAt(a.at(key), b.at(key), least); n > 0 {
				if floats.Members == nil {
					floats.Members = map[string]*data.Floats{}
				}
				floats.Members[key], places = member, places+n
			}
		}
	}
	if places == 0 {
		return nil, 0
	}
	return floats, places
}

func (s *spellings) at(key string) *spellings {
	if member := s.members[key]; member != nil {
		return member
	}
	return new(spellings)
}

// GuessFloats returns the places in a column that are at least so likely to hold doubles, and counts them.
// It takes the column's name on each side, and a table may be nil.
func GuessFloats(tables [2]*Table, names [2]string, least Likelihood) (*data.Floats, int) {
	columns := [2]*spellings{{}, {}}
	for side, t := range tables {
		if t != nil {
			columns[side] = t.numbers.at(names[side])
		}
	}
	return floatsAt(columns[0], columns[1], least)
}

// place returns the spellings under a key, which it adds if there is room.
func (t *Table) place(parent *spellings, key []byte) *spellings {
	member := parent.members[string(key)]
	if member == nil {
		if member = new(spellings); t.places < mostPlaces {
			if parent.members == nil {
				parent.members = map[string]*spellings{}
			}
			parent.members[string(key)] = member
			t.places++
		}
	}
	return member
}

// profileJSON notes the numbers in the value that parent has under a key.
func (t *Table) profileJSON(parent *spellings, key []byte, value *fastjson.Value) {
	switch value.Type() {
	case fastjson.TypeNumber:
		t.scratch = value.MarshalTo(t.scratch[:0])
		t.place(parent, key).add(t.scratch)
	case fastjson.TypeArray:
		for _, member := range value.GetArray() {
			t.profileJSON(parent, key, member)
		}
	case fastjson.TypeObject:
		place := t.place(parent, key)
		value.GetObject().Visit(func(key []byte, member *fastjson.Value) { t.profileJSON(place, key, member) })
	}
}

func (t *Table) columnPlaces() (places []*spellings) {
	for _, name := range t.Type.Names() {
		places = append(places, t.place(&t.numbers, []byte(name)))
	}
	return places
}

// profileFirstRecords notes the numbers in the sample of a CSV table.
func (t *Table) profileFirstRecords() {
	places := t.columnPlaces()
	for _, records := range t.first {
		if t.Dialect.Header {
			records = records[1:]
		}
		for _, record := range records {
			for i, field := range record[:min(len(record), len(places))] {
				t.scratch = append(t.scratch[:0], field...)
				places[i].add(t.scratch)
			}
		}
	}
}

// ProfileValue notes one more of a column's values.
func (t *Table) ProfileValue(column, value string) {
	t.place(&t.numbers, []byte(column)).add([]byte(value))
}

// ProfileAll notes the numbers in all of the files, for a column whose first ones say nothing.
func (t *Table) ProfileAll(stopped func() error) error {
	t.numbers, t.places = spellings{}, 0
	var parser fastjson.Parser
	for _, file := range t.set.Files {
		var err error
		switch t.set.Format {
		case files.JSON:
			err = eachLine(t.set, file, func(line []byte) error {
				object, _ := parseObject(&parser, line) // the comparison has read every line
				object.Visit(func(key []byte, value *fastjson.Value) { t.profileJSON(&t.numbers, key, value) })
				return nil
			}, stopped)
		case files.CSV:
			places, isHeader := t.columnPlaces(), t.Dialect.Header
			err = t.eachRecord(file, t.Dialect, func(fields [][]byte) error {
				for i := 0; !isHeader && i < min(len(fields), len(places)); i++ {
					places[i].add(fields[i])
				}
				isHeader = false
				return nil
			}, stopped)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
