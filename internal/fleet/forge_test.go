package fleet

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"sparklift/build"
	"sparklift/internal/lint"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func loadFleet(t *testing.T, text string) *File {
	path := filepath.Join(t.TempDir(), "fleet.toml")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	file, err := Load(path)
	must(t, err)
	return file
}

func runFleet(t *testing.T, file *File, options Options) *Summary {
	options.Jobs, options.Done = 2, func(Outcome) {}
	summary, err := Run(t.Context(), file, options)
	must(t, err)
	return summary
}

type reply struct {
	status  int
	headers string
	body    string
}

// scripted answers with each reply in turn, and then with success.
type scripted []reply

func (s *scripted) RoundTrip(request *http.Request) (*http.Response, error) {
	next := reply{201, "", `{"html_url": "opened"}`}
	if len(*s) > 0 {
		next, *s = (*s)[0], (*s)[1:]
	}
	w := httptest.NewRecorder()
	for header := range strings.FieldsSeq(next.headers) {
		name, value, _ := strings.Cut(header, "=")
		w.Header().Set(name, value)
	}
	w.WriteHeader(next.status)
	_, _ = w.WriteString(next.body)
	response := w.Result()
	response.Request, response.Status = request, fmt.Sprint(next.status)
	return response, nil
}

func proposalOn(t *testing.T, kind string, server http.RoundTripper) *proposal {
	connect, url := newGitHubAPI, "https://git.example.com/api/v3/"
	if kind == gitLab {
		connect, url = newGitLabAPI, "https://git.example.com/code/api/v4"
	}
	api, err := connect(url, "token", "sparklift", &http.Client{Transport: server})
	must(t, err)
	repo := &Repo{URL: "https://git.example.com/code/data/team/job.git"}
	must(t, repo.complete(Settings{}, ""))
	return &proposal{forge: &forge{pullRequests: api, kind: kind}, repo: repo, base: "main", title: "Upgrade", body: "Text\n"}
}

func TestWritesToGitHubKeepWithinItsHourlyLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, ends := proposalOn(t, gitHub, new(scripted)), []time.Time(nil)
		for i := range 2*hourlyWrites + 1 {
			_, err := p.submit(t.Context())
			must(t, err)
			if ends = append(ends, time.Now()); i >= hourlyWrites && ends[i].Sub(ends[i-hourlyWrites]) != time.Hour {
				t.Fatalf("write %d came %s after the one %d before it", i, ends[i].Sub(ends[i-hourlyWrites]), hourlyWrites)
			}
		}
	})
}

// recorded notes the requests that a script answers.
type recorded struct {
	scripted
	requests []string
}

func (r *recorded) RoundTrip(request *http.Request) (*http.Response, error) {
	r.requests = append(r.requests, request.Method+" "+request.URL.RequestURI())
	return r.scripted.RoundTrip(request)
}

// The replies follow GitLab's documentation.
func TestMergeRequestsOnGitLab(t *testing.T) {
	const requests = " /code/api/v4/projects/data%2Fteam%2Fjob/merge_requests"
	none, written := reply{200, "", "[]"}, reply{201, "", `{"web_url": "written"}`}
	listed := func(fields string) reply {
		return reply{200, "", `[{"iid": 7, "web_url": "found", "title": "Upgrade", "target_branch": "main", ` + fields + `}]`}
	}
	for name, c := range map[string]struct {
		replies           scripted
		want, lastRequest string
	}{
		"the first":      {scripted{none, none, written}, "written", "POST" + requests},
		"unchanged":      {scripted{listed(`"description": "Text"`)}, "found", "source_branch=sparklift%2Fupgrade&state=opened"},
		"changed":        {scripted{listed(`"description": "Old"`), written}, "written", "PUT" + requests + "/7"},
		"declined":       {scripted{none, listed(`"state": "closed"`)}, "declined found", "state=all"},
		"merged before":  {scripted{none, listed(`"state": "merged"`), written}, "written", "POST" + requests},
		"from a fork":    {scripted{listed(`"source_project_id": 2`), none, written}, "written", "POST" + requests},
		"rate limit":     {scripted{none, none, {429, "Retry-After=20", "Retry later"}, written}, "written", "POST" + requests},
		"hidden project": {scripted{{404, "", `{"message": "404 Project Not Found"}`}}, "may write pull requests", "state=opened"},
	} {
		synctest.Test(t, func(t *testing.T) {
			server := &recorded{scripted: c.replies}
			p := proposalOn(t, gitLab, server)
			err := p.find(t.Context())
			url := "declined " + p.declined
			if err == nil && p.declined == "" {
				url, err = p.submit(t.Context())
			}
			if got := fmt.Sprint(url, err); !strings.Contains(got, c.want) || len(server.requests) != len(c.replies) ||
				!strings.HasSuffix(server.requests[len(server.requests)-1], c.lastRequest) {
				t.Errorf("%s: %s, after %q", name, got, server.requests)
			}
		})
	}
}

// The replies follow GitHub's documentation of its limits and errors. The clock is the test's own.
func TestGitHubsLimitsAndErrors(t *testing.T) {
	const secondary = `{"documentation_url": "https://docs.github.com/rest/overview/rate-limits-for-the-rest-api#about-secondary-rate-limits"}`
	usedUp := func(wait time.Duration) reply {
		reset := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC).Add(wait)
		return reply{403, fmt.Sprintf("X-RateLimit-Remaining=0 X-RateLimit-Reset=%d", reset.Unix()), "{}"}
	}
	for name, c := range map[string]struct {
		replies scripted
		waits   time.Duration
		want    string
	}{
		"writes are a second apart": {nil, 0, "opened"},
		"retry-after":               {scripted{{403, "Retry-After=30", secondary}}, 30 * time.Second, "opened"},
		"no retry-after":            {scripted{{429, "", secondary}}, time.Minute, "opened"},
		"primary limit":             {scripted{usedUp(5 * time.Minute)}, 5*time.Minute + time.Second, "opened"},
		"primary limit, far off":    {scripted{usedUp(time.Hour)}, 0, "rate limit is used up"},
		"no permission":             {scripted{{404, "", `{"message": "Not Found"}`}}, 0, "may write pull requests"},
		"validation":                {scripted{{422, "", `{"errors": [{"field": "base", "code": "invalid"}]}`}}, 0, "base invalid"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p, start := proposalOn(t, gitHub, &c.replies), time.Now()
				url, err := p.submit(t.Context())
				if got := fmt.Sprint(url, err); !strings.Contains(got, c.want) || time.Since(start) != c.waits {
					t.Errorf("%s after %s", got, time.Since(start))
				}
				if _, _ = p.submit(t.Context()); time.Since(start) != c.waits+time.Second {
					t.Errorf("the next write came after %s", time.Since(start))
				}
			})
		})
	}
}

func TestPullRequestTextIsShortAndInert(t *testing.T) {
	var o Outcome
	for i := range 5000 {
		o.Changed = append(o.Changed, fmt.Sprintf("src/`@someone`\n# %d.scala", i))
		o.Left = append(o.Left, lint.Finding{Severity: lint.Error, Path: "a", Message: strings.Repeat("é", 100), Remedy: "Ask @someone."})
	}
	text := pullRequestText(o)
	if utf8.RuneCountInString(text) > 65536 || !strings.Contains(text, " more\n") || !strings.Contains(text, "## What was verified") {
		t.Errorf("%d characters", utf8.RuneCountInString(text))
	}
	if !strings.Contains(text, "- `` src/`@someone` # 0.scala ``\n") || !strings.Contains(text, " `Ask @someone.`\n") {
		t.Error(text[:200])
	}
}

func TestAnAddedLibraryHasNoOldVersion(t *testing.T) {
	if message := commitMessage(Report{Moved: []build.Change{{What: "a:b", To: "1.0"}}}); !strings.Contains(message, "- a:b: added 1.0\n") {
		t.Error(message)
	}
}

func TestATokenGoesOnlyToItsServer(t *testing.T) {
	serve := func(health string) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, health) }))
		t.Cleanup(server.Close)
		return server.URL + "/team/job.git"
	}
	const healthy = `{"checks": {"database:ping": []}}`
	first, second, other := serve(healthy), serve(healthy), serve("{}")
	t.Setenv("GITHUB_TOKEN", "hub")
	t.Setenv("GITEA_TOKEN", "tea")
	t.Setenv("GITLAB_TOKEN", "lab")
	for want, urls := range map[string][]string{
		"[hub  tea ]": {"https://github.com/team/a", "http://github.com/team/b", first, other},
		"[lab ]":      {"https://gitlab.com/data/team/a", "http://gitlab.com/data/team/b"},
		"[ ]":         {first, second},
	} {
		file := loadFleet(t, "[[repos]]\nurl = '"+strings.Join(urls, "'\n[[repos]]\nurl = '")+"'\n")
		var tokens []string
		for _, repo := range file.Repos {
			_, token := newHosts(t.Context(), file).of(&repo)
			tokens = append(tokens, token)
		}
		if fmt.Sprint(tokens) != want {
			t.Errorf("%q get %q", urls, tokens)
		}
	}
}

func TestADefaultTokenGoesToOneListedServerAndNeverInTheClear(t *testing.T) {
	for kind, variable := range map[string]string{gitHub: "GH_ENTERPRISE_TOKEN", gitLab: "GITLAB_TOKEN", gitea: "GITEA_TOKEN"} {
		t.Setenv(variable, "secret")
		table := func(name string) string { return fmt.Sprintf("[hosts.%q]\nkind = %q\n", name, kind) }
		for _, c := range []struct{ scheme, other, want string }{
			{"https", "", "secret"},
			{"https", table("b.invalid") + "token_env = 'OTHER'", "secret"},
			{"https", table("b.invalid"), ""},
			{"http", "", ""},
			{"https", "api = 'http://a.invalid/api/'", ""},
		} {
			file := loadFleet(t, "[[repos]]\nurl = '"+c.scheme+"://a.invalid/team/job'\n"+table("a.invalid")+c.other)
			if _, token := newHosts(t.Context(), file).of(&file.Repos[0]); token != c.want {
				t.Errorf("%s over %s beside %q gets %q", kind, c.scheme, c.other, token)
			}
		}
	}
}
