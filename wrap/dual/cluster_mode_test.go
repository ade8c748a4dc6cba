package dual

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"sparklift/internal/config"
	"sparklift/internal/testenv"
	"sparklift/wrap/compare"
	"sparklift/wrap/dual/agent"
	"sparklift/wrap/dual/history"
)

var (
	stagedJarHazards  = strings.Fields("early_delete overwrite task_delete")
	refusedJarHazards = strings.Fields("java_io subprocess socket task_java_io")

	// smallDriver is for a driver on the cluster, and idleCluster gives it no executor.
	smallDriver = confs("spark.driver.memory=512m", "spark.driver.extraJavaOptions="+testenv.QuickJVM, "spark.task.maxFailures=1")
	idleCluster = confs("spark.dynamicAllocation.enabled=true", "spark.dynamicAllocation.testing=true", "spark.executor.memory=512m")
)

// site is a cluster with production's files on HDFS, and a sparklift that submits to it.
type site struct {
	hadoop
	rootOf func(string) string
	// local is a folder of the nodes that no run may change.
	local, jar, program string
}

// startSite guards the folders of the named hazards. The jobs that run for real get /real.
func startSite(t *testing.T, h hadoop, hazards ...string) site {
	s := site{hadoop: h, local: t.TempDir(), program: filepath.Join(t.TempDir(), "sparklift")}
	s.rootOf = seedRemote(t, nil, s.root+"/production", append(hazards, "jar", "../real")...)
	guard(t, func() []string { return s.describe("/production") })
	guardFolder(t, s.local)
	s.jar = packJar(t, "Main-Class: JarJob", fixture("cluster/JarJob.java"))
	testenv.Succeed(t, exec.Command("go", "build", "-o", s.program, testenv.Root()))
	return s
}

// packJar compiles for the oldest Spark, whose Java API the later ones have too.
func packJar(t *testing.T, manifest, source string) string {
	spark, classes, dir := testenv.SparkOf(t, "2.4"), t.TempDir(), t.TempDir()
	testenv.Succeed(t, spark.Javac(classes, source))
	check(os.WriteFile(dir+"/manifest", []byte(manifest+"\n"), 0o600))
	testenv.Succeed(t, exec.Command(filepath.Join(spark.JavaHome, "bin", "jar"), "cfm", dir+"/job.jar", dir+"/manifest", "-C", classes, "."))
	return dir + "/job.jar"
}

// side is a Spark, with further lines of its table.
type side struct{ line, table string }

// yarnSide has what a site's spark-defaults.conf would.
func yarnSide(t *testing.T, line, table string) side {
	return side{line, table + "\n" + confTable(append(onYarn(t, line), "spark.yarn.am.waitTime=10m"))}
}

// confTable spells options as the conf of a side.
func confTable(options []string) string {
	var settings []string
	for _, option := range options {
		if key, value, isSetting := strings.Cut(option, "="); isSetting {
			settings = append(settings, fmt.Sprintf("%q = %q", key, value))
		}
	}
	return "conf = { " + strings.Join(settings, ", ") + " }"
}

func configureSides(t *testing.T, old, candidate side, submit, dual string) *config.Config {
	text := fmt.Sprintf("[submit]\nstate_dir = %q\n%s\n[dual]\n%s\n", t.TempDir(), submit, dual)
	for name, side := range map[string]side{"old": old, "new": candidate} {
		text += testenv.SparkOf(t, side.line).Config(name) + side.table
		text += fmt.Sprintf("\nenv = { SPARK_LOCAL_IP = '127.0.0.1', SPARK_SUBMIT_OPTS = %q }\n", testenv.QuickJVM)
	}
	path := filepath.Join(t.TempDir(), config.FileName)
	check(os.WriteFile(path, []byte(text), 0o600))
	return must(config.Load(path))
}

const onHDFS = "staging = 'hdfs:///staging'\nmax_slowdown = inf\n"

func (s site) sparklift(t *testing.T, cfg *config.Config, args ...string) *exec.Cmd {
	cmd := exec.Command(s.program, args...)
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "SPARKLIFT_CONFIG="+cfg.Path)
	return cmd
}

func recordsOf(cfg *config.Config, job string) []*history.Record {
	return must(history.Of(cfg.Submit.StateDir, job).Records())
}

func requireReason(t *testing.T, record *history.Record, verdict compare.Verdict, reason string) {
	t.Helper()
	if record.Verdict != verdict || !strings.Contains(record.Reason, reason) {
		t.Errorf("the run should be %s, for %q; it is %s: %s", verdict, reason, record.Verdict, record.Reason)
		for _, run := range []*history.Run{record.Old, record.New} {
			if run != nil && run.Log != "" {
				t.Log(tail(string(must(os.ReadFile(run.Log)))))
			}
		}
	}
}

// await waits until what look returns matches a pattern.
func await(t *testing.T, pattern string, look func() string) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Minute); !regexp.MustCompile(pattern).MatchString(look()); time.Sleep(time.Second) {
		if time.Now().After(deadline) {
			t.Fatalf("%s never came:\n%s", pattern, look())
		}
	}
}

func (s site) requireJarIsolated(t *testing.T, cfg *config.Config, options ...string) {
	o, log := runIsolated(t, cfg, slices.Concat(smallCluster, smallDriver, options, []string{s.jar, "hazards", s.rootOf("jar"), s.local})...)
	requireEndings(t, log, stagedJarHazards, refusedJarHazards)
	requireWholeJournal(t, o, len(refusedJarHazards))
}

func (s site) requirePythonIsolated(t *testing.T, cfg *config.Config, staged []string, options ...string) {
	rootOf := func(name string) string {
		if slices.Contains(staged, name) {
			return s.rootOf(name)
		}
		return s.local
	}
	refused := append([]string{"python_subprocess"}, clusterRefusals...)
	o := runHazards(t, cfg, slices.Concat(smallCluster, smallDriver, options), rootOf, append([]string{"python_log"}, staged...), refused)
	requireWholeJournal(t, o, len(refused))
}

func requireWholeJournal(t *testing.T, o *outcome, refusals int) {
	j := o.Journal
	isWhole := j.ContextsEnded == 1 && (j.DriverEnded || j.Submission == "") && len(j.AgentErrors) == 0
	if !isWhole || o.result.ExitStatus != 0 || len(j.Refusals) != refusals || len(o.Written) == 0 {
		t.Errorf("status %d, %d contexts ended, driver ended %t, %d files, errors %q, refusals %q",
			o.result.ExitStatus, j.ContextsEnded, j.DriverEnded, len(o.Written), j.AgentErrors, j.Refusals)
	}
}

// oneContextHazards are those that a driver in cluster mode can run, since it gets one SparkContext.
func oneContextHazards() []string {
	return slices.DeleteFunc(slices.Clone(stagedFileHazards), func(name string) bool { return strings.HasPrefix(name, "own_") })
}

func TestClusterMode(t *testing.T) {
	testenv.Full(t)
	s := startSite(t, startHadoop(t), oneContextHazards()...)
	onYarn := func(t *testing.T, line string) *config.Config {
		return configureSides(t, yarnSide(t, line, ""), yarnSide(t, otherThan(line), ""), "", onHDFS)
	}
	t.Run("yarn jar", func(t *testing.T) {
		eachSpark(t, "", func(t *testing.T, line string) { s.requireJarIsolated(t, onYarn(t, line), "--deploy-mode", "cluster") })
	})
	t.Run("yarn python", func(t *testing.T) {
		eachSpark(t, "", func(t *testing.T, line string) {
			s.requirePythonIsolated(t, onYarn(t, line), oneContextHazards(), "--deploy-mode", "cluster", "--files", fixture("small.conf"))
		})
	})
	t.Run("without the agent", func(t *testing.T) { s.requireFailureWithoutAgent(t, onYarn(t, "2.4")) })
	t.Run("doctor", func(t *testing.T) {
		cfg := configureSides(t, yarnSide(t, "3.5", ""), yarnSide(t, "4.1", "queue = 'absent'"), "", onHDFS)
		args := slices.Concat([]string{"doctor", "--", "--deploy-mode", "cluster"}, small, smallCluster, smallDriver)
		said, _ := s.sparklift(t, cfg, args...).CombinedOutput()
		if !regexp.MustCompile(`old: a job ran isolated on yarn, in cluster mode\n(?s:.*)problem: the new .*unknown queue: absent`).Match(said) {
			t.Errorf("doctor said:\n%s", said)
		}
	})
	t.Run("endings", s.requireCleanEndings)
	t.Run("airflow", s.requirePromotionThroughAirflow)
	t.Run("standalone jar", func(t *testing.T) {
		eachSpark(t, "", func(t *testing.T, line string) {
			cluster := startStandalone(t, line)
			options := []string{"--master", cluster.master, "--deploy-mode", "cluster", "--supervise"}
			if line == "4.1" {
				options = append(options, "--master", cluster.rest, "--conf", "spark.master.rest.enabled=true")
			}
			s.requireJarIsolated(t, configure(t, line, otherThan(line), onHDFS), options...)
		})
	})
	t.Run("kubernetes", s.tryKubernetes)
	t.Run("standalone timeout", s.requireStandaloneTimeout)
	t.Run("submits that do not wait", s.requireDemotionWithoutWaiting)
}

// staleAgent returns the agent's jar as another release would have it.
func staleAgent(t *testing.T) string {
	own := must(zip.OpenReader(must(agent.Install(t.TempDir()))))
	defer own.Close()
	var stale bytes.Buffer
	writer := zip.NewWriter(&stale)
	for _, member := range own.File {
		content := must(io.ReadAll(must(member.Open())))
		content = bytes.Replace(content, []byte("\nImplementation-Version: "), []byte("\nImplementation-Version: 0"), 1)
		must(must(writer.Create(member.Name)).Write(content))
	}
	check(writer.Close())
	path := filepath.Join(t.TempDir(), "stale.jar")
	check(os.WriteFile(path, stale.Bytes(), 0o600))
	return path
}

// foreignAgent loads, and does nothing.
func foreignAgent(t *testing.T) string {
	source := filepath.Join(t.TempDir(), "Idle.java")
	check(os.WriteFile(source, []byte("public class Idle { public static void premain(String options) {} }"), 0o600))
	return packJar(t, "Premain-Class: Idle", source)
}

// requireFailureWithoutAgent gives the driver a Java that first puts something else in place of the container's jar.
func (s site) requireFailureWithoutAgent(t *testing.T, cfg *config.Config) {
	python := []string{fixture("cluster/early_write.py"), s.local}
	jar := []string{s.jar, "hazards", s.rootOf("jar"), s.local}
	foreign := "cp " + foreignAgent(t) + " $jar"
	for _, c := range []struct {
		name, replace, reason string
		job                   []string
	}{
		{"missing", "", "cannot read the agent's jar", python},
		{"unreadable", "echo damaged >$jar", "cannot read the agent's jar", jar},
		{"stale", "cp " + staleAgent(t) + " $jar", "jar of another release", python},
		{"foreign for a script", foreign, "started without sparklift's agent", python},
		{"foreign for a jar", foreign, "started without sparklift's agent", jar},
	} {
		t.Run(c.name, func(t *testing.T) {
			home := t.TempDir()
			script := "#!/bin/sh\njar=$(ls sparklift-agent-*.jar) && rm $jar\n" + c.replace + "\nexec " + cfg.Spark.Old.JavaHome + `/bin/java "$@"`
			check(os.Mkdir(home+"/bin", 0o700))
			check(os.WriteFile(home+"/bin/java", []byte(script), 0o700))
			options := append(confs("spark.yarn.appMasterEnv.JAVA_HOME="+home), "--deploy-mode", "cluster")
			if o, log := runIsolated(t, cfg, slices.Concat(smallDriver, options, c.job)...); !strings.Contains(fmt.Sprint(o.obstacle), c.reason) {
				t.Errorf("the reason is %v:\n%s", o.obstacle, tail(log))
			}
		})
	}
}

// requireCleanEndings has production on this machine, and its candidate in a queue of YARN.
func (s site) requireCleanEndings(t *testing.T) {
	submit := func(t *testing.T, dual, ending string) (cmd *exec.Cmd, cfg *config.Config, job string) {
		candidate := yarnSide(t, "3.5", "master = 'yarn'\ndeploy_mode = 'cluster'")
		cfg = configureSides(t, side{"2.4", "master = 'local[1]'"}, candidate, "mode = 'shadow'", dual+"\nqueue = 'candidates'")
		job = filepath.Base(t.Name())
		args := []string{"--name", job, "--queue", "default", fixture("cluster/endings.py"), ending, s.rootOf("jar") + "/many"}
		return s.sparklift(t, cfg, slices.Concat([]string{"submit"}, small, smallDriver, idleCluster, args)...), cfg, job
	}
	for _, c := range []struct{ name, dual, ending, reason string }{
		{"timeout", onHDFS + "timeout = '2m'", "sleep", "did not finish within the timeout"},
		{"lost driver", onHDFS, "die", "was lost before the job ended"},
		{"full staging", "staging = 'hdfs:///small'", "fill", "quota"},
	} {
		t.Run(c.name, func(t *testing.T) {
			cmd, cfg, job := submit(t, c.dual, c.ending)
			if log := testenv.Succeed(t, cmd); !strings.Contains(log, "production ran") || strings.Contains(log, "application_") {
				t.Errorf("production's log is not its own:\n%s", tail(log))
			}
			requireReason(t, recordsOf(cfg, job)[0], compare.Inconclusive, c.reason)
			await(t, job+" (FINISHED|FAILED|KILLED) candidates", s.listApplications)
			if left := slices.Concat(s.describe("/staging"), s.describe("/small")); len(left) > 0 {
				t.Errorf("staging holds %s", left)
			}
		})
	}
	// In a lost machine, no process gets the time to kill the application.
	for name, state := range map[string]string{"killed wrapper": "KILLED", "lost machine": "FAILED"} {
		t.Run(name, func(t *testing.T) {
			cmd, _, job := submit(t, "staging = 'hdfs:///abandoned'", "sleep")
			check(cmd.Start())
			await(t, job+" RUNNING", s.listApplications)
			if state == "FAILED" {
				killChildren(cmd.Process)
			}
			check(cmd.Process.Kill())
			_ = cmd.Wait()
			await(t, job+" "+state, s.listApplications)
		})
	}
}

func killChildren(parent *os.Process) {
	check(parent.Signal(syscall.SIGSTOP))
	for _, list := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent.Pid))) {
		for child := range strings.FieldsSeq(string(must(os.ReadFile(list)))) {
			check(syscall.Kill(must(strconv.Atoi(child)), syscall.SIGKILL))
		}
	}
}

func (s site) requirePromotionThroughAirflow(t *testing.T) {
	cfg := configureSides(t, yarnSide(t, "2.4", ""), yarnSide(t, "3.5", ""), "mode = 'auto'", onHDFS+"promote_after = 1")
	home := filepath.Join(t.TempDir(), "home")
	testenv.Succeed(t, s.sparklift(t, cfg, "install", home))
	request("PUT", s.web+"/history?op=MKDIRS&user.name="+userName())
	args := []string{fixture("cluster/run_airflow.py"), fixture("jobs/totals.py"), s.root + "/real"}
	args = slices.DeleteFunc(slices.Concat(args, small, smallCluster, smallDriver), func(arg string) bool { return arg == "--conf" })
	args = append(args, "spark.eventLog.enabled=true", "spark.eventLog.dir=hdfs:///history",
		"spark.driver.extraJavaOptions=-Dmine=kept "+testenv.QuickJVM)
	submit := func() (events string) {
		cmd := s.sparklift(t, cfg)
		cmd.Path = testenv.Schedulers(t)
		cmd.Args = append([]string{cmd.Path}, args...)
		cmd.Env = append(cmd.Env, "PATH="+home+"/bin:"+os.Getenv("PATH"), "AIRFLOW_HOME="+t.TempDir(),
			`AIRFLOW_CONN_SPARK={"conn_type": "spark", "host": "yarn", "extra": {"deploy-mode": "cluster"}}`)
		_, followed, _ := strings.Cut(testenv.Succeed(t, cmd), "airflow follows ")
		// Only a real run writes an event log.
		return string(request("GET", s.web+"/history/"+strings.Fields(followed)[0]+"_1?op=OPEN&user.name="+userName()))
	}

	if events := submit(); !strings.Contains(events, `"Spark Version":"2.4`) || !strings.Contains(events, `"mine":"kept"`) {
		t.Errorf("Airflow should follow production, with the job's own Java options: %.500s", events)
	}
	shadowed := recordsOf(cfg, "nightly")[0]
	if requireReason(t, shadowed, compare.Same, "2 outputs"); shadowed.Old.Log != "" {
		t.Error("production's own record should stand for the old Spark")
	}
	if events := submit(); !strings.Contains(events, `"Spark Version":"3.5`) || recordsOf(cfg, "nightly")[0].Kind != history.PromotedRun {
		t.Errorf("the job should have moved: %.500s", events)
	}
}

func (s site) requireStandaloneTimeout(t *testing.T) {
	cluster, cfg := startStandalone(t, "2.4"), configure(t, "2.4", "3.5", onHDFS)
	cfg.Dual.Timeout.Duration = time.Minute
	runIsolated(t, cfg, slices.Concat(smallDriver, []string{"--master", cluster.master, "--deploy-mode", "cluster", s.jar, "sleep", "-"})...)
	await(t, `KILLED`, cluster.describe)
}

// requireDemotionWithoutWaiting has the old Spark on YARN, and the new one on a standalone cluster.
func (s site) requireDemotionWithoutWaiting(t *testing.T) {
	cluster := startStandalone(t, "3.5")
	candidate := side{"3.5", fmt.Sprintf("master = %q", cluster.master)}
	cfg := configureSides(t, yarnSide(t, "2.4", ""), candidate, "mode = 'auto'", onHDFS+"[jobs.JarJob]\npromote_after = 1")
	submit := func(root string) {
		job := append(confs("spark.yarn.submit.waitAppCompletion=false"), "--master", "yarn-cluster", "--class", "JarJob", s.jar, "totals", root)
		testenv.Succeed(t, s.sparklift(t, cfg, slices.Concat([]string{"submit"}, small, smallCluster, smallDriver, job)...))
	}
	testenv.Succeed(t, s.sparklift(t, cfg, "jobs", "promote", "JarJob"))
	submit(s.root + "/missing")
	await(t, `FAILED`, cluster.describe)
	submit(s.root + "/real")

	records := recordsOf(cfg, "JarJob")
	requireReason(t, records[1], compare.Inconclusive, "failed on the new Spark as driver-")
	requireReason(t, records[0], compare.Same, "1 output")
	await(t, "_SUCCESS", func() string { return fmt.Sprint(s.describe("/real/copy")) })
}
