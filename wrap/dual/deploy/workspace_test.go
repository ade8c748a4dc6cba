package deploy

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"sparklift/wrap/dual/history"
	"sparklift/wrap/dual/storage"
)

func TestStagingBase(t *testing.T) {
	for staging, want := range map[string]string{
		"": "file:///state/staging", "/a//b/": "file:///a/b", "file:///a": "file:///a", "file:/a": "file:///a", "hdfs:///tmp/x/": "hdfs:///tmp/x",
		"s3a://key:secret@bucket/x": "", "hdfs:x": "",
	} {
		if got, err := StagingBase(staging, "/state"); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gave %q, %v", staging, got, err)
		}
	}
}

func TestSweepSparesARunThatIsGoing(t *testing.T) {
	state := t.TempDir()
	open := func() *Workspace {
		w, err := OpenWorkspace(state, history.NewRunID(time.Now()))
		if err != nil {
			t.Fatal(err)
		}
		if err := w.StageUnder(t.Context(), storage.LocalScheme+filepath.Join(state, "staging"), &storage.Client{}); err != nil {
			t.Fatal(err)
		}
		return w
	}
	going, crashed := open(), open()
	defer going.lease.Close()
	if err := crashed.lease.Close(); err != nil {
		t.Fatal(err)
	}
	RemoveAbandoned(t.Context(), state, "", &storage.Client{})
	if left, err := os.ReadDir(filepath.Join(state, "staging")); err != nil || len(left) != 1 || left[0].Name() != stagingPrefix+going.id {
		t.Errorf("staging holds %v", left)
	}
}

// Where locks do not reach other machines, every lease of theirs can be locked.
func TestSweepSparesAnotherMachineUntilItsLeaseLapses(t *testing.T) {
	state := t.TempDir()
	w, err := OpenWorkspace(state, history.NewRunID(time.Now()))
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(os.WriteFile(filepath.Join(w.Dir, hostFile), []byte("elsewhere"), 0o600), w.lease.Close()); err != nil {
		t.Fatal(err)
	}
	for _, silence := range []time.Duration{2 * renewalInterval, 2 * mostSilence} {
		if err := os.Chtimes(w.Dir+leaseSuffix, time.Time{}, time.Now().Add(-silence)); err != nil {
			t.Fatal(err)
		}
		RemoveAbandoned(t.Context(), state, "", &storage.Client{})
		if _, err := os.Stat(w.Dir); (err == nil) != (silence < mostSilence) {
			t.Errorf("after %s of silence: %v", silence, err)
		}
	}
}

func TestPlacesInStaging(t *testing.T) {
	for name, place := range map[string]string{"file:///a/b:c": "file/on-/a/b:c", "hdfs://nn:8020/on-/~": "hdfs/on-nn~8020/on-/~"} {
		if placeOf(name) != place || nameAt(place) != name {
			t.Errorf("%s is at %s, and %s holds %s", name, placeOf(name), place, nameAt(place))
		}
	}
}
