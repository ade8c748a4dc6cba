package cluster

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"sparklift/wrap/compare/data"
	"sparklift/wrap/compare/match"
)

func (c counting) fetchAll(view string, s size) (*match.Result, error) {
	r := sql("SELECT n, binary(r) bytes FROM " + view)
	if s.bytes > fetchBytes {
		r["query"], r["stream"] = fmt.Sprintf("SELECT /*+ REPARTITION(%d) */ n, binary(r) bytes FROM %s", s.bytes/fetchBytes+1, view), true
	}
	return c.fetch(r, view == allRows)
}

// fetch gives the matcher the rows of a query, which are typical of the table if they are all that it has.
func (c counting) fetch(r request, isWhole bool) (*match.Result, error) {
	out, typical := c.matcher.Writer(), 0
	err := c.eachRow(r, func(side int, row data.Values, n int64) error {
		if isWhole && side == match.Old && typical < match.TypicalRows {
			typical++
			c.matcher.AddTypical(row)
		}
		out.Row(side, row, n)
		return out.Err
	})
	if err == nil && !isWhole {
		err = c.fetchTypical()
	}
	if err == nil {
		err = out.Close()
	}
	if err != nil {
		return nil, err
	}
	return c.matcher.Finish()
}

// fetchTypical shows the matcher some old rows, if it needs them to find a key.
func (c counting) fetchTypical() error {
	if c.plan.Key != nil || c.types[match.Old].Kind == data.Void || c.matcher.HasTypical() {
		return nil
	}
	old := c.rowsOf(match.Old, c.cellsOf(match.Old, c.plan.Sides[match.Old]))
	query := fmt.Sprintf("SELECT 1, binary(r) bytes FROM (%s) LIMIT %d", old, match.TypicalRows)
	return c.eachRow(sql(query), func(_ int, row data.Values, _ int64) error {
		c.matcher.AddTypical(row)
		return nil
	})
}

// eachRow decodes the reply to a query for n and r.
func (c counting) eachRow(r request, visit func(side int, row data.Values, n int64) error) error {
	decoders := [...]*rowDecoder{c.decoder(match.Old, c.plan.Sides[match.Old]), c.decoder(match.New, c.plan.Sides[match.New])}
	return c.session.ask(r, func(line []byte) error {
		count, text, _ := bytes.Cut(line, []byte{'\t'})
		n, err := strconv.ParseInt(string(count), 10, 64)
		if err != nil {
			return err
		}
		side := match.Old
		if n < 0 {
			side, n = match.New, -n
		}
		row, err := decoders[side].decode(text)
		if err != nil {
			return err
		}
		return visit(side, row, n)
	})
}

// fetchSample explains rows that are known to have no match from a sample in which partners stay together.
func (c counting) fetchSample(view string, s size) (*match.Result, error) {
	anchor, err := c.anchor(view)
	if err != nil {
		return nil, err
	}
	return c.fetchSampleBy(anchor, view, s)
}

// fetchSampleBy takes the values that partners share.
func (c counting) fetchSampleBy(anchor, view string, s size) (*match.Result, error) {
	limit := max(100, min(sampleRows, fetchBytes/(s.bytes/s.distinct+1))) / 2 * 2 // whole pairs
	query := sql(fmt.Sprintf("SELECT n, binary(r) bytes FROM %s ORDER BY xxhash64(%s), r LIMIT %d", view, anchor, limit))
	query["stream"] = true // collecting would bring the driver the first rows of every partition
	r, err := c.fetch(query, false)
	if err != nil {
		return nil, err
	}
	scaled := func(part, whole, to int64) int64 {
		return int64(math.Round(float64(part) / float64(max(1, whole)) * float64(to)))
	}
	sampled := 2*r.Changed + r.Only[match.Old] + r.Only[match.New]
	changed := min(scaled(r.Changed, sampled, s.rows[match.Old]+s.rows[match.New]), slices.Min(s.rows[:]))
	for i := range r.Columns {
		r.Columns[i].Changed = scaled(r.Columns[i].Changed, r.Changed, changed)
	}
	if sampled < s.rows[match.Old]+s.rows[match.New] {
		r.Sampled = sampled
	}
	r.Tolerated, r.Undecided, r.Changed = 0, [2]int64{}, changed
	r.Only = [2]int64{s.rows[match.Old] - changed, s.rows[match.New] - changed}
	return r, nil
}

// anchor returns the key, or else the column in which the sides have most values in common.
func (c counting) anchor(view string) (string, error) {
	value := func(column int) string { return fmt.Sprintf("get_json_object(r, '$.c%d')", column) }
	var key, aggregates []string
	for _, column := range c.plan.Key {
		key = append(key, value(column))
	}
	candidates := match.KeyCandidates(c.plan.Sides[match.Old])
	if key != nil || len(candidates) == 0 {
		return strings.Join(append(key, "0"), ", "), nil
	}
	const valuesOnBothSides = "approx_count_distinct(if(n > 0, c%[1]d, null)) + approx_count_distinct(if(n < 0, c%[1]d, null))" +
		" - approx_count_distinct(c%[1]d)"
	var names []string
	for _, column := range candidates {
		names = append(names, fmt.Sprint("c", column))
		aggregates = append(aggregates, fmt.Sprintf(valuesOnBothSides, column))
	}
	// json_tuple parses each row once, where get_json_object would for every aggregate.
	parsed := fmt.Sprintf("(SELECT n, json_tuple(r, '%s') AS (%s) FROM %s)", strings.Join(names, "', '"), strings.Join(names, ", "), view)
	counts, err := c.numbers(parsed, aggregates...)
	var shared []float64
	for _, n := range counts {
		shared = append(shared, float64(n))
	}
	return value(candidates[max(0, match.Anchor(shared))]), err
}
