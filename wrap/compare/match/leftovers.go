package match

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"sparklift/wrap/compare/data"
	"sparklift/wrap/compare/spill"
)

const (
	sketchSize = 256
	// sampleRows is about how many rows a key is sought in.
	sampleRows = 4096
)

// leftovers are the rows without a match, where the key must be found among them.
type leftovers struct {
	*Matcher
	store   *spill.Store
	records [2]int
	bytes   int
	// candidates are the columns that may be in a key, and sketches estimates which values each side has in them.
	candidates []int
	sketches   [2][]sketch
}

func (m *Matcher) newLeftovers() *leftovers {
	l := &leftovers{Matcher: m, store: m.newStore(0), candidates: KeyCandidates(m.Sides[Old])}
	l.sketches = l.newSketches()
	return l
}

func (l *leftovers) newSketches() [2][]sketch {
	return [2][]sketch{make([]sketch, len(l.candidates)), make([]sketch, len(l.candidates))}
}

type leftoverWriter struct {
	*spill.Writer
	next     sink
	all      *leftovers
	records  [2]int
	bytes    int
	sketches [2][]sketch
	values   []data.Value
	record   []byte
}

// keeping returns a sink that keeps the rows, and passes them on.
func (l *leftovers) keeping(next sink) sink {
	return &leftoverWriter{Writer: l.store.Writer(), next: next, all: l, sketches: l.newSketches()}
}

func (w *leftoverWriter) row(side int, row data.Values, count int64) {
	w.next.row(side, row, count)
	w.values = row.Split(w.values[:0])
	for i, column := range w.all.candidates {
		w.sketches[side][i].add(xxh3.Hash(w.values[column]))
	}
	// The order does not matter, so rows fill one part after another, which keeps the writes in the cache.
	w.record = appendRecord(w.record[:0], nil, side, count, row)
	w.Add(bits.Reverse64(uint64(w.bytes>>18)), w.record)
	w.records[side]++
	w.bytes += len(w.record)
}

func (w *leftoverWriter) endGroup() error { return cmp.Or(w.next.endGroup(), w.Err) }

func (w *leftoverWriter) close() error {
	l, err := w.all, cmp.Or(w.next.close(), w.Close())
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.bytes += w.bytes
	for side, sketches := range w.sketches {
		l.records[side] += w.records[side]
		for i, s := range sketches {
			for _, hash := range s {
				l.sketches[side][i].add(hash)
			}
		}
	}
	return err
}

// replay gives the rows, in no order, to a sink for each worker, and frees the store.
func (l *leftovers) replay(newSink func() sink) error {
	defer l.store.Close()
	return inParallel(l.store, func(parts *partQueue) error {
		out := newSink()
		return cmp.Or(parts.each(func(part int) error {
			return parts.reader.Each(l.store, part, func(_ uint32, record []byte) error {
				_, side, count, row := cutRecord(record)
				out.row(side, row, count)
				return out.endGroup()
			})
		}), out.close())
	})
}

// sketch holds the smallest distinct hashes of some values, in order.
type sketch []uint64

func (s *sketch) add(hash uint64) {
	if len(*s) == sketchSize && hash >= (*s)[sketchSize-1] {
		return
	}
	if at, found := slices.BinarySearch(*s, hash); !found {
		*s = slices.Insert((*s)[:min(len(*s), sketchSize-1)], at, hash)
	}
}

// shared estimates how many distinct values two sketches' sets have in common, and returns the least hash among them.
func shared(a, b sketch) (values float64, least uint64) {
	reach := uint64(math.MaxUint64)
	for _, s := range []sketch{a, b} {
		if len(s) == sketchSize {
			reach = min(reach, s[sketchSize-1])
		}
	}
	for _, hash := range slices.Backward(a) {
		if _, found := slices.BinarySearch(b, hash); found {
			values, least = values+1, hash
		}
	}
	return values / (float64(reach) / math.MaxUint64), least
}

func (l *leftovers) findKey() ([]int, error) {
	key, err := l.keyFromSample()
	if key == nil && l.width() > 1 && min(l.records[Old], l.records[New]) > sketchSize {
		key = uniqueColumn(l.candidates, l.typical)
	}
	return key, err
}

// keyFromSample samples the rows by their value in the column in which the sides share most values, so that partners stay together.
func (l *leftovers) keyFromSample() ([]int, error) {
	values, least := make([]float64, len(l.candidates)), make([]uint64, len(l.candidates))
	for i := range l.candidates {
		values[i], least[i] = shared(l.sketches[Old][i], l.sketches[New][i])
	}
	best := Anchor(values)
	if best < 0 {
		return nil, nil
	}
	anchor, limit := l.candidates[best], least[best]
	share := min(sampleRows/float64(l.records[Old]+l.records[New]), float64(l.Memory/4)/float64(l.bytes))
	if limit = max(limit, uint64(min(share, 0.5)*math.MaxUint64)); share >= 0.5 {
		limit = math.MaxUint64
	}
	var mutex sync.Mutex
	var sample [2][]data.Values
	var bytes [2]int
	err := inParallel(l.store, func(parts *partQueue) error {
		var value []byte
		return parts.each(func(part int) error {
			return parts.reader.Each(l.store, part, func(_ uint32, record []byte) error {
				_, side, _, row := cutRecord(record)
				if value = data.Values(row).AppendAt(value[:0], []int{anchor}); xxh3.Hash(value) > limit {
					return nil
				}
				mutex.Lock()
				defer mutex.Unlock()
				if bytes[side] += len(row) + 8*len(l.candidates); bytes[side] < l.Memory {
					sample[side] = append(sample[side], slices.Clone(row))
				}
				return nil
			})
		})
	})
	key, _ := chooseKey(l.Sides[Old], l.candidates, sample, l.typical)
	return key, err
}
