package match

import (
	"cmp"
	"slices"
	"sort"

	"sparklift/wrap/compare/data"
)

// solver finds a largest matching among the points of one shape. Nearness is not transitive, so neither
// rounding nor pairing in sorted order would do.
type solver struct {
	tolerance Tolerance
	tags      []data.Tag
}

func (s solver) near(p, q point) bool {
	for axis, tag := range s.tags {
		if !s.tolerance.allows(tag, p.floats[axis], q.floats[axis]) {
			return false
		}
	}
	return true
}

// solve lowers the points' free counts, and returns how many of the matches are between unequal rows. It reorders the points.
func (s solver) solve(points []point) (tolerated int64, gaveUp bool) {
	var surplus [2]int64
	for _, p := range points {
		surplus[Old] += max(0, p.free[Old]-p.free[New])
		surplus[New] += max(0, p.free[New]-p.free[Old])
	}
	if surplus[Old] == 0 || surplus[New] == 0 || len(points) == 2 {
		for i := range points {
			cancel(&points[i].free[Old], &points[i].free[New])
		}
		if len(points) == 2 && min(surplus[Old], surplus[New]) > 0 && s.near(points[0], points[1]) {
			tolerated = cancel(&points[0].free[Old], &points[1].free[New]) + cancel(&points[1].free[Old], &points[0].free[New])
		}
		return tolerated, false
	}
	best, fewest := 0, len(points)*len(points)+1
	for axis := range s.tags {
		sortAlong(points, axis)
		if clusters := s.clusters(points, axis); len(clusters) > 1 {
			for _, cluster := range clusters {
				n, stopped := s.solve(cluster)
				tolerated, gaveUp = tolerated+n, gaveUp || stopped
			}
			return tolerated, gaveUp
		}
		if pairs := s.pairsAlong(points, axis); pairs < fewest {
			best, fewest = axis, pairs
		}
	}
	sortAlong(points, best)
	return newFlow(s, points, best).maximise()
}

func cancel(a, b *int64) int64 {
	n := min(*a, *b)
	*a, *b = *a-n, *b-n
	return n
}

func sortAlong(points []point, axis int) {
	slices.SortFunc(points, func(p, q point) int {
		if order := cmp.Compare(p.floats[axis], q.floats[axis]); order != 0 {
			return order
		}
		return slices.Compare(p.floats, q.floats)
	})
}

func (s solver) nearAlong(p, q point, axis int) bool {
	return s.tolerance.allows(s.tags[axis], p.floats[axis], q.floats[axis])
}

func (s solver) clusters(sorted []point, axis int) (clusters [][]point) {
	start := 0
	for i := 1; i <= len(sorted); i++ {
		if i == len(sorted) || !s.nearAlong(sorted[i-1], sorted[i], axis) {
			clusters, start = append(clusters, sorted[start:i]), i
		}
	}
	return clusters
}

// pairsAlong counts the pairs that an axis cannot tell apart.
func (s solver) pairsAlong(sorted []point, axis int) (pairs int) {
	from := 0
	for i, p := range sorted {
		for !s.nearAlong(sorted[from], p, axis) {
			from++
		}
		pairs += i - from
	}
	return pairs
}

// flow is a matching of old rows to new ones, where a point may stand for many rows.
type flow struct {
	solver
	points []point
	axis   int
	// into lists, for each point, whose old rows its new rows are matched with.
	into [][]match
	// skip leads past the points that a search has no more use for.
	skip []int32
	// steps is what is left of the work allowed.
	steps int
}

type match struct {
	from int32
	rows int64
}

func newFlow(s solver, sorted []point, axis int) *flow {
	n := len(sorted)
	return &flow{solver: s, points: sorted, axis: axis, into: make([][]match, n), skip: make([]int32, n+1), steps: 1<<24 + 4096*n}
}

func (f *flow) maximise() (tolerated int64, gaveUp bool) {
	for i := range f.points {
		f.link(i, i, cancel(&f.points[i].free[Old], &f.points[i].free[New]))
	}
	f.keepOnly(func(j int) bool { return f.points[j].free[New] > 0 })
	for i := range f.points {
		if f.points[i].free[Old] > 0 {
			f.eachNear(i, func(j int) (drop, stop bool) {
				f.link(i, j, cancel(&f.points[i].free[Old], &f.points[j].free[New]))
				return f.points[j].free[New] == 0, f.points[i].free[Old] == 0
			})
		}
	}
	f.reroute()
	for j, matches := range f.into {
		for _, m := range matches {
			tolerated += m.rows * int64(count(int(m.from) != j))
		}
	}
	return tolerated, f.steps < 0
}

func (f *flow) link(i, j int, rows int64) {
	if at := slices.IndexFunc(f.into[j], func(m match) bool { return int(m.from) == i }); at >= 0 {
		f.into[j][at].rows += rows
	} else if rows > 0 {
		f.into[j] = append(f.into[j], match{int32(i), rows})
	}
}

func (f *flow) keepOnly(keep func(j int) bool) {
	f.skip[len(f.points)] = int32(len(f.points))
	for j := len(f.points) - 1; j >= 0; j-- {
		if f.skip[j] = f.skip[j+1]; keep(j) {
			f.skip[j] = int32(j)
		}
	}
}

func (f *flow) nextKept(j int) int {
	for int(f.skip[j]) != j {
		f.skip[j] = f.skip[f.skip[j]]
		j = int(f.skip[j])
	}
	return j
}

// eachNear visits the kept points that are near point i.
func (f *flow) eachNear(i int, visit func(j int) (drop, stop bool)) {
	p := f.points[i]
	first := sort.Search(i, func(j int) bool { return f.nearAlong(f.points[j], p, f.axis) })
	for j := f.nextKept(first); j < len(f.points) && f.steps >= 0 && (j <= i || f.nearAlong(p, f.points[j], f.axis)); j = f.nextKept(j + 1) {
		if f.steps--; !f.near(p, f.points[j]) {
			continue
		}
		drop, stop := visit(j)
		if drop {
			f.skip[j] = int32(j + 1)
		}
		if stop {
			return
		}
	}
}

// reroute frees matches for the rows that are left, along augmenting paths, until a whole round finds none.
func (f *flow) reroute() {
	hasFree := func(side int) bool {
		return slices.ContainsFunc(f.points, func(p point) bool { return p.free[side] > 0 })
	}
	search := &search{flow: f, oldOf: make([]int32, len(f.points)), newOf: make([]int32, len(f.points)), seen: make([]bool, len(f.points))}
	for found := true; found && f.steps >= 0 && hasFree(Old) && hasFree(New); f.steps -= len(f.points) {
		found = false
		clear(search.seen)
		f.keepOnly(func(j int) bool { return f.points[j].free[New] > 0 || len(f.into[j]) > 0 })
		for i, p := range f.points {
			if p.free[Old] > 0 && !search.seen[i] && search.from(i) {
				found = true
			}
		}
	}
}

// search is one round, in which each point is reached once.
type search struct {
	*flow
	// oldOf gives the point whose old rows reached a point's new rows, and newOf the reverse.
	oldOf, newOf []int32
	seen         []bool
	queue        []int32
}

func (s *search) from(start int) bool {
	end := -1
	s.seen[start], s.queue = true, append(s.queue[:0], int32(start))
	for at := 0; at < len(s.queue) && end < 0; at++ {
		s.eachNear(int(s.queue[at]), func(j int) (drop, stop bool) {
			if s.oldOf[j] = s.queue[at]; s.points[j].free[New] > 0 {
				end = j
				return true, true
			}
			for _, m := range s.into[j] {
				if m.rows > 0 && !s.seen[m.from] {
					s.seen[m.from], s.newOf[m.from], s.queue = true, int32(j), append(s.queue, m.from)
				}
			}
			return true, false
		})
	}
	if end >= 0 {
		s.shift(start, end)
	}
	return end >= 0
}

// shift moves as many rows as the path from start to end can carry.
func (s *search) shift(start, end int) {
	rows := min(s.points[start].free[Old], s.points[end].free[New])
	for i := s.oldOf[end]; int(i) != start; i = s.oldOf[s.newOf[i]] {
		matches := s.into[s.newOf[i]]
		rows = min(rows, matches[slices.IndexFunc(matches, func(m match) bool { return m.from == i })].rows)
	}
	s.points[start].free[Old] -= rows
	s.points[end].free[New] -= rows
	for j := end; ; {
		i := int(s.oldOf[j])
		if s.link(i, j, rows); i == start {
			return
		}
		j = int(s.newOf[i])
		s.link(i, j, -rows)
	}
}
