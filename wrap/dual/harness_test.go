package dual

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sparklift/internal/config"
	"sparklift/internal/process"
	"sparklift/internal/testenv"
	"sparklift/wrap"
	"sparklift/wrap/compare"
	"sparklift/wrap/dual/history"
)

// small are the options that make a test's job cheap.
var small = strings.Fields("--conf spark.ui.enabled=false --conf spark.sql.shuffle.partitions=1 --conf spark.driver.host=127.0.0.1")

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func fixture(name string) string { return testenv.Fixture("dual/" + name) }

// configure returns two real Sparks with a state_dir of their own, after further lines of [dual].
func configure(t *testing.T, old, candidate, dual string) *config.Config {
	text := fmt.Sprintf("[submit]\nstate_dir = %q\n[dual]\ntimeout = '15m'\n%s\n", t.TempDir(), dual)
	for side, line := range map[string]string{"old": old, "new": candidate} {
		text += testenv.SparkOf(t, line).Config(side)
		text += fmt.Sprintf("env = { SPARK_LOCAL_IP = '127.0.0.1', SPARK_SUBMIT_OPTS = %q }\n", testenv.QuickJVM)
	}
	return must(config.Parse("sparklift.toml", []byte(text)))
}

// runIsolated runs a job on the old Spark alone, without a look at its code, and returns the run and its log.
func runIsolated(t *testing.T, cfg *config.Config, args ...string) (*outcome, string) {
	trial := must(newTrial(cfg, slices.Concat(small, args), "dual"))
	defer trial.close(t.Context())
	if _, err := trial.readCode(t.Context()); trial.commands[wrap.Old] == nil { // a jar need not suit the new Spark
		t.Fatal(err)
	}
	trial.code = cmp.Or(trial.code, &codeScan{})
	trial.commands[wrap.New] = cmp.Or(trial.commands[wrap.New], must(wrap.PrepareOwn(cfg, wrap.New, nil)))
	check(trial.prepareRuns(t.Context(), newCodeScan(nil, nil)))
	o := trial.isolate(t.Context(), wrap.Old, false)
	trial.collect(t.Context(), o)
	return o, string(must(os.ReadFile(o.result.Log)))
}

// runPlain runs a job as production would.
func runPlain(t *testing.T, line string, args ...string) string {
	cmd := testenv.SparkOf(t, line).Submit(slices.Concat([]string{"--master", "local[1]"}, small, args)...)
	cmd.Dir = t.TempDir()
	return testenv.Succeed(t, cmd)
}

func tail(log string) string { return log[max(0, len(log)-6000):] }

// guard fails the test if what look returns has changed by the test's end.
func guard(t *testing.T, look func() []string) {
	before := look()
	t.Cleanup(func() {
		after := look()
		for _, line := range slices.Concat(before, after) {
			if slices.Contains(before, line) != slices.Contains(after, line) {
				t.Errorf("production changed: %s", line)
			}
		}
	})
}

func guardFolder(t *testing.T, dir string) {
	guard(t, func() []string { return testenv.Snapshot(t, dir) })
}

// serve starts a server that ends with the test, and waits until it listens on a loopback port.
func serve(t *testing.T, template *exec.Cmd, port int) {
	dir := t.TempDir()
	log := must(os.Create(filepath.Join(dir, "server.log")))
	cmd := exec.CommandContext(t.Context(), template.Path, template.Args[1:]...)
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = template.Env, dir, log, log
	group := must(process.NewGroup(log))
	group.Adopt(cmd)
	cmd.Cancel = nil // clean-ups that look at the server come first
	check(cmd.Start())
	running, ended := context.WithTimeout(context.Background(), 4*time.Minute)
	go func() {
		_ = cmd.Wait()
		ended()
	}()
	t.Cleanup(func() {
		group.Kill()
		_ = log.Close()
	})
	for ; running.Err() == nil; time.Sleep(200 * time.Millisecond) {
		if connection, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			check(connection.Close())
			return
		}
	}
	t.Fatalf("%s did not start:\n%s", template.Args, tail(string(must(os.ReadFile(log.Name())))))
}

// javaOf runs a class of an installation's jars, and of further ones.
func javaOf(spark testenv.Spark, jars []string, args ...string) *exec.Cmd {
	classPath := strings.Join(append(jars, filepath.Join(spark.Home, "jars", "*")), ":")
	args = slices.Concat(strings.Fields(testenv.QuickJVM), []string{"-cp", classPath}, args)
	return spark.Command(filepath.Join(spark.JavaHome, "bin", "java"), args...)
}

// serverOf compiles a class of the fixtures, and returns the command that runs it.
func serverOf(t *testing.T, spark testenv.Spark, jars []string, class string, args ...string) *exec.Cmd {
	jars = append(jars, t.TempDir())
	withCompiler := append(jars, filepath.Join(spark.JavaHome, "lib", "tools.jar"))
	testenv.Succeed(t, javaOf(spark, withCompiler, "com.sun.tools.javac.Main", "-proc:none", "-d", jars[len(jars)-1], fixture(class+".java")))
	return javaOf(spark, jars, append([]string{class}, args...)...)
}

// expect runs a job on both Sparks, and fails the test unless it gets the verdict and leaves nothing behind.
func expect(t *testing.T, verdict compare.Verdict, cfg *config.Config, args ...string) *history.Record {
	return expectAround(t, verdict, cfg, func() {}, args...)
}

// expectAround also calls between, after the old Spark's run and before the new one's.
func expectAround(t *testing.T, verdict compare.Verdict, cfg *config.Config, between func(), args ...string) *history.Record {
	record := must(Both(t.Context(), cfg, slices.Concat(small, args), Options{Progress: func(step string) {
		if strings.Contains(step, "on the new Spark") {
			between()
		}
	}}))
	var text strings.Builder
	check(record.WriteText(&text, false))
	t.Log(text.String())
	if record.Verdict != verdict {
		t.Errorf("the verdict should be %s", verdict)
		if last := cmp.Or(record.New, record.Old); last != nil {
			t.Log(tail(string(must(os.ReadFile(last.Log)))))
		}
	}
	if left := must(os.ReadDir(filepath.Join(cfg.Submit.StateDir, "work"))); len(left) > 0 {
		t.Errorf("the run left %s", left)
	}
	return record
}
