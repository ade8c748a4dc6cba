package code

import (
	"bytes"
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/rules/fixes"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

var checkedTimeout = &lint.Rule{
	ID: "checked-timeout", Severity: lint.Error, Languages: source.Java,
	Summary: "Starting or stopping a streaming query throws the checked TimeoutException",
	Doc: "Since Spark 3.0, Java must catch or declare `TimeoutException` around `DataStreamWriter.start()` and `StreamingQuery.stop()`. " +
		"The fix declares it on the method, and on the methods of the file that call it. It is unsafe if another file may call one of them.",
	Words: lint.Words("start writeStream", "start DataStreamWriter", "stop StreamingQuery", "stop writeStream", "stop .streams()"),
	Run: func(p *lint.Pass) {
		for _, call := range slices.Concat(callsOf(p, 0, "DataStreamWriter", "start"), callsOf(p, 0, "StreamingQuery", "stop")) {
			if len(call.Args) > 0 || timeoutException.isHandledAt(call) { // start(path) declares nothing
				continue
			}
			reportCall(p, call, lint.Finding{
				Message: call.Target.Name + "() throws the checked TimeoutException since Spark 3.0", Remedy: "Catch it, or declare it.",
				Fix: timeoutException.declarationFix(p, call),
			})
		}
	},
}

var checkedClose = &lint.Rule{
	ID: "checked-close", Severity: lint.Error, Languages: source.Java,
	Summary: "Closing a session throws the checked IOException",
	Doc: "Since Spark 4.0, Java must catch or declare `IOException` around `SparkSession.close()`. The fix calls `stop()`, which does " +
		"the same. Where `try` closes the session, the fix declares the exception, as that of `checked-timeout` does.",
	Words: forSpark4("close SparkSession", "try SparkSession"),
	Run: func(p *lint.Pass) {
		if !p.Breaks(spark.V(4, 0)) {
			return
		}
		const message = "closing a session throws the checked IOException since Spark 4.0"
		for _, call := range callsOf(p, 0, "SparkSession", "close") {
			if !ioException.isHandledAt(call) {
				fix := fixes.Portable(edit.Replace(call.Target.NameSpan, "stop"))
				reportCall(p, call, lint.Finding{Message: message, Remedy: "Call stop().", Fix: fix})
			}
		}
		for _, variable := range p.File.All(syntax.Var) {
			isResource := variable.Scope().IsForm(form.TryWithResourcesStatement)
			if isResource && p.File.TypeOf(variable).Is("SparkSession") && !ioException.isHandledAt(variable) {
				fix := ioException.declarationFix(p, variable)
				p.Report(lint.Finding{Span: variable.NameSpan, Message: message, Remedy: "Catch it, or declare it.", Fix: fix})
			}
		}
	},
}

// checkedException is the qualified name of one that extends Exception directly.
type checkedException string

const (
	timeoutException checkedException = "java.util.concurrent.TimeoutException"
	ioException      checkedException = "java.io.IOException"
)

func (e checkedException) isCoveredBy(n *syntax.Node) bool {
	for part := range n.Descendants() {
		if part.Name == shortType(string(e)) || syntax.IsOneOf(part.Name, "Exception Throwable SneakyThrows") {
			return true
		}
	}
	return false
}

func (e checkedException) isCaughtBy(clause *syntax.Node) bool {
	return clause.Form == form.CatchClause && e.isCoveredBy(clause.Body[0])
}

func (e checkedException) isHandledAt(call *syntax.Node) bool {
	for n := call; n.Parent != nil; n = n.Parent {
		switch outer := n.Parent; {
		case outer.Is(syntax.Func):
			return slices.ContainsFunc(outer.Body, e.isCoveredBy)
		case outer.Is(syntax.Lambda):
			// Spark's interfaces and Callable may throw anything; the JDK's that streams and threads take may not.
			taker := outer.Parent
			return !isInvocation(taker) || !syntax.IsOneOf(taker.Target.Name, "Thread forEach map ifPresent execute runAsync")
		case outer.IsForm(form.TryStatement, form.TryWithResourcesStatement):
			isTried := !n.IsForm(form.CatchClause, form.FinallyClause)
			if isTried && slices.ContainsFunc(outer.Body, e.isCaughtBy) {
				return true
			}
		}
	}
	return false
}

func (e checkedException) declarationFix(p *lint.Pass, thrower *syntax.Node) *lint.Fix {
	if fix := fixes.Portable(); e.declare(p, thrower, fix, map[*syntax.Node]bool{}) {
		return fix
	}
	return nil
}

// declare adds the exception to the method around call and to its callers, and reports whether it could.
func (e checkedException) declare(p *lint.Pass, call *syntax.Node, fix *lint.Fix, done map[*syntax.Node]bool) bool {
	method := call.Enclosing(syntax.Func)
	if method == nil || method.Value == nil || call.Enclosing(syntax.Lambda) != method.Enclosing(syntax.Lambda) {
		return false
	}
	if done[method] {
		return true
	}
	done[method] = true
	// What a supertype declares cannot throw more.
	modifiers := strings.Fields(string(p.Text[method.Start:method.NameSpan.Start]))
	mayOverride := len(method.Scope().Args) > 0 && !slices.Contains(modifiers, "static") && !slices.Contains(modifiers, "private")
	mayOverride = mayOverride || mayImplementForSubclass(p.File, method, modifiers)
	if mayOverride || method.Scope().Name == "" || method.Name == "<init>" || hasUsesInDoubt(p.File, method) {
		return false
	}
	name, imports := p.File.Spell(string(e), call)
	addition := edit.Insert(endOfCodeBefore(p, method.Value.Start), " throws "+name)
	if last := len(method.Body) - 1; last >= 0 && method.Body[last].Form == form.Throws {
		addition = edit.Insert(method.Body[last].End, ", "+name)
	}
	fix.Edits = append(append(fix.Edits, imports...), addition)
	// Any launcher may name some main, so only a call that resolves counts for that.
	if uses, complete := p.File.UsesElsewhere(method); len(uses) > 0 || !complete && method.Name != "main" {
		fix.Safe = false
	}
	return !slices.ContainsFunc(p.File.Uses(method), func(use *syntax.Node) bool {
		return use.CallOf() == nil || !e.isHandledAt(use) && !e.declare(p, use, fix, done)
	})
}

// mayImplementForSubclass reports whether a subclass may inherit a method to meet an interface of the file.
func mayImplementForSubclass(f *syntax.File, method *syntax.Node, modifiers []string) bool {
	isInheritable := slices.Contains(modifiers, "public") && !slices.Contains(modifiers, "static")
	return isInheritable && slices.ContainsFunc(f.All(syntax.Func), func(other *syntax.Node) bool {
		return other.Name == method.Name && other.Value == nil
	})
}

// hasUsesInDoubt reports whether a method is overloaded, or its file has a name that may mean it and does not resolve.
func hasUsesInDoubt(f *syntax.File, method *syntax.Node) bool {
	return len(f.DeclarationsBeside(method)) > 1 || slices.ContainsFunc(f.Named(method.Name), func(ref *syntax.Node) bool {
		owner, _ := f.MemberOf(ref)
		isOthers := owner.Known() && owner.Class == nil
		isInvoked := ref.CallOf() != nil || ref.Form == form.MethodReference
		return isInvoked && !isOthers && f.DeclarationOf(ref) == nil
	})
}

// endOfCodeBefore passes back over the blanks and comments before an offset.
func endOfCodeBefore(p *lint.Pass, offset int) int {
	offset = len(bytes.TrimRight(p.Text[:offset], " \t\r\n"))
	if at := slices.IndexFunc(p.File.Comments, func(c edit.Span) bool { return c.Start < offset && offset <= c.End }); at >= 0 {
		return endOfCodeBefore(p, p.File.Comments[at].Start)
	}
	return offset
}
