package spill

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	keyBytes = 8
	// bytesPerEntry counts its spare too.
	bytesPerEntry = 32
	// fewEntries are compared rather than dealt, and so is what is left after mostDeals.
	fewEntries = 24
	mostDeals  = 12
)

// sorter orders items by their bytes, in a time for each that does not grow with their number.
type sorter struct {
	items          []byte
	entries, spare []entry
	// ends has room for the piles of each deal that is under way.
	ends [mostDeals][]int32
	// warmth only keeps the compiler from dropping warm's reads.
	warmth byte
}

// entry places an item. Its key is the item's bytes at the depth that the sorting has reached.
type entry struct {
	key         uint64
	start, size uint32
}

func (s *sorter) item(e entry) []byte { return s.items[e.start : e.start+e.size] }

func keyAt(item []byte, depth int) uint64 {
	if depth+keyBytes <= len(item) {
		return binary.BigEndian.Uint64(item[depth:])
	}
	var padded [keyBytes]byte
	copy(padded[:], item[min(depth, len(item)):])
	return binary.BigEndian.Uint64(padded[:])
}

// enter adds entries for the items from start on.
func (s *sorter) enter(start int) {
	for rest := s.items[start:]; len(rest) > 0; {
		item, after := cutItem(rest)
		s.entries, rest = append(s.entries, entry{keyAt(item, 0), uint32(len(s.items) - len(after) - len(item)), uint32(len(item))}), after
	}
}

// inOrder visits the items.
func (s *sorter) inOrder(visit func(item []byte) error) error {
	s.spare = slices.Grow(s.spare[:0], len(s.entries))[:len(s.entries)]
	return s.sort(s.entries, 0, visit)
}

// warm fetches items into the cache side by side, where sorting and visiting would wait for each in turn.
func (s *sorter) warm(entries []entry) {
	items, sum := s.items, byte(0)
	for _, e := range entries {
		sum += items[e.start] + items[e.start+e.size/2] + items[e.start+e.size-1]
	}
	s.warmth = sum
}

func (s *sorter) compare(a, b entry) int {
	if a.key != b.key {
		return cmp.Compare(a.key, b.key)
	}
	return bytes.Compare(s.item(a), s.item(b))
}

// sort visits entries in order. It deals many of them into piles, so that little is left to compare.
func (s *sorter) sort(entries []entry, deals int, visit func(item []byte) error) error {
	if len(entries) > fewEntries && deals < mostDeals {
		least, most := entries[0].key, entries[0].key
		for _, e := range entries {
			least, most = min(least, e.key), max(most, e.key)
		}
		if least < most {
			s.ends[deals] = s.deal(entries, least, most, s.ends[deals])
			return s.sortPiles(entries, deals, visit)
		}
		if s.rekey(entries) {
			return s.sort(entries, deals+1, visit)
		}
	}
	slices.SortFunc(entries, s.compare)
	for _, e := range entries {
		if err := visit(s.item(e)); err != nil {
			return err
		}
	}
	return nil
}

// deal orders entries into piles of a few by their keys, and returns where each pile ends.
func (s *sorter) deal(entries []entry, least, most uint64, ends []int32) []int32 {
	shift := max(0, bits.Len64(most-least)-bits.Len(uint(len(entries)/4))) & 63
	ends = append(ends[:0], make([]int32, (most-least)>>shift+2)...)
	for _, e := range entries {
		ends[(e.key-least)>>shift+1]++
	}
	for i := 1; i < len(ends); i++ {
		ends[i] += ends[i-1]
	}
	for _, e := range s.spare[:copy(s.spare, entries)] {
		end := &ends[(e.key-least)>>shift]
		entries[*end] = e
		*end++
	}
	return ends
}

func (s *sorter) sortPiles(entries []entry, deals int, visit func(item []byte) error) error {
	const ahead = 128
	var start, warmed int32
	for _, end := range s.ends[deals] {
		if end == start {
			continue
		}
		if end > warmed {
			warmed = min(start+ahead, int32(len(entries)))
			s.warm(entries[start:warmed])
		}
		if err := s.sort(entries[start:end], deals+1, visit); err != nil {
			return err
		}
		start = end
	}
	return nil
}

// rekey takes keys from where the items first differ, and reports whether they do.
func (s *sorter) rekey(entries []entry) (differ bool) {
	shared := s.item(entries[0])
	for _, e := range entries {
		if item := s.item(e); !bytes.HasPrefix(item, shared) {
			n := 0
			for n < len(item) && item[n] == shared[n] {
				n++
			}
			shared = shared[:n]
		}
	}
	for i, e := range entries {
		entries[i].key, differ = keyAt(s.item(e), len(shared)), differ || int(e.size) > len(shared)
	}
	return differ
}
