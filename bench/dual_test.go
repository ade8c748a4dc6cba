//go:build bench

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"sparklift/internal/testenv"
)

const thousandFiles = `
import sys
from pyspark.sql import SparkSession
rows = SparkSession.builder.getOrCreate().range(0, 2000000, 1, 2)
rows.selectExpr("id", "md5(cast(id as string)) as text").write.option("maxRecordsPerFile", 2000).mode("overwrite").parquet(sys.argv[1])
`

// TestDual times a job that writes 1,000 files: plain and isolated on each Spark, and the verdict beside the two runs.
func TestDual(t *testing.T) {
	const rounds = 3
	dir := t.TempDir()
	sparks := []testenv.Spark{testenv.SparkOf(t, "2.4"), testenv.SparkOf(t, "3.5")}
	writeFile(t, filepath.Join(dir, "job.py"), thousandFiles)
	writeFile(t, filepath.Join(dir, "sparklift.toml"), "[submit]\nstate_dir = 'state'\n"+sparks[0].Config("old")+sparks[1].Config("new"))
	t.Setenv("SPARKLIFT_CONFIG", filepath.Join(dir, "sparklift.toml"))
	t.Setenv("SPARK_LOCAL_IP", "127.0.0.1")
	job := []string{"--master", "local[2]", "--conf", "spark.ui.enabled=false", "job.py", "out"}

	times := map[string][]float64{}
	for range rounds {
		for _, mode := range []string{"old", "new"} {
			plain := measure(t, 1, func() *exec.Cmd {
				cmd := command(dir, binary(), append([]string{"submit"}, job...)...)()
				cmd.Env = append(os.Environ(), "SPARKLIFT_MODE="+mode)
				return cmd
			})
			if parts, _ := filepath.Glob(filepath.Join(dir, "out", "part-*")); len(parts) != 1000 || os.RemoveAll(filepath.Join(dir, "out")) != nil {
				t.Fatalf("the job wrote %d files", len(parts))
			}
			times["plain "+mode] = append(times["plain "+mode], plain.wall.Seconds())
		}
		start := time.Now()
		out, err := command(dir, binary(), append([]string{"dual", "--format", "json", "--"}, job...)...)().Output()
		total := time.Since(start).Seconds()
		var record struct {
			Old, New struct {
				Wall float64 `json:"wall_seconds"`
			}
		}
		if err != nil || json.Unmarshal(out, &record) != nil {
			t.Fatalf("dual: %v\n%s", err, out)
		}
		times["isolated old"] = append(times["isolated old"], record.Old.Wall)
		times["isolated new"] = append(times["isolated new"], record.New.Wall)
		times["verdict"] = append(times["verdict"], total-record.Old.Wall-record.New.Wall)
	}
	median := func(name string) float64 { return slices.Sorted(slices.Values(times[name]))[rounds/2] }
	for _, side := range []string{"old", "new"} {
		plain, isolated := median("plain "+side), median("isolated "+side)
		fmt.Printf("1,000 files on the %s Spark: plain %.1f s, isolated %.1f s (%+.0f%%)\n", side, plain, isolated, 100*(isolated/plain-1))
	}
	fmt.Printf("all that dual adds to the two runs, with the verdict on 2M rows: %.2f s (%.1f%%)\n",
		median("verdict"), 100*median("verdict")/(median("isolated old")+median("isolated new")))
}
