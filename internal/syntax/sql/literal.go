package sql

import (
	"strconv"
	"strings"
	"sync"
)

// Value returns what a string token means, or any other token as written without backticks.
func (s *Script) Value(token Token) string {
	text := s.Source(token.Span)
	if token.Kind != StringToken {
		return strings.Trim(text, "`")
	}
	if text[0]|0x20 == 'r' {
		return strings.TrimSuffix(text[2:], text[1:2])
	}
	return unescape(strings.TrimSuffix(text[1:], text[:1]))
}

// unescape follows Spark's ParserUtils.unescapeSQLString.
func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var value strings.Builder
	code := func(digits string, count, base int) (rune, bool) {
		n, err := strconv.ParseUint(digits[:min(count, len(digits))], base, 16)
		return rune(n), err == nil && len(digits) >= count
	}
	for i := 0; i < len(text); i++ {
		if text[i] != '\\' || i+1 == len(text) {
			value.WriteByte(text[i])
			continue
		}
		i++
		if r, ok := code(text[i+1:], 4, 16); ok && text[i] == 'u' {
			value.WriteRune(r)
			i += 4
		} else if r, ok := code(text[i:], 3, 8); ok && text[i] <= '1' {
			value.WriteRune(r)
			i += 2
		} else if k := strings.IndexByte("0bnrtZ", text[i]); k >= 0 {
			value.WriteByte("\x00\b\n\r\t\x1a"[k])
		} else if text[i] == '%' || text[i] == '_' {
			value.WriteString(text[i-1 : i+1])
		} else {
			value.WriteByte(text[i])
		}
	}
	return value.String()
}

var escaper = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`, "\t", `\t`) })

// Quote writes a string literal between the given quotes.
func Quote(value string, quote byte) string {
	q := string(quote)
	return q + strings.ReplaceAll(escaper().Replace(value), q, `\`+q) + q
}

// Backquote writes a name.
func Backquote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// Text returns the value of a string literal without placeholders.
func (n *Node) Text() (string, bool) {
	if n = n.Bare(); !n.Is(String) || n.Has(Holed) {
		return "", false
	}
	return n.Name, true
}

// Float returns the value of a number, with its sign.
func (n *Node) Float() (float64, bool) {
	sign := 1.0
	if n = n.Bare(); n.Is(Unary, "-") {
		sign, n = -1, n.Arg(0).Bare()
	}
	if !n.Is(Number) {
		return 0, false
	}
	value, err := strconv.ParseFloat(strings.TrimRight(n.Name, "lsydfb"), 64)
	return sign * value, err == nil
}

// IsLiteral reports whether n is a string, number, date, NULL or the like.
func (n *Node) IsLiteral() bool {
	_, number := n.Float()
	n = n.Bare()
	return number || n.Is(String) || n.Is(Constant) || n.Is(Typed) || n.Is(Interval)
}
