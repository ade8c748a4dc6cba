package sqlrules

import (
	"strings"

	"sparklift/internal/syntax/sql"
)

// renamedInFrames are the functions of the DataFrame API that show otherwise in a generated name, which never had casts there.
const renamedInFrames = "first functions,last functions,split functions,log functions,struct functions,to_date functions," +
	"to_timestamp functions,regexp_replace functions,pow functions,stddev functions,variance functions"

// renamedSince returns the release in which a call got another name in the DataFrame API, or "".
func renamedSince(call *sql.Node) string {
	switch call.Name {
	case "first", "last", "split", "struct": // first(n, false), split(s, a), named_struct(n, n)
		return "3.0"
	case "log":
		if len(call.Args) == 1 {
			return "3.0"
		}
	case "to_date", "to_timestamp", "regexp_replace": // to_date(`s`), regexp_replace(s, a, b)
		return "3.1"
	case "pow": // POWER(n, 2.0)
		if call.Arg(1).Is(sql.Number) && !strings.Contains(call.Arg(1).Name, ".") {
			return "3.4"
		}
	case "stddev": // stddev_samp(n)
		return "3.5"
	case "variance": // var_samp(n)
		return "4.0"
	}
	return ""
}

// checkCastFields is for col("address.zip").cast("int"), which was called zip.
func checkCastFields(p *pass) {
	for _, cast := range p.All(sql.Cast) {
		holder, _, isDotted := strings.Cut(cast.Arg(0).Name, ".")
		if !isDotted || !cast.Arg(0).Is(sql.Column) || cast.Item != cast || !p.showsGeneratedName(cast) || !p.Code.ShowsName(cast) {
			continue
		}
		isFramesAlias := strings.Contains(p.Text, `("`+holder+`")`) || strings.Contains(p.Text, `('`+holder+`')`)
		if !isFramesAlias && !strings.HasPrefix(holder, "`") {
			p.report(finding{at: cast, since: "3.2", message: "the cast of a field is not named after the field", remedy: "Give it an alias."})
		}
	}
}

func checkFrameNames(p *pass) {
	checkCastFields(p)
	reported := map[*sql.Node]bool{}
	for _, call := range p.Calls(strings.FieldsFunc(renamedInFrames, isNoWordRune)...) {
		item, since := call.Item, renamedSince(call)
		if since == "" || !p.changes(since) || reported[item] || !p.showsGeneratedName(item) || !p.Code.ShowsName(item) {
			continue
		}
		reported[item] = true
		p.report(finding{at: item, since: since, message: "a column without an alias gets another name", remedy: "Give it an alias."})
	}
}
