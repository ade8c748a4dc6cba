package code

import (
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/sql"
)

var usingJoinStar = &lint.Rule{
	ID: "using-join-star", Severity: lint.Warning, Languages: source.Code | source.SQL, AboutResults: true,
	Summary: "After a join by column names, the star of one side also gives that side's keys",
	Doc: "`SELECT l.*, r.* FROM l JOIN r USING (id)` gave `id` once, and since Spark 3.2 gives it twice, which a write refuses. The same " +
		"holds for `NATURAL JOIN`, and for `select(\"r.*\")` after `join(r, \"id\")`. The key was missing from the right side, from the left " +
		"one of a right join, and from both of a full join. List the columns that you want.",
	Words: whenChanged(spark.V(3, 2), "join select .*", "JOIN .*"),
	Run: func(p *lint.Pass) {
		if !p.Changes(spark.V(3, 2)) {
			return
		}
		if p.File == nil {
			checkStarsInSQL(p)
			return
		}
		for _, join := range callsOf(p, 2, "Dataset", "join") {
			if isByNames(p, join.Arg(1, "on")) {
				checkStarsAfter(p, join)
			}
		}
	},
}

func reportStar(p *lint.Pass, star edit.Span) {
	p.Report(lint.Finding{Span: star, Message: "this star also gives the join's keys since Spark 3.2", Remedy: "List the columns."})
}

// sidesWithoutKeys says whose star lacked the keys, for a kind of join in any spelling.
func sidesWithoutKeys(kind string) (left, right bool) {
	switch kind = strings.ToLower(kind); {
	case hasAny(kind, "semi", "anti"):
		return false, false
	case hasAny(kind, "right"):
		return true, false
	}
	return hasAny(kind, "full") || kind == "outer", true
}

func isByNames(p *lint.Pass, on *syntax.Node) bool {
	if on = p.File.ValueOf(on); on.Is(syntax.List) || on.Is(syntax.Call) && syntax.IsOneOf(on.Target.Name, "Seq List Array") {
		on = on.Arg(0, "")
	}
	_, _, isName := p.File.PlainString(on)
	return isName
}

func checkStarsAfter(p *lint.Pass, join *syntax.Node) {
	kind, _, _ := p.File.PlainString(join.Arg(2, "how"))
	left, right := sidesWithoutKeys(kind)
	isStarOf := func(side, n *syntax.Node) bool {
		named := p.File.ValueOf(side)
		alias, _, hasAlias := p.File.PlainString(named.Arg(0, "alias"))
		return hasAlias && syntax.IsOneOf(named.Callee().Name, "alias as") && strings.Trim(p.File.Source(n), `$"'`) == alias+".*"
	}
	calls := callsAfter(p, join)
	selection := slices.IndexFunc(calls, func(call *syntax.Node) bool { return syntax.IsOneOf(call.Target.Name, "select selectExpr") })
	if selection < 0 {
		return
	}
	for _, arg := range calls[selection].Args {
		for n := range arg.Descendants() {
			if n.Is(syntax.String) && (left && isStarOf(join.Target.Target, n) || right && isStarOf(join.Arg(0, "other"), n)) {
				reportStar(p, n.Span)
			}
		}
	}
}

func checkStarsInSQL(p *lint.Pass) {
	script := p.SQL()
	for _, star := range script.All(sql.Star) {
		block := star.Block()
		if star.Name != "" && star.Item == star && lackedKeys(script, block, block.Source(star.Name)) {
			reportStar(p, star.Span)
		}
	}
}

// lackedKeys reports whether some join by names hid the keys of one of a SELECT's sources.
func lackedKeys(script *sql.Script, block, side *sql.Node) bool {
	for i, join := range block.Args {
		if side == nil || join.Name != "join" {
			continue
		}
		words := script.TokensIn(join.Span)
		kind := strings.ToLower(script.Source(words[:words.After("join")].Span()))
		left, right := sidesWithoutKeys(kind)
		joinsByNames := hasAny(kind, "natural") || i+1 < len(block.Args) && block.Args[i+1].Name == "using"
		if joinsByNames && (right && join.Contains(side.Span) || left && side.End <= join.Start) {
			return true
		}
	}
	return false
}
