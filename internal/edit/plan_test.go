package edit

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// planFor plans to turn the files a and b from "old" into "new".
func planFor(t *testing.T) (*Plan, string) {
	dir, plan := t.TempDir(), &Plan{}
	for _, name := range []string{"a", "b"} {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte("old"), 0o666); err != nil {
			t.Fatal(err)
		}
		if err := plan.Write(path, []byte("old"), []byte("new")); err != nil {
			t.Fatal(err)
		}
	}
	return plan, dir
}

func wantFiles(t *testing.T, dir, want string) {
	t.Helper()
	var got []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		content, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		got = append(got, entry.Name()+"="+string(content))
	}
	if strings.Join(got, " ") != want {
		t.Errorf("the folder holds %v, want %s", got, want)
	}
}

func TestNothingIsWrittenIfAFileChangedMeanwhile(t *testing.T) {
	plan, dir := planFor(t)
	if err := os.WriteFile(filepath.Join(dir, "b"), []byte("theirs"), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := plan.Apply(t.Context()); err == nil || !strings.Contains(err.Error(), "changed while") {
		t.Errorf("got %v", err)
	}
	wantFiles(t, dir, "a=old b=theirs")
}

func TestAFailedWritePutsTheOthersBack(t *testing.T) {
	plan, dir := planFor(t)
	// The name is valid, but leaves no room for the temporary file's.
	if err := plan.Write(filepath.Join(dir, strings.Repeat("z", 255)), nil, []byte("new")); err != nil {
		t.Fatal(err)
	}
	if err := plan.Apply(t.Context()); err == nil || !strings.Contains(err.Error(), "every file is as it was") {
		t.Errorf("got %v", err)
	}
	wantFiles(t, dir, "a=old b=old")
}

func TestAnInterruptedPlanLeavesNothing(t *testing.T) {
	plan, dir := planFor(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := plan.Apply(ctx); err == nil {
		t.Error("it succeeded")
	}
	wantFiles(t, dir, "a=old b=old")
}

func TestChangesBuildOnEachOtherAndNeverOverlap(t *testing.T) {
	plan, dir := planFor(t)
	a := filepath.Join(dir, "a")
	if plan.Write(a, []byte("old"), []byte("other")) == nil {
		t.Error("a change of stale content was accepted")
	}
	now, _ := plan.Read(a)
	if _, err := Apply(now, []Edit{Delete(Span{0, 2}), Delete(Span{1, 3})}); err == nil {
		t.Error("overlapping edits were accepted")
	}
	longer, err := Apply(now, []Edit{Insert(3, "er"), Insert(3, "er")})
	if err = errors.Join(err, plan.Write(a, now, longer)); err != nil {
		t.Fatal(err)
	}
	if err := plan.Apply(t.Context()); err != nil {
		t.Fatal(err)
	}
	wantFiles(t, dir, "a=newer b=new")
}
