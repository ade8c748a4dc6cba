package match

import (
	"bytes"
	"errors"
	"slices"

	"github.com/zeebo/xxh3"

	"sparklift/wrap/compare/data"
	"sparklift/wrap/compare/spill"
)

// errNotOneToOne ends a join.
var errNotOneToOne = errors.New("a key is repeated, or on one side only")

// Join compares rows that differ only in some columns, if each side has each key once.
// Rows can then match only by their key, so neither the other columns nor a search for matches is needed.
type Join struct {
	*spill.Store
	KeyColumns, Changing []int

	whole *Matcher
}

// NewJoin returns a join for about so many rows, which must be closed, or nil if there is no key among the unchanged columns.
// It follows the typical rows. Few rows get none, since a key that is found among the differing rows explains them best.
func (m *Matcher) NewJoin(changing []int, rows int64) *Join {
	const bytesPerRecord, manyRowsPerMB = 8, 1000
	if rows < int64(m.Memory)*manyRowsPerMB>>20 || len(m.typical) == 0 {
		return nil
	}
	key := m.ExpectedKey()
	isUnfit := func(column int) bool {
		return slices.Contains(changing, column) || m.Sides[Old].Fields[column].MayHoldFloats()
	}
	if key == nil || slices.ContainsFunc(key, isUnfit) {
		return nil
	}
	keys, size := map[string]bool{}, 0
	for _, row := range m.typical {
		values := row.AppendAt(nil, key)
		keys[string(values)], size = true, size+len(row.AppendAt(values, changing))+bytesPerRecord
	}
	if len(keys) < len(m.typical) {
		return nil
	}
	return &Join{m.newStore(rows * int64(size/len(m.typical))), key, changing, m}
}

// JoinWriter adds rows from one goroutine.
type JoinWriter struct {
	*spill.Writer
	join   *Join
	record []byte
}

// Writer returns a writer that must be closed before Finish.
func (j *Join) Writer() *JoinWriter { return &JoinWriter{Writer: j.Store.Writer(), join: j} }

// Rows adds the chosen rows of a batch. A record is the key, the side and the changing values, so an old row sorts before its partner.
func (w *JoinWriter) Rows(side int, columns []*data.Vector, chosen []int) {
	key, changing := data.ColumnsAt(columns, w.join.KeyColumns), data.ColumnsAt(columns, w.join.Changing)
	for _, i := range chosen {
		w.record = data.AppendRow(w.record[:0], key, i)
		hash := xxh3.Hash(w.record)
		w.record = data.AppendRow(append(w.record, byte(side)), changing, i)
		w.Add(hash, w.record)
	}
}

// Finish counts all but Rows. It returns nil unless each key has one row on each side.
func (j *Join) Finish() (*Result, error) {
	narrow := &Matcher{Plan: j.whole.Plan, result: Result{Key: j.KeyColumns, Columns: make([]Column, len(j.Changing))}}
	err := inParallel(j.Store, func(parts *partQueue) error {
		p := &joinPairer{pairer: narrow.newPairer(), keyWidth: len(j.KeyColumns)}
		defer p.close()
		return parts.each(func(part int) error {
			err := parts.reader.Sorted(j.Store, part, p.add)
			if err == nil && p.isWaiting {
				return errNotOneToOne
			}
			return err
		})
	})
	if errors.Is(err, errNotOneToOne) {
		return nil, nil
	}
	result := narrow.result
	result.Columns = make([]Column, j.whole.width())
	for i, column := range j.Changing {
		result.Columns[column] = narrow.result.Columns[i]
	}
	return &result, err
}

// joinPairer reads records that are sorted by key.
type joinPairer struct {
	*pairer
	keyWidth int
	// old holds the changing values of the row with the pairer's key, while it is waiting for its partner.
	old       data.Values
	isWaiting bool
}

func (p *joinPairer) add(_ uint32, record []byte) error {
	if !p.isWaiting {
		rest := data.Values(record)
		for range p.keyWidth {
			_, rest = rest.Next()
		}
		if rest[0] != Old {
			return errNotOneToOne
		}
		p.key, p.old, p.isWaiting = append(p.key[:0], record[:len(record)-len(rest)]...), append(p.old[:0], rest[1:]...), true
		return nil
	}
	rest, isPartner := bytes.CutPrefix(record, p.key)
	if !isPartner || rest[0] != New {
		return errNotOneToOne
	}
	row := data.Values(rest[1:])
	if p.isWaiting = false; bytes.Equal(row, p.old) {
		return nil
	}
	if p.after = row.Split(p.after[:0]); p.compare(p.old) == 0 {
		p.tally.Tolerated++
	} else {
		p.countChanges(1)
	}
	return nil
}
