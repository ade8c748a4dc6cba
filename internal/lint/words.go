package lint

import (
	"bytes"
	"slices"
	"strings"
	"sync"
)

// wordFilter tells in one pass over a text which clauses of words it may satisfy. It compares hashes alone,
// so it is quick to build. It never misses a clause, and rarely finds one that is not there.
type wordFilter struct {
	// heads holds, by their key, 1 more than the index of the last of a chain of clauses.
	heads   [1 << 13]int32
	clauses []clause
}

type clause struct {
	// words are separated by blanks. One with punctuation, such as "spark.files", must also stand as it is.
	words string
	// key is the hash of the longest word, which is likely the rarest.
	key   uint32
	next  int32
	owner int
}

// foldedWordBytes is zero outside words, and otherwise the byte in lower case.
var foldedWordBytes = sync.OnceValue(func() (folded *[256]byte) {
	folded = new([256]byte)
	for _, b := range []byte("abcdefghijklmnopqrstuvwxyz0123456789_") {
		folded[b] = b
		if b >= 'a' {
			folded[b-'a'+'A'] = b
		}
	}
	return folded
})

// nextWord hashes the first word from offset i on. At the end of the text, start equals end.
func nextWord[T string | []byte](folded *[256]byte, text T, i int) (hash uint32, start, end int) {
	for i < len(text) && folded[text[i]] == 0 {
		i++
	}
	for start = i; i < len(text) && folded[text[i]] != 0; i++ {
		hash = hash*37 + uint32(folded[text[i]])
	}
	const spread = 0x9E3779B1 // so that the high bits depend on every letter
	return hash * spread, start, i
}

func (w *wordFilter) add(words string, owner int) {
	folded, key, longest := foldedWordBytes(), uint32(0), 0
	for hash, start, end := nextWord(folded, words, 0); start < end; hash, start, end = nextWord(folded, words, end) {
		if end-start > longest {
			key, longest = hash, end-start
		}
	}
	if head := &w.heads[key>>19]; longest > 0 {
		w.clauses = append(w.clauses, clause{words, key, *head, owner})
		*head = int32(len(w.clauses))
	}
}

// wordSet is a Bloom filter of one hash.
type wordSet [1 << 10]uint64

func (s *wordSet) add(hash uint32)      { s[hash>>22] |= 1 << (hash >> 16 & 63) }
func (s *wordSet) has(hash uint32) bool { return s[hash>>22]&(1<<(hash>>16&63)) != 0 }

// match sets wanted for the owner of each clause whose words all stand in text.
func (w *wordFilter) match(text []byte, wanted []bool) {
	if len(w.clauses) == 0 {
		return
	}
	var present wordSet
	var recent [1 << 10]uint32 // keeps most repetitions out of keys
	folded, keys := foldedWordBytes(), make([]uint32, 0, 256)
	for i := 0; i < len(text); {
		hash, start, end := nextWord(folded, text, i)
		if i = end; start > 0 && start < end && text[start-1] == '\\' {
			i = start + 1 // in "\nselect" the word starts after the escape
		}
		if last := &recent[hash>>22]; w.heads[hash>>19] != 0 && *last != hash {
			*last, keys = hash, append(keys, hash)
		}
		present.add(hash)
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		for i := w.heads[key>>19]; i != 0; i = w.clauses[i-1].next {
			if c := &w.clauses[i-1]; c.key == key && !wanted[c.owner] {
				wanted[c.owner] = c.standsIn(text, &present)
			}
		}
	}
}

func (c *clause) standsIn(text []byte, present *wordSet) bool {
	folded := foldedWordBytes()
	for hash, start, end := nextWord(folded, c.words, 0); start < end; hash, start, end = nextWord(folded, c.words, end) {
		if !present.has(hash) {
			return false
		}
	}
	for part := range strings.FieldsSeq(c.words) {
		if _, start, end := nextWord(folded, part, 0); end-start < len(part) && !bytes.Contains(text, []byte(part)) {
			return false
		}
	}
	return true
}
