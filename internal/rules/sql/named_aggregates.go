package sqlrules

import (
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

// namedAggregate is a function that a program names in a string, as in agg({"price": "stddev"}) and agg("price" -> "stddev").
type namedAggregate struct {
	name string
	span edit.Span
}

// namedAggregateWords is the code of a rule that looks for such functions. It starts with a comma.
func namedAggregateWords(names ...string) (code string) {
	for _, name := range names {
		code += ",agg " + name + " spark,agg " + name + " pyspark"
	}
	return code
}

func (p *pass) namedAggregates(names ...string) (found []namedAggregate) {
	if p.Code == nil {
		return nil
	}
	file := p.outer.File
	for ref := range file.Members("RelationalGroupedDataset", "agg") {
		for _, arg := range ref.Applied().Args {
			for n := range file.ValueOf(arg).Descendants() {
				if name, _, _ := file.PlainString(n); isValueOfPair(n) && slices.Contains(names, strings.ToLower(name)) {
					found = append(found, namedAggregate{name, n.Span})
				}
			}
		}
	}
	return found
}

func isValueOfPair(n *syntax.Node) bool {
	pair := n.Parent
	return pair.Is(syntax.Binary) && pair.Name == "->" && pair.Value == n || pair.IsForm(form.Pair) && pair.Body[0] != n
}
