package data

import (
	"math"
	"strconv"
)

// The forms of ParseFloat as regular expressions, for Spark. A test holds the two together.
const (
	exponentPattern = `[0-9](\.[0-9]{1,16}[eE][+-]?|[eE][+-])[0-9]{1,3}`
	// LooseFloatPattern matches all that may be a double.
	LooseFloatPattern = `^-?((0|[1-9][0-9]*)\.[0-9]+|` + exponentPattern + `)$`
	// DecimalPattern matches those among them that stay exact by default: padded, or money beyond ten million.
	DecimalPattern = `^-?([0-9]+\.[0-9]+0|[0-9]{8,}\.([1-9]|[0-9]{2,4}))$`
	// MaxFloatDigits is how many significant digits a double is ever written with.
	MaxFloatDigits = 17
)

// ParseFloat reads text that has no declared type as a double, if it is written the way programs write one.
//
// Whole numbers never are. Unless loose, neither is what only a decimal is written as, since a relative
// tolerance would hide a change in its last digit: 1.50, 12345678901.23, or more digits than a double holds.
func ParseFloat(text []byte, loose bool) (float64, bool) {
	rest := text
	if len(rest) > 0 && rest[0] == '-' {
		rest = rest[1:]
	}
	whole, rest := cutDigits(rest)
	if len(whole) == 0 || len(rest) == 0 || len(whole) > 1 && whole[0] == '0' {
		return 0, false
	}
	var fraction []byte
	if rest[0] == '.' {
		if fraction, rest = cutDigits(rest[1:]); len(fraction) == 0 {
			return 0, false
		}
	}
	if len(rest) > 0 && !isExponent(whole, fraction, rest) || len(rest) == 0 && !loose && isDecimal(whole, fraction) {
		return 0, false
	}
	f, err := strconv.ParseFloat(string(text), 64)
	// What a double is too small for would become zero.
	underflows := math.Abs(f) < 0x1p-1022 && significant(whole, fraction) > 0
	return f, err == nil && !underflows
}

func isExponent(whole, fraction, rest []byte) bool {
	if len(whole) > 1 || len(fraction) >= MaxFloatDigits || len(rest) < 2 || rest[0]|0x20 != 'e' {
		return false
	}
	if rest = rest[1:]; rest[0] == '+' || rest[0] == '-' {
		rest = rest[1:]
	} else if len(fraction) == 0 {
		return false // 1e10 is as likely to be a hash
	}
	digits, rest := cutDigits(rest)
	return len(rest) == 0 && len(digits) > 0 && len(digits) <= 3
}

func isDecimal(whole, fraction []byte) bool {
	endsInZero := fraction[len(fraction)-1] == '0'
	if significant(whole, fraction) > MaxFloatDigits {
		return true
	}
	if len(fraction) == 1 && endsInZero {
		return false
	}
	return endsInZero || len(whole) >= 8 && len(fraction) <= 4
}

func significant(whole, fraction []byte) int {
	if whole[0] != '0' {
		return len(whole) + len(fraction)
	}
	for len(fraction) > 0 && fraction[0] == '0' {
		fraction = fraction[1:]
	}
	return len(fraction)
}

func cutDigits(text []byte) (digits, rest []byte) {
	n := 0
	for n < len(text) && text[n]-'0' < 10 {
		n++
	}
	return text[:n], text[n:]
}

// AppendText appends text that has no declared type, as a value of t.
func AppendText(dst, text []byte, t Type) []byte {
	if t.Kind == Text {
		if f, isFloat := ParseFloat(text, t.Loose); isFloat {
			return FloatCell(TagDouble, f).Append(dst)
		}
	}
	return AppendBytes(dst, TagString, text)
}
