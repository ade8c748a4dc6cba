package hosted

import (
	"slices"
	"sort"

	"sparklift/internal/edit"
	"sparklift/internal/source"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/sql"
)

// Embedded is SQL from a program's strings.
type Embedded struct {
	source.Excerpt
	Borrowed []sql.Borrowed
	// Host tells what the program does around the SQL.
	Host sql.Host
	// Tables is the project's, as the program sees them.
	Tables sql.Tables

	// texts lists in order the strings that the excerpt is made of.
	texts []sunkText
	holes []hole
	// literals holds those that the program's texts are made of, but for the loose ones.
	literals map[*syntax.Node]bool
	isLoose  bool
}

// sunkText is a span of an excerpt, and the sink that it goes to.
type sunkText struct {
	edit.Span
	sink
}

// Strings returns the SQL that a program hands to Spark. Sound texts share one excerpt, in which later
// statements see the tables of earlier ones; a text whose quotes or brackets do not pair stands alone.
// Loose texts run in no known order, and so have an excerpt of their own.
func Strings(f *syntax.File, options sql.Options, project Project) []*Embedded {
	a := newReader(f, options)
	literals := map[*syntax.Node]bool{}
	a.literals = literals
	firm, loose := &Embedded{}, &Embedded{isLoose: true}
	all, replaced := []*Embedded{firm, loose}, namesReplaced(f)
	addTo := func(shared *Embedded) taker {
		return func(s sink, isSound bool) {
			into := shared
			if !isSound {
				into = &Embedded{isLoose: shared.isLoose}
				all = append(all, into)
			}
			into.add(a.pieces, s)
		}
	}
	for _, s := range sinksIn(f) {
		for ; len(replaced) > 0 && replaced[0].call.End <= s.arg.Start; replaced = replaced[1:] { // its columns are no longer known
			firm.add([]piece{unwritten("DROP VIEW "+replaced[0].name, replaced[0].call.Target.NameSpan.Start)}, s)
		}
		a.read(s, addTo(firm))
	}
	a.literals = nil
	a.readLoose(addTo(loose))
	frames := newFrames(f, project)
	for _, e := range all {
		e.holes, e.literals, e.Tables = a.holes, literals, tablesFor(f, project, a.holes)
		siteOf := func(n *sql.Node) site { return e.sinkAt(n.Start).site() }
		e.Host = host{frames, siteOf, func(column *sql.Node) *syntax.Node { return e.writtenFor(f, column.Span) }, nil}
	}
	return slices.DeleteFunc(all, func(e *Embedded) bool { return len(e.Text) == 0 })
}

func (e *Embedded) add(pieces []piece, s sink) {
	e.Language = source.SQL
	start := len(e.Text)
	for i, p := range pieces {
		if p.placeholder != "" {
			span := edit.Span{Start: len(e.Text), End: len(e.Text) + len(textOf(pieces[i:i+p.pieces]))}
			e.Borrowed = append(e.Borrowed, sql.Borrowed{Span: span, Placeholder: p.placeholder})
		}
		e.Append(p.text, p.Origin)
	}
	end := unwritten(" \n;\n", pieces[len(pieces)-1].End)
	e.Append(end.text, end.Origin)
	e.texts = append(e.texts, sunkText{edit.Span{Start: start, End: len(e.Text)}, s})
}

func (e *Embedded) sinkAt(offset int) sunkText {
	i := sort.Search(len(e.texts)-1, func(i int) bool { return e.texts[i].End > offset })
	return e.texts[i]
}

// ArgumentAt returns the program's expression that gives Spark the SQL at an offset, and all the text that it gives.
func (e *Embedded) ArgumentAt(offset int) (*syntax.Node, edit.Span) {
	text := e.sinkAt(offset)
	return text.arg, text.Span
}

// IsGuessed reports whether nothing shows that Spark is what runs the SQL at an offset.
func (e *Embedded) IsGuessed(offset int) bool { return e.sinkAt(offset).guessed }

// IsLoose reports whether the SQL may be a piece of a longer text, or have uses that are out of view.
func (e *Embedded) IsLoose() bool { return e.isLoose }

// Reading is embedded SQL without its program, for comparing what a fix meant with what it wrote.
type Reading struct {
	text  []byte
	holes []hole
}

// Reading returns what outlives the parsed program.
func (e *Embedded) Reading() Reading { return Reading{e.Text, e.holes} }

// Becomes reports whether the edits make of r what after is: the same tokens, and holes that take the same values.
func (r Reading) Becomes(after Reading, edits []edit.Edit, options sql.Options) bool {
	edited, err := edit.Apply(r.text, edits)
	if err != nil {
		return false
	}
	meant, written := expand(string(edited), r.holes), expand(string(after.text), after.holes)
	return meant == written || sql.SameTokens(meant, written, options)
}
