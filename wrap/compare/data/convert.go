package data

import (
	"math/big"
	"strconv"
)

// Common returns the type in which the values of two types that are not the same kind of list, map or struct are compared.
func Common(a, b Type) Type {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	numeric := func(t Type) bool { return t.Kind >= Int && t.Kind <= Decimal }
	switch {
	case a.Kind == Void || a.Name == b.Name && !b.Nested():
		return b
	case b.Kind == Text || b.Kind == JSON:
		if a.Kind == String {
			return a
		}
		return Scalar("text")
	case !numeric(a) || !numeric(b):
		return Scalar("string")
	case a.Kind == Float || b.Kind == Float:
		return Scalar("float")
	case a.Kind == Double || b.Kind == Double:
		return Scalar("double")
	case b.Kind == Decimal:
		return DecimalOf(38, max(a.Scale, b.Scale))
	}
	return Scalar("bigint")
}

// PowerOfTen returns 10^n.
func PowerOfTen(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// NeedsConversion reports whether values of from must be converted to be values of to.
func NeedsConversion(from, to Type) bool { return from.Kind != to.Kind || from.Scale != to.Scale }

// Convert appends a value of from as a value of to, which Common gave.
func Convert(dst []byte, v Value, from, to Type) []byte {
	switch {
	case v.Tag() == TagNull:
		return AppendNull(dst)
	case to.Kind == Decimal:
		unscaled, scale := v.decimal()
		return AppendDecimal(dst, unscaled.Mul(unscaled, PowerOfTen(to.Scale-scale)), to.Scale)
	case to.Kind == Float || to.Kind == Double:
		f, _ := strconv.ParseFloat(v.Plain(from), 64) // every number's text is one
		if to.Kind == Float {
			return FloatCell(TagFloat, float64(float32(f))).Append(dst)
		}
		return FloatCell(TagDouble, f).Append(dst)
	}
	return AppendText(dst, []byte(v.Plain(from)), to)
}
