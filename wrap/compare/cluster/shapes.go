package cluster

import (
	"fmt"
	"slices"
	"strings"

	"sparklift/wrap/compare/data"
	"sparklift/wrap/compare/files"
	"sparklift/wrap/compare/match"
)

// A row's shape is all of it but its finite floats, so rows of two shapes never match. Hashes tell which shapes differ,
// and only their rows need to become JSON. A shape has two hashes, s1 and s2, and so has a whole row, h1 and h2.

const (
	differingShapes = "sparklift_shapes"
	narrowedRows    = "sparklift_narrowed"
	farRows         = "sparklift_far"
	// mostBroadcast is how many hashes every executor may be sent.
	mostBroadcast = 2_000_000
	// A partition of this many hashes is summed up in a few MB. Spark's usual 200 would each cost more to start than to do.
	rowsPerPartition, mostPartitions = 400_000, 10_000

	// rowsDiffer is an aggregate. The sums wrap around.
	rowsDiffer = "coalesce(sum(n) != 0 OR sum(n * h1) != 0 OR sum(n * h2) != 0, false)"
	isFinite   = "abs(%[1]s) < double('Infinity')" // Spark sorts NaN above that
)

// floatColumns returns the columns that are floats. If a float may stand anywhere else, it returns none, and a shape is a whole row.
func (p *Pair) floatColumns(plan match.Plan) (floats []cell) {
	if p.format(match.Old) == files.JSON || p.format(match.New) == files.JSON {
		return nil
	}
	for i, field := range plan.Sides[match.Old].Fields {
		isFloat := field.Kind == data.Float || field.Kind == data.Double
		if isFloat && !field.OnlyNulls {
			floats = append(floats, cell{name: fmt.Sprint("c", i), to: field.Type})
		} else if field.MayHoldFloats() && !field.OnlyNulls {
			return nil
		}
	}
	return floats
}

// hasCheapFloats reports whether reading the floats alone is a small part of a scan. They are what differs most often between Sparks,
// and if they do, no scan is needed to tell that the sides differ.
func (c counting) hasCheapFloats() bool {
	const columnsPerFloat = 5
	isColumnar := func(f files.Format) bool { return f == files.Parquet || f == files.ORC || f.IsTable() }
	return isColumnar(c.format(match.Old)) && isColumnar(c.format(match.New)) &&
		len(c.floats) > 0 && len(c.floats)*columnsPerFloat <= len(c.plan.Sides[match.Old].Fields)
}

// floatsDiffer is an aggregate.
func (c counting) floatsDiffer() string {
	return "sum(n) != 0 OR sum(n * xxhash64(0" + c.finiteFloats() + ")) != 0"
}

// finiteFloats lists the floats of hashedRows, each after a comma.
func (c counting) finiteFloats() (list string) {
	for _, float := range c.floats {
		list += ", " + float.name + "x"
	}
	return list
}

// hashedRows returns the query that gives both sides' rows as r, with their hashes, their counts n, and each float c0 as c0x.
// It also gives the named cells.
func (c counting) hashedRows(kept ...string) string {
	var sides []string
	for side, count := range [...]string{match.Old: "1L n", match.New: "-1L n"} {
		if c.types[side].Kind != data.Void {
			cells := c.cellsOf(side, c.plan.Sides[side])
			sides = append(sides, c.rowsOf(side, cells, slices.Concat(c.shapeColumns(side, cells), []string{count}, kept)...))
		}
	}
	if sides == nil {
		return "SELECT '' r, 0L n, 0L h1, 0L h2 WHERE false"
	}
	return c.withRowHashes(strings.Join(sides, " UNION ALL "))
}

func (c counting) withRowHashes(query string) string {
	return fmt.Sprintf("SELECT *, xxhash64(s1%[1]s) h1, xxhash64(s2%[1]s) h2 FROM (%[2]s)", c.finiteFloats(), query)
}

func (c counting) shapeColumns(side int, cells []cell) (columns []string) {
	var parts []string
	if c.format(side) == files.JSON {
		parts = append(parts, "binary(line)")
	}
	for _, each := range cells {
		part := each.hashable()
		if slices.ContainsFunc(c.floats, func(float cell) bool { return float.name == each.name }) {
			columns = append(columns, fmt.Sprintf("if("+isFinite+", %[1]s, 0D) %[2]sx", part, each.name))
			part = fmt.Sprintf("if("+isFinite+", 0D, %[1]s)", part)
		}
		parts = append(parts, "isnull("+part+")", part) // Spark's hash passes over a NULL
	}
	for _, seed := range [...]string{"1", "2"} {
		columns = append(columns, "xxhash64("+strings.Join(append([]string{seed}, parts...), ", ")+") s"+seed)
	}
	return columns
}

// hashable returns the cell as one value. Spark's hash of nested values does not show where each ends.
func (c cell) hashable() string {
	switch {
	case c.from.Kind == data.Void || c.to.OnlyNulls:
		return c.name
	case c.to.Kind == data.Float:
		return c.name + ".f"
	case c.to.Kind == data.Int && c.from.Kind == data.Int:
		return "bigint(" + c.name + ")"
	case c.to.Nested() || c.to.Floats.Here() && c.to.Kind != data.Double:
		return "if(" + c.name + " IS NULL, null, " + asJSON("'c', "+c.name) + ")"
	}
	return c.name
}

// shapeCounts sums up the shapes whose rows differ. A pair is a shape with one row on each side.
type shapeCounts struct {
	nearPairs, farPairs, others int64
	// rows are those of the far pairs and the others.
	rows int64
}

// areNear is an aggregate, which holds of a pair whose floats are all within the tolerance.
func (c counting) areNear() string {
	t, near := c.plan.Tolerance, "true"
	for _, float := range c.floats {
		share := t.Double
		if float.to.Kind == data.Float {
			share = t.Float
		}
		near += fmt.Sprintf(" AND abs(%[1]s - %[2]s) <= greatest(%[3]gD, %[4]gD * greatest(abs(%[1]s), abs(%[2]s)))",
			float.inPair(match.Old), float.inPair(match.New), t.Absolute, share)
	}
	return near
}

// inPair is an aggregate, which gives a float's value on one side of a pair.
func (c cell) inPair(side int) string {
	return fmt.Sprintf("max(if(n = %d, %sx, null))", 1-2*side, c.name)
}

func (c cell) nameOn(side int) string { return fmt.Sprint(c.name, "_", side) }

// countShapes keeps the shapes that differ. Given a key, they keep its cells, and the floats of both sides.
func (c counting) countShapes(rows int64, key []cell) (shapeCounts, error) {
	var keyNames []string
	for _, each := range key {
		keyNames = append(keyNames, each.name)
	}
	kept := append([]string{"s1", "count(*) size"}, keyNames...)
	for _, float := range c.floats {
		if key != nil {
			kept = append(kept, float.inPair(match.Old)+" "+float.nameOn(match.Old), float.inPair(match.New)+" "+float.nameOn(match.New))
		}
	}
	// Most shapes have one row on a side, so a partial aggregate before the shuffle would only spill.
	// The hashes of whole rows are made after it, which is quicker than to send them.
	group := strings.Join(append([]string{"s1", "s2"}, keyNames...), ", ")
	shuffled := c.withRowHashes(fmt.Sprintf("SELECT /*+ REPARTITION(%d, s1) */ n, %s%s FROM (%s)",
		min(rows/rowsPerPartition+1, mostPartitions), group, c.finiteFloats(), c.hashedRows(keyNames...)))
	query := fmt.Sprintf(`SELECT %s, CASE WHEN count(*) != 2 OR sum(n) != 0 THEN 'other' WHEN %s THEN 'near' ELSE 'far' END kind
		FROM (%s) GROUP BY %s HAVING %s`, strings.Join(kept, ", "), c.areNear(), shuffled, group, rowsDiffer)
	if err := c.cache(differingShapes, query); err != nil {
		return shapeCounts{}, err
	}
	n, err := c.numbers(differingShapes,
		"count_if(kind = 'near')", "count_if(kind = 'far')", "count_if(kind = 'other')", "sum(if(kind = 'near', 0, size))")
	return shapeCounts{n[0], n[1], n[2], n[3]}, err
}

// rowsOfShapes returns the query for the rows whose shapes meet a condition, of which there are about so many.
func rowsOfShapes(condition string, shapes int64) string {
	hint := ""
	if shapes <= mostBroadcast {
		hint = "/*+ BROADCAST(shapes) */"
	}
	return fmt.Sprintf("SELECT %s r, n, s1 FROM %s LEFT SEMI JOIN (SELECT s1 FROM %s WHERE %s) shapes USING (s1)",
		hint, allRows, differingShapes, condition)
}

// narrowedDifferences compares many rows, of which it leaves out those that the hashes settle.
func (c counting) narrowedDifferences(rows int64) (*match.Result, error) {
	key, err := c.keyForFarPairs()
	if err != nil {
		return nil, err
	}
	counts, err := c.countShapes(rows, c.oldCellsAt(key))
	var result *match.Result
	if err == nil && key != nil && counts.farPairs > 0 && counts.others == 0 {
		result, err = c.explainByKey(key, counts.farPairs)
	}
	switch left := counts.farPairs + counts.others; {
	case err != nil:
		return nil, err
	case result != nil:
	case left == 0:
		result = &match.Result{}
	case counts.others == 0 && counts.rows > c.MostRows:
		result, err = c.fetchFarPairs(counts.farPairs, rowsOfShapes)
	case left > mostBroadcast && counts.rows > rows/2: // a join would cost more than it saves
		return c.differences(allRows, rows)
	default:
		if err = c.cache(narrowedRows, rowsOfShapes("kind != 'near'", left)); err == nil {
			result, err = c.differences(narrowedRows, counts.rows)
		}
	}
	if err == nil {
		result.Tolerated += counts.nearPairs
	}
	return result, err
}
