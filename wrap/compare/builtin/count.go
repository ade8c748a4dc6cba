package builtin

import (
	"context"
	"errors"
	"math/bits"
	"slices"
	"sync"

	"sparklift/wrap/compare/data"
	"sparklift/wrap/compare/match"
)

// Count compares the rows.
func (p *Pair) Count(ctx context.Context, plan match.Plan) (*match.Result, error) {
	ledger := p.newLedger(len(plan.Sides[match.Old].Fields))
	var first, second totals
	if err := p.scan(ctx, plan.Sides, true, func() worker { return &summer{ledger, &first} }); err != nil {
		return nil, err
	}
	if !ledger.close() {
		return &match.Result{Rows: first.rows}, nil
	}
	matcher := match.NewMatcher(ctx, plan)
	defer matcher.Close()
	quotas := p.typicalQuotas()
	if err := p.scan(ctx, plan.Sides, false, func() worker {
		return &collector{ledger: ledger, totals: &second, matcher: matcher, out: matcher.Writer(), quotas: quotas}
	}); err != nil {
		return nil, err
	}
	if first.rows != second.rows || first.sums != second.sums {
		return nil, errors.New("the files changed while they were being compared")
	}
	result, err := matcher.Finish()
	if err != nil {
		return nil, err
	}
	result.Rows = first.rows
	return result, nil
}

// totals sum up a pass.
type totals struct {
	mutex sync.Mutex
	rows  [2]int64
	sums  [2]data.Cell
}

func (t *totals) add(b *hashed) {
	var sum data.Cell
	for _, hash := range b.hashes {
		sum = sum.Plus(hash)
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.rows[b.part.side] += int64(len(b.hashes))
	t.sums[b.part.side] = t.sums[b.part.side].Plus(sum)
}

// ledger holds, by route, the old rows' hashes less the new ones'. Rows that could match share a bucket.
type ledger struct {
	mutex   sync.Mutex
	shift   int
	buckets []data.Cell
	// unbalanced has a bit for each bucket that did not end at zero.
	unbalanced []uint64
}

func (p *Pair) newLedger(columns int) *ledger {
	// The wider a row, the more it costs to collect one that only shares its bucket.
	const valuesPerBucket, leastBits, mostBits = 128, 6, 21
	var rows int64
	for _, part := range p.parts {
		rows += part.rows
	}
	size := min(mostBits, max(leastBits, bits.Len64(uint64(rows*int64(min(64, max(8, columns)))/valuesPerBucket))))
	return &ledger{shift: 64 - size, buckets: make([]data.Cell, 1<<size)}
}

// close reports whether any bucket is unbalanced.
func (l *ledger) close() bool {
	l.unbalanced = make([]uint64, len(l.buckets)/64)
	for i, sum := range l.buckets {
		if sum != (data.Cell{}) {
			l.unbalanced[i/64] |= 1 << (i % 64)
		}
	}
	l.buckets = nil
	return slices.Max(l.unbalanced) != 0
}

// summer is the first pass.
type summer struct {
	ledger *ledger
	totals *totals
}

func (s *summer) visit(b *hashed) error {
	if s.totals.add(b); b.part.side == match.New {
		for i, hash := range b.hashes {
			b.hashes[i] = data.Cell{Lo: ^hash.Lo, Hi: ^hash.Hi}.Plus(data.Cell{Lo: 1})
		}
	}
	s.ledger.mutex.Lock()
	defer s.ledger.mutex.Unlock()
	buckets, shift := s.ledger.buckets, s.ledger.shift&63
	for i, route := range b.routes {
		bucket := &buckets[route>>shift]
		*bucket = bucket.Plus(b.hashes[i])
	}
	return nil
}

func (*summer) close() error { return nil }

// typicalQuotas spreads the typical rows over some of the old side's parts, the same ones in every run.
func (p *Pair) typicalQuotas() map[*part]*int {
	const mostParts = 8
	quotas := map[*part]*int{}
	for i := range p.parts {
		if p.parts[i].side == match.Old && len(quotas) < mostParts {
			quotas[&p.parts[i]] = new(int)
		}
	}
	for _, quota := range quotas {
		*quota = match.TypicalRows / len(quotas)
	}
	return quotas
}

// collector is the second pass.
type collector struct {
	ledger  *ledger
	totals  *totals
	matcher *match.Matcher
	out     *match.Writer
	quotas  map[*part]*int
	row     []byte
}

func (c *collector) visit(b *hashed) error {
	c.totals.add(b)
	for i, quota := 0, c.quotas[b.part]; quota != nil && *quota > 0 && i < len(b.routes); i, *quota = i+1, *quota-1 {
		c.row = data.AppendRow(c.row[:0], b.columns, i)
		c.matcher.AddTypical(c.row)
	}
	for i, route := range b.routes {
		if bucket := route >> c.ledger.shift; c.ledger.unbalanced[bucket/64]>>(bucket%64)&1 != 0 {
			c.row = data.AppendRow(c.row[:0], b.columns, i)
			c.out.Row(b.part.side, c.row, 1)
		}
	}
	return c.out.Err
}

func (c *collector) close() error { return c.out.Close() }
