//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"sparklift/internal/testenv"
)

func TestHook(t *testing.T) {
	job, err := os.ReadFile(filepath.Join(testenv.Root(), "fixtures/wordcount/src/main/scala/example/WordCount.scala"))
	if err != nil {
		t.Fatal(err)
	}
	for _, files := range []int{1000, 100_000} {
		dir := t.TempDir()
		write := func(i int, comment string) {
			writeFile(t, filepath.Join(dir, fmt.Sprintf("module%d/Job%d.scala", i/100, i)), "// "+comment+"\n"+string(job))
		}
		for i := range files {
			write(i, fmt.Sprint("variant ", i%500))
		}
		mustRun(t, dir, "git", "init", "-q")
		mustRun(t, dir, "git", "add", ".")
		mustRun(t, dir, "sh", "-c", benchGit+" commit -qm first")
		for i := range 10 {
			write(i*files/10, fmt.Sprint("edited ", i))
		}
		mustRun(t, dir, "git", "add", ".")
		t.Logf("10 files staged among %d: hook run %v; git diff --cached alone %v", files,
			measure(t, 11, command(dir, binary(), "hook", "run")), measure(t, 11, command(dir, "git", "diff", "--cached", "--raw")))
	}
}
