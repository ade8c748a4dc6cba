package dual

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sparklift/internal/config"
	"sparklift/internal/testenv"
	"sparklift/wrap/compare"
	"sparklift/wrap/dual/history"
)

// trainJar returns the old Spark's jar of Train.scala, which has the new one's beside it.
func trainJar(t *testing.T, old, candidate string) string {
	dir := t.TempDir()
	jarOf := func(line string) string {
		return filepath.Join(dir, "train_"+map[string]string{"2.4": "2.11", "3.5": "2.12", "4.1": "2.13"}[line]+"-1.jar")
	}
	for _, line := range []string{old, candidate} {
		testenv.Succeed(t, testenv.SparkOf(t, line).Scalac("-d", jarOf(line), fixture("jobs/Train.scala")))
	}
	return jarOf(old)
}

// requireShadowedDays shadows a job twice, so that it also replaces what it wrote. Production's own record stands for the old Spark.
func requireShadowedDays(t *testing.T, cfg *config.Config, outputs int, args ...string) {
	t.Chdir(t.TempDir())
	for day := range 2 {
		status := must(Shadow(t.Context(), cfg, slices.Concat(small, args), config.ModeShadow))
		record := must(history.Of(cfg.Submit.StateDir, "jobs.Train").Records())[0]
		if status != 0 || record.Verdict != compare.Same || len(record.Outputs) < outputs || record.Old.Log != "" {
			var text strings.Builder
			check(record.WriteText(&text, false))
			t.Fatalf("day %d is %s", day+1, &text)
		}
	}
}

func TestAModelIsShadowed(t *testing.T) {
	testenv.Full(t)
	args := []string{"--master", "local[1]", "--class", "jobs.Train", trainJar(t, "2.4", "3.5"), t.TempDir() + "/model"}
	requireShadowedDays(t, configure(t, "2.4", "3.5", ""), 1, args...)
}

func TestIcebergIsShadowedAndSurvivesAKill(t *testing.T) {
	testenv.Full(t)
	dir, cfg := t.TempDir(), withRuntime(t, "iceberg", "3.5", "4.1", "")
	for _, conf := range []config.Settings{cfg.Spark.Old.Conf, cfg.Spark.New.Conf} { // as a site would install it
		conf["spark.driver.extraClassPath"] = conf["spark.jars"]
		delete(conf, "spark.jars")
	}
	args := append(icebergOptions(t, "hadoop", dir), "--class", "jobs.Train", trainJar(t, "3.5", "4.1"), dir+"/model",
		"CREATE OR REPLACE TABLE lake.shop.scores USING iceberg AS SELECT *, current_timestamp() AS at FROM scores",
		"DROP TABLE IF EXISTS lake.shop.best", "CREATE TABLE lake.shop.best USING iceberg AS SELECT max(x) AS x FROM scores")
	requireShadowedDays(t, cfg, 5, args...)

	guardFolder(t, dir)
	lastCommit := cfg.Submit.StateDir + "/staging/*/old/files/file/on-" + dir + "/shop/best/metadata/v1.*"
	ctx, kill := context.WithCancel(t.Context())
	go func() {
		defer kill()
		for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
			if staged, _ := filepath.Glob(lastCommit); staged != nil {
				return
			}
		}
	}()
	args = append(args, "CACHE TABLE waiting AS SELECT java_method('java.lang.Thread', 'sleep', 600000L)")
	if _, err := Both(ctx, cfg, slices.Concat(small, args), Options{Keep: true, Progress: func(string) {}}); err == nil {
		t.Error("the run should have been killed")
	}
	if left := must(os.ReadDir(cfg.Submit.StateDir + "/staging")); len(left) > 0 {
		t.Errorf("the run left %s", left)
	}
}
