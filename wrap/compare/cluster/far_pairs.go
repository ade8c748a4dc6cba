package cluster

import (
	"fmt"
	"slices"

	"sparklift/wrap/compare/data"
	"sparklift/wrap/compare/match"
)

// The rows of a far pair differ only in their floats. If a key goes through the shuffle beside those,
// it and they say all that a report says of the pair, and the sides need no further scan.

// keyForFarPairs returns the key that is to go through the shuffle, or nil.
func (c counting) keyForFarPairs() ([]int, error) {
	const mostFloats = 16 // to keep more would cost about as much as a scan
	hasEmptySide := c.types[match.Old].Kind == data.Void || c.types[match.New].Kind == data.Void
	if len(c.floats) == 0 || len(c.floats) > mostFloats || hasEmptySide {
		return nil, nil
	}
	if err := c.fetchTypical(); err != nil {
		return nil, err
	}
	before, after := c.cellsOf(match.Old, c.plan.Sides[match.Old]), c.cellsOf(match.New, c.plan.Sides[match.New])
	isUnfit := func(i int) bool {
		return before[i].to.Nested() || before[i].to.MayHoldFloats() || before[i].from.Kind != after[i].from.Kind
	}
	if key := c.matcher.ExpectedKey(); !slices.ContainsFunc(key, isUnfit) {
		return key, nil
	}
	return nil, nil
}

func (c counting) oldCellsAt(columns []int) (chosen []cell) {
	for _, i := range slices.Compact(slices.Sorted(slices.Values(columns))) {
		chosen = append(chosen, c.cellsOf(match.Old, c.plan.Sides[match.Old])[i])
	}
	return chosen
}

// explainByKey gives a matcher rows that are null but for the key and the floats. It returns nil if the key does not tell them apart.
func (c counting) explainByKey(key []int, pairs int64) (*match.Result, error) {
	c.plan.Key = key
	c.matcher = match.NewMatcher(c.ctx, c.plan)
	defer c.matcher.Close()
	row := func(side int) string {
		var fields []string
		for _, each := range c.oldCellsAt(key) {
			fields = append(fields, each.asField())
		}
		for _, float := range c.floats {
			fields = append(fields, "'"+float.name+"', "+fmt.Sprintf(scalarForm(float.to), float.nameOn(side)))
		}
		return asJSON(fields...)
	}
	result, err := c.fetchFarPairs(pairs, func(condition string, _ int64) string {
		return fmt.Sprintf("SELECT s1, stack(2, 1L, %s, -1L, %s) AS (n, r) FROM %s WHERE %s",
			row(match.Old), row(match.New), differingShapes, condition)
	})
	if err != nil || result.Changed != pairs || result.RepeatedKey {
		return nil, err
	}
	return result, nil
}

// fetchFarPairs fetches all pairs if they are few, and else a sample. rowsOf is like rowsOfShapes.
func (c counting) fetchFarPairs(pairs int64, rowsOf func(condition string, shapes int64) string) (*match.Result, error) {
	every := int64(1)
	if 2*pairs > c.MostRows {
		every = max(1, pairs/sampleRows)
	}
	if err := c.cache(farRows, rowsOf(fmt.Sprintf("kind = 'far' AND pmod(s1, %d) = 0", every), pairs/every)); err != nil {
		return nil, err
	}
	chosen, _, err := c.measure(farRows)
	if err != nil {
		return nil, err
	}
	if every == 1 && chosen.fits(c.MostRows) {
		return c.fetchAll(farRows, chosen)
	}
	chosen.rows = [2]int64{pairs, pairs}
	return c.fetchSampleBy("s1", farRows, chosen)
}
