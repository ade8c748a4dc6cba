package hosted

import (
	"sparklift/internal/edit"
	"sparklift/internal/syntax"
)

// StringsAt returns the plain literals that the expression at a span may hold: through branches, collections, loops and callers.
func StringsAt(f *syntax.File, span edit.Span) (choices []string) {
	trace := newTracer(f)
	trace.yield = func(t text) {
		isAsWritten := len(t.parts) == 1 && !t.partial && t.format == nil && t.markers == nil
		if choice, _, isPlain := f.PlainString(t.parts[0]); isPlain && isAsWritten {
			choices = append(choices, choice)
		}
	}
	trace.follow(f.NodeAround(span), route{})
	return choices
}
