package hosted

import (
	"slices"
	"strings"

	"sparklift/internal/source"
	"sparklift/internal/syntax"
)

// A program that also uses another engine may choose between the two at run time. The tracer cannot tell which it chooses.

const otherEngines = "oracle hive impala presto trino athena postgres postgresql pg mysql mariadb mssql sqlserver teradata db2 " +
	"redshift snowflake bigquery sqlite duckdb vertica clickhouse"

// engineNames returns the literals that name an engine, other than as the format or an option of Spark's own reader or writer.
func engineNames(f *syntax.File) []*syntax.Node {
	return syntax.Memo(f, "names of engines", func() (names []*syntax.Node) {
		const longest = len(`"clickhouse"`)
		for _, literal := range f.All(syntax.String) {
			if literal.Len() > longest {
				continue
			}
			name := strings.ToLower(strings.Trim(f.Source(literal), `"'`))
			isOption := literal.Parent.Is(syntax.Call) && syntax.IsOneOf(literal.Parent.Target.Name, "format option config set")
			isTested := literal.Parent.Is(syntax.Binary) || literal.Parent.Is(syntax.Block)
			if !isOption && (syntax.IsOneOf(name, otherEngines) || name == "spark" && isTested && literal.Parent.Name != "->") {
				names = append(names, literal)
			}
		}
		return names
	})
}

// choosingIn returns the route to one of the strings among which some code chooses.
func (r route) choosingIn(code *syntax.Node) route {
	if key, _, _ := r.pick(byKey); code == nil || key == "spark" {
		return r
	}
	r.mayBeAnothers = r.mayBeAnothers || slices.ContainsFunc(engineNames(code.File()), func(name *syntax.Node) bool {
		return code.Contains(name.Span)
	})
	return r
}

// throughCall returns the route to an argument of a call, which may not run the function that its name was resolved to.
func (r route) throughCall(call, function *syntax.Node) route {
	if call.Target == nil || isConstructor(function) {
		return r.choosingIn(call)
	}
	isOverload := func(other *syntax.Node) bool { return other != function && len(other.Args) == len(function.Args) }
	if function.Is(syntax.Func) && slices.ContainsFunc(function.File().DeclarationsBeside(function), isOverload) || isImportedTwice(call) {
		r.mayBeAnothers = true
	}
	return r.choosingIn(call).sharedBy(func() bool { return function.File().IsOverridden(function) || mayGetOtherReceiver(call) })
}

// isImportedTwice finds a name that Python imports from one module or another.
func isImportedTwice(call *syntax.Node) bool {
	name := call.Target
	for name.Is(syntax.Select) {
		name = name.Target
	}
	imported := call.File().DeclarationOf(name)
	if !imported.Is(syntax.Import) || imported.Has(syntax.Module) || call.File().Language != source.Python {
		return false
	}
	return slices.ContainsFunc(call.File().DeclarationsBeside(imported), func(other *syntax.Node) bool { return other.Path != imported.Path })
}

// mayGetOtherReceiver finds a receiver that comes from a parameter without a type, to which a caller may give any object.
func mayGetOtherReceiver(call *syntax.Node) bool {
	f := call.File()
	if !call.Target.Is(syntax.Select) || isSelf(call.Target.Target) || f.Language != source.Python {
		return false
	}
	receiver := f.ValueOf(call.Target.Target)
	if assignment := onlyAssignment(receiver); assignment != nil {
		receiver = f.ValueOf(assignment.Value)
	}
	parameter := f.DeclarationOf(receiver)
	return parameter.Has(syntax.Param) && parameter.Type == nil
}
