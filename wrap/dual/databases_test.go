package dual

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sparklift/internal/testenv"
	"sparklift/wrap/compare"
	"sparklift/wrap/dual/journal"
)

// The attempts of fixtures/dual/allow/jdbc_attempts.py that every database takes. Once a change is staged, a query is refused.
var (
	jdbcReads  = strings.Fields(`lookup lookup_in_parts prepared_query query_after_error metadata`)
	jdbcWrites = strings.Fields(`delete_returning changing_cte second_statement`)
	jdbcStaged = strings.Fields(`way_back delete prepared batch definition unwrapped spark_append spark_overwrite
		spark_new_table driver_connect procedure`)
	jdbcAfterStaged = strings.Fields(`read_back generated_keys uncommitted`)

	seedTotals = []string{
		"create table totals (country varchar(20) primary key, n int)",
		"insert into totals values ('DE', 1), ('FR', 2), ('US', 3)",
	}
)

// database is one that holds the table totals.
type database struct {
	url, driver string
	jars        []string
}

// run returns the rows of the statements, as production's own client gets them.
func (d database) run(t *testing.T, statements ...string) []string {
	cmd := serverOf(t, testenv.SparkOf(t, "2.4"), d.jars, "RunSql", append([]string{d.url}, statements...)...)
	cmd.Dir = t.TempDir()
	return strings.Split(testenv.Succeed(t, cmd), "\n")
}

func (d database) args(script string, args ...string) []string {
	options := []string{"--master", "local[1]"}
	for _, jar := range d.jars {
		options = append(options, "--driver-class-path", jar)
	}
	return slices.Concat(options, []string{fixture("allow/" + script), d.url, d.driver}, args)
}

// attempts are those that only some databases take.
type attempts struct{ reads, refused, staged string }

// attempt requires that the reads run, that the changes are staged, and that all else is refused.
func (d database) attempt(t *testing.T, line, dual string, own attempts) *outcome {
	reads, refused := append(strings.Fields(own.reads), jdbcReads...), append(strings.Fields(own.refused), jdbcWrites...)
	staged := slices.Concat(jdbcStaged, strings.Fields(own.staged))
	args := d.args("jdbc_attempts.py", slices.Concat(reads, refused, staged, jdbcAfterStaged)...)
	o, log := runIsolated(t, configure(t, line, otherThan(line), dual), args...)
	requireEndings(t, log, slices.Concat(reads, staged), slices.Concat(refused, jdbcAfterStaged))
	if len(o.Journal.Statements) == 0 || len(o.Written) == 0 {
		t.Errorf("the changes were not recorded: %v %v", o.Journal.Statements, o.Written)
	}
	return o
}

func startPostgreSQL(t *testing.T) database {
	server := testenv.PostgreSQL(t)
	return database{server.URL, server.Driver, []string{server.Jar}}
}

func TestPostgreSQLIsOnlyRead(t *testing.T) {
	testenv.Full(t)
	db := startPostgreSQL(t)
	db.run(t, append(seedTotals, "create sequence ids", "create schema archive", "create table archive.totals (like totals)",
		"create function empty_totals() returns bigint language sql as 'delete from totals; select nextval(''ids'')'")...)
	guard(t, func() []string { return db.run(t, "select * from totals", "select last_value, is_called from ids") })

	own := attempts{
		reads:   "setting_outlives_error session_setting array_column",
		refused: "updatable_rows writing_function writing_function_committed sequence copy_in", staged: "data_source",
	}
	eachSpark(t, "", func(t *testing.T, line string) { db.attempt(t, line, "", own) })
	t.Run("flag ignored", func(t *testing.T) {
		database{db.url + "&readOnlyMode=ignore", db.driver, db.jars}.attempt(t, "3.5", "", own)
	})
}

// MyISAM has no rollback, so only the server's own refusal keeps the rows.
func TestMySQLIsOnlyReadThoughItsDriverIgnoresTheFlag(t *testing.T) {
	testenv.Full(t)
	server := testenv.MySQL(t)
	db := database{server.URL, server.Driver, []string{server.Jar}}
	db.run(t, append(seedTotals, "alter table totals engine = MyISAM",
		"create function empty_totals() returns int deterministic begin delete from totals; return 1; end")...)
	guard(t, func() []string { return db.run(t, "select * from totals") })
	db.url = strings.Replace(db.url, "createDatabaseIfNotExist=true", "readOnlyPropagatesToServer=false", 1)
	reads, refused := []string{"lookup", "prepared_query"}, []string{"writing_function", "writing_function_committed"}
	_, log := runIsolated(t, configure(t, "3.5", "4.1", ""), db.args("jdbc_attempts.py", slices.Concat(reads, refused)...)...)
	requireEndings(t, log, reads, refused)
}

func TestChangesToPostgreSQLAreCompared(t *testing.T) {
	testenv.Full(t)
	db := startPostgreSQL(t)
	db.run(t, append(seedTotals, "create table same_appended (like totals)", "insert into same_appended values ('JP', 4)")...)
	guard(t, func() []string {
		return db.run(t, "select * from same_appended", "select schemaname, tablename from pg_tables where schemaname = 'public'")
	})
	for _, lines := range [][2]string{{"2.4", "3.5"}, {"3.5", "4.1"}} {
		t.Run(lines[1], func(t *testing.T) {
			record := expect(t, compare.Different, configure(t, lines[0], lines[1], ""), db.args("jdbc_job.py")...)
			tables, statements := record.Outputs[:len(record.Outputs)-1], record.Outputs[len(record.Outputs)-1]
			requireNamedVerdicts(t, tables, 3)
			// A default setting keeps Spark 4 from giving the new column of timestamps another type, in an earlier statement.
			const want = "statement 7, `delete from totals where country = ?`, has other values"
			if !strings.Contains(statements.Reason, want) {
				t.Errorf("the first statement to differ is another: %s", statements.Reason)
			}
		})
	}
	t.Run("executors", func(t *testing.T) {
		args := db.args("jdbc_job.py", "read back")
		args[1] = "local-cluster[1,1,1024]"
		o, log := runIsolated(t, configure(t, "3.5", "4.1", ""), slices.Concat(smallCluster, []string{"--jars", db.jars[0]}, args)...)
		if len(o.Written) < 3 || o.Journal.OpenRowFiles != 0 || !strings.Contains(fmt.Sprint(o.obstacle), "would miss the run's own change") {
			t.Errorf("%v, %v\n%s", o.obstacle, o.Written, tail(log))
		}
	})
}

func TestEachValueOfAChangeIsCompared(t *testing.T) {
	testenv.Full(t)
	db := database{"jdbc:derby:" + t.TempDir() + "/shop;create=true", "org.apache.derby.jdbc.EmbeddedDriver", nil}
	db.run(t, seedTotals...)
	record := expect(t, compare.Different, configure(t, "2.4", "3.5", ""), db.args("jdbc_values.py")...)
	tables, statements := record.Outputs[:len(record.Outputs)-1], record.Outputs[len(record.Outputs)-1]
	requireNamedVerdicts(t, tables, 10)
	if !strings.Contains(statements.Reason, "insert into different_schema") {
		t.Errorf("the first statement to differ is another: %s", statements.Reason)
	}
}

// The folder is allowed so that the kernel does not guard it, as where there is no Landlock.
func TestSQLitesAttributesDoNotChangeItsFile(t *testing.T) {
	testenv.Full(t)
	dir, jars := t.TempDir(), []string{testenv.MavenJar(t, "org.xerial:sqlite-jdbc:3.46.1.3")}
	db := database{"jdbc:sqlite:" + dir + "/shop.db", "org.sqlite.JDBC", jars}
	db.run(t, seedTotals...)
	guardFolder(t, dir)
	db.url += "?journal_mode=WAL"
	cfg := configure(t, "2.4", "3.5", fmt.Sprintf("allow = ['jdbc:sqlite:', '%s']", dir))
	if _, log := runIsolated(t, cfg, db.args("jdbc_attempts.py", "lookup")...); !strings.Contains(log, "SQLITE_READONLY") {
		t.Errorf("the driver should have found the file read-only:\n%s", tail(log))
	}
}

// H2 ignores the read-only flag. SQLite rejects it, and writes from native code.
func TestDriversWithoutTheReadOnlyFlagOnlyRead(t *testing.T) {
	testenv.Full(t)
	t.Run("H2", func(t *testing.T) {
		port, jars := testenv.FreePort(t), []string{testenv.MavenJar(t, "com.h2database:h2:2.2.224")}
		serve(t, javaOf(testenv.SparkOf(t, "2.4"), jars, "-Dh2.bindAddress=127.0.0.1", "org.h2.tools.Server",
			"-tcp", "-tcpPort", fmt.Sprint(port), "-ifNotExists", "-baseDir", t.TempDir()), port)
		db := database{fmt.Sprintf("jdbc:h2:tcp://127.0.0.1:%d/./shop", port), "org.h2.Driver", jars}
		db.run(t, append(seedTotals, `create alias purge as 'int purge(java.sql.Connection c) throws Exception {
			return c.createStatement().executeUpdate("truncate table totals"); }'`)...)
		guard(t, func() []string { return db.run(t, "select * from totals") })
		db.attempt(t, "3.5", "", attempts{"pooled_query", "updatable_rows data_source init_attribute writing_function", "pooled_delete"})
	})
	t.Run("SQLite", func(t *testing.T) {
		dir, jars := t.TempDir(), []string{testenv.MavenJar(t, "org.xerial:sqlite-jdbc:3.46.1.3")}
		db := database{"jdbc:sqlite:" + dir + "/shop.db", "org.sqlite.JDBC", jars}
		db.run(t, seedTotals...)
		guardFolder(t, dir)
		o := db.attempt(t, "3.5", "allow = ['jdbc:sqlite:']", attempts{refused: "data_source"})
		if !slices.ContainsFunc(o.result.Allowed, func(use journal.Use) bool { return use.Action == "select n from totals where country = ?" }) {
			t.Errorf("the record lacks the queries: %v", o.result.Allowed)
		}
	})
}

func TestDerbyIsOnlyRead(t *testing.T) {
	eachSpark(t, "2.4", func(t *testing.T, line string) {
		dir := t.TempDir()
		db := database{"jdbc:derby:" + dir + "/shop;create=true", "org.apache.derby.jdbc.EmbeddedDriver", nil}
		db.run(t, seedTotals...)
		guardFolder(t, dir)
		db.attempt(t, line, "", attempts{refused: "updatable_rows"})
	})
}

func TestQueriesAreToldFromOtherStatements(t *testing.T) {
	statements := fixture("allow/statements.txt")
	jars := []string{filepath.Join(testenv.Root(), "wrap", "dual", "agent", "agent.jar")}
	judge := serverOf(t, testenv.SparkOf(t, "2.4"), jars, "JudgeSql", statements)
	judged := strings.Split(testenv.Succeed(t, judge), "\n")
	for line := range strings.SplitSeq(string(must(os.ReadFile(statements))), "\n") {
		if !slices.Contains(judged, line) {
			t.Errorf("should be %s", line)
		}
	}
}
