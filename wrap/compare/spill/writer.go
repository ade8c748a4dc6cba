package spill

import (
	"cmp"
	"encoding/binary"
)

// Writer adds records from one goroutine. Its first error stays, and Close returns it.
type Writer struct {
	packer
	// Items wait in staged, and their parts in places, until a batch is dealt to the parts' pending blocks.
	staged  []byte
	places  []uint16
	pending [][]byte
	// round counts the bytes that were dealt since all blocks were ended.
	round int
	// warmth only keeps the compiler from dropping reads.
	warmth byte
	Err    error
}

// Writer returns a new writer.
func (s *Store) Writer() *Writer {
	return &Writer{packer: packer{store: s}, pending: make([][]byte, s.Parts())}
}

// Add stores a copy of a record. The first bits of the hash choose its part, and the next ones its group there.
func (w *Writer) Add(hash uint64, record []byte) {
	w.staged = binary.AppendUvarint(w.staged, uint64(hashBytes+len(record)))
	w.staged = append(binary.BigEndian.AppendUint32(w.staged, uint32(hash<<w.store.partBits>>32)), record...)
	if w.places = append(w.places, uint16(hash>>(64-w.store.partBits))); len(w.staged) >= blockBytes/2 {
		w.deal()
	}
}

func (w *Writer) deal() {
	// The blocks' ends are fetched into the cache side by side, where copying would wait for each in turn.
	var sum byte
	for _, part := range w.places {
		if room := w.pending[part][len(w.pending[part]):cap(w.pending[part])]; len(room) > 128 {
			sum += room[0] + room[64] + room[128]
		}
	}
	w.warmth = sum
	rest := w.staged
	for _, part := range w.places {
		_, after := cutItem(rest)
		item := rest[:len(rest)-len(after)]
		if rest = after; len(w.pending[part])+len(item) > blockBytes {
			w.endBlock(int(part))
		}
		if w.pending[part] = append(w.pending[part], item...); len(item) > blockBytes {
			w.endBlock(int(part))
			w.pending[part] = nil
		}
	}
	// Blocks that end together lie in the order in which they are read, so the system can read ahead.
	if w.round += len(w.staged); w.round >= len(w.pending)*blockBytes*3/4 {
		w.endRound()
	}
	w.staged, w.places = w.staged[:0], w.places[:0]
}

func (w *Writer) endRound() {
	for part := range w.pending {
		w.endBlock(part)
	}
	w.round = 0
}

func (w *Writer) endBlock(part int) {
	if len(w.pending[part]) > 0 && w.Err == nil {
		var b block
		b, w.Err = w.keep(w.pending[part])
		w.store.mutex.Lock()
		w.store.parts[part] = append(w.store.parts[part], b)
		w.store.mutex.Unlock()
	}
	w.pending[part] = w.pending[part][:0]
}

// Close makes the records readable.
func (w *Writer) Close() error {
	w.deal()
	w.endRound()
	clear(w.pending)
	w.Err = cmp.Or(w.Err, w.flush())
	return w.Err
}
