package sqlrules

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
	"unicode"

	"sparklift/internal/edit"
	"sparklift/internal/lazy"
	"sparklift/internal/lint"
	"sparklift/internal/search"
	"sparklift/internal/syntax/sql"
)

// keepWhole withdraws or withholds the fixes that would leave a query half rewritten. Each step sees what those before it left.
func (p *pass) keepWhole() {
	if !slices.ContainsFunc(p.found, func(f *finding) bool { return f.fix != nil }) {
		return
	}
	sites := map[*sql.Node]bool{}
	for _, f := range p.found {
		sites[f.at] = true
	}
	hidingQueries := map[*sql.Node]bool{}
	var mayHaveTwin []*finding
	for _, f := range p.found {
		switch {
		case f.fix == nil:
		case p.copiesRewrite(f, sites), slices.ContainsFunc(f.fix.calledNames(), p.Redefines), !p.outer.CanWrite(f.fix.edits):
			f.fix = nil
		case f.at != nil && !f.fix.named && p.mayBeHiddenKey(f.at, hidingQueries):
			f.fix.assuming("no other place groups, sorts or filters groups by the same expression")
			mayHaveTwin = append(mayHaveTwin, f)
		}
	}
	p.withdrawBesideUnfixed(mayHaveTwin)
	p.doubtRegisteredFunctions()
	p.linkTwins()
	p.withholdPartialChanges()
}

// withdrawBesideUnfixed drops the fixes whose SELECT holds a site without one, which is the likeliest twin.
func (p *pass) withdrawBesideUnfixed(mayHaveTwin []*finding) {
	unfixed := map[*sql.Node]bool{}
	for _, f := range p.found {
		if f.fix == nil && mustAgree(f.at.Clause()) && !isAggregated(f.at) {
			unfixed[f.at.Block()] = true
		}
	}
	for _, f := range mayHaveTwin {
		if p.Code == nil && unfixed[f.at.Block()] {
			f.fix = nil
		}
	}
}

// copiesRewrite reports whether a fix would copy what is or will be rewritten, which doubles at each level.
func (p *pass) copiesRewrite(f *finding, sites map[*sql.Node]bool) bool {
	return slices.ContainsFunc(f.fix.copies, func(copied *sql.Node) bool {
		return copied.Any(func(n *sql.Node) bool { return n != f.at && sites[n] || n.Is(sql.Call, "if") && p.madeByRewrite(n) })
	})
}

// doubtRegisteredFunctions withholds the fixes that read or write a call which another file may give its own meaning.
func (p *pass) doubtRegisteredFunctions() {
	for _, f := range p.found {
		if f.fix == nil || p.Code != nil {
			continue
		}
		names := f.fix.calledNames()
		if f.at.Is(sql.Call) {
			names = append(names, f.at.Name)
		}
		if i := slices.IndexFunc(names, p.outer.ProjectMayRegister); i >= 0 {
			f.fix.assuming(names[i] + " is Spark's own function here, and not the one that the project registers")
		}
	}
}

// mayBeHiddenKey reports whether n may have to agree with an expression that is out of view.
func (p *pass) mayBeHiddenKey(n *sql.Node, hidingQueries map[*sql.Node]bool) bool {
	if isAggregated(n) {
		return false
	}
	if p.Host != nil && p.Host.SharesGroupingKey(n) {
		return true
	}
	if p.Code != nil {
		return false
	}
	if p.lacksItsStart(n) || p.isInTemplatesPiece(n) {
		return true
	}
	if !mustAgree(n.Clause()) {
		return false
	}
	block := n.Block()
	if _, known := hidingQueries[block]; !known {
		hidingQueries[block] = p.hidesKeys(block) || p.mayTakeClauseFromTag(block)
	}
	return hidingQueries[block] || lacksItsGrouping(n) || p.mayBeFilledIn(n)
}

var (
	keyClause = lazy.Regexp(`\b(by|having)\b`)
	sqlFile   = lazy.Regexp(`\.[sh]ql\b`)
)

// mayBeFilledIn reports whether the program has a string for a placeholder in n's SELECT that may hold n again.
// What comes from outside the project, such as an argument or a setting, is taken for a name or a value.
func (p *pass) mayBeFilledIn(n *sql.Node) bool {
	if p.Host == nil || !hasHole(p.TokensIn(n.Block().Span)) {
		return false
	}
	texts, complete := p.Host.FillingsOf(n)
	filled := strings.Join(texts, " ")
	callsItToo := n.Is(sql.Call) && slices.Contains(strings.FieldsFunc(filled, isNoWordRune), n.Name)
	return !complete || callsItToo || sqlFile().MatchString(filled) || keyClause().MatchString(filled) && mentionsColumnOf(n, filled)
}

func isNoWordRune(r rune) bool { return r <= unicode.MaxASCII && !search.ASCII.Has(byte(r)) }

func mentionsColumnOf(n *sql.Node, text string) bool {
	words := strings.FieldsFunc(text, isNoWordRune)
	return n.Any(func(n *sql.Node) bool {
		return n.Is(sql.Column) && slices.Contains(words, strings.ToLower(n.LastName()))
	})
}

// lacksItsStart reports whether n follows a GROUP BY or an ORDER BY whose SELECT is out of view.
func (p *pass) lacksItsStart(n *sql.Node) bool {
	if n.Block().Find("select") != nil {
		return false
	}
	before := p.TokensIn(edit.Span{Start: p.StatementOf(n).Start, End: n.Start})
	opensKeys := func(t sql.Token) bool { return t.Kind == sql.WordToken && (t.Text == "by" || t.Text == "having") }
	return !p.isExpressionOfProgram(n) && slices.ContainsFunc(before, opensKeys)
}

// lacksItsGrouping reports whether n takes a plain column beside an aggregate, so that a GROUP BY must follow out of view.
func lacksItsGrouping(n *sql.Node) bool {
	isPlainColumn := func(n *sql.Node) bool {
		return n.Is(sql.Column) && !isAggregated(n) && !strings.HasPrefix(n.Name, "current_")
	}
	block := n.Block()
	isOwnAggregate := func(n *sql.Node) bool { return isAggregate(n) && n.Block() == block }
	return n.Clause().Is(sql.Clause, "select") && block.Find("group by") == nil && n.Any(isPlainColumn) && n.Clause().Any(isOwnAggregate)
}

func (p *pass) isExpressionOfProgram(n *sql.Node) bool { return p.queryOf(n).statement == nil }

// isAggregated reports whether n is an aggregate, or is computed for one.
func isAggregated(n *sql.Node) bool {
	for steps := 0; n != nil && steps < sql.MaxDepth && !n.Is(sql.Clause); n, steps = n.Parent, steps+1 {
		if isAggregate(n) {
			return !n.Block().Find("select").Has(sql.Distinct)
		}
	}
	return false
}

func isAggregate(n *sql.Node) bool {
	isWindowed := n.Parent.Is(sql.Over) && n.Parent.Arg(0) == n
	return n.Is(sql.Call) && sql.IsAggregate(n.Name) && !isWindowed
}

// hidesKeys reports whether a placeholder in a SELECT may hold a grouping key, or a whole clause with one.
func (p *pass) hidesKeys(block *sql.Node) bool {
	ts := p.TokensIn(block.Span)
	for i := 0; i < len(ts); i = ts.Next(i) {
		if ts[i].Kind == sql.HoleToken && !expectsOperand(ts.At(i-1)) {
			return true
		}
	}
	if block.Find("group by") == nil && hasHole(ts) && block.Find("select").Any(isAggregate) {
		return true
	}
	return block.Groups() && slices.ContainsFunc(block.Args, func(clause *sql.Node) bool {
		return mustAgree(clause) && slices.ContainsFunc(clause.Args, holdsFreePlaceholder)
	})
}

func expectsOperand(before sql.Token) bool {
	if before.Kind == sql.SymbolToken {
		return before.Text != ")" && before.Text != "]"
	}
	return before.Kind == sql.WordToken && slices.Contains(strings.Fields(wordsBeforeOperands), before.Text)
}

const wordsBeforeOperands = "select distinct from join on where having by and or not in like rlike between case when then else as " +
	"limit interval table into overwrite date timestamp"

// holdsFreePlaceholder finds one that is neither under an aggregate nor a number in a call, and so may be any expression.
func holdsFreePlaceholder(item *sql.Node) bool {
	return item.Any(func(n *sql.Node) bool {
		if !n.Is(sql.Hole) || isAggregated(n) {
			return false
		}
		user := n.User()
		isAmount := user.Is(sql.Unit) || user.Is(sql.Unary, "-") || user.Is(sql.Call) && user.Arg(0) != n
		return !isAmount && (!user.IsComparison() || user.Arg(0) == n)
	})
}

// linkTwins makes one fix of those for an expression that a grouping query names several times, since SELECT,
// GROUP BY and ORDER BY must agree. If any of the places has none, none is rewritten.
func (p *pass) linkTwins() {
	type twins struct {
		block *sql.Node
		hash  uint64
	}
	hashes, counts, groups := map[*sql.Node]uint64{}, map[twins]int{}, map[twins][]*finding{}
	for _, f := range p.found {
		block := f.at.Block()
		if f.fix == nil || f.fix.named || !mustAgree(f.at.Clause()) || !block.Groups() || isAggregated(f.at) {
			continue
		}
		if _, seen := hashes[block]; !seen {
			hashes[block] = 0
			hashBlock(block, hashes, func(n *sql.Node) {
				if !isAggregated(n) {
					counts[twins{block, hashes[n]}]++
				}
			})
		}
		if key := (twins{block, hashes[f.at]}); counts[key] > 1 {
			groups[key] = append(groups[key], f)
		}
	}
	for key, members := range groups {
		joined, sites := &fix{}, map[*sql.Node]bool{}
		for _, f := range members {
			joined, sites[f.at] = joined.and(f.fix), true
		}
		if len(sites) < counts[key] || joined.calls("transform") { // Spark 2 takes no two lambdas for the same
			joined = nil
		}
		for _, f := range members {
			f.fix = joined
		}
	}
}

func mustAgree(clause *sql.Node) bool {
	return clause.Is(sql.Clause, "select", "group by", "having", "order by", "sort by", "distribute by", "cluster by", "window", "qualify")
}

var hashSeed = maphash.MakeSeed()

// hashBlock hashes the expressions of a SELECT without regard to layout, letter case and qualifiers.
// Literals and placeholders all hash alike, since a placeholder may hold any of them.
func hashBlock(block *sql.Node, hashes map[*sql.Node]uint64, visit func(*sql.Node)) {
	var nodes []*sql.Node
	for _, clause := range block.Args {
		if mustAgree(clause) {
			nodes = append(nodes, clause.Args...)
		}
	}
	hasPlaceholder := false
	for i := 0; i < len(nodes); i++ {
		hasPlaceholder = hasPlaceholder || nodes[i].Is(sql.Hole) || nodes[i].Has(sql.Holed)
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
		if hasPlaceholder && (n.IsLiteral() || n.Is(sql.Hole) || n.Is(sql.Unary, "-") && n.Arg(0).Is(sql.Hole)) {
			hash = 2
		}
		hashes[n] = hash
		visit(n)
	}
}

// changesValue reports whether a finding is about a value that silently becomes another.
func (p *pass) changesValue(f *finding) bool {
	return f.at != nil && f.severity == lint.Warning && (f.fix == nil || !f.fix.named) && !p.isCoveredBySetting(f)
}

// withholdPartialChanges keeps a statement from mixing old results with new ones, also through the script's tables and views.
func (p *pass) withholdPartialChanges() {
	var restored, left []query
	for _, f := range p.found {
		switch {
		case !p.changesValue(f):
		case f.fix.isDefault():
			restored = append(restored, p.queryOf(f.at))
		default:
			left = append(left, p.queryOf(f.at))
		}
	}
	if len(restored) == 0 || len(left) == 0 {
		return
	}
	_, mixed := p.flowThroughTables().Spread(left, restored, nil)
	for _, f := range p.found {
		if p.changesValue(f) && mixed[p.queryOf(f.at)] {
			f.fix.optIn("would restore only some of the values that meet in one statement")
		}
	}
}

// flowThroughTables leads from a statement to the tables and views that it fills, and from those to their readers.
func (p *pass) flowThroughTables() lint.Flow[query] {
	next := map[query][]query{}
	link := func(from, to query) { next[from] = append(next[from], to) }
	named := func(name string) query { return query{table: sql.ParseTableName(name, "").Table} }
	for s, tables := range p.tablesRead() {
		for _, table := range tables {
			link(named(table.Name), query{statement: s})
		}
	}
	for _, s := range p.Statements {
		if s.Query != nil && s.Name != "" {
			link(query{statement: s}, named(s.Name))
		}
	}
	for _, clause := range p.inserts() {
		if table := p.InsertionOf(clause).Table; table != "" {
			link(query{statement: p.StatementOf(clause)}, named(table))
		}
	}
	return lint.Flow[query]{Next: func(q query) []query { return next[q] }, Combines: func(query) bool { return true }}
}

// query identifies a statement of SQL, a table or, for an expression in a program, the chain of calls that uses it.
type query struct {
	statement *sql.Statement
	table     string
	chain     edit.Span
}

func (p *pass) queryOf(n *sql.Node) query {
	if p.Host != nil {
		if chain, isExpression := p.Host.ChainOf(n); isExpression {
			return query{chain: chain}
		}
	}
	return query{statement: p.StatementOf(n)}
}
