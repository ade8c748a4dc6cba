package wrap

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sparklift/internal/config"
	"sparklift/internal/redact"
	"sparklift/internal/spark"
	"sparklift/jarmap"
	"sparklift/jarmap/link"
)

// NewMapper returns the mapper for a target outside any job. It uses the new installation if that is the target.
func NewMapper(ctx context.Context, cfg *config.Config, to spark.Version) (*jarmap.Mapper, error) {
	m := MigrationOf(cfg)
	if cfg.Spark.New.Home != "" && (to.IsZero() || to.Compare(m.To) == 0) {
		c, err := PrepareOwn(cfg, New, nil)
		if err != nil {
			return nil, err
		}
		return c.mapper(ctx, cfg, m)
	}
	m.To = cmp.Or(to, m.To)
	if err := m.Validate(); err != nil {
		return nil, err
	}
	store := CacheIn(cfg.ForJob("").StateDir)
	return &jarmap.Mapper{
		From: m.From, Config: cfg, Target: &link.Target{Spark: m.To, Scala: usualScala(m.To), Cache: store},
		Remote: &jarmap.Remote{Cache: store}, Repositories: localRepositories(""),
	}, nil
}

func usualScala(v spark.Version) string {
	if release, known := spark.ReleaseOf(v); known {
		return release.ScalaBinary()
	}
	return spark.NewestRelease().ScalaBinary()
}

func (c *Command) mapper(ctx context.Context, cfg *config.Config, m spark.Migration) (*jarmap.Mapper, error) {
	store := CacheIn(c.Job.StateDir)
	release, _ := c.Installation.Release() // MigrationOf has fallen back on the configuration
	target := &link.Target{Spark: m.To, Scala: cmp.Or(release.Scala, usualScala(m.To)), Java: c.Installation.JavaRelease(), Cache: store}
	var err error
	if target.Index, err = link.OpenIndex(ctx, c.Installation.Home, store); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if cfg.Spark.Old.Home != "" {
		target.Old, _ = link.OpenIndex(ctx, cfg.Spark.Old.Home, store) // it may be gone by now
	}
	scope := fmt.Sprint(c.Installation.Home, c.Env["HADOOP_CONF_DIR"], c.Env["YARN_CONF_DIR"], c.hadoopSettings())
	return &jarmap.Mapper{
		From: m.From, Config: cfg, Target: target, Remote: &jarmap.Remote{Hadoop: c.hadoop, Scope: scope, Cache: store},
		Repositories: append(localRepositories(c.Get("spark.jars.ivy")), c.List("spark.jars.repositories")...),
	}, nil
}

// localRepositories returns the folders in which Spark looks for a package before it asks a server.
func localRepositories(ivy string) []string {
	home, _ := os.UserHomeDir() // without one, nothing is found there
	return []string{filepath.Join(home, ".m2", "repository"), cmp.Or(ivy, filepath.Join(home, ".ivy2"))}
}

type hadoopProperty struct {
	Name  string `xml:"name"`
	Value string `xml:"value"`
}

func (c *Command) hadoopSettings() (properties []hadoopProperty) {
	for _, key := range c.Keys() {
		if name, isHadoops := strings.CutPrefix(key, "spark.hadoop."); isHadoops {
			properties = append(properties, hadoopProperty{name, c.Get(key)})
		}
	}
	return properties
}

// hadoop runs `hadoop fs` from the installation's own jars, with its environment and the job's Hadoop settings.
func (c *Command) hadoop(ctx context.Context, args ...string) (stdout, stderr string, err error) {
	const timeout = 5 * time.Minute
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer from Hadoop's client in %s", timeout))
	defer cancel()
	options, err := hadoopOptions(c.hadoopSettings())
	if err != nil {
		return "", "", err
	}
	cmd := exec.CommandContext(ctx, c.Installation.Bin("spark-class"), slices.Concat([]string{"org.apache.hadoop.fs.FsShell"}, options, args)...)
	var out, log strings.Builder
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = c.Env.List(), &out, &log, time.Second
	if err = cmd.Run(); ctx.Err() != nil {
		return "", "", context.Cause(ctx)
	}
	return out.String(), log.String(), err
}

// hadoopOptions keeps secrets off the command line, where any user of the machine could read them.
func hadoopOptions(properties []hadoopProperty) (options []string, err error) {
	secrets := struct {
		XMLName  xml.Name         `xml:"configuration"`
		Property []hadoopProperty `xml:"property"`
	}{}
	for _, p := range properties {
		if redact.Setting(p.Name, p.Value) == p.Value {
			options = append(options, "-D", p.Name+"="+p.Value)
		} else {
			secrets.Property = append(secrets.Property, p)
		}
	}
	if len(secrets.Property) == 0 || !canHandOverUnnamed {
		return options, nil
	}
	text, err := xml.Marshal(secrets)
	if err != nil {
		return nil, err
	}
	path, err := handOverUnnamed(string(text))
	return append(options, "-conf", path), err
}
