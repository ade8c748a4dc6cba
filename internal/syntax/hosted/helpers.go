package hosted

import (
	"slices"

	"sparklift/internal/syntax"
	"sparklift/internal/syntax/sql"
)

// helperSinks returns the arguments that a function or a constructor of another file runs as SQL.
func helperSinks(f *syntax.File) (sinks []sink) {
	variables, classes := statementVariables(f), newFollower(f)
	for _, call := range slices.Concat(f.All(syntax.Call), f.All(syntax.New)) {
		if !slices.ContainsFunc(allArguments(call), func(arg *syntax.Node) bool { return mayBeStatement(f, arg, call.Target, variables) }) {
			continue
		}
		helper := f.DefinitionOf(call.Target)
		if !helper.Is(syntax.Func) || isConstructor(helper) {
			helper = classes.constructorOf(call)
		}
		if helper == nil || f.Holds(helper) {
			continue
		}
		for _, parameter := range parametersOf(helper) {
			if run, isRun := inletsOf(helper.File())[inlet{declaration: parameter}]; isRun {
				arguments := argumentsFor(call, parameter)
				run.route = run.filledByOthers(call, arguments).throughCall(call, helper)
				sinks = append(sinks, run.given(arguments)...)
			}
		}
	}
	return sinks
}

// inheritedSinks returns the values of the members that a class of another file runs as SQL.
func inheritedSinks(f *syntax.File) (sinks []sink) {
	classes := newFollower(f)
	for name, members := range membersOfSubclasses(f) {
		for _, m := range members {
			if !soundsLikeSQL(name) && !holdsStatement(f, m.declaration) {
				continue
			}
			for _, ancestor := range classes.ancestorsOf(m.class) {
				if run, isRun := runOfMember(f, inlet{ancestor, name}); isRun {
					sinks = append(sinks, run.given(m.values())...)
				}
			}
		}
	}
	return sinks
}

// runOfMember looks for a sink of a member in the file of its class, and then in the files that use it. Neither is f.
func runOfMember(f *syntax.File, member inlet) (run sink, isRun bool) {
	home := member.declaration.File()
	if home == f {
		return sink{}, false
	}
	if run, isRun = inletsOf(home)[member]; isRun {
		return run, true
	}
	for _, declared := range slices.Concat(home.All(syntax.Func), home.All(syntax.Var)) {
		if declared.Name != member.member || declared.Scope() != member.declaration {
			continue
		}
		uses, _ := f.UsesElsewhere(declared)
		for _, use := range slices.DeleteFunc(uses, f.IsRereadIn) {
			if run, isRun = inletsOf(use.File())[member]; isRun {
				return run, true
			}
		}
	}
	return sink{}, false
}

func (s sink) given(arguments []*syntax.Node) (sinks []sink) {
	for _, s.arg = range arguments {
		sinks = append(sinks, s)
	}
	return sinks
}

// inletsOf returns the parameters and members of a file that end in a sink, and how that treats them.
func inletsOf(f *syntax.File) map[inlet]sink {
	return syntax.Memo(f, "inlets", func() map[inlet]sink {
		if !MayHoldSQL(f.Text) { // which spares the file from being read whole
			return nil
		}
		inlets := map[inlet]sink{}
		r := newReader(f, sql.Options{})
		r.reached = func(in inlet, way route) {
			if first, isKnown := inlets[in]; !isKnown || first.loose && !way.loose {
				way.in = nil
				inlets[in] = sink{context: r.sink.context, guessed: r.sink.guessed, route: way}
			}
		}
		for _, s := range sinksIn(f) {
			r.read(s, func(sink, bool) {})
		}
		r.readLoose(func(sink, bool) {})
		return inlets
	})
}
