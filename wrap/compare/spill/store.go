// Package spill holds more records than fit in memory, and gives them back in order.
package spill

import (
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/s2"
)

// Parts is how many parts a store has. Records with one hash are in one part, so parts can be worked on side by side.
const Parts = 256

const (
	blockBytes = 16 << 10
	hashBytes  = 8
)

// Store keeps records in memory up to a limit, and the rest in a temporary file that has no name.
type Store struct {
	ctx   context.Context
	dir   string
	limit int

	mutex sync.Mutex
	parts [Parts][]block
	file  *os.File
	// held counts the bytes that were added, and size those of the file.
	held, size atomic.Int64
}

// block is a run of records: each a hash, a length and bytes. It is in memory, or else packed in the file.
type block struct {
	bytes        []byte
	offset       int64
	packed, size int
}

var packings = sync.Pool{New: func() any { return new([]byte) }}

// New returns a store that holds up to limit bytes, and sorts as many at once. An empty dir is the system's.
// Reading fails once ctx is done.
func New(ctx context.Context, dir string, limit int) *Store {
	return &Store{ctx: ctx, dir: dir, limit: limit}
}

// Close frees the memory and the disk.
func (s *Store) Close() {
	if s.parts = [Parts][]block{}; s.file != nil {
		_ = s.file.Close() // nothing in it is wanted
	}
}

// keep returns a block with a copy of records.
func (s *Store) keep(records []byte) (block, error) {
	if s.held.Add(int64(len(records))) <= int64(s.limit) {
		return block{bytes: slices.Clone(records), size: len(records)}, nil
	}
	packed := packings.Get().(*[]byte)
	defer packings.Put(packed)
	*packed = s2.Encode((*packed)[:cap(*packed)], records) //nolint:staticcheck // Snappy brings this package anyway
	b := block{offset: s.size.Add(int64(len(*packed))) - int64(len(*packed)), packed: len(*packed), size: len(records)}
	err := s.create()
	if err == nil {
		_, err = s.file.WriteAt(*packed, b.offset)
	}
	if err != nil {
		return b, fmt.Errorf("cannot keep the differing rows on disk (TMPDIR says where): %w", err)
	}
	return b, nil
}

func (s *Store) create() (err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.file != nil {
		return nil
	}
	if s.file, err = os.CreateTemp(s.dir, "sparklift-compare-"); err != nil {
		return err
	}
	return os.Remove(s.file.Name()) // so that no data outlives even a killed process
}

func (s *Store) add(part int, records []byte) error {
	b, err := s.keep(records)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.parts[part] = append(s.parts[part], b)
	return err
}

// load appends a block's records to dst.
func (s *Store) load(dst []byte, b block) ([]byte, error) {
	if err := context.Cause(s.ctx); err != nil || b.bytes != nil {
		return append(dst, b.bytes...), err
	}
	at := len(dst)
	dst = slices.Grow(dst, b.size)[:at+b.size]
	packed := packings.Get().(*[]byte)
	defer packings.Put(packed)
	*packed = slices.Grow((*packed)[:0], b.packed)[:b.packed]
	_, err := s.file.ReadAt(*packed, b.offset)
	if err == nil {
		_, err = s2.Decode(dst[at:], *packed)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the differing rows back: %w", err)
	}
	return dst, nil
}

func appendRecord(dst []byte, hash uint64, record []byte) []byte {
	return append(binary.AppendUvarint(binary.LittleEndian.AppendUint64(dst, hash), uint64(len(record))), record...)
}

func cutRecord(records []byte) (hash uint64, record, rest []byte) {
	size, n := binary.Uvarint(records[hashBytes:])
	start := hashBytes + n
	return binary.LittleEndian.Uint64(records), records[start : start+int(size)], records[start+int(size):]
}

// Writer adds records from one goroutine. Its first error stays, and Close returns it.
type Writer struct {
	store   *Store
	pending [Parts][]byte
	Err     error
}

// Writer returns a new writer.
func (s *Store) Writer() *Writer { return &Writer{store: s} }

// Add stores a copy of a record.
func (w *Writer) Add(hash uint64, record []byte) {
	part := int(hash >> 56)
	if len(w.pending[part])+hashBytes+binary.MaxVarintLen32+len(record) > blockBytes {
		w.flush(part)
	}
	if w.pending[part] = appendRecord(w.pending[part], hash, record); len(record) > blockBytes {
		w.flush(part)
		w.pending[part] = nil
	}
}

func (w *Writer) flush(part int) {
	if len(w.pending[part]) > 0 && w.Err == nil {
		w.Err = w.store.add(part, w.pending[part])
	}
	w.pending[part] = w.pending[part][:0]
}

// Close makes the records readable.
func (w *Writer) Close() error {
	for part := range w.pending {
		w.flush(part)
		w.pending[part] = nil
	}
	return w.Err
}
