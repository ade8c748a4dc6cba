package hosted

import (
	"slices"
	"strings"
	"sync"

	"sparklift/internal/source"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

// sharing tells whether a string serves something else too, and so must not be edited. Nil means that it does not.
// It is asked only when there is something to write, since the answer may lie in other files.
type sharing func() bool

func alwaysShared() bool { return true }

func (s sharing) holds() bool { return s != nil && s() }

func (s sharing) or(other sharing) sharing {
	if other == nil {
		return s
	}
	return sync.OnceValue(func() bool { return s.holds() || other() })
}

// follower knows how a program uses its declarations.
type follower struct {
	*syntax.File
	uses map[*syntax.Node]usage
}

func newFollower(f *syntax.File) follower { return follower{f, map[*syntax.Node]usage{}} }

// usage sorts the uses of a declaration, without those that only log it or test whether it is empty.
type usage struct {
	assigned, appended []*syntax.Node // the values
	sinks, others      []*syntax.Node // the names
	stored             []entry
}

// usageOf looks at the declaration's own file.
func (f *follower) usageOf(declaration *syntax.Node) usage {
	u, seen := f.uses[declaration]
	if !seen {
		u = sortUses(f.Uses(declaration))
		f.uses[declaration] = u
	}
	return u
}

func sortUses(uses []*syntax.Node) (u usage) {
	for _, use := range uses {
		stored, stores := storedBy(use)
		switch appended := appendedTo(use); {
		case stores:
			u.stored = append(u.stored, stored)
		case use.IsAssigned() && use.Parent.Is(syntax.Assign):
			u.assigned = append(u.assigned, use.Parent.Value)
		case len(appended) > 0:
			u.appended = append(u.appended, appended...)
		case reachesSink(use):
			u.sinks = append(u.sinks, use)
		case !isLogged(use) && !isTestedForContent(use):
			u.others = append(u.others, use)
		}
	}
	return u
}

// sharingOf asks whether a declaration has any purpose but one use and, if it is a whole text, other sinks.
func (f *follower) sharingOf(declaration, use *syntax.Node, whole bool) sharing {
	isAnother := func(n *syntax.Node) bool { return n.Start != use.Start || n.File().Path != use.File().Path }
	servesOthers := func(u usage) bool {
		return slices.ContainsFunc(u.others, isAnother) || !whole && slices.ContainsFunc(u.sinks, isAnother)
	}
	return func() bool {
		if servesOthers(f.usageOf(declaration)) {
			return true
		}
		uses, complete := f.UsesElsewhere(declaration)
		elsewhere := sortUses(uses)
		return !complete || servesOthers(elsewhere) || len(elsewhere.assigned)+len(elsewhere.appended)+len(elsewhere.stored) > 0
	}
}

// reachesSink reports whether a use hands its text, as it is or with its holes filled, to what is known to be Spark.
func reachesSink(use *syntax.Node) bool {
	sinkArgs := syntax.Memo(use.File(), "sink arguments", func() map[*syntax.Node]bool {
		args := map[*syntax.Node]bool{}
		for _, s := range sinksIn(use.File()) {
			args[s.arg] = !s.guessed && !s.mayBeAnothers && !s.loose && !s.shared.holds()
		}
		return args
	})
	for n := use.Applied().Outer(); !sinkArgs[n]; {
		switch member := n.Selected(); {
		case member != nil && (keepsText(member.Name) || member.Name == "format"):
			n = member.Applied().Outer()
		case (n.Parent.Is(syntax.Index) || n.Parent.Is(syntax.Binary) && n.Parent.Name == "%") && n.Parent.Target == n:
			n = n.Parent.Outer()
		default:
			return false
		}
	}
	return true
}

// appendedTo returns what += or a chain of StringBuilder's append adds to a variable.
func appendedTo(use *syntax.Node) (values []*syntax.Node) {
	if use.IsAssigned() && (use.Parent.Name == "+=" || use.Parent.Name == "++=") {
		return []*syntax.Node{use.Parent.Value}
	}
	for member := use.Selected(); member != nil && member.Name == "append"; member = member.CallOf().Selected() {
		appended := member.CallOf().Arg(0, "")
		if appended == nil {
			break
		}
		values = append(values, appended)
	}
	return values
}

func isLogged(use *syntax.Node) bool {
	for call := use.Enclosing(syntax.Call); call != nil && call.Target != nil; call = call.Enclosing(syntax.Call) {
		switch strings.TrimPrefix(strings.ToLower(call.Target.Name), "log") {
		case "print", "println", "printf", "", "trace", "debug", "info", "warn", "warning", "error":
			return call.Target.Name != ""
		case "format", "str":
		default:
			return false
		}
	}
	return false
}

// isTestedForContent knows "if statement.strip():" and statement.trim.nonEmpty.
func isTestedForContent(use *syntax.Node) bool {
	for member := use.Selected(); member != nil; member = use.Selected() {
		if !keepsText(member.Name) {
			return syntax.IsOneOf(member.Name, "isEmpty nonEmpty isBlank")
		}
		use = member.Applied()
	}
	if use.Parent.Is(syntax.Unary) && use.Parent.Name == "not" {
		use = use.Parent
	}
	return use.File().Language == source.Python && use.Parent.IsForm(form.IfStatement, form.IfClause)
}
