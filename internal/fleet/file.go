// Package fleet upgrades many repositories, and is made to run again every day.
package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"net/mail"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/transport"

	"sparklift/internal/config"
	"sparklift/internal/spark"
)

// File is a fleet file. The settings at its top are the defaults of its repositories.
type File struct {
	Settings
	// Author makes the commits, as in "Name <address>".
	Author  string          `toml:"author"`
	WorkDir string          `toml:"work_dir"`
	Hosts   map[string]Host `toml:"hosts"`
	Repos   []Repo          `toml:"repos"`

	author *mail.Address
}

// Settings say how one repository is upgraded.
type Settings struct {
	Base    string          `toml:"base"`
	Branch  string          `toml:"branch"`
	From    config.Version  `toml:"from"`
	To      config.Version  `toml:"to"`
	Verify  *string         `toml:"verify"`
	Timeout config.Duration `toml:"timeout"`
}

// Repo is one entry of the list, with the defaults filled in.
type Repo struct {
	URL string `toml:"url"`
	Settings

	endpoint *transport.Endpoint
}

// Load reads a fleet file. Relative paths in it start from its folder.
func Load(path string) (*File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the fleet file: %w", err)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	f := &File{}
	if err := f.decode(string(data), absolute); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

func (f *File) decode(text, path string) error {
	meta, err := toml.Decode(text, f)
	if err != nil {
		return config.DescribeTOML(err)
	}
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		return fmt.Errorf("unknown key %s; docs/fleet.md lists the keys", unknown[0])
	}
	if len(f.Repos) == 0 {
		return errors.New("it lists no repository; add a [[repos]] table with a url")
	}
	if f.author, err = mail.ParseAddress(cmp.Or(f.Author, "sparklift <sparklift@localhost>")); err != nil {
		return fmt.Errorf(`author: write it like "Name <name@example.com>": %w`, err)
	}
	for name, host := range f.Hosts {
		if err := host.validate(); err != nil {
			return fmt.Errorf("[hosts.%q]: %w", name, err)
		}
	}
	dir, name := filepath.Split(path)
	f.WorkDir = config.PathFrom(dir, cmp.Or(f.WorkDir, filepath.Join(".sparklift-fleet", strings.TrimSuffix(name, filepath.Ext(name)))))
	seen := map[string]int{}
	for i := range f.Repos {
		r := &f.Repos[i]
		if err := r.complete(f.Settings, dir); err != nil {
			return fmt.Errorf("repository %d: %w", i+1, err)
		}
		if first := seen[r.identity()]; first > 0 {
			return fmt.Errorf("repositories %d and %d are both %s; remove one, or give it another branch", first, i+1, r.Name())
		}
		seen[r.identity()] = i + 1
	}
	return nil
}

func (r *Repo) complete(defaults Settings, dir string) (err error) {
	r.Settings = Settings{
		Base:    cmp.Or(strings.TrimSpace(r.Base), strings.TrimSpace(defaults.Base)),
		Branch:  cmp.Or(r.Branch, defaults.Branch, "sparklift/upgrade"),
		From:    cmp.Or(r.From, defaults.From),
		To:      cmp.Or(r.To, defaults.To),
		Verify:  cmp.Or(r.Verify, defaults.Verify, new(string)),
		Timeout: cmp.Or(r.Timeout, defaults.Timeout, config.Duration{Duration: time.Hour}),
	}
	if r.URL = strings.TrimSpace(r.URL); r.URL == "" {
		return errors.New("it has no url")
	}
	// The messages leave the URL out, since it may hold a password.
	if r.endpoint, err = transport.NewEndpoint(r.URL); err != nil {
		return errors.New("its url is neither a git URL nor a path")
	}
	if r.endpoint.Password != "" || r.isHTTP() && r.endpoint.User != "" {
		return errors.New("its url holds a user or a password; take that out, and put the token in the environment as docs/fleet.md says")
	}
	if r.endpoint.Protocol == "file" && !strings.HasPrefix(r.URL, "file://") {
		r.URL = config.PathFrom(dir, r.URL)
		r.endpoint.Path = r.URL
	}
	if plumbing.NewBranchReferenceName(r.Branch).Validate() != nil {
		return fmt.Errorf("%q cannot be the name of a branch", r.Branch)
	}
	if r.To.IsZero() {
		return nil
	}
	return spark.Migration{From: r.From.Version, To: r.To.Version}.Validate()
}

func (r *Repo) isHTTP() bool { return r.endpoint.Protocol == "http" || r.endpoint.Protocol == "https" }

// path returns the repository's place on its host.
func (r *Repo) path() string { return strings.TrimSuffix(strings.Trim(r.endpoint.Path, "/"), ".git") }

// Name returns owner/name, or the folder's name for a local repository.
func (r *Repo) Name() string {
	parts := strings.Split(strings.TrimSuffix(r.path(), "/"), "/")
	if r.endpoint.Protocol == "file" {
		return parts[len(parts)-1]
	}
	return strings.Join(parts[max(0, len(parts)-2):], "/")
}

// identity is shared by entries that would write to the same branch.
func (r *Repo) identity() string { return r.hostName() + "/" + r.path() + " " + r.Branch }
