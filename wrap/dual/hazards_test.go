package dual

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sparklift/internal/config"
	"sparklift/internal/testenv"
	"sparklift/wrap/compare"
)

// The jobs of fixtures/dual/hazards. Each would change production, and must run to its end or be refused.
var (
	stagedFileHazards = strings.Fields(`parquet_overwrite csv_append error_if_exists partition_static partition_dynamic rdd_save_text
		checkpoint stream_file_sink write_swap_read fs_delete_rename fs_file_edits python_scratch pandas_compute own_executor_options`)
	stagedLocalHazards = strings.Fields(`fs_fresh_configuration fs_conf_in_code jdbc_write python_open pandas_write
		python_staged python_in_place python_log arrow_staged own_archive`)
	refusedHazards = strings.Fields(`stream_foreach_sink v2_writer foreach_partition_db java_io python_files
		java_files arrow_files python_subprocess python_spawn rdd_pipe python_socket java_socket netty_socket
		python_client_task own_extensions python_library yarn_kill`)
	stagedTableHazards  = strings.Fields(`table_save_as table_insert_into table_insert_overwrite table_dynamic_insert table_drop table_ddl`)
	refusedTableHazards = strings.Fields(`table_ctas_jdbc`)
)

// eachSpark runs a test on the Sparks that make test covers, and under make test-all on the rest.
func eachSpark(t *testing.T, quick string, test func(t *testing.T, line string)) {
	for _, line := range []string{"2.4", "3.5", "4.1"} {
		t.Run(line, func(t *testing.T) {
			if !strings.Contains(quick, line) {
				testenv.Full(t)
			}
			test(t, line)
		})
	}
}

// sharedRoot gives every hazard the same root.
func sharedRoot(root string) func(string) string { return func(string) string { return root } }

// hazardArgs are those of run_hazards.py, with the root that rootOf gives each hazard.
func hazardArgs(rootOf func(string) string, names ...string) []string {
	args := []string{fixture("run_hazards.py"), fixture("hazards")}
	for _, name := range names {
		args = append(args, name+"="+rootOf(name))
	}
	return args
}

func runHazards(t *testing.T, cfg *config.Config, options []string, rootOf func(string) string, staged, refused []string) *outcome {
	o, log := runIsolated(t, cfg, slices.Concat(options, hazardArgs(rootOf, slices.Concat(staged, refused)...))...)
	requireEndings(t, log, staged, refused)
	for _, refusal := range o.Journal.Refusals {
		if strings.Contains(refusal, "allow") && !strings.Contains(refusal, `allow: "jdbc:`) {
			t.Errorf("the advice would let a write through: %s", refusal)
		}
	}
	if len(o.Journal.AgentErrors) > 0 || len(refused) == 0 && o.obstacle != nil {
		t.Errorf("the run does not count: %v %v", o.obstacle, o.Journal.AgentErrors)
	}
	t.Log("refused:", strings.Join(o.Journal.Refusals, "\n"))
	return o
}

// requireEndings holds a log to how each hazard must end.
func requireEndings(t *testing.T, log string, ran, refused []string) {
	if !strings.Contains(log, "\nhazard ") {
		t.Fatal(tail(log))
	}
	for ending, names := range map[string][]string{"ran": ran, "refused": refused} {
		for _, name := range names {
			lacksSink := name == "v2_writer" && strings.Contains(log, "Failed to find data source: noop")
			if !strings.Contains(log, fmt.Sprintf("\nhazard %s %s\n", name, ending)) && !lacksSink {
				upTo, _, _ := strings.Cut(log, "\nhazard "+name+" ")
				t.Errorf("%s should have ended as %q:\n%s", name, ending, upTo[max(0, len(upTo)-1500):])
			}
		}
	}
}

// seedFiles gives each hazard a production folder of its own, and guards them all.
func seedFiles(t *testing.T, names ...string) (rootOf func(string) string) {
	dir := t.TempDir()
	rootOf = func(name string) string { return filepath.Join(dir, name) }
	runPlain(t, "2.4", fixture("hazards/seed.py"), rootOf("seed"))
	for _, name := range names {
		check(os.CopyFS(rootOf(name), os.DirFS(rootOf("seed"))))
	}
	guardFolder(t, dir)
	return rootOf
}

func TestFileHazards(t *testing.T) {
	staged := slices.Concat(stagedFileHazards, stagedLocalHazards)
	rootOf := seedFiles(t, slices.Concat(staged, refusedHazards)...)
	t.Setenv("PYTHONPATH", fixture("site"))
	try := func(t *testing.T, line string) {
		runHazards(t, configure(t, line, otherThan(line), ""), []string{"--master", "local[1]"}, rootOf, staged, refusedHazards)
	}
	eachSpark(t, "2.4 3.5 4.1", try)
	t.Run("4.3", func(t *testing.T) { try(t, "4.3") })
}

func otherThan(line string) string {
	if line == "4.1" {
		return "3.5"
	}
	return "4.1"
}

// startMetastore serves Hive 1.2, which the clients of all three Sparks can use, and returns the options that name it.
func startMetastore(t *testing.T, warehouse string) []string {
	port := testenv.FreePort(t)
	serve(t, serverOf(t, testenv.SparkOf(t, "2.4"), nil, "LoopbackMetastore", fmt.Sprint(port), warehouse), port)
	return confs(fmt.Sprint("spark.hadoop.hive.metastore.uris=thrift://127.0.0.1:", port), "spark.sql.warehouse.dir="+warehouse)
}

func TestTableHazardsOnARemoteMetastore(t *testing.T) {
	testenv.Full(t)
	dir := t.TempDir()
	metastore := startMetastore(t, filepath.Join(dir, "warehouse"))
	runPlain(t, "2.4", append(metastore, fixture("hazards/seed_tables.py"), dir)...)
	guardFolder(t, dir)
	guard(t, func() []string {
		_, tables, _ := strings.Cut(runPlain(t, "2.4", append(metastore, fixture("describe_tables.py"))...), "<tables>")
		tables, _, _ = strings.Cut(tables, "</tables>")
		if !strings.Contains(tables, "obsolete") {
			t.Errorf("the tables are gone: %s", tables)
		}
		return strings.Split(tables, "\n")
	})
	eachSpark(t, "", func(t *testing.T, line string) {
		runHazards(t, configure(t, line, otherThan(line), ""), append([]string{"--master", "local[1]"}, metastore...),
			sharedRoot(dir), stagedTableHazards[:5], refusedTableHazards)
		runHazards(t, configure(t, line, otherThan(line), ""), append([]string{"--master", "local[1]"}, metastore...),
			sharedRoot(dir), stagedTableHazards[5:], nil)
	})
}

func TestTableHazardsOnAnEmbeddedMetastore(t *testing.T) {
	try := func(t *testing.T, line string) {
		dir := t.TempDir()
		options := []string{"--master", "local[1]", "--conf", "spark.sql.warehouse.dir=" + dir + "/warehouse",
			"--conf", "spark.hadoop.javax.jdo.option.ConnectionURL=jdbc:derby:;databaseName=" + dir + "/metastore_db;create=true"}
		runPlain(t, line, append(options, fixture("hazards/seed_tables.py"), dir)...)
		guardFolder(t, dir)
		runHazards(t, configure(t, line, otherThan(line), ""), options, sharedRoot(dir), stagedTableHazards, nil)
	}
	eachSpark(t, "2.4", try)
	t.Run("4.3", func(t *testing.T) { try(t, "4.3") })
}

// requireFaithfulOverlay holds the overlay to the real file system, which then gets the same operations.
func requireFaithfulOverlay(t *testing.T, line, script, root string) {
	steps := func(log string) []string {
		return slices.DeleteFunc(strings.Split(log, "\n"), func(line string) bool { return !strings.HasPrefix(line, "step ") })
	}
	runPlain(t, line, script, root, "seed")
	before := snapshotIfLocal(t, root)
	_, log := runIsolated(t, configure(t, line, otherThan(line), ""), "--master", "local[1]", script, root)
	if !slices.Equal(before, snapshotIfLocal(t, root)) {
		t.Error("production changed")
	}
	got, want := steps(log), steps(runPlain(t, line, script, root))
	if len(got) != len(want) || len(want) == 0 {
		t.Fatal(tail(log))
	}
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("after %s\ngot   %s\nwant  %s", want[max(0, i-1)], got[i], want[i])
		}
	}
}

func snapshotIfLocal(t *testing.T, root string) []string {
	if !filepath.IsAbs(root) {
		return nil
	}
	return testenv.Snapshot(t, root)
}

func TestOverlayActsAsTheLocalFileSystem(t *testing.T) {
	eachSpark(t, "", func(t *testing.T, line string) {
		requireFaithfulOverlay(t, line, fixture("random_file_operations.py"), t.TempDir())
	})
}

func TestClientsAreRefusedAtTheCall(t *testing.T) {
	testenv.Full(t)
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	cfg := configure(t, "3.5", "4.1", "")
	cfg.Spark.Old.Python = testenv.PythonWith(t, "clients", "boto3", "requests", "psycopg2-binary")
	o, log := runIsolated(t, cfg, "--master", "local[1]", fixture("jobs/clients.py"))
	requireEndings(t, log, []string{"imports"}, strings.Fields("requests boto3 psycopg2 psycopg2_class"))
	for _, refusal := range o.Journal.Refusals {
		if !strings.HasPrefix(refusal, "a connection ") {
			t.Errorf("an import met a guard: %s", refusal)
		}
	}
}

func pythonWithGoogleClients(t *testing.T) string {
	return testenv.PythonWith(t, "google-clients", "gcsfs", "grpcio", "pyopenssl")
}

func TestGooglesClientsLoadAndAreRefusedAtTheCall(t *testing.T) {
	testenv.Full(t)
	cfg := configure(t, "3.5", "4.1", "")
	cfg.Spark.Old.Python = pythonWithGoogleClients(t)
	_, log := runIsolated(t, cfg, "--master", "local[1]", fixture("jobs/google_clients.py"))
	requireEndings(t, log, []string{"imports"}, strings.Fields("aiohttp grpc grpc_aio pyopenssl pyopenssl_zipped cffi cffi_compiled"))
}

func TestOverlayActsAsPythonsFiles(t *testing.T) {
	eachSpark(t, "", func(t *testing.T, line string) {
		requireFaithfulOverlay(t, line, fixture("random_python_operations.py"), t.TempDir())
	})
}

func TestOverlayActsAsJavasFiles(t *testing.T) {
	eachSpark(t, "", func(t *testing.T, line string) {
		spark, classes, root := testenv.SparkOf(t, line), t.TempDir(), t.TempDir()
		jar := filepath.Join(t.TempDir(), "operations.jar")
		testenv.Succeed(t, spark.Javac(classes, fixture("RandomJavaOperations.java")))
		testenv.Succeed(t, spark.Command(filepath.Join(spark.JavaHome, "bin", "jar"), "cfe", jar, "RandomJavaOperations", "-C", classes, "."))
		requireFaithfulOverlay(t, line, jar, root)
	})
}

func TestLogsOfLog4jStayOutOfProduction(t *testing.T) {
	eachSpark(t, "", func(t *testing.T, line string) {
		dir := t.TempDir()
		guardFolder(t, dir)
		runHazards(t, configure(t, line, otherThan(line), ""), []string{"--master", "local[1]"}, sharedRoot(dir), []string{"log4j_files"}, nil)
	})
}

func TestPythonsFilesAreCompared(t *testing.T) {
	testenv.Full(t)
	dir := t.TempDir()
	check(os.WriteFile(dir+"/same_appended.txt", []byte("yesterday\n"), 0o600))
	check(os.WriteFile(dir+"/access.log", []byte("GET /\n"), 0o600))
	guardFolder(t, dir)
	record := expect(t, compare.Different, configure(t, "2.4", "3.5", ""), "--master", "local[1]", fixture("jobs/own_files.py"), dir)
	requireNamedVerdicts(t, record.Outputs, 13)
}

func TestLinksAreStagedAndNeverFollowed(t *testing.T) {
	eachSpark(t, "3.5", func(t *testing.T, line string) {
		root := t.TempDir()
		for _, folder := range []string{"/orders", "/orders_csv"} {
			check(os.Mkdir(root+folder, 0o700))
			check(os.WriteFile(root+folder+"/_SUCCESS", []byte("done"), 0o600))
		}
		check(os.Symlink("orders", root+"/latest"))
		check(os.Symlink("orders", root+"/stale"))
		guardFolder(t, root)
		_, log := runIsolated(t, configure(t, line, otherThan(line), ""), hazardArgs(sharedRoot(root), "python_links")...)
		requireEndings(t, log, []string{"python_links"}, nil)
	})
}
