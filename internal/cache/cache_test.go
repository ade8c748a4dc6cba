package cache

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestOneOfManyComputes(t *testing.T) {
	var (
		dir      = Dir(t.TempDir())
		computed atomic.Int32
		callers  sync.WaitGroup
	)
	for range 50 {
		callers.Go(func() {
			got, err := Value(t.Context(), dir, "key", func() (string, error) {
				computed.Add(1)
				time.Sleep(10 * time.Millisecond)
				return "value", nil
			})
			if got != "value" || err != nil {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
	if callers.Wait(); computed.Load() != 1 {
		t.Errorf("computed %d times", computed.Load())
	}
}

func TestDamageAndFailuresAreNotKept(t *testing.T) {
	dir := Dir(t.TempDir())
	dir.Put("damaged", []byte("value"))
	if err := os.Truncate(dir.Path("damaged"), 6); err != nil {
		t.Fatal(err)
	}
	_, _ = dir.Bytes(t.Context(), "failed", func() ([]byte, error) { return []byte("part"), errors.New("failure") })
	for _, key := range []string{"damaged", "failed"} {
		if data, found := dir.Get(key); found {
			t.Errorf("%s gave %q", key, data)
		}
		if data, found := dir.Map(key); found {
			t.Errorf("%s was mapped as %q", key, data)
		}
	}
}

func TestAMappedEntryOutlastsItsSuccessor(t *testing.T) {
	dir := Dir(t.TempDir())
	dir.Put("key", []byte("first"))
	first, _ := dir.Map("key")
	dir.Put("key", []byte("2"))
	if second, _ := dir.Map("key"); string(first) != "first" || string(second) != "2" {
		t.Errorf("got %q, then %q", first, second)
	}
}

func TestUnusedEntriesGo(t *testing.T) {
	dir, long := Dir(t.TempDir()), time.Now().Add(-2*unusedLife)
	dir.Put("unused", nil)
	dir.Put("used", nil)
	for _, key := range []string{"unused", "used", "pruned"} {
		if err := os.Chtimes(dir.Path(key), long, long); err != nil {
			t.Fatal(err)
		}
	}
	dir.Get("used")
	dir.Put("new", nil)
	_, unused := dir.Get("unused")
	if _, used := dir.Get("used"); unused || !used {
		t.Errorf("kept unused: %v, used: %v", unused, used)
	}
}
