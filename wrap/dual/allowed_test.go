package dual

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"sparklift/internal/testenv"
	"sparklift/wrap/compare"
	"sparklift/wrap/dual/journal"
)

func TestAllowedHostIsOnlyReadAndEachUseIsRecorded(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			t.Errorf("the server got a %s", r.Method)
		}
		_, _ = fmt.Fprint(w, "rates")
	}))
	defer server.Close()
	host := server.Listener.Addr().String()
	attempt := func(t *testing.T, line, hostEntry, ran, refused string) (uses []journal.Use, folder string) {
		folder = t.TempDir()
		cfg := configure(t, line, otherThan(line), fmt.Sprintf("allow = [%q, %q, 'program:sleep']", hostEntry, folder))
		args := []string{"--master", "local[1]", fixture("allow/python_clients.py"), server.URL, folder}
		o, log := runIsolated(t, cfg, slices.Concat(args, strings.Fields(ran+" "+refused))...)
		requireEndings(t, log, strings.Fields(ran), strings.Fields(refused))
		return o.result.Allowed, folder
	}

	eachSpark(t, "3.5", func(t *testing.T, line string) {
		uses, folder := attempt(t, line, host, "get get_in_task program python_write jvm_write delete_after_get plain_put",
			"post other_protocol jvm_socket second_program")
		want := []journal.Use{
			{Entry: host, Effect: journal.Read, Action: "an HTTP GET to " + host},
			{Entry: "program:sleep", Effect: journal.Unseen, Action: "the program sleep"},
			{Entry: folder, Effect: journal.Write, Action: folder + "/next.tmp"},
			{Entry: folder, Effect: journal.Write, Action: folder + "/python.json"},
			{Entry: folder, Effect: journal.Write, Action: folder + "/jvm.txt"},
		}
		if !slices.Equal(uses, want) {
			t.Errorf("the record has %q", uses)
		}
	})
	t.Run("aiohttp", func(t *testing.T) {
		testenv.Full(t)
		// Only with trust does its encrypted stream pass, so its own guard alone stops a write.
		cfg := configure(t, "3.5", "4.1", fmt.Sprintf("allow = [%q]", journal.TrustPrefix+host))
		cfg.Spark.Old.Python = pythonWithGoogleClients(t)
		_, log := runIsolated(t, cfg, "--master", "local[1]", fixture("allow/aiohttp_calls.py"), server.URL)
		requireEndings(t, log, []string{"get"}, []string{"post", "delete_after_get"})
	})
	t.Run("trusted", func(t *testing.T) {
		testenv.Full(t)
		uses, _ := attempt(t, "3.5", journal.TrustPrefix+host, "other_protocol jvm_socket plain_put", "post")
		if !slices.Contains(uses, journal.Use{Entry: journal.TrustPrefix + host, Effect: journal.Unseen, Action: "a connection to " + host}) {
			t.Errorf("the record has %q", uses)
		}
	})
}

func TestFileInAnAllowedFolderIsCompared(t *testing.T) {
	testenv.Full(t)
	folder := t.TempDir()
	cfg := configure(t, "2.4", "3.5", fmt.Sprintf("allow = [%q]", folder))
	expect(t, compare.Different, cfg, "--master", "local[1]", fixture("allow/next_due.py"), t.TempDir(), "1", folder)
}

func TestEmptyDayIsInconclusive(t *testing.T) {
	testenv.Full(t)
	cfg := configure(t, "2.4", "3.5", "")
	record := expect(t, compare.Inconclusive, cfg, "--master", "local[1]", fixture("allow/next_due.py"), t.TempDir(), "0")
	if !strings.Contains(record.Reason, "no rows") {
		t.Error(record.Reason)
	}
}
