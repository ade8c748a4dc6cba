package data

import (
	"encoding/hex"
	"math"
	"strconv"
	"strings"
	"time"
)

// Show writes a value for a person. Strings are quoted, so that no two values of a column look alike.
func (v Value) Show(t Type) string {
	switch tag := v.Tag(); {
	case tag == TagNull:
		return "null"
	case tag == TagString && (t.Kind != Text || !looksNumeric(v.Payload())):
		return strconv.Quote(string(v.Payload()))
	case tag == TagTimestamp:
		return v.Plain(t) + " UTC"
	}
	return v.Plain(t)
}

func looksNumeric(text []byte) bool {
	return len(text) > 0 && strings.Trim(string(text), "0123456789.-") == ""
}

// Plain writes a value that is not null much as Spark casts it to a string, in UTC.
func (v Value) Plain(t Type) string {
	switch payload := v.Payload(); v.Tag() {
	case TagBool:
		return strconv.FormatBool(Integer(payload) != 0)
	case TagInt:
		return strconv.FormatInt(Integer(payload), 10)
	case TagSpecial:
		return [...]string{"-Infinity", "NaN", "Infinity"}[Integer(payload)+1]
	case TagDouble:
		return formatFloat(Sortable(payload), 64)
	case TagFloat:
		return formatFloat(Sortable(payload), 32)
	case TagDecimal:
		unscaled, scale := v.decimal()
		return formatDecimal(unscaled.String(), scale)
	case TagDate:
		return time.Unix(Integer(payload)*24*60*60, 0).UTC().Format(time.DateOnly)
	case TagTimestamp, TagLocalTimestamp:
		return time.UnixMicro(Integer(payload[2:])).Add(time.Duration(Integer(payload[:2]))).UTC().Format(time.DateTime + ".999999999")
	case TagBinary:
		return "0x" + hex.EncodeToString(payload)
	case TagList:
		return "[" + showMembers(v, t) + "]"
	case TagMap, TagStruct:
		return "{" + showMembers(v, t) + "}"
	default:
		return string(payload)
	}
}

func showMembers(v Value, t Type) string {
	var out strings.Builder
	for i, member := range Values(v.Payload()).Split(nil) {
		field := Field{Type: t} // JSON holds JSON
		if t.Nested() {
			field = t.Fields[i%len(t.Fields)]
		}
		if v.Tag() == TagMap && i%2 == 1 {
			out.WriteString(": ")
		} else if i > 0 {
			out.WriteString(", ")
		}
		if v.Tag() == TagStruct {
			out.WriteString(field.Name + ": ")
		}
		out.WriteString(member.Show(field.Type))
	}
	return out.String()
}

// formatFloat writes a number as Java does.
func formatFloat(f float64, bits int) string {
	style := byte('f')
	if size := math.Abs(f); f != 0 && (size < 1e-3 || size >= 1e7) {
		style = 'E'
	}
	text, exponent, scientific := strings.Cut(strconv.FormatFloat(f, style, -1, bits), "E")
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	if power, _ := strconv.Atoi(exponent); scientific {
		text += "E" + strconv.Itoa(power)
	}
	return text
}

func formatDecimal(digits string, scale int) string {
	if scale == 0 {
		return digits
	}
	digits, negative := strings.CutPrefix(digits, "-")
	digits = strings.Repeat("0", max(0, scale+1-len(digits))) + digits
	if negative {
		digits = "-" + digits
	}
	return digits[:len(digits)-scale] + "." + digits[len(digits)-scale:]
}
