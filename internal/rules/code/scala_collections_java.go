package code

import (
	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/rules/fixes"
	"sparklift/internal/syntax"
)

// What only Java sees of Scala 2.13's collections.

func checkJavaSeqCalls(p *lint.Pass) {
	for _, ref := range p.File.Named("seq") {
		if seq := traceSeq(p, ref.Target, 0); ref.CallOf() != nil && seq.kind == mutableBuffer {
			f := lint.Finding{
				Span: ref.NameSpan, Message: "seq gives Java only an Iterable in Scala 2.13", Remedy: "Use toSeq, which makes a copy.",
				Fix: fixes.Portable(edit.Replace(ref.NameSpan, "toSeq")),
			}
			f.Fix.Safe = isReadAtOnce(p, ref.CallOf()) || isOwnBuffer(p, ref.Target) && !isKeptAndChanged(p, javaListOf(ref.Target))
			p.Report(guessedIf(seq.guessed, f))
		}
	}
}

// javaListOf returns the argument of asScalaBuffer(list), or of asScalaBufferConverter(list).asScala().
func javaListOf(conversion *syntax.Node) *syntax.Node {
	for n := conversion; n != nil; n = n.Target {
		if n.Is(syntax.Call) && len(n.Args) == 1 {
			return n.Args[0]
		}
	}
	return conversion
}

// checkJavaToMap finds toMap with the evidence that Scala would pass unseen.
func checkJavaToMap(p *lint.Pass) {
	for _, ref := range p.File.Named("$conforms") {
		if fix := javaToMapFix(p, ref); fix != nil {
			p.Report(lint.Finding{
				Span: ref.NameSpan, Message: "toMap does not take $conforms in Scala 2.13",
				Remedy: "Use scala.collection.immutable.Map.from.", Fix: fix,
			})
		}
	}
}

func javaToMapFix(p *lint.Pass, evidence *syntax.Node) *lint.Fix {
	call := evidence.Applied().Parent
	if !call.Is(syntax.Call) || !call.Target.Is(syntax.Select) || call.Target.Name != "toMap" || len(call.Args) != 1 {
		return nil
	}
	pairs := call.Target.Target
	// In full, since Java's own Map is nearly always in view.
	return fixes.From(p, scala213, edit.Insert(pairs.Start, "scala.collection.immutable.Map.from("),
		edit.Replace(edit.Span{Start: pairs.End, End: call.End}, ")"))
}
