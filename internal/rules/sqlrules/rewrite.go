package sqlrules

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	"sparklift/internal/edit"
	"sparklift/internal/syntax/sql"
)

// fix is a rewrite. Its methods accept nil, which is no rewrite.
type fix struct {
	edits []edit.Edit
	// assumes says what must be true for the old result; needs is the first release that runs the rewrite.
	assumes, needs string
	// named marks a fix that sees to the name of its column itself.
	named bool
}

func (f *fix) assuming(condition string) *fix {
	if f != nil && !strings.Contains(f.assumes, condition) {
		f.assumes = strings.TrimPrefix(f.assumes+", and that "+condition, ", and that ")
	}
	return f
}

func (f *fix) assumingUnless(known bool, condition string) *fix {
	if known {
		return f
	}
	return f.assuming(condition)
}

func (f *fix) needing(release string) *fix {
	if f != nil {
		f.needs = release
	}
	return f
}

// and joins two rewrites that are made together or not at all.
func (f *fix) and(other *fix) *fix {
	if f == nil || other == nil {
		return nil
	}
	f.edits, f.needs = append(f.edits, other.edits...), max(f.needs, other.needs)
	return f.assuming(other.assumes)
}

func edits(all ...edit.Edit) *fix { return &fix{edits: all} }

// maxCopy keeps rewrites within rewrites from growing without end.
const maxCopy = 2000

// rewrite puts a template in n's place. In it ?0 stands for n, and ?1 and so on for the operands.
// What can stay where it is stays, with its comments and placeholders; the rest is copied.
func (p *pass) rewrite(n *sql.Node, template string, operands ...*sql.Node) *fix {
	operands = append([]*sql.Node{n}, operands...)
	if slices.ContainsFunc(operands, func(o *sql.Node) bool { return o == nil || o.Is(sql.Other) }) || len(sql.Within(p.Tags, n.Span)) > 0 {
		return nil
	}
	f := &fix{}
	if p.Code != nil {
		var ok bool
		if template, f.edits, ok = p.Code.Translate(parseTemplate(template), n, operands); !ok {
			return nil
		}
	}
	if isHole := func(n *sql.Node) bool { return n.Is(sql.Hole) }; p.Code == nil &&
		(n.Parent.Is(sql.Other) || n.Is(sql.Binary) && slices.ContainsFunc(n.Args, isHole) || isHole(n) && n.Parent.Is(sql.Binary)) {
		f.assuming("each placeholder here is one whole expression")
	}
	wraps, at, text := strings.Contains(template, "?0"), n.Start, ""
	for rest := template; ; {
		literal, index, after := cutMarker(rest)
		if text, rest = text+literal, after; index < 0 {
			return f.and(p.replace(edit.Span{Start: at, End: n.End}, text))
		}
		operand := operands[index]
		if p.Code == nil && isOperation(operand) && (!n.Is(sql.Binary) || operand.Parent != n) && besideOperator(literal, rest) {
			text, rest = text+"(", ")"+rest
		}
		if (index == 0 || !wraps) && operand.Start >= at && operand.End <= n.End {
			f = f.and(p.replace(edit.Span{Start: at, End: operand.Start}, text))
			at, text = operand.End, ""
			continue
		}
		if f = f.and(p.repeat(operand)); f == nil {
			return nil
		}
		copied, ok := p.Copy(operand)
		if text += copied; !ok {
			return nil
		}
	}
}

func isOperation(n *sql.Node) bool {
	return slices.Contains([]sql.Kind{sql.Unary, sql.Binary, sql.Between, sql.In, sql.Is, sql.Lambda, sql.Alias}, n.Kind)
}

// besideOperator takes a template's text before and after a marker.
func besideOperator(before, after string) bool {
	before, after = "("+strings.TrimSpace(before), strings.TrimSpace(after)+")"
	return strings.IndexByte("(,[", before[len(before)-1]) < 0 || strings.IndexByte("),]", after[0]) < 0 && !strings.HasPrefix(after, "AS ")
}

// cutMarker splits a template at its first ?N. Without one, the index is -1.
func cutMarker(template string) (before string, index int, after string) {
	for i := 0; i+1 < len(template); i++ {
		if template[i] == '?' && '0' <= template[i+1] && template[i+1] <= '9' {
			return template[:i], int(template[i+1] - '0'), template[i+2:]
		}
	}
	return template, -1, ""
}

// replace changes a span's text. It keeps the comments in it, and drops no placeholder.
func (p *pass) replace(span edit.Span, text string) *fix {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	if old := p.Source(span); strings.EqualFold(squeeze(old), squeeze(text)) && !strings.ContainsAny(text, `'"`) {
		return &fix{}
	}
	if slices.ContainsFunc(p.TokensIn(span), func(t sql.Token) bool { return t.Kind == sql.HoleToken || t.Holed }) {
		return nil
	}
	for _, comment := range sql.Within(p.Comments, span) {
		if text += " " + p.Source(comment); strings.HasPrefix(p.Source(comment), "--") {
			text += edit.Newline([]byte(p.Text[comment.End:min(comment.End+2, len(p.Text))]))
		}
	}
	// In SELECT(a)/b or WHERE+x, nothing separates the new word from the one before it.
	if glues := func(a, b byte) bool { return isWordByte(a) && isWordByte(b) }; p.Code == nil {
		after := p.Text[span.End:min(span.End+1, len(p.Text))] + " "
		if span.Start > 0 && glues(p.Text[span.Start-1], (text + after)[0]) {
			text = " " + text
		}
		if text != "" && glues(text[len(text)-1], after[0]) {
			text += " "
		}
	}
	return edits(edit.Replace(span, text))
}

func isWordByte(c byte) bool { return isLetter(c) || '0' <= c && c <= '9' || c == '_' }
func isLetter(c byte) bool   { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// repeat returns an empty fix if n may be written twice, with what that assumes.
func (p *pass) repeat(n *sql.Node) *fix {
	f := &fix{}
	varies := n.Len() > maxCopy || n.Any(func(n *sql.Node) bool {
		switch {
		case !n.Is(sql.Hole):
			// A user's function may be random, or count its calls.
			return n.Is(sql.Query) || n.Is(sql.Call) && (!sql.IsBuiltIn(n.Name) || sql.IsRandom(n.Name))
		case p.Code == nil:
			return strings.HasPrefix(p.Source(n.Span), "?") // parameters go by position
		case !n.Has(sql.Plain):
			f.assuming("the Column that it repeats is not random")
		}
		return strings.Contains(p.Source(n.Span), "(")
	})
	if varies || slices.ContainsFunc(p.TokensIn(n.Span), callsInTemplate) {
		return nil
	}
	return f
}

// callsInTemplate finds {{ f() }} and {{ x | random }}, which may give another value each time. Airflow's date macros do not.
func callsInTemplate(t sql.Token) bool {
	_, expression, found := strings.Cut(t.Text, "{{")
	for _, steady := range [...]string{"macros.ds_add(", "macros.ds_format(", ".strftime("} {
		expression = strings.ReplaceAll(expression, steady, "")
	}
	return found && (strings.Contains(expression, "(") || strings.Contains(expression, "random"))
}

// setString gives a string literal another value, and changes as little of it as it can.
func (p *pass) setString(n *sql.Node, value string) *fix {
	if n = n.Bare(); p.Code != nil {
		if change, ok := p.Code.SetString(n, value); ok {
			return edits(change)
		}
		return nil
	}
	old := p.Source(n.Span)
	quote := old[0]
	if quote != '"' {
		quote = '\''
	}
	text, span := sql.Quote(value, quote), n.Span
	for old != "" && text != "" && old[0] == text[0] && old[0] < 0x80 {
		old, text, span.Start = old[1:], text[1:], span.Start+1
	}
	for old != "" && text != "" && old[len(old)-1] == text[len(text)-1] && old[len(old)-1] < 0x80 {
		old, text, span.End = old[:len(old)-1], text[:len(text)-1], span.End-1
	}
	if n.Has(sql.Holed) || len(sql.Within(p.Comments, n.Span)) > 0 {
		return nil
	}
	return edits(edit.Replace(span, text))
}

func parseTemplate(template string) *sql.Node {
	script, _ := sql.Parse(template, sql.Options{}) // templates are within the limits
	return script.Statements[0].Query.Arg(0).Arg(0).Arg(0)
}

// shape is one node of a rewrite's template, with the way up to its root.
type shape struct {
	node *sql.Node
	// path holds the position of each node in its parent, from this one upwards.
	path []int
	root *sql.Node
}

type shapeKey struct {
	kind sql.Kind
	name string
}

// shapes indexes the nodes of all templates: those for ?0 by their template, the others by kind and name.
var shapes = sync.OnceValue(func() map[shapeKey][]shape {
	index := map[shapeKey][]shape{}
	for _, template := range templates() {
		root := parseTemplate(template)
		var visit func(*sql.Node, []int)
		visit = func(n *sql.Node, path []int) {
			key := shapeKey{n.Kind, n.Name}
			if n.Is(sql.Hole, "?0") {
				key.name = template
			} else if n.Is(sql.Cast) {
				key.name = ""
			}
			index[key] = append(index[key], shape{n, path, root})
			for i, arg := range n.Args {
				visit(arg, append([]int{i}, path...))
			}
		}
		visit(root, nil)
	}
	return index
})

func (s shape) fits(n *sql.Node) bool {
	for _, position := range s.path {
		if n.Parent.Arg(position) != n {
			return false
		}
		n = n.Parent
	}
	return matches(s.root, n)
}

// matches lets a placeholder of the template stand for anything, and a cast for one to any type.
func matches(template, n *sql.Node) bool {
	if number, ok := template.Float(); ok {
		value, isNumber := n.Float()
		return isNumber && value == number
	}
	return template.Is(sql.Hole) || template.Kind == n.Kind && (template.Name == n.Name || n.Is(sql.Cast)) && slices.EqualFunc(template.Args, n.Args, matches)
}

// wrapped reports whether n already stands where the template has ?0.
func wrapped(n *sql.Node, template string) bool {
	return slices.ContainsFunc(shapes()[shapeKey{sql.Hole, template}], func(s shape) bool { return s.fits(n) })
}

// madeByRewrite reports whether n is part of what a rewrite adds, which no rule reports.
func (p *pass) madeByRewrite(n *sql.Node) bool {
	key := shapeKey{n.Kind, n.Name}
	if n.Is(sql.Cast) {
		key.name = ""
	}
	return !n.Is(sql.Hole) && slices.ContainsFunc(shapes()[key], func(s shape) bool { return s.fits(n) })
}

// linkTwins makes one fix of those for an expression that a query names several times, since SELECT,
// GROUP BY and ORDER BY must agree. If any of the places has none, none is rewritten.
func (p *pass) linkTwins() {
	type twins struct {
		block *sql.Node
		hash  uint64
	}
	hashes, counts, groups := map[*sql.Node]uint64{}, map[twins]int{}, map[twins][]int{}
	grouping := map[twins]bool{}
	for i, f := range p.found {
		block := f.at.Block()
		if f.fix == nil || !mustAgree(f.at.Clause()) {
			continue
		}
		if _, seen := hashes[block]; !seen {
			hashes[block] = 0
			hashBlock(block, hashes, func(n *sql.Node) {
				key := twins{block, hashes[n]}
				counts[key]++
				grouping[key] = grouping[key] || n.Clause().Is(sql.Clause, "group by") || n.Clause().Has(sql.Distinct)
			})
		}
		if key := (twins{block, hashes[f.at]}); grouping[key] && counts[key] > 1 {
			groups[key] = append(groups[key], i)
		}
	}
	for key, members := range groups {
		joined := &fix{}
		for _, i := range members {
			joined = joined.and(p.found[i].fix)
		}
		for _, i := range members {
			if p.found[i].fix = joined; len(members) < counts[key] {
				p.found[i].fix = nil
			}
		}
	}
}

func mustAgree(clause *sql.Node) bool {
	return clause.Is(sql.Clause, "select", "group by", "having", "order by", "sort by")
}

var hashSeed = maphash.MakeSeed()

// hashBlock hashes the expressions of a SELECT that groups, without regard to layout, letter case and qualifiers.
func hashBlock(block *sql.Node, hashes map[*sql.Node]uint64, visit func(*sql.Node)) {
	if block.Find("group by") == nil && !block.Find("select").Has(sql.Distinct) {
		return
	}
	var nodes []*sql.Node
	for _, clause := range block.Args {
		if mustAgree(clause) {
			nodes = append(nodes, clause.Args...)
		}
	}
	for i := 0; i < len(nodes); i++ {
		if !nodes[i].Is(sql.Query) {
			nodes = append(nodes, nodes[i].Args...)
		}
	}
	for _, n := range slices.Backward(nodes) {
		name := n.Name
		if n.Is(sql.Column) {
			name = strings.ToLower(n.LastName())
		}
		hash := maphash.String(hashSeed, name) + uint64(n.Kind)
		for _, arg := range n.Args {
			hash = hash*31 + cmp.Or(hashes[arg.Bare()], 1)
		}
		hashes[n] = hash
		visit(n)
	}
}
