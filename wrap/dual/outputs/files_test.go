package outputs

import (
	"archive/zip"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sparklift/wrap"
	"sparklift/wrap/compare"
	"sparklift/wrap/dual/storage"
)

// runWriting returns the numbered run of a job, which lasted a minute and wrote one file of its own.
func runWriting(t *testing.T, number int, name, text string) *Changes {
	started := time.Date(2025, 3, 1, 2, 2*number, 10, 0, time.UTC)
	fill := strings.NewReplacer("TIME", started.Add(time.Second).Format(time.DateTime), "CLOCK", started.Format(time.TimeOnly),
		"LATER", started.Add(9*time.Second).Format(time.DateTime), "UUID", fmt.Sprintf("aaaaaaa%d-0000-4000-8000-00000000000", number),
		"AGO", started.Add(-30*time.Hour).Format(time.DateTime),
		"DUE", started.Add(time.Duration(number)*time.Hour+time.Hour).Format(time.DateTime),
		"MICROS", fmt.Sprint(503120+number), "CAPITALS", fmt.Sprintf("AAAAAAA%d000040008000000000000000", number),
		"HMS", started.Format("150405"), "DASHED", started.Format("15-04-05"), "SHORT", []string{"3fa9c1", "482913", "b07e2d"}[number],
		"REPR", fmt.Sprintf("datetime.datetime(2025, 3, 1, 2, %s)", []string{"0, 11, 5031", "3", "4, 12"}[number]),
		"RATE", fmt.Sprintf("%.1f", 4000/(20.125+float64(number))), "SPEED", []string{"1,044", "994", "949"}[number],
		"PID", fmt.Sprint(4100+number), "HASH", fmt.Sprintf("%031dc", number), "SECONDS", fmt.Sprint(20+number, ".125"))
	name, text = fill.Replace(name), fill.Replace(text)
	if member, content, isArchive := strings.Cut(text, " holds "); isArchive {
		var packed strings.Builder
		archive := zip.NewWriter(&packed)
		file, _ := archive.CreateHeader(&zip.FileHeader{Name: member, Modified: started})
		_, _ = file.Write([]byte(content))
		_ = archive.Close()
		text = packed.String()
	}
	if strings.HasSuffix(name, ".gz") {
		var packed strings.Builder
		stream := gzip.NewWriter(&packed)
		stream.ModTime = started
		_, _ = stream.Write([]byte(text))
		_ = stream.Close()
		text = packed.String()
	}
	place := filepath.Join(t.TempDir(), filepath.Base(name))
	if err := os.WriteFile(place, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	written := map[string]storage.File{"file:///" + name: {Name: "file://" + place, Entry: storage.Entry{Size: int64(len(text))}}}
	run := &Changes{Started: started, Ended: started.Add(time.Minute), Journal: journalOf(fill.Replace("process PID")), Written: written}
	run.Journal.OwnFiles = storage.NamesOf(written)
	return run
}

func TestNoiseThatNoPlanShows(t *testing.T) {
	const same, different, inconclusive = compare.Same, compare.Different, compare.Inconclusive
	for _, c := range []struct {
		// name and old are written by both runs on the old Spark, and new, unless "", on the new one.
		name, old, new string
		want           compare.Verdict
		runs           int
	}{
		{"a.txt", "TIME,120 INFO done", "TIME,503 INFO done", same, 2},
		{"a.txt", "[CLOCK] done", "", same, 2},
		{"a.txt", "|null|  null|", "|NULL|  NULL|", same, 2},
		{"a.txt", "sum 12345.670000000002", "sum 12345.67", same, 2},
		{"a.txt", "sum 123456789012345.67", "sum 123456789012345.69", different, 2},
		{"a.txt", "400 rows in SECONDSs", "", same, 3},
		{"a.txt", "400 rows in SECONDSs", "399 rows in SECONDSs", different, 2},
		{"a.txt", "mean duration: 12.345", "mean duration: 11.345", different, 3},
		{"a.txt", "took 12 s", "took 11 s", inconclusive, 3},
		{"a.txt", "age in seconds: 7SECONDS", "", different, 2},
		{"a.txt", "sampled SECONDS", "", different, 2},
		{"a.txt", "run UUID1", "", same, 3},
		{"a.txt", "since AGO", "", same, 3},
		{"a.txt", "until DUE", "", different, 2},
		{"a.txt", "since 2025-02-01 02:00:11", "since 2025-02-01 02:02:11", different, 3},
		{"a.txt", "pid=SECONDS", "", same, 3},
		{"a.txt", "Start Time: CLOCK", "", same, 2},
		{"a.txt", "Start Time: 01:00:00", "Start Time: 01:00:01", different, 2},
		{"a.txt", "run CAPITALS", "", same, 3},
		{"TIME_MICROS.txt", "batch TIME_MICROS", "", same, 3},
		{"a.txt", "rows TIME_100234", "rows TIME_100235", different, 3},
		{"a.lock", "PID", "", same, 3},
		{"a.txt", "TIME [INFO] PID done", "", same, 3},
		{"a.txt", "rows 4100", "rows 4101", different, 3},
		{"tmp_PID.txt", "done", "", same, 3},
		{"a.json", `{"train_time": SECONDS}`, "", same, 3},
		{"a.json", `{"wait_time": 12.345}`, `{"wait_time": 11.345}`, different, 2},
		{"a.json", `{"avg_wait_time": SECONDS}`, "", different, 2},
		{"a.json", `{"wait_time": 12}`, `{"wait_time": 11}`, different, 2},
		{"a.txt", "{'at': REPR, 'rows': 4}", "", same, 2},
		{"a.txt", "{'at': REPR, 'rows': 4}", "{'at': REPR, 'rows': 5}", different, 2},
		{"a.txt", "datetime.datetime(2024, 3, 1, 2, 0, 11)", "datetime.datetime(2024, 3, 1, 2, 0, 11, 5)", different, 2},
		{"a.txt", "datetime.timedelta(seconds=20, microseconds=MICROS)", "", same, 3},
		{"a.txt", "4000 rows in SECONDSs (RATE rows/s)", "", same, 3},
		{"a.txt", "21,000 rows in SECONDSs (SPEED rows per second)", "", same, 3},
		{"a.txt", "rows: 4000\ntook: SECONDS\nrate: RATE", "", same, 3},
		{"a.json", `{"rows": 4000, "elapsed": SECONDS, "rows_per_sec": RATE}`, "", same, 3},
		{"a.txt", "4000 rows in SECONDSs (RATE rows/s)", "4000 rows in SECONDSs (180.1 rows/s)", inconclusive, 3},
		{"a.txt", "4000 rows in SECONDSs (RATE rows/s)", "4001 rows in SECONDSs (RATE rows/s)", different, 2},
		{"a.txt", "throughput: RATE", "", inconclusive, 3},
		{"a.json", `{"rows_per_sec": SECONDS}`, "", inconclusive, 3},
		{"a.txt", "peak of 120.5 requests/s", "peak of 119.5 requests/s", different, 3},
		{"a.txt", "churn rate: 0.125", "churn rate: 0.127", different, 2},
		{"a.txt", "found 1,234 today", "found 1234 today", different, 2},
		{"a.csv", "step,rows_per_second\na,RATE\nb,RATE1\n", "", inconclusive, 3},
		{"run_SHORT/a.txt", "batch SHORT", "", same, 3},
		{"a.txt", "colour 3fa9c1", "colour 3fa9c2", different, 3},
		{"a.csv", "id,run\n1,SHORT\n2,SHORT\n", "", same, 3},
		{"a.csv", "id,run\n1,482913\n2,482913\n", "id,run\n1,3fa9c1\n2,3fa9c1\n", different, 3},
		{"a.csv", "id,key\n1,SHORTa\n2,SHORTb\n", "", inconclusive, 3},
		{"a.csv", "id,sku\n1,ABC123\n2,ABC124\n", "id,sku\n1,ABC125\n2,ABC126\n", different, 3},
		{"HMS/a.txt", "done", "", same, 3},
		{"export_DASHED.txt", "done", "", same, 3},
		{"export_250301HMS.txt", "done", "", same, 3},
		{"a.csv", "id,hhmmss\n1,tHMS\n2,tHMS\n", "", same, 3},
		{"a.txt", "rows 020011", "rows 020212", different, 3},
		{"a.txt", "checksum HASH", "", inconclusive, 3},
		{"a.txt", "first abcdef012345", "first abcdef543210", different, 3},
		{"run_UUID1.txt", "done", "", same, 3},
		{"a.json", `{"a": 1, "b": {"elapsed": SECONDS}}`, `{"b": {"elapsed": SECONDS}, "a": 1}`, same, 3},
		{"a.json", `{"at": "TIME", "b": [1, 2]}`, `{"at": "TIME", "b": [2, 1]}`, different, 2},

		{"a.csv", "id,at\n1,TIME\n2,LATER\n3,2020-01-01\n", "id,at\n3,2020-01-01\n2,TIME\n1,TIME\n", same, 2},
		{"a.csv", "id,at\n1,TIME\n2,2020-01-01\n", "id,at\n2,TIME\n1,2020-01-01\n", inconclusive, 2},
		{"a.csv", "id,at\n1,TIME\n2,2020-01-01\n", "id,at\n1,TIME\n2,2020-01-02\n", different, 2},
		{"a.csv", "id,at,n\n1,TIME,1\n2,TIME,2\n", "id,at,n\n1,TIME,1\n2,TIME,3\n", different, 2},
		{"a.csv", "id,at\n1,TIME\n2,\n", "id,at\n1,\n2,TIME\n", inconclusive, 2},
		{"a.csv", "id,tag\n1,a@TIME\n2,b@TIME\n", "id,tag\n1,b@TIME\n2,a@TIME\n", inconclusive, 2},
		{"a.csv", "id,tag\n1,a@TIME\n2,a@TIME\n", "id,tag\n1,b@TIME\n2,b@TIME\n", different, 2},
		{"a.csv", "id,key\n1,UUID1\n2,UUID2\n", "", same, 3},
		{"a.csv", "id,key\n1,UUID1\n2,UUID1\n", "", same, 3},
		{"a.csv", "id,key\n1,UUID1\n2,UUID2\n", "id,key\n1,UUID1\n2,UUID1\n", inconclusive, 3},
		{"a.csv", "id,key\n1,UUID1\n2,UUID1\n3,UUID2\n", "id,key\n1,UUID1\n2,UUID2\n3,UUID2\n", inconclusive, 3},
		{"a.csv", "id,key\n1,bbbbbbbb-0000-4000-8000-000000000001\n2,\n", "id,key\n1,UUID1\n2,\n", different, 3},
		{"a.csv", "id,sum\n1,HASH\n2,HASH\n", "", different, 2},
		{"a.csv", "step,duration_s\na,SECONDS\nb,SECONDS1\n", "", same, 3},

		{"a.properties", "#TIME\nrun=UUID1\nrows=8\n", "#TIME\nrows=8\nrun=UUID1\n", same, 3},
		{"a.properties", "a=1\nb=2\n", "b=1\na=2\n", different, 2},
		{"a.properties", "[ok]\na=1\n[bad]\nb=2\n", "[ok]\nb=2\n[bad]\na=1\n", different, 2},
		{"a.properties", "a=1\na=2\n", "a=2\na=1\n", different, 2},
		{"a.properties", "a=\\\nx\nb=\\\ny\n", "a=\\\ny\nb=\\\nx\n", different, 2},

		{"a.dat.gz", "HDR|TIME|UUID1\nDTL|1\nTRL|1\n", "", same, 3},
		{"a.dat.gz", "HDR|TIME\nDTL|1\n", "HDR|TIME\nDTL|2\n", different, 2},
		{"a.txt.gz", "first\nsecond\n", "second\nfirst\n", different, 2},
		{"a.pickle.gz", "\x80\x04\x95", "", same, 2},
		{"a.json.gz", "{\n\"a\": 1,\n\"at\": \"TIME\"\n}", "{\n\"at\": \"TIME\",\n\"a\": 1\n}", same, 2},
		{"a.csv.gz", "id,at\n1,TIME\n2,TIME\n", "id,at\n2,TIME\n1,TIME\n", same, 2},

		{"a.zip", "TIME.csv holds id,n\n1,2\n3,4\n", "TIME.csv holds id,n\n3,4\n1,2\n", same, 2},
		{"a.zip", "b.csv holds id,n\n1,2\n3,4\n", "b.csv holds id,n\n1,2\n3,5\n", different, 2},
		{"a.zip", "b.csv holds id\n1\n", "c.csv holds id\n1\n", different, 2},
		{"a.xlsx", "core.xml holds <created>TIME</created>", "", same, 2},
		{"a.xlsx", "../sheet.xml holds <c r=\"A1\"><v>1</v></c>", "../sheet.xml holds <c r=\"A1\"><v>2</v></c>", different, 2},
	} {
		if c.new == "" {
			c.new = c.old
		}
		runs, count := Runs{Old: runWriting(t, 0, c.name, c.old), New: runWriting(t, 1, c.name, c.new)}, 2
		files, options := &storage.Client{}, compare.Options{TempDir: t.TempDir()}
		result, err := Compare(t.Context(), files, runs, options)
		if err == nil && result.WantsSecondOldRun {
			count++
			if runs.Varied, err = FindVaried(t.Context(), files, runs.Old, runWriting(t, 2, c.name, c.old), options); err == nil {
				result, err = Compare(t.Context(), files, runs, options)
			}
		}
		if err != nil {
			t.Fatal(err)
		}
		if got := compare.NewReport(result.Outputs...).Verdict; got != c.want || count != c.runs {
			t.Errorf("%q and %q should be %s after %d runs, but are %s after %d: %v", c.old, c.new, c.want, c.runs, got, count, result.Outputs)
		}
	}
}

func TestWithoutASecondRunAnIDIsInconclusive(t *testing.T) {
	for name, text := range map[string]string{"HMS/a.txt": "done", "run_SHORT.txt": "done", "a.txt": "run UUID1"} {
		runs := Runs{Old: runWriting(t, 0, name, text), New: runWriting(t, 1, name, text)}
		result, err := Compare(t.Context(), &storage.Client{}, runs, compare.Options{})
		if err != nil || compare.NewReport(result.Outputs...).Verdict != compare.Inconclusive {
			t.Errorf("%s: %v %v", name, result.Outputs, err)
		}
	}
}

func TestOnlyAPrintedBannerMayNameItsOwnSpark(t *testing.T) {
	for _, c := range []struct {
		old, new string
		want     compare.Verdict
	}{
		{"Spark version: 2.4.6\n8 rows", "Spark version: 3.5.5\n8 rows", compare.Same},
		{"Spark version: 2.4.6, 8 rows", "Spark version: 3.5.5, 7 rows", compare.Different},
		{"Spark version: 2.4.5", "Spark version: 3.5.5", compare.Different},
		{"release 2.4.6", "release 3.5.5", compare.Different},
	} {
		runs := Runs{Old: NewChanges(wrap.Old), New: NewChanges(wrap.New)}
		runs.Old.Journal.Spark, runs.Old.Journal.Printed = "2.4.6", []byte(c.old)
		runs.New.Journal.Spark, runs.New.Journal.Printed = "3.5.5", []byte(c.new)
		result, err := Compare(t.Context(), &storage.Client{}, runs, compare.Options{})
		if err != nil || result.Outputs[0].Verdict != c.want {
			t.Errorf("%q and %q should be %s: %v %v", c.old, c.new, c.want, result.Outputs, err)
		}
	}
}
