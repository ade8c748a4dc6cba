package spark

import (
	_ "embed"
	"strings"
	"sync"
)

// Who a break applies to. Scala's private[spark] does not stop Java, or Scala in Spark's own packages.
const (
	ForScala    = 's'
	ForJava     = 'j'
	ForInsiders = 'i'
	ForPython   = 'p'
)

// Break is a use of a name that worked in some release, and does not in a later one.
type Break struct {
	Name  string
	Since Version
	// Form is empty if the name is gone. Otherwise "args=2" is a call with so many arguments,
	// "keyword=count" a call with that keyword, "new" making an instance of what became
	// abstract, and "artifact=breeze" a name of a library that Spark shipped.
	Form string
}

// BreaksOf returns the uses of a qualified name that fail on the target, for one audience.
func BreaksOf(name string, audience byte, target Version) (breaks []Break) {
	for _, symbol := range Lookup(name) {
		if symbol.Kind == KindBreak && symbol.In(target) && strings.IndexByte(symbol.Type, audience) >= 0 {
			breaks = append(breaks, Break{name, symbol.Since, strings.Join(symbol.Params, "")})
		}
	}
	return breaks
}

//go:embed api_words.tsv
var apiWords string

// BreakWords returns clauses of words, one of which stands in any file that meets one of the audience's breaks.
func BreakWords(audience byte, target Version) (clauses []string) {
	for line := range strings.Lines(apiWords) {
		if line[0] != audience {
			continue
		}
		if since, words, _ := strings.Cut(line[2:len(line)-1], "\t"); target.AtLeast(MustParseVersion(since)) {
			clauses = append(clauses, words)
		}
	}
	return clauses
}

// BrokenNames holds the last name of everything that ever broke, the engine included; for a constructor, that of its class.
var BrokenNames = sync.OnceValue(func() map[string]bool {
	names := make(map[string]bool, 1<<12)
	for rest, found := apiIndex, true; found; {
		var name string
		name, rest, found = strings.Cut(rest, string(KindBreak)+"\t")
		name = strings.TrimSuffix(name, "\t")
		for _, call := range []string{"#<init>", "#__init__", ".apply"} {
			name = strings.TrimSuffix(name, call)
		}
		names[strings.TrimPrefix(name[strings.LastIndexAny(name, ".#\n")+1:], "§")] = true
	}
	return names
})
