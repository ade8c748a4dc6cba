// Package match decides which rows have a match on the other side, and explains those that have none.
//
// Rows with one shape are matched by their floats, as many as can be. The rest are paired by a key.
// Every step streams from a sorted store, so memory does not grow with the data. If the key can be told
// beforehand, one store serves all steps.
package match

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"sparklift/internal/process"
	"sparklift/wrap/compare/data"
	"sparklift/wrap/compare/spill"
)

// The sides, as indexes.
const (
	Old = iota
	New
)

// Tolerance says how far apart two floating-point numbers may be.
type Tolerance struct {
	// Double and Float are shares of the larger number, below 1.
	Double, Float float64
	Absolute      float64
}

func (t Tolerance) allows(tag data.Tag, a, b float64) bool {
	relative := t.Double
	if tag == data.TagFloat {
		relative = t.Float
	}
	distance := math.Abs(a - b)
	return distance <= t.Absolute || distance <= relative*max(math.Abs(a), math.Abs(b))
}

// Plan is what an engine is asked to count.
type Plan struct {
	// Sides holds the compared columns. The two differ only in the letter case of names.
	Sides     [2]data.Type
	Tolerance Tolerance
	// Key holds positions of columns, or nil to find one.
	Key      []int
	Examples int
	TempDir  string
	// Memory is how many bytes of rows each step holds, or 0 for the default.
	Memory int
	// MostLone is about how many of the rows on one side only the result holds.
	MostLone int
}

// Result is an engine's answer.
type Result struct {
	Rows [2]int64
	// Tolerated counts the pairs that match without being equal, and Changed those that only share a key.
	Tolerated, Changed int64
	Only               [2]int64
	// Undecided counts those of each side's rows without a match for which one may exist.
	Undecided [2]int64
	// Sampled, unless 0, is the number of differing rows from which Changed and Columns are estimated.
	Sampled int64

	Key         []int
	RepeatedKey bool
	Columns     []Column
	Examples    [2][]Example
	// Lone holds rows on one side only, in no order.
	Lone [2][]Example
}

// Column is what changed in one column.
type Column struct {
	Changed  int64
	Examples []Example
}

// Example is a row on one side only, or a key followed by an old and a new value.
type Example struct {
	Values data.Values
	Count  int64
}

// Matcher takes rows, from any number of writers, and then finishes. Equal rows of the two sides may be left out.
type Matcher struct {
	Plan
	ctx  context.Context
	rows *spill.Store
	// expected is about how many bytes the rows have.
	expected int64
	// grouping holds the columns by whose shape the rows are stored, or nil for all. Rows that match agree in
	// any columns' shape, and partners agree in the key's: if that has these columns, they lie side by side.
	grouping []int

	mutex   sync.Mutex
	typical []data.Values
	result  Result
}

// NewMatcher returns a matcher that must be closed.
func NewMatcher(ctx context.Context, plan Plan) *Matcher {
	plan.Memory = cmp.Or(plan.Memory, 24<<20)
	m := &Matcher{Plan: plan, ctx: ctx}
	m.rows = m.newStore(0)
	return m
}

func (m *Matcher) newStore(bytes int64) *spill.Store {
	return spill.New(m.ctx, m.TempDir, m.Memory, bytes)
}

func (m *Matcher) width() int { return len(m.Sides[Old].Fields) }

// Close frees the matcher's disk.
func (m *Matcher) Close() { m.rows.Close() }

// TypicalRows is how many rows are wanted to tell whether a key is one.
const TypicalRows = 2048

// AddTypical shows the matcher any row of the old side, matched or not.
func (m *Matcher) AddTypical(row data.Values) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if len(m.typical)*len(row) < m.Memory/4 {
		m.typical = append(m.typical, slices.Clone(row))
	}
}

// HasTypical reports whether the matcher has been shown such a row. It must not run beside AddTypical.
func (m *Matcher) HasTypical() bool { return len(m.typical) > 0 }

// ExpectedKey returns the key that was given, or else the one that the typical rows suggest, or nil.
func (m *Matcher) ExpectedKey() []int {
	if m.Key != nil {
		return m.Key
	}
	return likelyKey(m.Sides[Old], m.typical)
}

// Expect makes the matcher faster, and changes no count. It may follow the typical rows, before there is a writer.
// It takes about how many rows will come, and returns how many writers there may be.
func (m *Matcher) Expect(rows int64) (writers int) {
	const bytesPerRecord = 8
	var bytes int64
	for _, row := range m.typical {
		bytes += int64(len(row)) + bytesPerRecord
	}
	m.expected = rows * bytes / int64(max(1, len(m.typical)))
	m.rows = m.newStore(m.expected)
	m.grouping = m.ExpectedKey()
	// Large groups would be no faster to pair, and slower to sort.
	w, groups := m.Writer(), map[uint64]bool{}
	for _, row := range m.typical {
		groups[w.groupOf(row)] = true
	}
	if len(groups) < max(1, distinctNeeded(m.typical)) {
		m.grouping = nil
	}
	return m.rows.MostWriters()
}

// Writer adds rows from one goroutine.
type Writer struct {
	*spill.Writer
	grouping                          []int
	key, group, shape, floats, record []byte
}

// Writer returns a writer that must be closed before Finish.
func (m *Matcher) Writer() *Writer { return &Writer{Writer: m.rows.Writer(), grouping: m.grouping} }

// Row adds a row that a side has count times.
func (w *Writer) Row(side int, row data.Values, count int64) {
	w.shape, w.floats = row.Unzip(w.shape[:0], w.floats[:0])
	if w.record = appendRecord(w.record[:0], w.shape, side, count, w.floats); w.grouping == nil {
		w.Add(xxh3.Hash(w.shape), w.record)
	} else {
		w.Add(w.groupOf(row), w.record)
	}
}

func (w *Writer) groupOf(row data.Values) uint64 {
	w.key = row.AppendAt(w.key[:0], w.grouping)
	w.group, w.floats = data.Values(w.key).Unzip(w.group[:0], w.floats[:0])
	return xxh3.Hash(w.group)
}

// appendRecord lays out what every store holds. Records sort by their group, then by their body.
func appendRecord(dst, group []byte, side int, count int64, body []byte) []byte {
	dst = append(append(binary.AppendUvarint(dst, uint64(len(group))), group...), body...)
	// The side and the count come last, as a varint that is read backwards.
	end := len(dst)
	dst = binary.AppendUvarint(dst, uint64(count)<<1|uint64(side))
	slices.Reverse(dst[end:])
	return dst
}

func cutRecord(record []byte) (group []byte, side int, count int64, body []byte) {
	size, n := binary.Uvarint(record)
	group, body = record[n:n+int(size)], record[n+int(size):]
	var packed uint64
	for shift, more := 0, true; more; shift += 7 {
		last := body[len(body)-1]
		packed, more, body = packed|uint64(last&0x7f)<<shift, last >= 0x80, body[:len(body)-1]
	}
	return group, int(packed & 1), int64(packed >> 1), body
}

// Finish matches the rows, and counts all but Rows.
func (m *Matcher) Finish() (*Result, error) {
	key, isKnown, err := m.predictKey()
	switch {
	case err != nil:
		return nil, err
	case isKnown:
		return &m.result, m.pair(key, isWithin(m.grouping, key), m.expected, m.sweepAll)
	}
	// The rows are paired by the guess at once, which costs little, and kept in case a better key is found among them.
	left := m.newLeftovers()
	defer left.store.Close()
	if err := m.pair(m.grouping, true, 0, func(newSink func() sink) error {
		return m.sweepAll(func() sink { return left.keeping(newSink()) })
	}); err != nil {
		return nil, err
	}
	if key, err = left.findKey(); err != nil || slices.Equal(key, m.grouping) {
		return &m.result, err
	}
	return &m.result, m.pair(key, false, int64(left.bytes), left.replay)
}

// sink takes the rows without a match from one goroutine.
type sink interface {
	row(side int, row data.Values, count int64)
	// endGroup follows the last row of each of the store's groups.
	endGroup() error
	close() error
}

// partQueue hands one worker the parts of a store that no other has had.
type partQueue struct {
	next   *atomic.Int32
	parts  int32
	reader spill.Reader
}

func (q *partQueue) each(work func(part int) error) error {
	for part := q.next.Add(1) - 1; part < q.parts; part = q.next.Add(1) - 1 {
		if err := work(int(part)); err != nil {
			q.next.Store(q.parts) // which stops the others
			return err
		}
	}
	return nil
}

func inParallel(store *spill.Store, worker func(*partQueue) error) error {
	const mostWorkers = 4 // each sorts in memory of its own
	var group errgroup.Group
	var next atomic.Int32
	for range min(mostWorkers, runtime.GOMAXPROCS(0)) {
		group.Go(func() error {
			return process.Survive(func() error { return worker(&partQueue{next: &next, parts: int32(store.Parts())}) })
		})
	}
	return group.Wait()
}
