package spark

import (
	_ "embed"
	"slices"
	"sort"
	"strings"
)

// apiIndex is sorted by name and searched where it lies, so nothing loads at start-up.
//
//go:embed api.tsv
var apiIndex string

// Symbol is one row of the API index.
type Symbol struct {
	// Name is a qualified type, Type#member, or Type$#member for an object's or a static member.
	Name string
	// Kind is class, alias or member.
	Kind string
	// Until is the first release without the symbol, or zero.
	Until Version
	// Type is a member's result, an alias's target, or a class's supertypes.
	Type string
}

// Lookup returns the rows for a qualified name.
func Lookup(name string) (symbols []Symbol) {
	key := name + "\t"
	lineAt := func(offset int) int { return strings.LastIndexByte(apiIndex[:offset], '\n') + 1 }
	start := sort.Search(len(apiIndex), func(offset int) bool { return apiIndex[lineAt(offset):] >= key })
	for row := range Rows(apiIndex[start:]) {
		if row[0] != name {
			break
		}
		symbol := Symbol{Name: name, Kind: row[1], Type: row[3]}
		if row[2] != "" {
			symbol.Until = MustParseVersion(row[2])
		}
		symbols = append(symbols, symbol)
	}
	return symbols
}

// Unalias returns the type that name is another name for, or name itself.
func Unalias(name string) string {
	for _, symbol := range Lookup(name) {
		if symbol.Kind == "alias" {
			return symbol.Type
		}
	}
	return name
}

// Lineage lists a type and all its supertypes, nearest first.
func Lineage(name string) []string {
	lineage := []string{name}
	for i := 0; i < len(lineage); i++ {
		for _, symbol := range Lookup(lineage[i]) {
			for _, supertype := range SplitTypes(symbol.Type) {
				if !slices.Contains(lineage, supertype) {
					lineage = append(lineage, supertype)
				}
			}
		}
	}
	return lineage
}

// Members returns the rows for a member of a type or of its supertypes.
func Members(owner, name string, static bool) (symbols []Symbol) {
	if static {
		owner += "$"
	}
	for _, ancestor := range Lineage(owner) {
		symbols = append(symbols, Lookup(ancestor+"#"+name)...)
	}
	return symbols
}

// SplitTypes splits a list of types at the commas outside angle brackets.
func SplitTypes(list string) (types []string) {
	depth, start := 0, 0
	for i, c := range list {
		switch {
		case c == '<':
			depth++
		case c == '>':
			depth--
		case c == ',' && depth == 0:
			types, start = append(types, list[start:i]), i+1
		}
	}
	if list != "" {
		types = append(types, list[start:])
	}
	return types
}
