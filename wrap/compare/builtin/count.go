package builtin

import (
	"context"
	"errors"
	"sync"

	"sparklift/wrap/compare/data"
	"sparklift/wrap/compare/match"
)

// Count compares the rows.
func (p *Pair) Count(ctx context.Context, plan match.Plan) (*match.Result, error) {
	ledger, matcher := p.newLedger(len(plan.Sides[match.Old].Fields)), match.NewMatcher(ctx, plan)
	defer matcher.Close()
	var all, collected totals
	quotas := p.typicalQuotas()
	if err := p.scan(ctx, plan.Sides, pass{
		workers: mostWorkers, verify: true, values: func(p *part) bool { return quotas[p] != nil },
		newWorker: func() worker { return &summer{ledger: ledger, all: &all, matcher: matcher, quotas: quotas} },
	}); err != nil {
		return nil, err
	}
	share := ledger.close()
	if share == 0 {
		return &match.Result{Rows: all.rows}, nil
	}
	writers := matcher.Expect(int64(share * float64(all.rows[match.Old]+all.rows[match.New])))
	if err := p.scan(ctx, plan.Sides, pass{
		workers: min(mostWorkers, writers), values: func(*part) bool { return true }, skipper: ledger.skipper,
		newWorker: func() worker { return &collector{ledger: ledger, collected: &collected, out: matcher.Writer()} },
	}); err != nil {
		return nil, err
	}
	// The collected rows must account for the whole difference that the first pass saw.
	if ledger.noted = nil; all.sum != collected.sum || all.surplus() != collected.surplus() {
		return nil, errors.New("the files changed while they were being compared")
	}
	result, err := matcher.Finish()
	if err != nil {
		return nil, err
	}
	result.Rows = all.rows
	return result, nil
}

// totals sum up some rows.
type totals struct {
	mutex sync.Mutex
	rows  [2]int64
	sum   data.Cell
}

func (t *totals) add(side int, hashes []data.Cell) {
	var sum data.Cell
	for _, hash := range hashes {
		sum = sum.Plus(hash)
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.rows[side], t.sum = t.rows[side]+int64(len(hashes)), t.sum.Plus(sum)
}

func (t *totals) surplus() int64 { return t.rows[match.Old] - t.rows[match.New] }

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

// summer is the first pass.
type summer struct {
	ledger  *ledger
	all     *totals
	matcher *match.Matcher
	quotas  map[*part]*int
	row     []byte
}

func (s *summer) visit(b *hashed) error {
	for i, quota := 0, s.quotas[b.part]; quota != nil && *quota > 0 && i < len(b.routes); i, *quota = i+1, *quota-1 {
		s.row = data.AppendRow(s.row[:0], b.columns, i)
		s.matcher.AddTypical(s.row)
	}
	s.all.add(b.part.side, b.hashes)
	s.ledger.add(b)
	return nil
}

func (*summer) close() error { return nil }

// collector is the second pass.
type collector struct {
	ledger    *ledger
	collected *totals
	out       *match.Writer
	row       []byte
}

func (c *collector) visit(b *hashed) error {
	hashes := b.hashes[:0]
	for i, route := range b.routes {
		if c.ledger.isUnbalanced(route >> c.ledger.shift) {
			c.row, hashes = data.AppendRow(c.row[:0], b.columns, i), append(hashes, b.hashes[i])
			c.out.Row(b.part.side, c.row, 1)
		}
	}
	c.collected.add(b.part.side, hashes)
	return c.out.Err
}

func (c *collector) close() error { return c.out.Close() }
