// Package sql reads Spark SQL into a small tree, and passes over what it does not know.
package sql

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	"sparklift/internal/edit"
)

// The limits lie above what Spark's own parser takes.
const (
	MaxDepth = 1000
	MaxSize  = 32 << 20
)

// The refusals of text past a limit.
var (
	ErrTooDeep  = fmt.Errorf("the SQL is nested more than %d levels deep; simplify it, or list the file in [check] exclude", MaxDepth)
	ErrTooLarge = fmt.Errorf("the SQL is larger than the limit of %d MiB; split it, or list the file in [check] exclude", MaxSize>>20)
)

// Options say how to read a text.
type Options struct {
	// Spark2 reads comments as Spark 2 does: they do not nest, and a backslash continues none.
	Spark2 bool
}

// Damage is the first place at which quotes, comments or brackets do not pair.
type Damage struct {
	edit.Span
	Cause string
}

// Script is a text of SQL statements, or the Column expressions of a program. It is not safe for concurrent use.
type Script struct {
	Text   string
	Tokens Tokens
	// Database is the one that the script starts in, if that is not the default.
	Database string
	// Comments include hints. Tags are the {% %} of a template.
	Comments, Tags []edit.Span
	Statements     []*Statement
	Damage         *Damage

	// Borrowed lists, in order, the text that stands for a variable of a program.
	Borrowed []Borrowed
	// Code is set if the nodes come from a program, and not from SQL.
	Code Code
	// Host is set for Code, and for SQL in a program's strings.
	Host Host
	// Tables, if set, knows the tables that the script does not define.
	Tables Tables

	options Options
	part    edit.Span
	// rest is the lexer, while a part of the text is unread.
	rest    *lexer
	nodes   []*Node // each after its Args
	byKind  *[kindCount][]*Node
	calls   map[string][]*Node
	slab    []Node
	catalog catalog
	// ownFunctions remembers what Redefines says.
	ownFunctions map[string]bool
}

// Borrowed is the value of a program's variable, and the placeholder that a copy of it must use.
type Borrowed struct {
	edit.Span
	Placeholder string
}

// Code writes rewrites in the language of a program.
type Code interface {
	// Translate turns a template into code that can stand in n's place, and returns the imports that it needs.
	Translate(template *Node, n *Node, operands []*Node) (code string, imports []edit.Edit, ok bool)
	// IsSteady reports whether the code behind a Hole certainly gives the same value each time that it runs.
	IsSteady(hole *Node) bool
	// MayBeWindowed reports whether the program may call over on an aggregate.
	MayBeWindowed(aggregate *Node) bool
	// IsOverAllRows reports whether the program certainly applies an aggregate to a frame that is not grouped.
	IsOverAllRows(aggregate *Node) bool
	// ShowsName reports whether an outermost expression gives its name to a column that someone may look up.
	ShowsName(item *Node) bool
	// SetString returns the edit that gives a String node another value.
	SetString(n *Node, value string) (edit.Edit, bool)
}

// Host tells what a program does around the SQL in it.
type Host interface {
	// SharesGroupingKey reports whether the program may group by n in one place and name it again in another.
	SharesGroupingKey(n *Node) bool
	// FillingsOf returns, in lower case, the project's strings that may fill the placeholders around n, and whether those are all.
	FillingsOf(n *Node) (texts []string, complete bool)
	// ExcludesNull reports whether the program has ruled out that a Column is NULL.
	ExcludesNull(column *Node) bool
	// ColumnType returns the type of a column of the DataFrame that an expression is applied to.
	ColumnType(column *Node) Type
	// Defines reports whether the program registers a function of that name.
	Defines(function string) bool
	// ChainOf returns the calls that make one query with n, unless n is in a whole statement of SQL.
	ChainOf(n *Node) (chain edit.Span, isExpression bool)
}

// New returns an empty script about text, for Add and Link to fill.
func New(text string) *Script {
	return &Script{Text: text, part: edit.Span{End: len(text)}}
}

// Lex reads tokens and comments alone.
func Lex(text string, options Options) (*Script, error) { return lex(text, options, MaxSize) }

func lex(text string, options Options, partTokens int) (*Script, error) {
	if len(text) > MaxSize {
		return nil, ErrTooLarge
	}
	s := New(text)
	s.options = options
	l := &lexer{Script: s, lower: lowerASCII(text), closers: map[string]int{}, partTokens: partTokens}
	return s, l.lexPart()
}

// SameTokens reports whether two texts differ in nothing but blanks and comments.
func SameTokens(a, b string, options Options) bool {
	first, err := Lex(a, options)
	if err != nil {
		return false
	}
	second, err := Lex(b, options)
	return err == nil && slices.EqualFunc(first.Tokens, second.Tokens, func(x, y Token) bool {
		return first.Source(x.Span) == second.Source(y.Span)
	})
}

// Parse reads SQL. It fails only past the limits.
func Parse(text string, options Options) (*Script, error) { return parse(text, options, MaxSize) }

func parse(text string, options Options, partTokens int) (*Script, error) {
	s, err := lex(text, options, partTokens)
	if err == nil {
		err = s.parsePart()
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Script) parsePart() error {
	p := parser{Script: s}
	for rest := s.Tokens; len(rest) > 0 && !p.tooDeep; {
		end := slices.IndexFunc(rest, func(t Token) bool { return t.Text == ";" })
		if end < 0 {
			end = len(rest)
		}
		if end > 0 {
			p.statement(rest[:end])
		}
		rest = rest[min(end+1, len(rest)):]
	}
	if p.tooDeep {
		return ErrTooDeep
	}
	s.Link()
	return nil
}

// Add makes a node of operands that were added before it.
func (s *Script) Add(kind Kind, name string, span edit.Span, args ...*Node) *Node {
	if len(s.slab) == 0 {
		s.slab = make([]Node, min(8+len(s.nodes)/2, 1024))
	}
	n := &s.slab[0]
	s.slab = s.slab[1:]
	n.Kind, n.Name, n.Span, n.Args = kind, name, span, args
	s.nodes = append(s.nodes, n)
	return n
}

// Link sets each node's Parent and Item, and indexes the nodes.
func (s *Script) Link() {
	for _, n := range slices.Backward(s.nodes) {
		for _, arg := range n.Args {
			if arg.Parent, arg.Item = n, n.Item; n.Kind == Clause {
				arg.Item = arg
			}
		}
	}
	s.byKind, s.calls = new([kindCount][]*Node), map[string][]*Node{}
	var counts [kindCount]int
	for _, n := range s.nodes {
		counts[n.Kind]++
	}
	for kind, count := range counts {
		s.byKind[kind] = slices.Grow(s.byKind[kind], count)
	}
	for _, n := range s.nodes {
		s.byKind[n.Kind] = append(s.byKind[n.Kind], n)
		if n.Kind == Call {
			s.calls[n.Name] = append(s.calls[n.Name], n)
		}
	}
}

// All returns the nodes of one kind, each after those below it.
func (s *Script) All(kind Kind) []*Node {
	if s.byKind == nil { // it has only been lexed
		return nil
	}
	return s.byKind[kind]
}

// Calls returns the calls of the named functions.
func (s *Script) Calls(names ...string) (calls []*Node) {
	for _, name := range names {
		calls = append(calls, s.calls[name]...)
	}
	slices.SortStableFunc(calls, func(a, b *Node) int { return cmp.Compare(a.End, b.End) })
	return calls
}

// Source returns the text of a span.
func (s *Script) Source(span edit.Span) string { return s.Text[span.Start:span.End] }

// TokensIn returns the tokens that start in a span.
func (s *Script) TokensIn(span edit.Span) Tokens {
	from := func(offset int) int {
		return sort.Search(len(s.Tokens), func(i int) bool { return s.Tokens[i].Start >= offset })
	}
	return s.Tokens[from(span.Start):from(span.End)]
}

// Within returns those of the ordered spans that overlap span.
func Within(spans []edit.Span, span edit.Span) []edit.Span {
	spans = spans[sort.Search(len(spans), func(i int) bool { return spans[i].End > span.Start }):]
	return spans[:sort.Search(len(spans), func(i int) bool { return spans[i].Start >= span.End })]
}

// StatementOf returns the statement that holds a node, or nil in a program.
func (s *Script) StatementOf(n *Node) *Statement {
	i := sort.Search(len(s.Statements), func(i int) bool { return s.Statements[i].End > n.Start })
	if i == len(s.Statements) {
		return nil
	}
	return s.Statements[i]
}

// Copy returns a node's text for use in a second place: on one line, without comments, and with
// placeholders for what is borrowed. It fails if the node holds only a part of something borrowed.
func (s *Script) Copy(n *Node) (string, bool) {
	if s.Code != nil {
		return s.Source(n.Span), true
	}
	borrowed := s.Borrowed[sort.Search(len(s.Borrowed), func(i int) bool { return s.Borrowed[i].End > n.Start }):]
	var text strings.Builder
	at := n.Start
	for _, token := range s.TokensIn(n.Span) {
		if token.Start > at {
			at = token.Start
			text.WriteByte(' ')
		}
		for ; len(borrowed) > 0 && borrowed[0].Start < token.End; borrowed = borrowed[1:] {
			switch b := borrowed[0]; {
			case n.Contains(b.Span) && b.Start >= at:
				text.WriteString(s.Text[at:b.Start] + b.Placeholder)
				at = b.End
			case !b.Contains(n.Span):
				return "", false
			}
		}
		if at < token.End {
			text.WriteString(s.Text[at:token.End])
			at = token.End
		}
	}
	return text.String(), true
}
