package dual

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sparklift/internal/config"
	"sparklift/internal/testenv"
	"sparklift/wrap/compare"
	"sparklift/wrap/dual/agent"
	"sparklift/wrap/dual/history"
)

func (s site) tryKubernetes(t *testing.T) {
	k := startKubernetes(t)
	k.leaveCrashedRun()
	const dual = onHDFS + "namespace = 'candidates'\n"
	run := func(name string, test func(t *testing.T)) {
		t.Run(name, func(t *testing.T) {
			defer k.showLogsOnFailure(t)
			test(t)
			await(t, "^$", k.leftovers)
		})
	}
	for _, line := range []string{"2.4", "3.5", "4.1"} {
		cfg := configure(t, line, otherThan(line), dual)
		for _, mode := range []string{"cluster", "client"} {
			options := append(k.options(line), "--deploy-mode", mode)
			run("jar/"+mode+"/"+line, func(t *testing.T) { s.requireJarIsolated(t, cfg, options...) })
			run("python/"+mode+"/"+line, func(t *testing.T) { s.requirePythonIsolated(t, cfg, oneContextHazards(), options...) })
		}
	}

	// The job is written for YARN.
	moving := func(t *testing.T, mode string) *config.Config {
		candidate := side{"3.5", fmt.Sprintf("master = 'k8s://%s'\nimage = '3.5'\n%s", k.url, confTable(k.options("none")[2:]))}
		return configureSides(t, yarnSide(t, "2.4", ""), candidate, "mode = '"+mode+"'", dual)
	}
	onYarn := slices.Concat(smallDriver, []string{"--master", "yarn", "--deploy-mode", "cluster", "--name", "moving"})
	run("from yarn", func(t *testing.T) {
		expect(t, compare.Same, moving(t, "old"), slices.Concat(smallCluster, onYarn, []string{fixture("jobs/totals.py"), s.rootOf("jar")})...)
	})
	run("killed wrapper", func(t *testing.T) {
		cmd := s.sparklift(t, moving(t, "shadow"), slices.Concat([]string{"submit"}, onYarn, []string{s.jar, "sleep", "-"})...)
		check(cmd.Start())
		await(t, "candidates/.*-driver", k.leftovers)
		check(cmd.Process.Kill())
		_ = cmd.Wait()
		request("DELETE", s.web+"/staging?op=DELETE&recursive=true&user.name="+userName())
	})
	run("failed promotion", func(t *testing.T) {
		cfg := moving(t, "auto")
		check(history.Of(cfg.Submit.StateDir, "moving").SetOverride("moving", history.Promoted))
		testenv.Succeed(t, s.sparklift(t, cfg, slices.Concat([]string{"submit"}, onYarn, []string{"--class", "Missing", s.jar})...))
		namespace, name, _ := strings.Cut(recordsOf(cfg, "moving")[0].New.Unsettled, ":")
		shadow := &shadow{trial: must(newTrial(cfg, append(onYarn, s.jar), "auto"))}
		defer shadow.close(t.Context())
		if !shadow.settleSubmissions(t.Context()) {
			t.Errorf("the cluster should tell that %s failed", name)
		}
		k.call("DELETE", "/api/v1/namespaces/"+namespace+"/pods/"+name, "")
	})
}

// leaveCrashedRun makes what a run in client mode leaves when its machine is lost. Its pod waits for a volume, and never starts.
func (k *kubernetes) leaveCrashedRun() {
	const ours, sparks = `"sparklift-run": "sparklift-crashed", "sparklift-expires": "1"`, `"spark-app-selector": "spark-1"`
	create := func(kind, labels, rest string) {
		k.call("POST", "/api/v1/namespaces/candidates/"+kind, `{"metadata": {"name": "crashed", "labels": {`+labels+`}}`+rest+`}`)
	}
	create("secrets", ours, "")
	create("configmaps", sparks, "")
	create("pods", ours+", "+sparks, `, "spec": {"containers": [{"name": "executor", "image": "3.5"}],
		"volumes": [{"name": "absent", "secret": {"secretName": "absent"}}]}`)
	if left := strings.Fields(k.leftovers()); len(left) != 3 {
		panic(left)
	}
}

func (k *kubernetes) showLogsOnFailure(t *testing.T) {
	for _, log := range must(filepath.Glob(k.dir + "/*.log")) {
		if t.Failed() {
			t.Log(log, tail(string(must(os.ReadFile(log)))))
		}
		check(os.Remove(log))
	}
}

func TestAPodWhoseWorkingFolderHoldsAVolumeRunsNothing(t *testing.T) {
	testenv.Full(t)
	if exec.Command("unshare", "-rm", "true").Run() != nil {
		t.Skip("this machine gives no mount namespace")
	}
	option := agent.Option(must(agent.Install(t.TempDir())), "role=executor", "master=k8s://https://127.0.0.1:1")
	java := javaOf(testenv.SparkOf(t, "3.5"), nil, "-Djava.io.tmpdir=tmp", option, "-version")
	for _, point := range []string{".", "data"} {
		script := `mkdir data && mount --bind "$0" ` + point + ` && cd "$PWD" && exec "$@"`
		cmd := exec.Command("unshare", append([]string{"-rm", "sh", "-c", script, t.TempDir()}, java.Args...)...)
		cmd.Dir = t.TempDir()
		if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), "shares files with the volume") {
			t.Errorf("with a volume at %s: %v\n%s", point, err, out)
		}
	}
}
