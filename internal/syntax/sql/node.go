package sql

import (
	"slices"
	"strings"

	"sparklift/internal/edit"
)

// Kind says what a node is, and so what its Name and Args are.
type Kind uint8

// The kinds of node. Names of functions, operators, types and clauses are in lower case.
const (
	Other    Kind = iota // what was not understood, with the expressions in it
	Hole                 // a placeholder
	Column               // Name as written, dotted, without backticks
	Star                 // Name is the qualifier
	String               // Name is the value
	Number               // Name is the text
	Constant             // null, true or false
	Typed                // DATE '...': Name is date, timestamp or x; one String
	Interval             // Units
	Unit                 // Name is month, or year to month; the value
	Call                 // Name(Args)
	Cast                 // one operand as the type Name
	Unary                // Name operand
	Binary               // operand Name operand
	Between              // operand, low, high
	In                   // operand, then the values or a Query
	Is                   // operand IS Name
	Case                 // conditions and results in turn, then the ELSE; under Switch the subject comes first
	Paren                // one operand or a row
	Index                // operand[index]
	Field                // operand.Name
	Lambda               // parameters, body
	Over                 // a Call with its FILTER or window
	Alias                // one operand called Name, then the names of its Columns
	Table                // Name, dotted, in lower case
	Values               // rows
	Clause               // Name is select, group by and so on, or empty; its items
	Block                // the Clauses of one SELECT
	Query                // the Blocks that set operators join
	kindCount
)

// Flags refine a kind.
type Flags uint8

// The flags.
const (
	Holed    Flags = 1 << iota // a String whose value is not known
	Negated                    // NOT BETWEEN, NOT IN, NOT LIKE, IS NOT
	Distinct                   // a Call or a select Clause
	Try                        // a try_cast
	Switch                     // CASE subject WHEN
	Bound                      // a Column that is a lambda's parameter
	Plain                      // in code, a value that is no Column
	typed
)

// Node is one piece of syntax.
type Node struct {
	Kind  Kind
	Flags Flags
	typ   Type
	edit.Span
	Name   string
	Args   []*Node
	Parent *Node
	// Item is the child of the nearest Clause that holds the node, or nil.
	Item *Node

	outline *outline
}

// Is reports whether n is there and of the given kind and, if any are given, has one of the names.
func (n *Node) Is(kind Kind, names ...string) bool {
	return n != nil && n.Kind == kind && (len(names) == 0 || slices.Contains(names, n.Name))
}

// Has reports whether n is there and has the flag.
func (n *Node) Has(flag Flags) bool { return n != nil && n.Flags&flag != 0 }

// Arg returns an operand, or nil.
func (n *Node) Arg(i int) *Node {
	if n == nil || i < 0 || i >= len(n.Args) {
		return nil
	}
	return n.Args[i]
}

// Bare returns n without the brackets around it.
func (n *Node) Bare() *Node {
	for n.Is(Paren) && len(n.Args) == 1 {
		n = n.Args[0]
	}
	return n
}

// Outer returns n with the brackets around it.
func (n *Node) Outer() *Node {
	for n.Parent.Is(Paren) && len(n.Parent.Args) == 1 {
		n = n.Parent
	}
	return n
}

// User returns the node that n is an operand of, or nil.
func (n *Node) User() *Node {
	if n == nil {
		return nil
	}
	return n.Outer().Parent
}

// Unaliased returns what an Alias names, or n itself.
func (n *Node) Unaliased() *Node {
	if n.Is(Alias) {
		return n.Arg(0)
	}
	return n
}

// Clause returns the nearest clause that holds n, or nil.
func (n *Node) Clause() *Node {
	if n == nil || n.Item == nil {
		return nil
	}
	return n.Item.Parent
}

// Block returns the nearest SELECT that holds n, or nil.
func (n *Node) Block() *Node {
	if clause := n.Clause(); clause != nil {
		return clause.Parent
	}
	return nil
}

// Results returns the operands among which a CASE, an IF, a coalesce or an array chooses, and which share one type.
func (n *Node) Results() (results []*Node) {
	switch {
	case n.Is(Call, "coalesce", "nvl", "ifnull", "array", "greatest", "least"):
		return n.Args
	case n.Is(Call, "if", "nvl2") && len(n.Args) == 3:
		return n.Args[1:]
	case n.Is(Case):
		branches := n.Args
		if n.Has(Switch) {
			branches = branches[1:]
		}
		for i, branch := range branches {
			if i%2 == 1 || i == len(branches)-1 {
				results = append(results, branch)
			}
		}
	}
	return results
}

// LastName returns the last part of a dotted Name.
func (n *Node) LastName() string { return n.Name[strings.LastIndexByte(n.Name, '.')+1:] }

// Any reports whether test holds for n or a node below it.
func (n *Node) Any(test func(*Node) bool) bool {
	for pending := []*Node{n}; len(pending) > 0; { // a chain of operators may be too long for recursion
		n, pending = pending[len(pending)-1], pending[:len(pending)-1]
		if n != nil {
			if test(n) {
				return true
			}
			pending = append(pending, n.Args...)
		}
	}
	return false
}
