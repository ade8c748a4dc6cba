package cluster

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"sparklift/wrap/compare/files"
	"sparklift/wrap/compare/match"
)

const (
	// bytesPerRow turns the limit on fetched rows into one on bytes.
	bytesPerRow = 512
	// fetchBytes is how much the driver holds at once.
	fetchBytes = 32 << 20
	sampleRows = 20_000

	// These views hold rows r, each with a count n that is positive for the old side and negative for the new.
	allRows       = "sparklift_all"
	differingRows = "sparklift_differing"
	judgedRows    = "sparklift_judged"
)

func sql(query string) request { return request{"do": "sql", "query": query, "stream": false} }

// counting is one comparison of rows.
type counting struct {
	*Pair
	ctx     context.Context
	plan    match.Plan
	matcher *match.Matcher
	// floats are the columns that a row's shape leaves out.
	floats []cell
}

// size measures a view.
type size struct {
	distinct, bytes int64
	rows            [2]int64
}

// Count compares the rows. Equal outputs cost one whole scan and no shuffle.
func (p *Pair) Count(ctx context.Context, plan match.Plan) (*match.Result, error) {
	c := counting{p, ctx, plan, match.NewMatcher(ctx, plan), p.floatColumns(plan)}
	defer c.matcher.Close()
	if err := c.run("CREATE OR REPLACE TEMP VIEW " + allRows + " AS " + c.hashedRows()); err != nil {
		return nil, err
	}
	rows, differ, err := c.totals()
	if err != nil || !differ {
		return &match.Result{Rows: rows}, err
	}
	defer c.run("CLEAR CACHE") //nolint:errcheck // it only frees memory for the next pair
	var result *match.Result
	if count := rows[match.Old] + rows[match.New]; count <= c.MostRows/10 {
		result, err = c.differences(allRows, count)
	} else {
		result, err = c.narrowedDifferences(count)
	}
	if err != nil {
		return nil, err
	}
	result.Rows = rows
	return result, nil
}

// totals counts each side's rows, and tells whether they differ.
func (c counting) totals() (rows [2]int64, differ bool, err error) {
	tests := []string{rowsDiffer}
	if c.hasCheapFloats() {
		tests = []string{c.floatsDiffer(), rowsDiffer}
	}
	for _, test := range tests {
		n, err := c.numbers(allRows, "count_if(n > 0)", "count_if(n < 0)", "int("+test+")")
		if rows = [2]int64(n); err != nil || n[2] != 0 {
			return rows, true, err
		}
	}
	return rows, false, nil
}

func (c counting) run(statement string) error {
	_, err := c.session.askOne(sql(statement))
	return err
}

// numbers runs a query for one row of whole numbers. Null is zero.
func (c counting) numbers(from string, aggregates ...string) ([]int64, error) {
	query := "SELECT coalesce(bigint(" + strings.Join(aggregates, "), 0), coalesce(bigint(") + "), 0) FROM " + from
	row, err := c.session.askOne(sql(query))
	numbers := make([]int64, len(aggregates))
	for i, text := range strings.SplitN(row, "\t", len(numbers)) {
		if err == nil {
			numbers[i], err = strconv.ParseInt(text, 10, 64)
		}
	}
	return numbers, err
}

func (c counting) measure(view string, further ...string) (size, []int64, error) {
	totals := []string{"count(*)", "sum(octet_length(r))", "sum(greatest(n, 0))", "sum(greatest(-n, 0))"}
	n, err := c.numbers(view, append(totals, further...)...)
	return size{n[0], n[1], [2]int64{n[2], n[3]}}, n[4:], err
}

func (s size) fits(rows int64) bool { return s.distinct <= rows && s.bytes <= rows*bytesPerRow }

// differences compares a view of so many rows. Unless they are few, equal ones are cancelled first.
func (c counting) differences(view string, rows int64) (*match.Result, error) {
	if rows <= c.MostRows/10 {
		all, _, err := c.measure(view)
		if err != nil {
			return nil, err
		}
		if all.fits(c.MostRows / 10) {
			return c.fetchAll(view, all)
		}
	}
	if err := c.cache(differingRows, "SELECT r, sum(n) n FROM "+view+" GROUP BY r HAVING sum(n) != 0"); err != nil {
		return nil, err
	}
	differing, _, err := c.measure(differingRows)
	switch isJSON := c.format(match.Old) == files.JSON; {
	case err != nil:
		return nil, err
	// Lines that differ may hold equal objects, and only the matcher can tell, so it is worth fetching more.
	case differing.fits(c.MostRows) || isJSON && differing.fits(20*c.MostRows):
		return c.fetchAll(differingRows, differing)
	case isJSON:
		return &match.Result{Only: differing.rows, Undecided: differing.rows}, nil
	case !c.plan.Sides[match.Old].MayHoldFloats():
		return c.fetchSample(differingRows, differing)
	}
	return c.applyTolerance(differing)
}

func (c counting) cache(view, query string) error {
	_, err := c.session.askOne(request{"do": "cache", "view": view, "query": query})
	return err
}

// applyTolerance pairs the rows of each shape in the order of their floats. A shape whose pairs all match is done with.
// The rows of the others are fetched if they are few. If not, they surely differ only as far as counting shows,
// or if no other row of their shape is near them in the first float.
func (c counting) applyTolerance(differing size) (*match.Result, error) {
	const float = `'(?<=[:,\\[])-?\\d+\\.\\d+(?:E-?\\d+)?|(?<=\\{)"f":-?\\d+\\.\\d+(?:E-?\\d+)?'`
	t := c.plan.Tolerance
	near := func(a, b string) string {
		return fmt.Sprintf("abs(%[1]s.x - %[2]s.x) <= greatest(%[3]gD, %[1]s.share * greatest(abs(%[1]s.x), abs(%[2]s.x)))", a, b, t.Absolute)
	}
	query := fmt.Sprintf(`WITH
		split AS (SELECT r, n, md5(binary(regexp_replace(r, %[2]s, '#'))) shape,
			transform(regexp_extract_all(r, %[2]s, 0),
				f -> named_struct('x', double(substring_index(f, ':', -1)), 'share', if(f LIKE '"%%', %[3]gD, %[4]gD))) floats FROM %[1]s),
		ranked AS (SELECT *, row_number() OVER (PARTITION BY shape, n > 0 ORDER BY floats) position FROM split),
		paired AS (SELECT r, n, shape, floats[0] axis, count(*) OVER pair = 2 AND sum(n) OVER pair = 0 balanced,
			forall(zip_with(floats, first(floats) OVER pair, (a, b) -> %[5]s), ok -> ok) near
			FROM ranked WINDOW pair AS (PARTITION BY shape, position)),
		lined AS (SELECT *, lag(axis) OVER line below, lead(axis) OVER line above FROM paired WINDOW line AS (PARTITION BY shape ORDER BY axis.x))
		SELECT r, n, min(balanced AND near) OVER whole matched,
			min(near) OVER whole = false AND count(*) OVER whole = 2 OR min(n) OVER whole > 0 OR max(n) OVER whole < 0 OR
			NOT coalesce(%[6]s, false) AND NOT coalesce(%[7]s, false) sure
		FROM lined WINDOW whole AS (PARTITION BY shape)`,
		differingRows, float, t.Float, t.Double, near("a", "b"), near("axis", "below"), near("axis", "above"))
	if err := c.cache(judgedRows, query); err != nil {
		return nil, err
	}
	view := "(SELECT * FROM " + judgedRows + " WHERE NOT matched)"
	left, unsure, err := c.measure(view, "sum(if(sure, 0, greatest(n, 0)))", "sum(if(sure, 0, greatest(-n, 0)))")
	if err != nil {
		return nil, err
	}
	fetch := c.fetchSample
	if left.fits(c.MostRows) {
		fetch, unsure = c.fetchAll, []int64{0, 0}
	}
	result, err := fetch(view, left)
	if err != nil {
		return nil, err
	}
	result.Tolerated += differing.rows[match.Old] - left.rows[match.Old]
	for side, rows := range unsure {
		result.Undecided[side] += rows
	}
	return result, nil
}
