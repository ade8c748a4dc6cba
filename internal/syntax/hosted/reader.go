package hosted

import (
	"strings"

	"sparklift/internal/syntax"
	"sparklift/internal/syntax/sql"
)

// reader assembles the strings that a program's sinks are given, each once.
type reader struct {
	tracer
	options sql.Options
	// sink is the one that is being followed.
	sink   sink
	isRead map[*syntax.Node]bool
	// loose holds the texts that wait until those with a better route have been read.
	loose []sink
}

func newReader(f *syntax.File, options sql.Options) *reader {
	return &reader{tracer: newTracer(f), options: options, isRead: map[*syntax.Node]bool{}}
}

// taker is given a sink with its text, which the assembler's pieces hold. A sound text's quotes and brackets pair.
type taker func(s sink, isSound bool)

// read takes the texts of a sink, but for the loose ones.
func (r *reader) read(s sink, take taker) {
	for _, found := range r.textsOf(s, s.arg, s.route) {
		if found.text.loose {
			r.loose = append(r.loose, found)
		} else {
			r.readText(found, take)
		}
	}
}

// readLoose takes the texts that read has left, and the pieces that fill the holes of all texts.
func (r *reader) readLoose(take taker) {
	for i := 0; i < len(r.loose); i++ {
		r.readText(r.loose[i], take)
	}
}

func (r *reader) textsOf(s sink, n *syntax.Node, way route) (found []sink) {
	r.sink = s
	r.yield = func(t text) {
		s.text = t
		found = append(found, s)
	}
	r.follow(n, way)
	return found
}

func (r *reader) readText(s sink, take taker) {
	firstHole := len(r.holes)
	if r.isRead[s.text.parts[0]] || !r.assemble(s) {
		return
	}
	r.isRead[s.text.parts[0]] = true
	written := textOf(r.pieces)
	script, err := sql.Lex(written, r.options)
	isSound := err == nil && script.Damage == nil
	s.guessed = (s.guessed || s.text.mayBeAnothers) && (err != nil || !sql.ShowsSpark(script.Tokens))
	if !s.text.partial || isSound && mayCompute(written) {
		take(s, isSound)
	}
	if isSound && firstHole < len(r.holes) {
		r.followHoles(s, script)
	}
}

// mayCompute spares the rules the many pieces that only name a table, a column or a day.
func mayCompute(piece string) bool {
	return strings.ContainsAny(piece, "(<>/") || strings.Contains(strings.ToLower(piece), "interval")
}

// followHoles finds what may fill a text's holes. One within quotes takes a value, and no SQL.
func (r *reader) followHoles(s sink, script *sql.Script) {
	for _, token := range script.Tokens {
		if token.Kind != sql.HoleToken {
			continue
		}
		if _, index, _ := cutPlaceholder(token.Text, len(r.holes)); index >= 0 {
			piece := route{in: s.text.in, mayBeAnothers: s.text.mayBeAnothers}.toPiece()
			r.loose = append(r.loose, r.textsOf(s, r.holes[index].filler, piece)...)
		}
	}
}
