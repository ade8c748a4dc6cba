package sql

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Evidence is what a file shows about the engine that it is written for.
type Evidence struct {
	// Spark is set by something that only Spark and Hive have.
	Spark bool
	// Other names the first sign of another engine, and At is its token.
	Other string
	At    Token
}

// evidenceSize is how much of a file is searched for signs; a database dump shows them at once.
const evidenceSize = 256 << 10

// EvidenceOf looks at a file's name and first tokens.
func EvidenceOf(file string, text []byte) (e Evidence) {
	script, _ := Lex(string(text[:min(len(text), evidenceSize)]), Options{Spark2: true}) // past a limit, the tokens before it count
	ts := script.Tokens
	file = strings.ToLower(filepath.ToSlash(file))
	if e.Spark = path.Ext(file) == ".hql"; isMigration(file) {
		e.Other, e.At = "its name is that of a schema migration", ts.At(0)
	}
	for i, token := range ts {
		if e.Spark = e.Spark || token.Kind != SymbolToken && showsSpark(ts, i); e.Spark {
			return Evidence{Spark: true}
		}
		if e.Other == "" && !ts.Are(i-1, ".") {
			if size := showsOther(ts, i); size > 0 {
				if e.Other, e.At = "it uses "+strings.ToUpper(token.Text), token; size == 2 {
					e.Other += " " + strings.ToUpper(ts[i+1].Text)
				}
			}
		}
	}
	return e
}

func isMigration(file string) bool {
	dir, name := path.Split("/" + file)
	version, _, flyway := strings.Cut(name, "__")
	return flyway && strings.Trim(version, "0123456789._") == "v" || strings.HasSuffix(name, ".up.sql") || strings.HasSuffix(name, ".down.sql") ||
		strings.HasSuffix(dir, "/migrations/") || strings.HasSuffix(path.Dir(path.Dir(dir)), "/migrations") ||
		slices.ContainsFunc([]string{"/db/migration/", "/db/migrate/", "/db/changelog/"}, func(part string) bool { return strings.Contains(dir, part) })
}

func showsSpark(ts Tokens, i int) bool {
	switch text := ts[i].Text; text {
	case "using":
		return ts.IsAny(i+1, "parquet", "orc", "delta", "iceberg", "hudi", "hive", "csv", "json", "avro", "jdbc", "org") && !ts.Are(i+2, "(")
	case "stored":
		return ts.Are(i+1, "as")
	case "lateral":
		return ts.Are(i+1, "view")
	case "insert":
		return ts.Are(i+1, "overwrite")
	case "distribute":
		return ts.Are(i+1, "by")
	case "set":
		return ts.IsAny(i+1, "spark", "hive", "hivevar") && ts.IsAny(i+2, ".", ":")
	case "explode", "posexplode", "collect_set", "collect_list", "named_struct", "get_json_object":
		return ts.Are(i+1, "(")
	case "tblproperties", "dbproperties", "serdeproperties", "msck":
		return true
	default:
		return strings.HasPrefix(text, "${hivevar:") || strings.HasPrefix(text, "${hiveconf:")
	}
}

// showsOther returns the number of tokens, one or two, in a sign of PostgreSQL, MySQL, Oracle, SQL Server or a warehouse.
func showsOther(ts Tokens, i int) int {
	startsStatement := i == 0 || ts.Are(i-1, ";")
	pair := false
	switch token := ts[i]; token.Text {
	case "auto_increment", "autoincrement", "bigserial", "varchar2", "nvarchar", "timestamptz", "jsonb", "bytea", "plpgsql", "distkey", "sortkey", "nolock":
		return 1
	case "serial", "datetime", "uuid": // as a column's type
		if ts.At(i-1).Kind == WordToken && ts.IsAny(i-2, "(", ",") && ts.IsAny(i+1, "primary", "not", "default") {
			return 1
		}
	case "::", "$":
		if token.Text == "::" || ts.Are(i+1, "$") {
			return 1
		}
	case "begin", "commit", "rollback", "pragma", "delimiter", "go":
		if startsStatement {
			return 1
		}
	case "nextval", "generate_series", "sysdatetime", "group_concat", "str_to_date", "strftime", "safe_cast", "parse_date", "format_date", "date_parse":
		if ts.Are(i+1, "(") {
			return 1
		}
	case "primary", "foreign", "duplicate":
		pair = ts.Are(i+1, "key")
	case "create":
		pair = ts.IsAny(i+1, "index", "unique", "sequence", "trigger", "extension", "procedure", "type", "role", "user", "domain")
	case "on":
		pair = ts.Are(i+1, "conflict")
	case "distinct":
		pair = ts.Are(i+1, "on", "(")
	case "character", "double":
		pair = ts.IsAny(i+1, "varying", "precision")
	case "engine":
		pair = ts.Are(i-1, ")") && ts.Are(i+1, "=")
	case "select":
		pair = ts.Are(i+1, "top") && ts.At(i+2).Kind == NumberToken
	default:
		if token.Kind == StringToken && !token.Holed && len(token.Text) < 40 && strings.Contains(token.Text, "hh24") {
			return 1
		}
	}
	if pair {
		return 2
	}
	return 0
}
