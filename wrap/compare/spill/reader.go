package spill

import (
	"bytes"
	"cmp"
	"container/heap"
	"math/bits"
	"slices"
)

// Visitor receives a record, which is valid during the call.
type Visitor func(record []byte) error

// Reader reads parts from one goroutine, once all writers are closed. Its zero value is ready.
type Reader struct {
	records        []byte
	entries, moved []entry
	starts         []int32
}

// entry places a record among those that are loaded.
type entry struct {
	hash        uint64
	start, size uint32
}

// Each gives a part's records in no order.
func (r *Reader) Each(s *Store, part int, visit Visitor) (err error) {
	for _, b := range s.parts[part] {
		if r.records, err = s.load(r.records[:0], b); err != nil {
			return err
		}
		for rest := r.records; len(rest) > 0; {
			var record []byte
			_, record, rest = cutRecord(rest)
			if err := visit(record); err != nil {
				return err
			}
		}
	}
	return nil
}

// Sorted gives a part's records by hash, then by their bytes.
func (r *Reader) Sorted(s *Store, part int, visit Visitor) error {
	var runs merger
	for blocks := s.parts[part]; len(blocks) > 0; {
		var err error
		if blocks, err = r.sortSome(s, blocks); err != nil {
			return err
		}
		if len(blocks) > 0 || len(runs) > 0 {
			run, err := r.saveRun(s)
			if runs = append(runs, run); err != nil {
				return err
			}
			continue
		}
		for _, e := range r.entries {
			if err := visit(r.record(e)); err != nil {
				return err
			}
		}
	}
	return runs.merge(s, visit)
}

func (r *Reader) record(e entry) []byte { return r.records[e.start : e.start+e.size] }

// sortSome loads as many blocks as the store's limit allows, sorts their entries, and returns the other blocks.
func (r *Reader) sortSome(s *Store, blocks []block) (rest []block, err error) {
	count, size := 1, blocks[0].size
	for ; count < len(blocks) && size+blocks[count].size <= s.limit; count++ {
		size += blocks[count].size
	}
	if r.records, r.moved = r.records[:0], r.moved[:0]; cap(r.records) < size {
		r.records = make([]byte, 0, size+size/8)
	}
	for _, b := range blocks[:count] {
		if r.records, err = s.load(r.records, b); err != nil {
			return nil, err
		}
	}
	for rest := r.records; len(rest) > 0; {
		hash, record, after := cutRecord(rest)
		r.moved, rest = append(r.moved, entry{hash, uint32(len(r.records) - len(after) - len(record)), uint32(len(record))}), after
	}
	r.sort()
	return blocks[count:], nil
}

// sort deals the entries into about as many piles by their hashes, so that little is left to compare.
func (r *Reader) sort() {
	shift := 64 - min(18, bits.Len(uint(len(r.moved))))
	pile := func(e entry) uint64 { return e.hash << 8 >> shift }
	r.starts = append(r.starts[:0], make([]int32, 1<<(64-shift)+1)...)
	for _, e := range r.moved {
		r.starts[pile(e)+1]++
	}
	for i := 1; i < len(r.starts); i++ {
		r.starts[i] += r.starts[i-1]
	}
	r.entries = slices.Grow(r.entries[:0], len(r.moved))[:len(r.moved)]
	for _, e := range r.moved {
		r.entries[r.starts[pile(e)]] = e
		r.starts[pile(e)]++
	}
	order := func(a, b entry) int {
		if a.hash != b.hash {
			return cmp.Compare(a.hash, b.hash)
		}
		return bytes.Compare(r.record(a), r.record(b))
	}
	var start int32
	for _, end := range r.starts {
		if end-start > 1 {
			slices.SortFunc(r.entries[start:end], order)
		}
		start = end
	}
}

// run is sorted blocks, and the first of their records that has not been given.
type run struct {
	blocks               []block
	buffer, record, rest []byte
	hash                 uint64
}

func (r *Reader) saveRun(s *Store) (*run, error) {
	saved := &run{}
	for i, e := range r.entries {
		if saved.buffer = appendRecord(saved.buffer, e.hash, r.record(e)); len(saved.buffer) < blockBytes && i < len(r.entries)-1 {
			continue
		}
		b, err := s.keep(saved.buffer)
		if saved.blocks, saved.buffer = append(saved.blocks, b), saved.buffer[:0]; err != nil {
			return nil, err
		}
	}
	return saved, saved.advance(s)
}

func (r *run) advance(s *Store) (err error) {
	if len(r.rest) == 0 {
		if r.buffer, err = s.load(r.buffer[:0], r.blocks[0]); err != nil {
			return err
		}
		r.rest, r.blocks = r.buffer, r.blocks[1:]
	}
	r.hash, r.record, r.rest = cutRecord(r.rest)
	return nil
}

// merger is a heap of runs.
type merger []*run

func (m merger) Len() int      { return len(m) }
func (m merger) Swap(i, j int) { m[i], m[j] = m[j], m[i] }
func (m merger) Less(i, j int) bool {
	return m[i].hash < m[j].hash || m[i].hash == m[j].hash && bytes.Compare(m[i].record, m[j].record) < 0
}
func (m *merger) Push(x any) { *m = append(*m, x.(*run)) }
func (m *merger) Pop() any   { *m = (*m)[:len(*m)-1]; return nil }

func (m *merger) merge(s *Store, visit Visitor) error {
	for heap.Init(m); len(*m) > 0; {
		first := (*m)[0]
		if err := visit(first.record); err != nil {
			return err
		}
		if len(first.rest) == 0 && len(first.blocks) == 0 {
			heap.Pop(m)
			continue
		}
		if err := first.advance(s); err != nil {
			return err
		}
		heap.Fix(m, 0)
	}
	return nil
}
