package builtin

import (
	"math/bits"
	"sync"

	"sparklift/wrap/compare/data"
	"sparklift/wrap/compare/text"
)

// mostNoted limits the rows whose buckets are noted, at four bytes each.
const mostNoted = 32 << 20

// ledger holds, by route, the old rows' hashes less the new ones'. Rows that could match share a bucket.
type ledger struct {
	mutex   sync.Mutex
	shift   int
	buckets []data.Cell
	// unbalanced has a bit for each bucket that did not end at zero.
	unbalanced []uint64
	// noted has the buckets of each text part's first rows, a batch at a time, so that few must be parsed again.
	noted     map[*part][][]uint32
	notedRows int
}

func (p *Pair) newLedger(columns int) *ledger {
	// The wider a row, the more it costs to collect one that only shares its bucket.
	const valuesPerBucket, leastBits, mostBits = 128, 6, 21
	var rows int64
	for _, part := range p.parts {
		rows += part.rows
	}
	size := min(mostBits, max(leastBits, bits.Len64(uint64(rows*int64(min(64, max(8, columns)))/valuesPerBucket))))
	return &ledger{shift: 64 - size, buckets: make([]data.Cell, 1<<size), noted: map[*part][][]uint32{}}
}

func (l *ledger) add(b *hashed) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	buckets, shift := l.buckets, l.shift&63
	for i, route := range b.routes {
		bucket := &buckets[route>>shift]
		*bucket = bucket.Plus(b.hashes[i])
	}
	if b.part.skips && l.notedRows < mostNoted {
		noted := make([]uint32, len(b.routes))
		for i, route := range b.routes {
			noted[i] = uint32(route >> shift)
		}
		l.noted[b.part], l.notedRows = append(l.noted[b.part], noted), l.notedRows+len(noted)
	}
}

// close returns the share of the buckets that are unbalanced.
func (l *ledger) close() (share float64) {
	l.unbalanced = make([]uint64, len(l.buckets)/64)
	for i, sum := range l.buckets {
		if sum != (data.Cell{}) {
			l.unbalanced[i/64] |= 1 << (i % 64)
			share += 1 / float64(len(l.buckets))
		}
	}
	l.buckets = nil
	return share
}

func (l *ledger) isUnbalanced(bucket uint64) bool { return l.unbalanced[bucket/64]>>(bucket%64)&1 != 0 }

// skipper passes over those of a part's rows that are known to be in balanced buckets.
func (l *ledger) skipper(p *part) text.Skipper {
	batches, batch := l.noted[p], []uint32(nil)
	return func() bool {
		if len(batch) == 0 {
			if len(batches) == 0 {
				return false
			}
			batch, batches = batches[0], batches[1:]
		}
		bucket := batch[0]
		batch = batch[1:]
		return !l.isUnbalanced(uint64(bucket))
	}
}
