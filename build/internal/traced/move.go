package traced

import (
	"slices"
	"strings"
)

const digits = "0123456789"

// Demand asks that a value become some text.
type Demand struct {
	Value Value
	Want  string
}

// Move plans the changes that meet all of the demands, or none, and reports which.
//
// It changes the pieces where they are written. If a piece must stay, as Spark's
// version must in "${sparkVersion}_0.14.0", the expression that uses it becomes a literal.
func Move(demands ...Demand) bool {
	var steps []func()
	for _, d := range demands {
		step := d.inPlace()
		if step == nil {
			step = d.atSite()
		}
		if step == nil {
			return false
		}
		steps = append(steps, step)
	}
	for _, step := range steps {
		step()
	}
	return true
}

// Hold keeps later moves from changing the value.
func (v Value) Hold() {
	for _, p := range v.Pieces {
		if p.File != nil {
			p.hold()
		}
	}
	for _, site := range v.Sites {
		site.hold()
	}
}

// Outside returns the file that holds a part of the value and may not be changed, if there is one.
func (v Value) Outside() *File {
	for _, p := range v.Pieces {
		if p.File != nil && p.File.Outside {
			return p.File
		}
	}
	return nil
}

func (d Demand) inPlace() func() {
	pieces := d.Value.Pieces
	now := make([]string, len(pieces))
	for i, p := range pieces {
		now[i] = p.String()
	}
	for _, align := range []func([]string, string) []string{alignRuns, alignEnds} {
		wanted := align(now, d.Want)
		fits := len(wanted) > 0
		for i := range wanted {
			fits = fits && (wanted[i] == now[i] || pieces[i].free())
		}
		if fits {
			return func() {
				for i, p := range pieces {
					if wanted[i] != now[i] {
						p.Replace(wanted[i])
					}
				}
				d.Value.Hold()
			}
		}
	}
	return nil
}

func (d Demand) atSite() func() {
	v := d.Value
	if v.Unknown() != "" || v.Outside() != nil {
		return nil
	}
	for i, site := range v.Sites {
		holdsNeededPiece := slices.ContainsFunc(v.Pieces, func(p Piece) bool { return p.File == site.File && site.Contains(p.Span) && !p.free() })
		if site.free() && !holdsNeededPiece {
			return func() {
				site.Refer(site.Quote+d.Want+site.Quote, d.Want)
				Value{Sites: v.Sites[i:]}.Hold()
			}
		}
	}
	return nil
}

// alignRuns shares want among the pieces if it has as many runs of digits and of
// other characters as they have: "2.11", ".", "8" become "2.12", ".", "18".
func alignRuns(pieces []string, want string) (aligned []string) {
	for _, piece := range pieces {
		taken := 0
		for piece != "" {
			if taken == len(want) || isDigit(piece[0]) != isDigit(want[taken]) {
				return nil
			}
			piece, taken = piece[runLength(piece):], taken+runLength(want[taken:])
		}
		aligned, want = append(aligned, want[:taken]), want[taken:]
	}
	if want != "" {
		return nil
	}
	return aligned
}

// alignEnds gives one piece all of want that the pieces before and after it do not account for.
func alignEnds(pieces []string, want string) []string {
	for i := range slices.Backward(pieces) {
		rest, starts := strings.CutPrefix(want, strings.Join(pieces[:i], ""))
		rest, ends := strings.CutSuffix(rest, strings.Join(pieces[i+1:], ""))
		if starts && ends && (rest != "" || pieces[i] == "") {
			return slices.Concat(pieces[:i], []string{rest}, pieces[i+1:])
		}
	}
	return nil
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func runLength(text string) (n int) {
	for n < len(text) && isDigit(text[n]) == isDigit(text[0]) {
		n++
	}
	return n
}
