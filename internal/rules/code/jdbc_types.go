package code

import (
	"bytes"
	"slices"
	"strings"

	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
)

// typeMapping is a change in how a database's types are read or written.
type typeMapping struct {
	database, since string
	isWrite         bool
	change          string
}

var typeMappings = [...]typeMapping{
	{"MySQL", "3.2", true, "FLOAT makes a FLOAT column, not a DOUBLE"},
	{"MySQL", "3.5", true, "STRING makes a LONGTEXT column, not a TEXT"},
	{"MySQL", "3.5", false, "BIT(n) is a BIGINT, not a BOOLEAN"},
	{"MySQL", "3.5.1", false, "TINYINT is a TINYINT, not an INT"},
	{"MySQL", "3.5.2", false, "TINYINT UNSIGNED is a SMALLINT"},
	{"MySQL", "4.0", false, "SMALLINT is a SMALLINT, not an INT"},
	{"MySQL", "4.0", false, "FLOAT is a FLOAT, not a DOUBLE"},
	{"MySQL", "4.0", false, "MEDIUMINT UNSIGNED is an INT, not a BIGINT"},
	{"MySQL", "4.0", false, "BIT(n) is BINARY"},
	{"MySQL", "4.0", true, "SMALLINT makes a SMALLINT column, not an INTEGER"},
	{"PostgreSQL", "3.2", false, "MONEY is text such as $1.50, not a DOUBLE"},
	{"PostgreSQL", "4.0", true, "TIMESTAMP makes a column with a time zone"},
	{"Oracle", "4.0", true, "TIMESTAMP makes a column with the local time zone"},
	{"SQL Server", "4.0", false, "TINYINT is a SMALLINT, not an INT"},
	{"SQL Server", "4.0", false, "DATETIMEOFFSET is a TIMESTAMP, not text"},
	{"DB2", "3.2", false, "ROWID is text, not a BIGINT"},
	{"DB2", "4.0", false, "SMALLINT is a SMALLINT, not an INT"},
	{"DB2", "4.0", true, "BOOLEAN makes a BOOLEAN column, not a CHAR(1)"},
	{"Teradata", "3.4", false, "NUMBER is a DECIMAL(38,18), and keeps its fraction"},
}

// databaseIn names the database of a URL or a driver's class, or gives "".
func databaseIn(text []byte) string {
	for _, signs := range [...][3]string{
		{"MySQL", "jdbc:mysql", "com.mysql."}, {"PostgreSQL", "jdbc:postgresql", "org.postgresql."},
		{"Oracle", "jdbc:oracle", "oracle.jdbc."}, {"SQL Server", "jdbc:sqlserver", "SQLServerDriver"},
		{"DB2", "jdbc:db2", "com.ibm.db2."}, {"Teradata", "jdbc:teradata", "com.teradata."},
	} {
		if bytes.Contains(text, []byte(signs[1])) || bytes.Contains(text, []byte(signs[2])) {
			return signs[0]
		}
	}
	return ""
}

var jdbcTypes = &lint.Rule{
	ID: "jdbc-types", Severity: lint.Note, Languages: source.Code | source.SQL,
	Summary: "A database's column types are read or written as other types",
	Doc: "A narrower type overflows sooner: with MySQL's `TINYINT`, 100 times 100 is 16. The option `customSchema` keeps the types " +
		"of a read, and `createTableColumnTypes` those of a table that Spark creates. The database is told by the URL or the driver.\n\n" +
		mappingTable(),
	Words: lint.Words("jdbc read", "jdbc write", "jdbc using"),
	Run: func(p *lint.Pass) {
		if p.File == nil {
			checkJDBCTables(p)
			return
		}
		for _, s := range sourceCalls(p, "DataFrameReader", "load jdbc") {
			if s.options["customschema"] == nil {
				checkTypeMappings(p, s, false)
			}
		}
		for _, s := range sourceCalls(p, "DataFrameWriter", "save jdbc") {
			if s.options["createtablecolumntypes"] == nil {
				checkTypeMappings(p, s, true)
			}
		}
	},
}

func mappingTable() string {
	table := "| Database | Since | In a | Now |\n| --- | --- | --- | --- |"
	for _, m := range typeMappings {
		direction := "read"
		if m.isWrite {
			direction = "write"
		}
		table += "\n| " + m.database + " | " + m.since + " | " + direction + " | " + m.change + " |"
	}
	return table
}

func checkTypeMappings(p *lint.Pass, s sourceCall, isWrite bool) {
	if s.format != "jdbc" && s.call.Target.Name != "jdbc" {
		return
	}
	if f, hasChanged := mappingFinding(p, databaseOf(p, s), isWrite); hasChanged {
		reportCall(p, s.call, f)
	}
}

// checkJDBCTables is for CREATE TABLE and CREATE VIEW with USING jdbc.
func checkJDBCTables(p *lint.Pass) {
	for _, s := range p.SQL().Statements {
		text := p.Text[s.Start:s.End]
		if s.Verb != "create" || s.Format() != "jdbc" || bytes.Contains(bytes.ToLower(text), []byte("customschema")) {
			continue
		}
		if f, hasChanged := mappingFinding(p, databaseIn(text), s.Query != nil); hasChanged {
			f.Span = s.Rest.At(s.Rest.After("using")).Span
			p.Report(f)
		}
	}
}

func mappingFinding(p *lint.Pass, database string, isWrite bool) (f lint.Finding, hasChanged bool) {
	var changes []string
	for _, m := range typeMappings {
		if (m.database == database || database == "") && m.isWrite == isWrite && p.Changes(spark.MustParseVersion(m.since)) {
			changes = append(changes, m.change+" (Spark "+m.since+")")
		}
	}
	f = lint.Finding{Severity: lint.Note, Remedy: "Keep the old types with the option customSchema."}
	if f.Message = "in a read from "; isWrite {
		f.Message, f.Remedy = "in a write to ", "Keep the old types with the option createTableColumnTypes."
	}
	if database == "" {
		f.Message += "some databases, columns get other types; sparklift explain jdbc-types lists them"
	} else {
		f.Message += database + ", " + strings.Join(changes, "; ")
	}
	return f, len(changes) > 0
}

// databaseOf looks at the URL and the driver, and else at the whole file.
func databaseOf(p *lint.Pass, s sourceCall) string {
	for _, given := range slices.DeleteFunc([]*syntax.Node{s.options["url"], s.call.Arg(0, "url"), s.options["driver"]}, isMissing) {
		written := p.File.ConstantOf(given)
		if database := databaseIn([]byte(written.File().Source(written))); database != "" {
			return database
		}
	}
	return databaseIn(p.Text)
}

func isMissing(n *syntax.Node) bool { return n == nil }
