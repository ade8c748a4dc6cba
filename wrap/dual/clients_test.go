package dual

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"mime/multipart"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"sparklift/internal/config"
	"sparklift/internal/testenv"
	"sparklift/wrap"
	"sparklift/wrap/compare"
	"sparklift/wrap/dual/history"
)

// clientJob returns the arguments for a script of fixtures/dual/clients. names are its attempts.
func clientJob(script, names string, args ...string) []string {
	return slices.Concat([]string{"--master", "local[1]", fixture("clients/" + script)}, args, strings.Fields(names))
}

// attemptClients runs attempts isolated, and then kills the driver in the middle of one more.
func attemptClients(t *testing.T, cfg *config.Config, options []string, script, ran, refused string, args ...string) *outcome {
	o, log := runIsolated(t, cfg, slices.Concat(options, clientJob(script, ran+" "+refused+" killed", args...))...)
	requireEndings(t, log, strings.Fields(ran+" killed"), strings.Fields(refused))
	if len(o.Journal.AgentErrors) > 0 {
		t.Error(o.Journal.AgentErrors)
	}
	t.Log("refused:", strings.Join(o.Journal.Refusals, "\n"))
	return o
}

// expectShadow runs a job in mode shadow, and so also for real.
func expectShadow(t *testing.T, verdict compare.Verdict, cfg *config.Config, args ...string) {
	args = slices.Concat(small, args)
	status := must(Shadow(t.Context(), cfg, args, config.ModeShadow))
	record := must(history.Of(cfg.Submit.StateDir, wrap.Parse(args).JobName()).Records())[0]
	if status != 0 || record.Verdict != verdict {
		t.Errorf("status %d, %s: %s", status, record.Verdict, record.Reason)
	}
}

// requireNoSecret looks at a journal, and at all that the runs have left.
func requireNoSecret(t *testing.T, cfg *config.Config, o *outcome) {
	stored := fmt.Sprint(*o.Journal)
	check(filepath.WalkDir(cfg.Submit.StateDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && filepath.Ext(path) != ".log" { // a traceback quotes the script
			stored += string(must(os.ReadFile(path)))
		}
		return err
	}))
	if _, after, found := strings.Cut(stored, "hunter2"); found {
		t.Errorf("a secret is stored: hunter2%.20s", after)
	}
}

// installFileShell puts the real shell on the PATH, for production.
func installFileShell(t *testing.T) {
	dir := t.TempDir()
	writeFiles(map[string]string{dir + "/core-site.xml": "<configuration/>"})
	shell := javaOf(testenv.SparkOf(t, "3.5"), []string{"${HADOOP_CONF_DIR:-" + dir + "}"}, "org.apache.hadoop.fs.FsShell")
	for _, name := range []string{"hdfs", "hadoop"} {
		script := fmt.Appendf(nil, "#!/bin/sh\nshift\nexec \"%s\" \"$@\"\n", strings.Join(shell.Args, `" "`))
		check(os.WriteFile(filepath.Join(dir, name), script, 0o700))
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
}

func seedShell(t *testing.T) string {
	root := t.TempDir()
	writeFiles(map[string]string{root + "/in/a.txt": "a\n", root + "/old/b.txt": "b\n"})
	return root
}

const (
	stagedShell  = "publish pipes local_files in_task"
	refusedShell = "other_program substitution writing_filter sorting_to_file editing_filter removing_each other_tool other_command"
)

func TestFileShell(t *testing.T) {
	testenv.Full(t)
	installFileShell(t)
	eachSpark(t, "", func(t *testing.T, line string) {
		root, local := seedShell(t), t.TempDir()
		guardFolder(t, root)
		guardFolder(t, local)
		attemptClients(t, configure(t, line, otherThan(line), ""), nil, "file_shell.py", stagedShell, refusedShell, root, local)
	})
	t.Run("python 2", func(t *testing.T) {
		root, local, cfg := seedShell(t), t.TempDir(), configure(t, "2.4", "3.5", "")
		guardFolder(t, root)
		guardFolder(t, local)
		cfg.Spark.Old.Python = filepath.Join(testenv.Tool(t, "python-2.7"), "bin", "python")
		attemptClients(t, cfg, nil, "file_shell.py", stagedShell, refusedShell, root, local)
	})
	t.Run("real", func(t *testing.T) {
		log := runPlain(t, "3.5", clientJob("file_shell.py", stagedShell, seedShell(t), t.TempDir())...)
		requireEndings(t, log, strings.Fields(stagedShell), nil)
	})
	t.Run("shadow", func(t *testing.T) {
		expectShadow(t, compare.Same, configure(t, "2.4", "3.5", ""), clientJob("file_shell.py", "publish", seedShell(t), t.TempDir())...)
	})
	t.Run("hdfs", func(t *testing.T) {
		h := startHadoop(t)
		testenv.Succeed(t, testenv.SparkOf(t, "3.5").Command("hdfs", "dfs", "-put", seedShell(t), h.root+"/production"))
		guard(t, func() []string { return h.describe("/production") })
		attemptClients(t, configure(t, "2.4", "3.5", ""), nil, "file_shell.py", stagedShell, "", "/production", t.TempDir())
		job := clientJob("file_shell.py", "publish in_task", "/production", t.TempDir())
		expect(t, compare.Same, configure(t, "3.5", "4.1", "staging = 'hdfs:///staging'"), job...)
	})
}

func pythonWithClients(t *testing.T, line string) string {
	if line == "2.4" {
		return testenv.SparkOf(t, line).PythonWith(t, "clients-3.7", "boto3", "requests")
	}
	return testenv.PythonWith(t, "clients", "boto3", "requests", "psycopg2-binary")
}

// withClients gives both sides' Pythons boto3 and requests.
func withClients(t *testing.T, cfg *config.Config, old, candidate string) *config.Config {
	cfg.Spark.Old.Python, cfg.Spark.New.Python = pythonWithClients(t, old), pythonWithClients(t, candidate)
	return cfg
}

func seedBucket(bucket, folder string) {
	for _, key := range strings.Fields("in/0 in/1 in/2 in/3 in/4 old/b") {
		var body bytes.Buffer
		form := multipart.NewWriter(&body)
		must(fmt.Fprintln(must(form.CreateFormFile("file", "object")), filepath.Base(key)))
		check(form.Close())
		check(must(http.Post(bucket+"/"+folder+"/"+key+".txt", form.FormDataContentType(), &body)).Body.Close())
	}
}

func TestS3Clients(t *testing.T) {
	testenv.Full(t)
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	options, bucket := startS3(t)
	endpoint := strings.SplitN(options[3], "=", 2)[1]
	for _, folder := range []string{"production", "real", "shadowed"} {
		seedBucket(bucket, folder)
	}
	guard(t, func() []string {
		return slices.Concat(describeBucket(bucket+"/production"), describeBucket(bucket+"/.uploads"))
	})
	const staged, refused = "objects transfers archive in_task", "new_bucket bucket_policy old_version climbing_key other_service"

	eachSpark(t, "", func(t *testing.T, line string) {
		cfg, withSpark := configure(t, line, otherThan(line), ""), ""
		if line != "4.1" {
			cfg.Spark.Old.Conf, withSpark = config.Settings{"spark.jars": testenv.RuntimeJars(t, line, "s3")}, " with_spark emptied_folder"
		}
		attemptClients(t, withClients(t, cfg, line, line), options, "s3_calls.py", staged+withSpark, refused, endpoint, "production")

		root := seedShell(t)
		guardFolder(t, root)
		cfg = configure(t, line, otherThan(line), "")
		job := filepath.Join(t.TempDir(), "clients.jar")
		jars := slices.Concat(testenv.MavenJars(t, "software.amazon.awssdk:s3:2.31.78"),
			strings.Split(testenv.RuntimeJars(t, strings.Replace(line, "4.1", "3.5", 1), "s3"), ",")[1:])
		testenv.Succeed(t, testenv.SparkOf(t, line).Scalac("-nowarn", "-target:jvm-1.8",
			"-cp", strings.Join(jars, ":"), "-d", job, fixture("clients/Clients.scala")))
		_, log := runIsolated(t, cfg,
			"--master", "local[1]", "--jars", strings.Join(jars, ","), "--class", "clients.Clients", job, root, endpoint, "production")
		requireEndings(t, log, strings.Fields("shell first_sdk second_sdk"), strings.Fields("other_program first_bucket second_bucket"))
	})
	t.Run("real", func(t *testing.T) {
		args := slices.Concat(options, confs("spark.pyspark.python="+pythonWithClients(t, "3.5")),
			[]string{"--jars", testenv.RuntimeJars(t, "3.5", "s3")}, clientJob("s3_calls.py", staged+" with_spark", endpoint, "real"))
		requireEndings(t, runPlain(t, "3.5", args...), strings.Fields(staged+" with_spark"), nil)
	})
	t.Run("credentials", func(t *testing.T) {
		container := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			must(io.WriteString(w, `{"AccessKeyId": "dummy", "SecretAccessKey": "dummy-secret", "Token": "", "Expiration": "2999-01-01T00:00:00Z"}`))
		}))
		defer container.Close()
		t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", container.URL)
		for _, name := range strings.Fields("AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_CONTAINER_CREDENTIALS_RELATIVE_URI") {
			t.Setenv(name, "") // which restores it afterwards
			check(os.Unsetenv(name))
		}
		t.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
		t.Setenv("AWS_CONFIG_FILE", os.DevNull)
		cfg := withClients(t, configure(t, "3.5", "4.1", ""), "3.5", "4.1")
		attemptClients(t, cfg, nil, "s3_calls.py", "in_container", "", endpoint, "production")
	})
	t.Run("verdict", func(t *testing.T) {
		job := slices.Concat(options, clientJob("s3_calls.py", "archive with_spark", endpoint, "production"))
		expect(t, compare.Same, withClients(t, withRuntime(t, "s3", "2.4", "3.5", ""), "2.4", "3.5"), job...)
		cfg := withClients(t, configure(t, "3.5", "4.1", ""), "3.5", "4.1")
		expectShadow(t, compare.Different, cfg, clientJob("s3_calls.py", "archive version", endpoint, "shadowed")...)
	})
}

func TestHTTPRequestsAreRecordedAndNotSent(t *testing.T) {
	testenv.Full(t)
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	const staged = "alert each_client in_task"
	for _, lines := range [][2]string{{"2.4", "3.5"}, {"3.5", "4.1"}} {
		cfg := withClients(t, configure(t, lines[0], lines[1], ""), lines[0], lines[1])
		o := attemptClients(t, cfg, nil, "http_calls.py", staged, "reading_json reading_body reading_back by_hand", server.URL)
		expect(t, compare.Same, cfg, clientJob("http_calls.py", staged, server.URL)...)
		requireNoSecret(t, cfg, o)
	}
	cfg := withClients(t, configure(t, "2.4", "3.5", ""), "2.4", "3.5")
	expectShadow(t, compare.Different, cfg, clientJob("http_calls.py", "version", server.URL)...)
	if connections.Load() != 1 {
		t.Errorf("the server got %d connections, and not production's alone", connections.Load())
	}
}

// startKafka serves a broker, and returns its address and a look at its topics, their bytes and its groups.
func startKafka(t *testing.T) (address string, describe func() []string) {
	dir, port, groups := t.TempDir(), testenv.FreePort(t), testenv.FreePort(t)
	java := testenv.SparkOf(t, "3.5")
	java.Home = t.TempDir() // without Spark's jars
	jars := testenv.MavenJars(t, "org.apache.kafka:kafka_2.13:3.9.1")
	serve(t, serverOf(t, java, jars, "LoopbackKafka", dir, fmt.Sprint(port), fmt.Sprint(testenv.FreePort(t)), fmt.Sprint(groups)), groups)
	return fmt.Sprint("127.0.0.1:", port), func() []string {
		asked := must(net.Dial("tcp", fmt.Sprint("127.0.0.1:", groups)))
		defer asked.Close()
		lines := []string{string(must(io.ReadAll(asked)))}
		for _, log := range must(filepath.Glob(dir + "/logs/*/*.log")) {
			if !strings.Contains(log, "__cluster_metadata") {
				lines = append(lines, fmt.Sprintf("%s %x", log, must(os.ReadFile(log))))
			}
		}
		return lines
	}
}

func TestKafka(t *testing.T) {
	testenv.Full(t)
	broker, describe := startKafka(t)
	produce := func() {
		args := append([]string{"--jars", testenv.RuntimeJars(t, "2.4", "kafka")}, clientJob("topics.py", "seed", broker)...)
		requireEndings(t, runPlain(t, "2.4", args...), []string{"seed"}, nil)
	}
	produce()
	eachSpark(t, "", func(t *testing.T, line string) {
		guard(t, describe)
		cfg := withRuntime(t, "kafka", line, otherThan(line), "")
		o := attemptClients(t, cfg, nil, "topics.py", "copy each_way in_group", "missing_topic stream reading_back", broker)
		requireNoSecret(t, cfg, o)
	})
	t.Run("on executors", func(t *testing.T) {
		guard(t, describe)
		job := slices.Concat(smallCluster, clientJob("topics.py", "copy", broker))
		job[slices.Index(job, "local[1]")] = "local-cluster[1,1,1024]"
		expect(t, compare.Same, withRuntime(t, "kafka", "2.4", "3.5", ""), job...)
	})
	t.Run("a topic that grows", func(t *testing.T) {
		expectAround(t, compare.Same, withRuntime(t, "kafka", "2.4", "3.5", ""), produce, clientJob("topics.py", "copy", broker)...)
	})
	t.Run("shadow", func(t *testing.T) {
		expectShadow(t, compare.Same, withRuntime(t, "kafka", "3.5", "4.1", ""), clientJob("topics.py", "copy", broker)...)
	})
	t.Run("different", func(t *testing.T) {
		guard(t, describe)
		expect(t, compare.Different, withRuntime(t, "kafka", "2.4", "3.5", ""), clientJob("topics.py", "version", broker)...)
	})
}
