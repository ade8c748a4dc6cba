package text

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/valyala/fastjson"

	"sparklift/wrap/compare/data"
	"sparklift/wrap/compare/files"
)

// JSONRows reads JSON lines as rows. An object's keys are its columns, and one that it lacks is null, as Spark writes it.
type JSONRows struct {
	parser fastjson.Parser
	want   data.Type
	// columns gives each known key a number, and those of want come first.
	columns map[string]int
	// members holds the line's values by those numbers.
	members []*fastjson.Value
	value   []byte
}

// NewJSONRows returns a reader of want's fields, from lines that have no keys but those of all.
func NewJSONRows(all, want data.Type) *JSONRows {
	r := &JSONRows{want: want, columns: want.Positions()}
	for _, name := range all.Names() {
		if _, isWanted := r.columns[name]; !isWanted {
			r.columns[name] = len(r.columns)
		}
	}
	r.members = make([]*fastjson.Value, len(r.columns))
	return r
}

func isBlank(line []byte) bool { return len(bytes.TrimSpace(line)) == 0 }

func parseObject(parser *fastjson.Parser, line []byte) (*fastjson.Object, error) {
	var err error
	if bytes.IndexByte(line, '\\') >= 0 {
		err = fastjson.ValidateBytes(line) // the parser lets a bad escape through
		line = spellLoneSurrogates(line)
	}
	var value *fastjson.Value
	if err == nil {
		value, err = parser.ParseBytes(line)
	}
	if err != nil || value.Type() != fastjson.TypeObject {
		return nil, errors.New("this is not one whole JSON object, as each line must be; --input-format text compares the lines as they are")
	}
	return value.Object()
}

// spellLoneSurrogates writes each escaped half of a character, as in text that was cut within an emoji, in UTF-8's way.
// The parser would make one character of it and of whatever escape follows.
func spellLoneSurrogates(line []byte) []byte {
	const width = len(`\u0000`)
	escaped := func(at int) rune {
		var code [2]byte
		if at+width <= len(line) && line[at] == '\\' && line[at+1] == 'u' {
			_, _ = hex.Decode(code[:], line[at+2:at+width]) // the line is validated as well
		}
		return rune(binary.BigEndian.Uint16(code[:]))
	}
	var out []byte
	copied := 0
	for at := 0; at < len(line); at++ {
		if line[at] != '\\' {
			continue
		}
		switch r := escaped(at); {
		case !utf16.IsSurrogate(r):
			at++
		case utf16.DecodeRune(r, escaped(at+width)) != utf8.RuneError:
			at += 2*width - 1
		default:
			out, copied = append(append(out, line[copied:at]...), 0xed, 0x80|byte(r>>6&0x3f), 0x80|byte(r&0x3f)), at+width
		}
	}
	if out == nil {
		return line
	}
	return append(out, line[copied:]...)
}

// Read gives each of want's values in a line to visit.
func (r *JSONRows) Read(line []byte, visit func(column int, value data.Value)) error {
	object, err := parseObject(&r.parser, line)
	if err != nil {
		return err
	}
	clear(r.members)
	column, known := -1, true
	object.Visit(func(key []byte, value *fastjson.Value) {
		// Keys mostly come in the order of the columns, which spares the map.
		if column, known = column+1, true; column >= len(r.want.Fields) || r.want.Fields[column].Name != string(key) {
			column, known = r.columns[string(key)]
		}
		switch {
		case !known && value.Type() != fastjson.TypeNull:
			err = guessError{fmt.Errorf("the key %q was not there before", key)}
		case known && r.members[column] != nil:
			err = repeatedKey(key)
		case known:
			r.members[column] = value
		}
	})
	for column := range r.want.Fields {
		t := &r.want.Fields[column].Type
		if err != nil {
			break
		}
		if r.value, err = appendJSON(r.value[:0], r.members[column], t.Loose); err == nil && t.Kind != data.JSON {
			r.value = data.Convert(nil, r.value, data.Scalar("json"), *t)
		}
		if err == nil {
			visit(column, r.value)
		}
	}
	return err
}

func repeatedKey(key []byte) error { return fmt.Errorf("an object has the key %q twice", key) }

func appendJSON(dst []byte, v *fastjson.Value, loose bool) (_ []byte, err error) {
	if v == nil {
		return data.AppendNull(dst), nil
	}
	var start int
	switch v.Type() {
	case fastjson.TypeNull:
		return data.AppendNull(dst), nil
	case fastjson.TypeTrue, fastjson.TypeFalse:
		return data.BoolCell(v.GetBool()).Append(dst), nil
	case fastjson.TypeString:
		return data.AppendBytes(dst, data.TagString, v.GetStringBytes()), nil
	case fastjson.TypeNumber:
		dst, start = data.Open(dst, data.TagNumber)
		dst = v.MarshalTo(dst)
		if f, isFloat := data.ParseFloat(dst[start+2:], loose); isFloat {
			return data.FloatCell(data.TagDouble, f).Append(dst[:start]), nil
		}
	case fastjson.TypeArray:
		dst, start = data.Open(dst, data.TagList)
		for _, member := range v.GetArray() {
			if dst, err = appendJSON(dst, member, loose); err != nil {
				return nil, err
			}
		}
	default:
		return appendObject(dst, v.GetObject(), loose)
	}
	return data.Close(dst, start), nil
}

func appendObject(dst []byte, object *fastjson.Object, loose bool) (_ []byte, err error) {
	dst, start := data.Open(dst, data.TagMap)
	object.Visit(func(key []byte, member *fastjson.Value) {
		if err == nil {
			dst, err = appendJSON(data.AppendBytes(dst, data.TagString, key), member, loose)
		}
	})
	if err != nil {
		return nil, err
	}
	return data.Close(dst, start), nil
}

func (t *Table) findKeys() error {
	var parser fastjson.Parser
	var names []string
	seen, records := map[string]bool{}, 0
	for _, file := range t.sample() {
		limit := records + sampledRecords
		err := eachLine(t.set, file, func(line []byte) error {
			if isBlank(line) {
				return nil
			}
			if records++; records > limit && !t.thorough {
				return errEnough
			}
			object, err := parseObject(&parser, line)
			object.Visit(func(key []byte, value *fastjson.Value) {
				if !seen[string(key)] && value.Type() != fastjson.TypeNull {
					seen[string(key)], names = true, append(names, string(key))
				}
			})
			return cmp.Or(err, CheckKeyCount(len(names)))
		}, func() error { return nil })
		if err != nil {
			return err
		}
	}
	if t.Type = data.StructOf(data.Scalar("json"), names...); records == 0 {
		t.Type = data.Scalar("void")
	}
	return nil
}

// MaxKeys limits the columns of JSON lines, since each costs time in every row.
const MaxKeys = 10_000

// CheckKeyCount refuses more than MaxKeys.
func CheckKeyCount(n int) error {
	if n > MaxKeys {
		return fmt.Errorf("the objects have more than %d different keys; --input-format text compares the lines as they are", MaxKeys)
	}
	return nil
}

func (t *Table) readJSON(file files.File, want data.Type, skip Skipper, visit data.Batch) error {
	rows, b := NewJSONRows(t.Type, want), newBatcher(len(want.Fields), data.TagNull, visit)
	add := func(column int, value data.Value) { b.vectors[column].Add(value) }
	return eachLine(t.set, file, func(line []byte) error {
		if isBlank(line) || skip() {
			return nil
		}
		if err := rows.Read(line, add); err != nil {
			return err
		}
		return b.endRow()
	}, b.flush)
}
