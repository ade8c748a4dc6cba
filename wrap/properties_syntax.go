package wrap

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf16"
)

const propertyBlanks = " \t\f"

// decodeProperties reads exactly what java.util.Properties does. Go's library for the format refuses
// lines that real files have, such as a banner of equals signs, and would make mode new stricter than Spark.
func decodeProperties(text string) (map[string]string, error) {
	values, entry := map[string]string{}, strings.Builder{}
	for line := range strings.SplitSeq(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)+"\n", "\n") {
		line = strings.TrimLeft(line, propertyBlanks)
		if entry.Len() == 0 && (line == "" || line[0] == '#' || line[0] == '!') {
			continue
		}
		if continues := (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1; continues {
			entry.WriteString(line[:len(line)-1])
			continue
		}
		key, rest, keyErr := unescape(entry.String()+line, propertyBlanks+"=:")
		if rest = strings.TrimLeft(rest, propertyBlanks); strings.IndexAny(rest, "=:") == 0 {
			rest = strings.TrimLeft(rest[1:], propertyBlanks)
		}
		value, _, valueErr := unescape(rest, "")
		if keyErr != nil || valueErr != nil {
			return nil, errors.New(`a \u is not followed by four hexadecimal digits; write a backslash as \\`)
		}
		values[key] = value
		entry.Reset()
	}
	return values, nil
}

// unescape decodes text up to the first of ends that is not escaped.
func unescape(text, ends string) (decoded, rest string, err error) {
	var units []uint16 // an escape may be half of a character
	characters := []rune(text)
	for ; len(characters) > 0 && !strings.ContainsRune(ends, characters[0]); characters = characters[1:] {
		character := characters[0]
		if character == '\\' && len(characters) > 1 {
			characters = characters[1:]
			if character = characters[0]; character == 'u' {
				unit, err := strconv.ParseUint(string(characters[1:min(5, len(characters))]), 16, 16)
				if err != nil || len(characters) < 5 {
					return "", "", strconv.ErrSyntax
				}
				units, characters = append(units, uint16(unit)), characters[4:]
				continue
			} else if i := strings.IndexRune("tnrf", character); i >= 0 {
				character = rune("\t\n\r\f"[i])
			}
		}
		units = utf16.AppendRune(units, character)
	}
	return string(utf16.Decode(units)), string(characters), nil
}
