package hosted

import (
	"sparklift/internal/edit"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

// StringsAt returns the plain literals that the expression at a span may hold: through branches, collections, loops and callers.
func StringsAt(f *syntax.File, span edit.Span) (choices []string) {
	n := f.NodeAround(span)
	key, _, hasKey := f.PlainString(f.ValueOf(n).Arg(0, ""))
	follower := newFollower(f)
	follower.texts(n, nil, func(t text) {
		if entry := t.parts[0].Parent; hasKey && entry.IsForm(form.Pair) {
			if own, _, _ := f.PlainString(entry.Body[0]); own != key {
				return
			}
		}
		if choice, _, isPlain := f.PlainString(t.parts[0]); isPlain && len(t.parts) == 1 && !t.partial {
			choices = append(choices, choice)
		}
	})
	return choices
}
