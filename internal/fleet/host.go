package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"sparklift/internal/redact"
)

// Host says how to reach a server. github.com, gitlab.com and a single Gitea need no such table.
type Host struct {
	// Kind is one of kindsOfHost.
	Kind     string `toml:"kind"`
	API      string `toml:"api"`
	TokenEnv string `toml:"token_env"`
}

const (
	gitHub = "github"
	gitLab = "gitlab"
	gitea  = "gitea"

	kindsOfHost = `"github", "gitlab" or "gitea"`
)

func (h Host) validate() error {
	if !slices.Contains([]string{"", gitHub, gitLab, gitea}, strings.ToLower(h.Kind)) {
		return fmt.Errorf("kind is %q; it can be %s", h.Kind, kindsOfHost)
	}
	return nil
}

// hostName returns the key of the repository's [hosts] table. An SSH port says nothing of the web server.
func (r *Repo) hostName() string {
	name := strings.ToLower(r.endpoint.Host)
	if r.isHTTP() && r.endpoint.Port != 0 {
		return fmt.Sprintf("%s:%d", name, r.endpoint.Port)
	}
	return name
}

// origin returns the web address of the repository's host.
func (r *Repo) origin() string {
	if r.endpoint.Protocol == "http" {
		return "http://" + r.hostName()
	}
	return "https://" + r.hostName()
}

// site returns the web address above owner/name, which may be a folder of the server.
func (r *Repo) site() string {
	return r.origin() + strings.TrimSuffix(path.Dir(path.Dir("/"+r.path())), "/")
}

// hosts gives each token to the one server that it is meant for.
type hosts struct {
	listed map[string]Host
	// onlyGitea is the host that GITEA_TOKEN is for, or "".
	onlyGitea func() string
	// onlyGitLab and onlyEnterprise are the same for GITLAB_TOKEN and GH_ENTERPRISE_TOKEN.
	onlyGitLab, onlyEnterprise string
}

func newHosts(ctx context.Context, f *File) *hosts {
	h := &hosts{listed: map[string]Host{"github.com": {Kind: gitHub, API: "https://api.github.com/"}, "gitlab.com": {Kind: gitLab}}}
	for name, host := range f.Hosts {
		known := h.listed[strings.ToLower(name)]
		h.listed[strings.ToLower(name)] = Host{cmp.Or(strings.ToLower(host.Kind), known.Kind), cmp.Or(host.API, known.API), host.TokenEnv}
	}
	h.onlyGitLab, h.onlyEnterprise = cmp.Or(only(h.ownServers(gitLab)), "gitlab.com"), only(h.ownServers(gitHub))
	h.onlyGitea = sync.OnceValue(func() string {
		found := h.ownServers(gitea)
		if len(found) > 0 {
			return only(found)
		}
		asked := map[string]bool{}
		for _, r := range f.Repos {
			name := r.hostName()
			if _, isListed := h.listed[name]; !isListed && !asked[name] && hidesTraffic(r.endpoint.Protocol, r.endpoint.Host) {
				if asked[name] = true; answersAsGitea(ctx, r.site()) {
					found = append(found, name)
				}
			}
		}
		return only(found)
	})
	return h
}

// ownServers returns the self-hosted servers of a kind that the file lists without a token of their own.
func (h *hosts) ownServers(kind string) (names []string) {
	for name, host := range h.listed {
		if host.Kind == kind && host.TokenEnv == "" && name != "github.com" && name != "gitlab.com" {
			names = append(names, name)
		}
	}
	return names
}

func only(names []string) string {
	if len(names) != 1 {
		return ""
	}
	return names[0]
}

func hidesTraffic(protocol, host string) bool {
	isLoopback := host == "localhost" || net.ParseIP(strings.Trim(host, "[]")).IsLoopback()
	return protocol == "https" || protocol == "ssh" || protocol == "http" && isLoopback
}

// hidesToken reports whether no one on the way could read a token, neither in a clone nor in a call of the host's API.
func (h Host) hidesToken(r *Repo) bool {
	api, err := url.Parse(cmp.Or(h.API, r.origin()))
	return err == nil && hidesTraffic(api.Scheme, api.Hostname()) && hidesTraffic(r.endpoint.Protocol, r.endpoint.Host)
}

// answersAsGitea asks the health check, which needs no token even where all else does.
func answersAsGitea(ctx context.Context, site string) bool {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, site+"/api/healthz", nil)
	if err != nil {
		return false
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	var health struct{ Checks map[string]any }
	return json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&health) == nil && health.Checks["database:ping"] != nil
}

// of returns what is known of the repository's server, and its token if there is one.
func (h *hosts) of(r *Repo) (host Host, token string) {
	host, isListed := h.listed[r.hostName()]
	if !isListed && r.endpoint.Protocol != "file" && os.Getenv("GITEA_TOKEN") != "" && h.onlyGitea() == r.hostName() {
		host = Host{Kind: gitea}
	}
	switch {
	case host.TokenEnv != "":
		token = os.Getenv(host.TokenEnv)
	case !host.hidesToken(r):
	case r.hostName() == "github.com":
		token = cmp.Or(os.Getenv("GITHUB_TOKEN"), os.Getenv("GH_TOKEN"))
	case r.hostName() == h.onlyEnterprise:
		token = os.Getenv("GH_ENTERPRISE_TOKEN")
	case host.Kind == gitLab && r.hostName() == h.onlyGitLab:
		token = os.Getenv("GITLAB_TOKEN")
	case host.Kind == gitea && r.hostName() == h.onlyGitea():
		token = os.Getenv("GITEA_TOKEN")
	}
	if host.API == "" && host.Kind == gitLab {
		host.API = r.origin() + "/api/v4/" // groups nest, so the path does not show a folder of the server
	} else if host.API == "" {
		host.API = r.site() + map[string]string{gitHub: "/api/v3/", gitea: "/api/v1/"}[host.Kind]
	}
	return host, strings.TrimSpace(token)
}

// tokenAdvice says where the repository's token is expected.
func (h *hosts) tokenAdvice(r *Repo) string {
	switch host := h.listed[r.hostName()]; {
	case host.TokenEnv != "":
		return "put a token for it in " + host.TokenEnv
	case !host.hidesToken(r):
		return fmt.Sprintf("use HTTPS, or give [hosts.%q] a token_env to send a token over plain HTTP", r.hostName())
	case r.hostName() == "github.com":
		return "put a token for it in GITHUB_TOKEN"
	case r.hostName() == h.onlyEnterprise:
		return "put a token for it in GH_ENTERPRISE_TOKEN"
	case r.hostName() == h.onlyGitLab:
		return "put a token for it in GITLAB_TOKEN"
	}
	return fmt.Sprintf("put a token in GITEA_TOKEN if it is the fleet's only Gitea, or give [hosts.%q] a kind and a token_env", r.hostName())
}

func (h *hosts) tokenVariables() []string {
	names := []string{"GITHUB_TOKEN", "GH_TOKEN", "GH_ENTERPRISE_TOKEN", "GITLAB_TOKEN", "GITEA_TOKEN"}
	for _, host := range h.listed {
		if host.TokenEnv != "" {
			names = append(names, host.TokenEnv)
		}
	}
	return names
}

// environment is this process's, without the tokens: a build runs its repository's code.
func (h *hosts) environment() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(h.tokenVariables(), name)
	})
}

// redact takes the tokens, and what looks like a secret, out of text that is shown or stored.
func (h *hosts) redact(text string) string {
	for _, name := range h.tokenVariables() {
		if token := strings.TrimSpace(os.Getenv(name)); token != "" {
			text = strings.ReplaceAll(text, token, redact.Mask)
		}
	}
	return redact.Text(text)
}
