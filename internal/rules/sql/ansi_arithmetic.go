package sqlrules

import (
	"math/big"
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/syntax/sql"
)

var ansiDivision = rule{
	id: "ansi-division", severity: lint.Note, breaks: true, since: "4.0", setting: ansiSetting, code: "withColumn,select,agg,pmod",
	summary: "Division by zero throws",
	doc: "`/`, `%`, `div`, `mod` and `pmod` gave NULL, as did `corr` of equal values. The fix divides by `nullif(divisor, 0)`. " +
		"Nothing is reported where an `IF` or a `CASE` has ruled zero out.",
	run: func(p *pass) {
		if p.Code != nil && len(p.outer.File.Named("withColumn", "select", "agg")) == 0 {
			return
		}
		for _, n := range slices.Concat(p.All(sql.Binary), p.Calls("mod", "pmod")) {
			divisor := n.Arg(1)
			value, literal := divisor.Float()
			isDivision := !n.Is(sql.Binary) || n.Is(sql.Binary, "/", "%", "div")
			if !isDivision || literal && value != 0 || !p.mayDivideByZero(divisor) || p.skipsZero(n, divisor) {
				continue
			}
			f := finding{
				at: n, severity: noteUnless(literal, lint.Error),
				message: "division by zero throws, and no longer gives NULL,",
				remedy:  "Divide by nullif(divisor, 0).",
			}
			// A constant zero was hardly meant, and nullif is refused where Spark wants a constant, as after LIMIT.
			if family := p.FamilyOf(divisor); divisor.Any(readsData) && family != sql.Text && p.FamilyOf(n.Arg(0)) != sql.Duration {
				f.fix = p.rewrite(divisor, "nullif(?1, 0)", divisor.Bare()).and(p.evaluateTwice(divisor)).
					assumingUnless(family.Numeric(), "the divisor is a number")
			}
			if p.Code != nil {
				f.fix.needing("4.0") // the nullif of 3.5 fails on a Column that is not resolved yet
			}
			p.report(f)
		}
		for _, call := range p.Calls("corr") {
			p.report(finding{at: call, message: "corr throws where all values of a column are equal"})
		}
	},
}

func readsData(n *sql.Node) bool {
	return n.Is(sql.Column) || n.Is(sql.Hole) || n.Is(sql.Over) || n.Is(sql.Query) || isAggregate(n)
}

func (p *pass) mayDivideByZero(divisor *sql.Node) bool {
	divisor = divisor.Bare()
	if divisor.Is(sql.Binary, "*") {
		return divisor.Len() > maxCopy || slices.ContainsFunc(divisor.Args, p.mayDivideByZero)
	}
	if divisor.Is(sql.Cast) && divisor.Arg(0).IsLiteral() {
		divisor = divisor.Arg(0)
	}
	if value, literal := divisor.Float(); literal {
		return value == 0
	}
	if p.countsRowsOfGroup(divisor) {
		return false
	}
	zero, guarded := divisor.Arg(1).Float()
	if divisor.Is(sql.Call, "nullif") && guarded && zero == 0 || divisor.Is(sql.Call, "greatest") && zero > 0 {
		return false
	}
	isOpaqueColumn := p.Code != nil && divisor.Is(sql.Hole) && !divisor.Has(sql.Plain)
	return p.mayBe(divisor, sql.Text) || p.FamilyOf(divisor).Numeric() || isOpaqueColumn
}

// countsRowsOfGroup knows count(*) under a plain GROUP BY, whose groups are never empty.
func (p *pass) countsRowsOfGroup(n *sql.Node) bool {
	keys := n.Block().Find("group by")
	if keys == nil || !n.Is(sql.Call, "count") || !n.Arg(0).Is(sql.Star) && !n.Arg(0).Is(sql.Number) {
		return false
	}
	return len(n.Args) == 1 && !hasKind(keys.Args, sql.Other, sql.Paren, sql.Hole)
}

// skipsZero reports whether an IF or a CASE around a division has ruled out that its divisor is zero.
func (p *pass) skipsZero(division, divisor *sql.Node) bool {
	testsZero := func(condition *sql.Node, negated bool) bool {
		bound, isLiteral := condition.Arg(1).Float()
		if !isLiteral || !condition.IsComparison() {
			return false
		}
		isOfDivisor := p.Source(condition.Arg(0).Bare().Span) == p.Source(divisor.Bare().Span)
		return isOfDivisor && holdsForZero(condition.Name, bound) != negated
	}
	const maxSteps = 64
	for n, steps := division, 0; n != n.Item && n.Parent != nil && steps < maxSteps; n, steps = n.Parent, steps+1 {
		if n.Parent.SkipsWhere(n, testsZero) {
			return true
		}
		if isAggregate(n.Parent) || n.Parent.Is(sql.Over) { // these are computed for all rows first
			break
		}
	}
	return false
}

func holdsForZero(comparison string, bound float64) bool {
	switch comparison {
	case "<":
		return 0 < bound
	case "<=":
		return 0 <= bound
	case ">":
		return 0 > bound
	case ">=":
		return 0 >= bound
	case "<>", "!=":
		return bound != 0
	}
	return bound == 0
}

var ansiOverflow = rule{
	id: "ansi-overflow", severity: lint.Note, breaks: true, since: "4.0", setting: ansiSetting, code: "lit functions", needsTypes: true,
	summary: "Arithmetic on whole numbers throws on overflow",
	doc: "It wrapped around, as in `30 * 24 * 3600 * 1000`, which was negative. That is an error for literals; otherwise a statement " +
		"gets one note. The old result was hardly meant, so there is no fix: make an operand a `BIGINT`.",
	run: func(p *pass) {
		values, noted := map[*sql.Node]*big.Int{}, map[*sql.Statement]bool{}
		valueOf := func(n *sql.Node) *big.Int {
			if _, literal := n.Float(); !literal || !p.FamilyOf(n).Integral() {
				return values[n.Bare()]
			}
			if p.Code != nil {
				value, _ := new(big.Int).SetString(n.Bare().Name, 10)
				return value
			}
			value, _ := new(big.Int).SetString(strings.Trim(strings.ReplaceAll(p.Source(n.Span), " ", ""), "()LlSsYy"), 10)
			return value
		}
		for _, n := range slices.Concat(p.All(sql.Binary), p.Calls("sum", "abs")) {
			if n.Is(sql.Binary) && !n.Is(sql.Binary, "+", "-", "*") || !p.mayBe(n, sql.Tinyint, sql.Smallint, sql.Int, sql.Bigint) {
				continue
			}
			a, b := valueOf(n.Arg(0)), valueOf(n.Arg(1))
			if a == nil || b == nil || n.Is(sql.Call) {
				_, small := n.Arg(1).Float()
				bounded := small && n.Arg(0).Is(sql.Call) && p.FamilyOf(n.Arg(0)) == sql.Int && !n.Arg(0).Is(sql.Call, "hash") && n.Name != "*"
				if s := p.StatementOf(n); !noted[s] && !bounded && !p.hasFamily(n.Args, sql.Duration) && !p.madeByRewrite(n) {
					noted[s] = true
					p.report(finding{at: n, message: "arithmetic on whole numbers throws on overflow"})
				}
				continue
			}
			value := new(big.Int)
			map[string]func(x, y *big.Int) *big.Int{"+": value.Add, "-": value.Sub, "*": value.Mul}[n.Name](a, b)
			if value.IsInt64() && fits(float64(value.Int64()), p.FamilyOf(n)) {
				values[n] = value
			} else {
				p.report(finding{
					at: n, severity: lint.Error,
					message: "this arithmetic overflows, and throws",
					remedy:  "It used to wrap around; write the first number with the suffix L.",
				})
				noted[p.StatementOf(n)] = true
			}
		}
	},
}

var ansiIndex = rule{
	id: "ansi-index", severity: lint.Note, breaks: true, since: "4.0", setting: ansiSetting,
	code:    "getItem,element_at,split functions,elt functions," + frameWords,
	summary: "An index outside an array throws",
	doc:     "`a[i]`, `element_at` and `elt` gave NULL. A missing key of a map still does. The fix uses `get` or `try_element_at`.",
	run: func(p *pass) {
		for _, n := range slices.Concat(p.All(sql.Index), p.Calls("element_at")) {
			array, family := n.Arg(0).Bare(), p.FamilyOf(n.Arg(0))
			index, literal := n.Arg(1).Float()
			mayBeArray := (family == sql.Array || family == sql.Unknown) && p.FamilyOf(n.Arg(1)) != sql.Text
			// In a program, brackets also take a struct's field or a map's value.
			takesElement := p.Code == nil || !n.Is(sql.Index) || literal || family == sql.Array
			if len(n.Args) != 2 || !mayBeArray || !takesElement {
				continue
			}
			if n.Is(sql.Call) {
				index = max(index, -index) - 1
			}
			written := array.Is(sql.Call, "array") && literal
			if literal && index == 0 && array.Is(sql.Call, "split") || written && index >= 0 && int(index) < len(array.Args) {
				continue
			}
			f := finding{at: n, severity: noteUnless(written, lint.Error), message: "an index outside the array throws, and no longer gives NULL,"}
			switch {
			case n.Is(sql.Index):
				f.fix = p.rewrite(n, "get(?1, ?2)", n.Args...).needing("3.4").assumingUnless(family == sql.Array, "the operand is an array, not a map")
			case p.Code == nil:
				f.fix = edits(edit.Insert(n.Start, "try_")).needing("3.3")
			default:
				f.fix = p.rewrite(n, "try_element_at(?1, ?2)", n.Args...).needing("3.5")
			}
			p.report(f)
		}
		for _, call := range p.Calls("elt") {
			if index, literal := call.Arg(0).Float(); !literal || index < 1 || int(index) >= len(call.Args) {
				p.report(finding{at: call, severity: noteUnless(literal, lint.Error), message: "elt throws for an index outside its arguments"})
			}
		}
	},
}

const sizeOrMinusOne = "coalesce(?0, -1)"

var sizeOfNull = rule{
	id: "size-of-null", severity: lint.Warning, since: "4.0", setting: ansiSetting, code: "size functions",
	summary: "The size of NULL is NULL",
	doc: "It was -1, so `size(a) <= 0` no longer takes the NULLs. `spark.sql.legacy.sizeOfNull` has no effect in ANSI mode. " +
		"The fix gives -1 again. Nothing is reported where a condition has ruled NULL out.",
	run: func(p *pass) {
		for _, call := range p.Calls("size", "cardinality") {
			operand, user := call.Arg(0), call.User()
			bound, literal := user.Arg(1).Float()
			rejectsNull := literal && bound >= 0 && user.Is(sql.Binary, ">", ">=", "=", "==") && isCondition(user)
			if operand == nil || p.NeverNull(operand) || rejectsNull || wrapped(call, sizeOrMinusOne) {
				continue
			}
			f := finding{at: call, message: "the size of NULL is NULL, not -1,"}
			if user.Is(sql.Call, "coalesce", "nvl", "ifnull") && user.Arg(0) == call.Outer() {
				f.remedy = "The fallback here was never used, and now is."
			} else {
				f.fix = p.restOnDefault(p.rewrite(call, sizeOrMinusOne), "legacy.sizeOfNull", "true")
			}
			p.report(f)
		}
	},
}
