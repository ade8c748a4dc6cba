package spill

import (
	"bytes"
	"cmp"
	"container/heap"
	"encoding/binary"
)

// Visitor receives a record, which is valid during the call. Records that were added with one hash get one group,
// as do a few others.
type Visitor func(group uint32, record []byte) error

func (v Visitor) item(item []byte) error { return v(binary.BigEndian.Uint32(item), item[hashBytes:]) }

// Reader reads parts from one goroutine, once all writers are closed. Its zero value is ready.
type Reader struct{ sorter }

// Each gives a part's records in no order.
func (r *Reader) Each(s *Store, part int, visit Visitor) (err error) {
	for _, b := range s.parts[part] {
		if r.items, err = s.load(r.items[:0], b); err != nil {
			return err
		}
		for rest := r.items; len(rest) > 0; {
			var item []byte
			item, rest = cutItem(rest)
			if err := visit.item(item); err != nil {
				return err
			}
		}
	}
	return nil
}

// Sorted gives a part's records by group, then by their bytes.
func (r *Reader) Sorted(s *Store, part int, visit Visitor) error {
	var runs merger
	for blocks := s.parts[part]; len(blocks) > 0; {
		var err error
		if blocks, err = r.loadSome(s, blocks); err != nil {
			return err
		}
		if len(blocks) == 0 && len(runs) == 0 {
			return r.inOrder(visit.item)
		}
		run, err := r.saveRun(s)
		if runs = append(runs, run); err != nil {
			return err
		}
	}
	return runs.merge(s, visit)
}

// loadSome loads blocks until they and their entries reach the store's limit, and returns the others.
func (r *Reader) loadSome(s *Store, blocks []block) (rest []block, err error) {
	size := 0
	for i := 0; i < len(blocks) && size < s.limit; i++ {
		size += int(blocks[i].size)
	}
	if r.items, r.entries = r.items[:0], r.entries[:0]; cap(r.items) < size {
		r.items = make([]byte, 0, size+size/8)
	}
	for len(blocks) > 0 && len(r.items)+bytesPerEntry*len(r.entries) < s.limit {
		start := len(r.items)
		if r.items, err = s.load(r.items, blocks[0]); err != nil {
			return nil, err
		}
		r.enter(start)
		blocks = blocks[1:]
	}
	return blocks, nil
}

// run is sorted blocks, and the first of their items that has not been given.
type run struct {
	blocks             []block
	buffer, item, rest []byte
}

func (r *Reader) saveRun(s *Store) (*run, error) {
	saved, out := &run{}, packer{store: s}
	endBlock := func() error {
		b, err := out.keep(saved.buffer)
		saved.blocks, saved.buffer = append(saved.blocks, b), saved.buffer[:0]
		return err
	}
	err := r.inOrder(func(item []byte) (err error) {
		if len(saved.buffer) >= blockBytes {
			err = endBlock()
		}
		saved.buffer = append(binary.AppendUvarint(saved.buffer, uint64(len(item))), item...)
		return err
	})
	if err := cmp.Or(err, endBlock(), out.flush()); err != nil {
		return nil, err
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
	r.item, r.rest = cutItem(r.rest)
	return nil
}

// merger is a heap of runs.
type merger []*run

func (m merger) Len() int           { return len(m) }
func (m merger) Swap(i, j int)      { m[i], m[j] = m[j], m[i] }
func (m merger) Less(i, j int) bool { return bytes.Compare(m[i].item, m[j].item) < 0 }
func (m *merger) Push(x any)        { *m = append(*m, x.(*run)) }
func (m *merger) Pop() any          { *m = (*m)[:len(*m)-1]; return nil }

func (m *merger) merge(s *Store, visit Visitor) error {
	for heap.Init(m); len(*m) > 0; {
		first := (*m)[0]
		if err := visit.item(first.item); err != nil {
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
