package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"sparklift/internal/config"
	"sparklift/internal/report"
	"sparklift/internal/spark"
	"sparklift/wrap"
)

const configVariable = "SPARKLIFT_CONFIG"

func configFlag() cli.Flag {
	return &cli.StringFlag{Name: "config", Usage: "read `FILE` as the configuration", EnvVars: []string{configVariable}, TakesFile: true}
}

func diffFlag() cli.Flag {
	return switchFlag("diff", "print the changes and write nothing")
}

func switchFlag(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

// repeated collects a flag's values whole, where urfave/cli would split them at commas.
type repeated []string

func (r *repeated) Set(value string) error { *r = append(*r, value); return nil }
func (r *repeated) String() string         { return strings.Join(*r, " ") }

func valuesOf(c *cli.Context, flag string) []string { return *c.Generic(flag).(*repeated) }

func columnsOf(c *cli.Context, flag string) (names []string) {
	for _, name := range c.StringSlice(flag) {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func versionFlags() []cli.Flag { return versionFlagsWith("the build's, else 2.4", "3.5") }

// versionFlagsWith takes what the help says of the defaults.
func versionFlagsWith(from, to string) []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "from", Usage: "the Spark `VERSION` in use", DefaultText: from},
		&cli.StringFlag{Name: "to", Usage: "the Spark `VERSION` to move to, or a platform's release such as emr-7.5.0", DefaultText: to},
	}
}

// formatFlag accepts text, json and the given further formats.
func formatFlag(further ...report.Format) cli.Flag {
	names := []string{string(report.Text), string(report.JSON)}
	for _, format := range further {
		names = append(names, string(format))
	}
	return &cli.StringFlag{
		Name: "format", Value: names[0], Usage: "print results as `FORMAT`: " + strings.Join(names, ", "),
		Action: func(_ *cli.Context, name string) error {
			if !slices.Contains(names, strings.ToLower(name)) {
				return fmt.Errorf("%q is not a format here; use %s", name, strings.Join(names, ", "))
			}
			return nil
		},
	}
}

func formatOf(c *cli.Context) report.Format {
	return report.Format(strings.ToLower(c.String("format")))
}

// findingFlags are those of every command that reports findings.
func findingFlags(further ...report.Format) []cli.Flag {
	formats := append([]report.Format{report.Concise, report.SARIF, report.GitHub, report.GitLab}, further...)
	return append(versionFlags(), configFlag(), formatFlag(formats...), switchFlag("notes", "list notes too"))
}

// installedConfigPath finds the configuration of the commands that start Spark.
func installedConfigPath(named string) string {
	return cmp.Or(named, os.Getenv(configVariable), config.Installed())
}

// installedConfig fails on the mistakes in what the command uses, for its job if it has one, and warns of the others.
func installedConfig(c *cli.Context, job string, uses config.Use) (*config.Config, error) {
	cfg, err := config.LoadAround(installedConfigPath(c.String("config")))
	if err != nil {
		return nil, err
	}
	warnings, err := cfg.Review(job, uses)
	wrap.PrintWarnings(warnings)
	return cfg, err
}

// requestedMigration reads flags over the configuration. From stays zero if neither names it.
func requestedMigration(c *cli.Context, cfg *config.Config) (m spark.Migration, err error) {
	m = spark.Migration{From: cfg.From.Version, To: cmp.Or(cfg.To.Version, spark.DefaultMigration().To), Platform: cfg.To.Platform}
	if m, err = withVersionFlags(c, m); err != nil {
		return m, err
	}
	return m, m.Validate()
}

// withVersionFlags returns m with the versions that --from and --to name.
func withVersionFlags(c *cli.Context, m spark.Migration) (_ spark.Migration, err error) {
	for name, version := range map[string]*spark.Version{"from": &m.From, "to": &m.To} {
		if c.IsSet(name) {
			var release spark.PlatformRelease
			if *version, release, err = spark.ParseVersionOrLabel(c.String(name)); err != nil {
				return m, fmt.Errorf("--%s: %w", name, err)
			}
			if name == "to" {
				m.Platform = release
			}
		}
	}
	return m, nil
}

// oneDir returns the command's only operand, which must be a folder, or the working folder.
func oneDir(c *cli.Context) (string, error) {
	if c.NArg() > 1 {
		return "", usageError(c, fmt.Errorf("expected one folder, not %d", c.NArg()), false)
	}
	dir := cmp.Or(c.Args().First(), ".")
	info, err := os.Stat(dir)
	if err == nil && !info.IsDir() {
		err = fmt.Errorf("%s is a file; name the project's folder", dir)
	}
	return dir, err
}
