package lint

import (
	"bytes"
	"slices"
	"strings"
)

// wordFilter tells in one pass over a text which clauses of words it satisfies.
type wordFilter struct {
	// maybe is a Bloom filter of one hash, which spares most words the map.
	maybe   [1 << 10]uint64
	ids     map[string]int
	clauses map[int][]clause // by their first word
}

type clause struct {
	words []int
	// phrases are the parts with punctuation, such as "spark.files".
	phrases [][]byte
	owner   int
}

// foldedWordByte is zero outside words, and otherwise the byte in lower case.
func foldedWordByte(b byte) byte {
	switch {
	case 'a' <= b|0x20 && b|0x20 <= 'z':
		return b | 0x20
	case '0' <= b && b <= '9' || b == '_':
		return b
	}
	return 0
}

func (w *wordFilter) add(words string, owner int) {
	if w.ids == nil {
		w.ids, w.clauses = map[string]int{}, map[int][]clause{}
	}
	c := clause{owner: owner}
	separates := func(r rune) bool { return r > 127 || foldedWordByte(byte(r)) == 0 }
	for part := range strings.FieldsSeq(words) {
		if strings.ContainsFunc(part, separates) {
			c.phrases = append(c.phrases, []byte(part))
		}
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(words), separates) {
		if _, known := w.ids[word]; !known {
			w.ids[word] = len(w.ids)
			var hash uint16
			for i := range len(word) {
				hash = hash*31 + uint16(word[i])
			}
			w.maybe[hash>>6] |= 1 << (hash & 63)
		}
		c.words = append(c.words, w.ids[word])
	}
	if len(c.words) > 0 {
		w.clauses[c.words[0]] = append(w.clauses[c.words[0]], c)
	}
}

// match calls found with the owner of each clause whose words all stand in text.
func (w *wordFilter) match(text []byte, found func(owner int)) {
	if len(w.ids) == 0 {
		return
	}
	present := map[int]bool{}
	var folded []byte
	for i := 0; i < len(text); i++ {
		start := i
		var hash uint16
		for ; i < len(text); i++ {
			b := foldedWordByte(text[i])
			if b == 0 {
				break
			}
			hash = hash*31 + uint16(b)
		}
		if i == start {
			continue
		}
		if w.maybe[hash>>6]&(1<<(hash&63)) != 0 {
			folded = folded[:0]
			for _, b := range text[start:i] {
				folded = append(folded, foldedWordByte(b))
			}
			if id, known := w.ids[string(folded)]; known {
				present[id] = true
			}
		}
		if start > 0 && text[start-1] == '\\' {
			i = start // in "\nselect" the word starts after the escape
		}
	}
	lacks := func(phrase []byte) bool { return !bytes.Contains(text, phrase) }
	for id := range present {
		for _, c := range w.clauses[id] {
			if !slices.ContainsFunc(c.words, func(word int) bool { return !present[word] }) && !slices.ContainsFunc(c.phrases, lacks) {
				found(c.owner)
			}
		}
	}
}
