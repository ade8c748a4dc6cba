package syntax

import (
	"strings"

	"sparklift/internal/spark"
)

// Type is what is known about an expression or a written type. The zero value is unknown.
type Type struct {
	// Name is qualified as far as the file shows.
	Name string
	Args []Type
	// Static marks the class, object, package or module itself, as opposed to a value.
	Static bool
	// Class is the declaration, for a type of this file.
	Class *Node
	// Guessed marks a type that rests on a conventional name alone, such as sc.
	Guessed bool
	// Written is where the file spells the type, if it does.
	Written *Node
}

// Known reports whether anything is known.
func (t Type) Known() bool { return t.Name != "" || t.Class != nil }

// IsSpark reports whether the type is Spark's own.
func (t Type) IsSpark() bool {
	return strings.HasPrefix(t.Name, "org.apache.spark.") || strings.HasPrefix(t.Name, "pyspark.")
}

// Is reports whether t is or extends a Spark type, object or module. The name is
// qualified, or the Scala API's simple name, which also stands for Python's twin.
func (t Type) Is(name string) bool {
	if !t.IsSpark() {
		return t.Name == name
	}
	for _, ancestor := range spark.Lineage(t.Name) {
		if ancestor == name || scalaName(ancestor) == name {
			return true
		}
	}
	return false
}

func scalaName(qualified string) string {
	name := lastName(qualified)
	if !strings.HasPrefix(qualified, "pyspark.") {
		return name
	}
	switch name {
	case "DataFrame":
		if strings.HasPrefix(qualified, "pyspark.pandas.") {
			return qualified
		}
		return "Dataset"
	case "GroupedData":
		return "RelationalGroupedDataset"
	case "RuntimeConf":
		return "RuntimeConfig"
	}
	return name
}

// Arg returns the nth type argument, if it is known.
func (t Type) Arg(n int) Type {
	if n < len(t.Args) {
		return t.Args[n]
	}
	return Type{}
}

func (t Type) instance() Type {
	t.Static = false
	return t
}

// canonical follows aliases, such as DataFrame and Python's re-exports.
func canonical(name string) string { return parseType(spark.Unalias(name), nil).Name }

// parseType reads a type of the index, such as a.Dataset<T>, with its variables bound.
func parseType(text string, bound map[string]Type) Type {
	name, rest, generic := strings.Cut(text, "<")
	if !strings.Contains(name, ".") && !generic {
		return bound[name]
	}
	t := Type{Name: name}
	if generic {
		for _, arg := range spark.SplitTypes(strings.TrimSuffix(rest, ">")) {
			t.Args = append(t.Args, parseType(arg, bound))
		}
	}
	return t
}
