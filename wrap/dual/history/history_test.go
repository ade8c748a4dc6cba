package history

import (
	"strings"
	"testing"
	"time"

	"sparklift/wrap/compare"
)

func TestPromotedRunsDoNotPushTheStreakOut(t *testing.T) {
	history, now := Of(t.TempDir(), "job"), time.Now()
	for day := range keptRuns + 10 {
		started := now.AddDate(0, 0, day)
		record := &Record{Version: recordVersion, ID: NewRunID(started), Started: started, Code: "code", Verdict: compare.Same}
		if day >= 3 {
			record.Kind, record.Verdict, record.New = PromotedRun, compare.Inconclusive, &Run{}
		}
		if err := history.Add(record); err != nil {
			t.Fatal(err)
		}
	}
	if records, err := history.Records(); err != nil || len(records) != keptRuns+3 || StreakOf(records, "code") != 3 {
		t.Errorf("%d records are left, with a streak of %d", len(records), StreakOf(records, "code"))
	}
}

func TestARunWhoseEndIsUnknownHasNotSucceeded(t *testing.T) {
	record := &Record{Kind: PromotedRun, New: &Run{Unsettled: "application_1_1"}}
	var page strings.Builder
	if err := (&Job{Name: "job"}).WriteHTML(&page, record); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(page.String(), "<title>submitted: job") || strings.Contains(page.String(), "Change") {
		t.Error(page.String())
	}
}
