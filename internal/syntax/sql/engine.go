package sql

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Evidence is what a file shows about the engine that it is written for.
type Evidence struct {
	// Spark is set by something that only Spark has.
	Spark bool
	// Other names the sign that settles it for another engine, and At is its token.
	Other string
	At    Token
}

// evidenceSize is how much of a file is searched for signs; a database dump shows them at once.
const evidenceSize = 256 << 10

// EvidenceOf looks at a file's name and first tokens. One weak sign of another engine settles nothing,
// and no sign does beside syntax that Spark shares with Hive.
func EvidenceOf(file string, text []byte) (e Evidence) {
	script, _ := Lex(string(text[:min(len(text), evidenceSize)]), Options{Spark2: true}) // past a limit, the tokens before it count
	ts := script.Tokens
	if ShowsSpark(ts) {
		return Evidence{Spark: true}
	}
	file = strings.ToLower(filepath.ToSlash(file))
	if path.Ext(file) == ".hql" {
		return Evidence{}
	}
	weakSign := ""
	switch isInOthersFolder := slices.ContainsFunc(strings.Split(path.Dir(file), "/"), isOtherDatabase); {
	case isInOthersFolder && isMigration(file):
		e.Other, e.At = "it is a migration in another database's folder", ts.At(0)
	case isInOthersFolder || isMigration(file):
		weakSign = "its path"
	}
	for i, token := range ts {
		if token.Kind != SymbolToken && showsHiveOrSpark(ts, i) {
			return Evidence{}
		}
		if e.Other != "" || ts.Are(i-1, ".") {
			continue
		}
		size := showsOther(ts, i)
		if size == 0 {
			continue
		}
		sign := strings.ToUpper(token.Text)
		if size == 2 {
			sign += " " + strings.ToUpper(ts[i+1].Text)
		}
		if isWeakSign(token) && (weakSign == "" || weakSign == sign) {
			weakSign = sign
		} else {
			e.Other, e.At = "it uses "+sign, token
		}
	}
	return e
}

// isWeakSign knows the signs of other engines that some Sparks take too.
func isWeakSign(token Token) bool { return token.Text == "::" || token.Text == "begin" }

func isOtherDatabase(name string) bool {
	switch name {
	case "postgres", "postgresql", "mysql", "mariadb", "sqlite", "mssql", "sqlserver", "snowflake", "redshift", "bigquery", "clickhouse":
		return true
	}
	return false
}

func isMigration(file string) bool {
	dir, name := path.Split("/" + file)
	version, _, flyway := strings.Cut(name, "__")
	isFlyways := flyway && strings.Trim(version, "0123456789._") == "v"
	hasDirection := strings.HasSuffix(name, ".up.sql") || strings.HasSuffix(name, ".down.sql")
	isInMigrations := strings.HasSuffix(dir, "/migrations/") || strings.HasSuffix(path.Dir(path.Dir(dir)), "/migrations")
	toolFolders := []string{"/db/migration/", "/db/migrate/", "/db/changelog/"}
	isInToolFolder := slices.ContainsFunc(toolFolders, func(folder string) bool { return strings.Contains(dir, folder) })
	return isFlyways || hasDirection || isInMigrations || isInToolFolder
}

// ShowsSpark reports whether the tokens hold syntax or a setting that no other engine has, not even Hive.
func ShowsSpark(ts Tokens) bool {
	setsSpark, setsHiveEngine, inHeader := false, false, false
	for i, token := range ts {
		if token.Kind != WordToken || ts.Are(i-1, ".") {
			continue
		}
		startsStatement := i == 0 || ts.Are(i-1, ";")
		if startsStatement || token.Text == "select" {
			inHeader = ts.IsAny(i, "create", "replace") || ts.Are(i, "insert", "overwrite")
		}
		if inHeader && namesDataSource(ts, i) || startsStatement && isSparkCommand(ts, i) || isSparkName(ts, i) {
			return true
		}
		setsSpark = setsSpark || ts.Are(i, "set", "spark", ".") && ts.IsAny(i+3, "sql", "databricks")
		setsHiveEngine = setsHiveEngine || ts.Are(i, "set", "hive", ".", "execution", ".", "engine")
	}
	return setsSpark && !setsHiveEngine // Hive on Spark takes Spark's settings too
}

func isDataSource(word string) bool {
	switch word {
	case "parquet", "orc", "delta", "iceberg", "hudi", "hive", "csv", "json", "avro", "text", "jdbc":
		return true
	}
	return false
}

func namesDataSource(ts Tokens, i int) bool {
	isClass := ts.IsAny(i+1, "org", "com", "io") && ts.Are(i+2, ".")
	return ts.Are(i, "using") && (isDataSource(ts.At(i+1).Text) && !ts.Are(i+2, "(") || isClass)
}

func isSparkCommand(ts Tokens, i int) bool {
	switch ts[i].Text {
	case "cache":
		return ts.IsAny(i+1, "table", "lazy")
	case "uncache":
		return ts.Are(i+1, "table")
	case "create":
		if ts.Are(i+1, "or", "replace") {
			i += 2
		}
		return ts.Are(i+1, "global") && ts.IsAny(i+2, "temp", "temporary") && ts.Are(i+3, "view")
	}
	return false
}

func isSparkName(ts Tokens, i int) bool {
	switch word := ts[i].Text; word {
	case "global_temp", "spark_catalog":
		return ts.Are(i+1, ".")
	case "spark_partition_id", "monotonically_increasing_id":
		return ts.Are(i+1, "(")
	case "zorder":
		return ts.Are(i+1, "by")
	default: // as in FROM parquet.`/data/events`
		file := ts.At(i + 2)
		return file.Kind == QuotedToken && isDataSource(word) && ts.Are(i+1, ".") && strings.Contains(file.Text, "/")
	}
}

func showsHiveOrSpark(ts Tokens, i int) bool {
	switch text := ts[i].Text; text {
	case "stored":
		return ts.Are(i+1, "as")
	case "lateral":
		return ts.Are(i+1, "view")
	case "insert":
		return ts.Are(i+1, "overwrite")
	case "distribute":
		return ts.Are(i+1, "by")
	case "set":
		return ts.IsAny(i+1, "hive", "hivevar") && ts.IsAny(i+2, ".", ":")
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
	case "auto_increment", "autoincrement", "bigserial", "varchar2", "nvarchar", "timestamptz", "jsonb", "bytea",
		"plpgsql", "distkey", "sortkey", "nolock":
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
	case "nextval", "generate_series", "sysdatetime", "group_concat", "str_to_date", "strftime",
		"safe_cast", "parse_date", "format_date", "date_parse":
		if ts.Are(i+1, "(") {
			return 1
		}
	case "primary", "foreign", "duplicate":
		pair = ts.Are(i+1, "key")
	case "create":
		pair = ts.IsAny(i+1, "index", "unique", "sequence", "trigger", "extension", "procedure", "type", "role", "user", "domain")
	case "emit": // ksqlDB
		pair = ts.Are(i+1, "changes")
	case "kafka_topic":
		pair = ts.Are(i+1, "=") && ts.Are(i-2, "with", "(")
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
	}
	if pair {
		return 2
	}
	return 0
}
