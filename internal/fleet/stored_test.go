package fleet

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"sparklift/internal/testenv"
)

// storedState rebuilds what the first release left: testdata/version1 holds the record, the commit and the file that it wrote.
const storedState = `
rm -r "${CLONE%/clone}"
git clone -q job.git "$CLONE"
cd "$CLONE"
cp "$STORED/a.conf" .
git add .
git write-tree >/dev/null
git checkout -q -B sparklift/upgrade "$(git hash-object -t commit -w "$STORED/commit")"
echo done >report.txt
cp "$STORED/record.json" ..
`

func TestStateOfTheFirstReleaseOpens(t *testing.T) {
	stored, err := filepath.Abs("testdata/version1")
	must(t, err)
	file := loadFleet(t, "verify = 'echo done >report.txt'\n[[repos]]\nurl = 'job.git'\n")
	var clone string
	shell := func(script string) {
		t.Helper()
		cmd := exec.Command("sh", "-ec", script)
		cmd.Dir = filepath.Dir(filepath.Dir(file.WorkDir))
		cmd.Env = append(os.Environ(), "STORED="+stored, "CLONE="+clone, "GIT_CONFIG_GLOBAL=/dev/null", "GIT_AUTHOR_NAME=test",
			"GIT_COMMITTER_NAME=test", "GIT_AUTHOR_EMAIL=test@example.invalid", "GIT_COMMITTER_EMAIL=test@example.invalid")
		testenv.Succeed(t, cmd)
	}
	run := func(options Options) Outcome { return runFleet(t, file, options).Repos[0] }
	const later = "later"
	shell(`. "$STORED/base.sh"`)
	clone = run(Options{}).Clone

	shell(storedState)
	got := readRecord(filepath.Join(stored, "record.json")).Outcome
	if got.State != Blocked || got.Detail() != "1 file changed, 1 error left, verified" || got.Fixed["removed-master"] != 1 {
		t.Errorf("the record was not read whole: %+v", got)
	}
	if got = run(Options{Version: later}); got.Skipped || got.State != Blocked {
		t.Errorf("what verify left must not hold the clone: %+v", got)
	}
	if same, other := run(Options{Version: later}), run(Options{Version: "latest"}); !same.Skipped || other.Skipped {
		t.Errorf("only another version must redo the work: %+v, then %+v", same, other)
	}

	shell(storedState + "sleep 0.05; echo mine >notes.txt")
	if got = run(Options{Version: later}); got.State != Held {
		t.Errorf("a person's file must hold the clone: %+v", got)
	}

	// The seal alone shows that the branch is the fleet's.
	shell(storedState + "git push -q origin sparklift/upgrade")
	must(t, os.RemoveAll(file.WorkDir))
	shell("git -C job commit -q --allow-empty -m more; git -C job push -q ../job.git main")
	if got = run(Options{Version: later, Push: true}); got.State != Blocked || !got.Pushed {
		t.Errorf("the sealed branch was not made again: %+v", got)
	}
}
