package hosted

import (
	"slices"
	"strconv"
	"strings"

	"sparklift/internal/syntax"
)

// text is one string that may reach a sink: a value, and what is appended to it.
type text struct {
	parts []*syntax.Node
	route
}

// route is what lies between a sink and a string.
type route struct {
	treatment
	// partial marks a piece of a text whose other pieces are not known.
	partial bool
	// loose marks a way on which not every other use of the string is in view, so that a fix is no default.
	loose bool
	// mayBeAnothers marks a string that may go to another engine in Spark's place.
	mayBeAnothers bool
	// in is the call whose result is being followed.
	in *invocation
	// picks are the parts that are still to be taken out of tuples, dictionaries and objects.
	picks picks
	// fillers are the arguments that may fill the string's holes on the way.
	fillers []*syntax.Node
}

func (r route) sharedBy(shared sharing) route {
	r.shared = r.shared.or(shared)
	return r
}

func (r route) loosened() route {
	r.loose = true
	return r
}

// toPiece is the route to a string that becomes a part of the text.
func (r route) toPiece() route {
	r.loose, r.partial = true, true
	return r
}

func (r route) filledBy(arguments []*syntax.Node) route {
	r.fillers = append(slices.Clip(r.fillers), arguments...)
	return r
}

// picks lists what is taken first at its start. It is a string so that it can be a key.
type picks string

// The first letter of a pick says how it names its part.
const (
	byPosition = "#"
	byKey      = "["
	byField    = "."
	maxPicks   = 4
)

func (r route) picking(kind, name string) route {
	r.picks = picks(kind+name+"\x00") + r.picks
	return r
}

func (r route) pickingPosition(position int) route {
	return r.picking(byPosition, strconv.Itoa(position))
}

func (p picks) count() int { return strings.Count(string(p), "\x00") }

// pick returns the next pick if it is of a kind, and the route that goes on after it.
func (r route) pick(kind string) (name string, rest route, ok bool) {
	first, others, _ := strings.Cut(string(r.picks), "\x00")
	if name, ok = strings.CutPrefix(first, kind); ok {
		r.picks = picks(others)
	}
	return name, r, ok
}

func (r route) pickPosition() (position int, rest route, ok bool) {
	name, rest, ok := r.pick(byPosition)
	position, _ = strconv.Atoi(name)
	return position, rest, ok
}

// wantsField reports whether only an object will do. An index may also have taken a member of a list, which is followed whole.
func (r route) wantsField() bool { return strings.Contains("\x00"+string(r.picks), "\x00"+byField) }

// visit is a node as one route meets it.
type visit struct {
	node, call           *syntax.Node
	picks                picks
	loose, mayBeAnothers bool
}

func (r route) at(n *syntax.Node) visit {
	v := visit{node: n, picks: r.picks, loose: r.loose, mayBeAnothers: r.mayBeAnothers}
	if r.in != nil {
		v.call = r.in.call
	}
	return v
}
