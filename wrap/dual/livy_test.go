package dual

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sparklift/internal/config"
	"sparklift/internal/testenv"
	"sparklift/wrap/compare"
	"sparklift/wrap/dual/history"
)

// startLivy serves Livy with the stand-in for its SPARK_HOME, and returns its address.
func startLivy(t *testing.T, cfg *config.Config) string {
	s, dir, port := site{program: filepath.Join(t.TempDir(), "sparklift")}, t.TempDir(), testenv.FreePort(t)
	testenv.Succeed(t, exec.Command("go", "build", "-o", s.program, testenv.Root()))
	testenv.Succeed(t, s.sparklift(t, cfg, "install", dir+"/home"))
	settings := "livy.server.host = 127.0.0.1\nlivy.server.port = %d\nlivy.spark.master = local[1]\nlivy.file.local-dir-whitelist = %s\n"
	check(os.WriteFile(dir+"/livy.conf", fmt.Appendf(nil, settings+"livy.ui.enabled = false\n", port, fixture("jobs")), 0o600))
	jars := testenv.MavenJars(t, "org.apache.livy:livy-server:0.7.1-incubating")
	cmd := javaOf(testenv.SparkOf(t, "2.4"), jars, "org.apache.livy.server.LivyServer")
	cmd.Env = append(cmd.Env, "LIVY_CONF_DIR="+dir, "LIVY_LOG_DIR="+dir, "SPARK_HOME="+dir+"/home", "SPARKLIFT_CONFIG="+cfg.Path)
	serve(t, cmd, port)
	return fmt.Sprint("http://127.0.0.1:", port)
}

// runBatch returns the state in which a batch ends, and its log. It then frees the batch's name.
func runBatch(t *testing.T, livy string, args ...string) (state, log string) {
	conf := map[string]string{"spark.ui.enabled": "false", "spark.sql.shuffle.partitions": "1", "spark.driver.host": "127.0.0.1"}
	batch := must(json.Marshal(map[string]any{"name": "nightly", "file": "file:" + fixture("jobs/totals.py"), "args": args, "conf": conf}))
	response := must(http.Post(livy+"/batches", "application/json", bytes.NewReader(batch)))
	defer response.Body.Close()
	if response.StatusCode != http.StatusCreated {
		t.Fatalf("%s: %s", response.Status, must(io.ReadAll(response.Body)))
	}
	own := livy + response.Header.Get("Location")
	defer request("DELETE", own)
	await(t, `"(success|dead|killed)"`, func() string { return string(request("GET", own+"/state")) })
	return string(request("GET", own+"/state")), string(request("GET", own+"/log?from=0&size=100000"))
}

func TestAJobMovesThroughLivy(t *testing.T) {
	testenv.Full(t)
	moving := "promote_after = 1\nmax_slowdown = inf\n[jobs.nightly]\nmode = 'auto'"
	cfg := configureSides(t, side{"2.4", ""}, side{"3.5", ""}, "", moving)
	livy, root := startLivy(t, cfg), seedFiles(t, "totals")("totals")
	real := filepath.Join(t.TempDir(), "real")
	check(os.CopyFS(real, os.DirFS(root)))

	if state, log := runBatch(t, livy, real); !strings.Contains(state, "success") || strings.Contains(log, "by Spark 3.5") {
		t.Fatalf("Livy should see production alone: %s\n%s", state, tail(log))
	}
	requireReason(t, recordsOf(cfg, "nightly")[0], compare.Same, "2 outputs")
	if state, log := runBatch(t, livy, real); !strings.Contains(state, "success") || recordsOf(cfg, "nightly")[0].Kind != history.PromotedRun {
		t.Fatalf("the job should have moved: %s\n%s", state, tail(log))
	}
	if state, _ := runBatch(t, livy, real+"/missing"); !strings.Contains(state, "dead") {
		t.Errorf("Livy should see the job fail: %s", state)
	}
}
