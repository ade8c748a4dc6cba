package rules

import (
	"fmt"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
)

var removedAPI = &lint.Rule{
	ID: "removed-api", Severity: lint.Error, Languages: source.Code,
	Summary: "A type, member or module that the new Spark no longer has",
	Doc:     "The name resolves to something that Spark removed, so the code does not compile or import.",
	Words:   lint.Words("accumulator", "ProcessingTime", "isRunningLocally"),
	Run: func(p *lint.Pass) {
		accumulators := accumulatorFix(p)
		for _, ref := range p.File.References("accumulator", "Accumulator", "ProcessingTime", "isRunningLocally") {
			owner, name := p.File.MemberOf(ref)
			for _, symbol := range append(spark.Members(owner.Name, name, owner.Static), spark.Lookup(owner.Name+"."+name)...) {
				if symbol.Until.IsZero() || !p.Breaks(symbol.Until) {
					continue
				}
				fix := accumulators
				switch name {
				case "isRunningLocally":
					fix = portableFix(edit.Replace(ref.Applied().Span, "false"))
				case "ProcessingTime":
					trigger, edits := p.File.Spell("org.apache.spark.sql.streaming.Trigger", ref)
					fix = portableFix(append(edits, edit.Replace(ref.Span, trigger+".ProcessingTime"))...)
				}
				p.Report(lint.Finding{Span: markOf(p, ref), Message: fmt.Sprintf("%s was removed in Spark %s", name, symbol.Until), Fix: fix})
			}
		}
		for _, imported := range p.File.All(syntax.Import) {
			for _, symbol := range spark.Lookup(imported.Path) {
				if !symbol.Until.IsZero() && p.Breaks(symbol.Until) {
					f := lint.Finding{Span: imported.NameSpan, Message: fmt.Sprintf("%s was removed in Spark %s", imported.Path, symbol.Until)}
					if len(p.File.Uses(imported)) == 0 {
						f.Fix = portableFix(p.File.RemoveImport(imported))
					}
					p.Report(f)
				}
			}
		}
	},
}
