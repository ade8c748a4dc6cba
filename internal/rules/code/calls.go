package code

import (
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/rules/fixes"
	"sparklift/internal/syntax"
)

// callsOf returns the calls of a Spark type's members, each with at least the given number of arguments.
func callsOf(p *lint.Pass, arguments int, owner string, names ...string) (calls []*syntax.Node) {
	for ref := range p.File.Members(owner, names...) {
		if call := ref.CallOf(); call != nil && len(call.Args) >= arguments {
			calls = append(calls, call)
		}
	}
	return calls
}

// callsAfter returns the calls of the methods that are applied to a value, one on the result of the other, also through variables.
func callsAfter(p *lint.Pass, value *syntax.Node) (calls []*syntax.Node) {
	const most = 200
	followed := map[*syntax.Node]bool{}
	for pending := []*syntax.Node{value}; len(pending) > 0 && len(calls) < most; pending = pending[1:] {
		n := pending[0].Outer()
		if member := n.Selected(); member != nil {
			if pending = append(pending, member.Applied()); member.CallOf() != nil {
				calls = append(calls, member.CallOf())
			}
		} else if variable := n.Parent; variable.Is(syntax.Var) && variable.Value == n && !followed[variable] {
			followed[variable] = true
			pending = append(pending, p.File.Uses(variable)...)
		}
	}
	return calls
}

// isChainedTo reports whether a chain of calls takes a result straight to one of some methods, which blanks separate.
func isChainedTo(call *syntax.Node, methods string) bool {
	for member := call.Outer().Selected(); member != nil; member = member.Applied().Outer().Selected() {
		if syntax.IsOneOf(member.Name, methods) {
			return true
		}
	}
	return false
}

// reportCall reports on a call's name, as a guess if the receiver's type is one.
func reportCall(p *lint.Pass, call *syntax.Node, f lint.Finding) {
	if f.Span.Len() == 0 {
		f.Span = markOf(p, call.Target)
	}
	owner, _ := p.File.MemberOf(call.Target)
	p.Report(guessedIf(owner.Guessed, f))
}

// guessedIf keeps a finding that rests on a guess from blocking a commit, and from being fixed by default.
func guessedIf(guessed bool, f lint.Finding) lint.Finding {
	if !guessed {
		return f
	}
	if f.Fix = fixes.Assuming(f.Fix); f.Severity != lint.Note {
		f.Severity = lint.Warning
	}
	return f
}

// markOf returns what to underline for a name: with its receiver if that is short, as in sc.accumulator.
func markOf(p *lint.Pass, ref *syntax.Node) edit.Span {
	whole := edit.Span{Start: ref.Start, End: ref.NameSpan.End}
	if ref.Is(syntax.Select) && ref.Target.Is(syntax.Ident) && !strings.Contains(string(p.Text[whole.Start:whole.End]), "\n") {
		return whole
	}
	return ref.NameSpan
}
