package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/urfave/cli/v2"

	"sparklift/internal/config"
	"sparklift/internal/dfs"
	"sparklift/internal/edit"
	"sparklift/internal/report"
	"sparklift/wrap/compare"
)

func compareCommand() *cli.Command {
	const spark = "For the Spark engine:"
	return &cli.Command{
		Name: "compare", Usage: "compare two outputs", ArgsUsage: "OLD NEW",
		Description: "Each side is a file, a folder, a URL such as hdfs:///out, or table:NAME.\n" +
			"Add @SNAPSHOT to an Iceberg table, or @VERSION to a Delta table.",
		Flags: []cli.Flag{
			&cli.Float64Flag{
				Name: "rel-tolerance", Usage: "let floating-point values differ by this `SHARE`", DefaultText: "1e-9 for doubles, 1e-6 for floats",
			},
			&cli.Float64Flag{Name: "abs-tolerance", Usage: "let floating-point values differ by this `AMOUNT`"},
			&cli.Float64Flag{Name: "row-tolerance", Usage: "let this `SHARE` of the rows differ"},
			&cli.StringSliceFlag{Name: "ignore-columns", Usage: "leave out these `COLUMNS`, or fields such as audit.loaded_at"},
			&cli.StringSliceFlag{Name: "unordered", Usage: "compare the arrays in these `COLUMNS` in any order"},
			&cli.StringSliceFlag{Name: "key", Usage: "pair differing rows up by these `COLUMNS`", DefaultText: "a key found in the data"},
			&cli.IntFlag{Name: "examples", Value: compare.DefaultExamples, Usage: "show `N` examples of each difference; 0 shows no data"},
			&cli.StringFlag{
				Name: "input-format", Usage: "read both sides as `FORMAT`, such as csv, json, text, parquet or orc",
				DefaultText: "told from the files",
			},
			&cli.GenericFlag{
				Name: "option", Value: new(repeated),
				Usage: "read with Spark's option `NAME=VALUE`, such as header=true; old.NAME or new.NAME is for one side",
			},
			&cli.StringFlag{Name: "engine", Value: string(compare.Auto), Usage: "read with `ENGINE`: auto, builtin or spark"},
			&cli.StringFlag{Name: "html", Usage: "also write the report to `FILE` as a page", TakesFile: true},
			formatFlag(), configFlag(),
			&cli.IntFlag{
				Name: "max-partitions", Category: spark, Value: compare.DefaultMaxPartitions, Usage: "read no table with more than `N` partitions",
			},
			&cli.StringFlag{Name: "master", Category: spark, Usage: "run on `MASTER`", DefaultText: "Spark's own, or this machine for local files"},
			&cli.StringFlag{Name: "jars", Category: spark, Usage: "add these `JARS`, such as a table format's"},
			&cli.StringFlag{Name: "packages", Category: spark, Usage: "add these Maven `COORDINATES`"},
			&cli.GenericFlag{Name: "conf", Category: spark, Value: new(repeated), Usage: "set Spark's `KEY=VALUE`"},
			&cli.StringFlag{Name: "spark-log", Category: spark, Usage: "keep Spark's output in `FILE`", TakesFile: true},
		},
		Action: runCompare,
	}
}

func runCompare(c *cli.Context) error {
	pair, err := pairOf(c)
	if err != nil {
		return err
	}
	options, err := compareOptions(c)
	if err != nil {
		return err
	}
	page, err := pendingPage(c.String("html"), pair)
	if err != nil {
		return err
	} else if page != nil {
		defer func() { _ = page.Cleanup() }()
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(400 << 20) // or garbage could double what is held
	}
	result, err := compare.Run(c.Context, []compare.Pair{pair}, options)
	if err != nil {
		return err
	}
	if formatOf(c) == report.JSON {
		err = report.WriteJSON(os.Stdout, result)
	} else {
		err = result.WriteText(os.Stdout, wantsColor(os.Stdout))
	}
	if page != nil && err == nil {
		if err = result.WriteHTML(page); err == nil {
			err = page.CloseAtomicallyReplace()
		}
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", c.String("html"), err)
		}
	}
	return cmp.Or(err, verdictStatus(result.Verdict))
}

func verdictStatus(verdict compare.Verdict) error {
	switch verdict {
	case compare.Same:
		return nil
	case compare.Different:
		return exitFindings
	}
	return exitFailure
}

func pairOf(c *cli.Context) (pair compare.Pair, err error) {
	if c.NArg() != 2 {
		return pair, usageError(c, fmt.Errorf("expected the old and the new output, not %s", report.Plural(c.NArg(), "argument")), false)
	}
	pair = compare.Pair{Old: compare.ParseSource(c.Args().Get(0)), New: compare.ParseSource(c.Args().Get(1)), Key: columnsOf(c, "key")}
	for prefix, source := range map[string]*compare.Source{"old.": &pair.Old, "new.": &pair.New} {
		source.Format, source.Options = c.String("input-format"), map[string]string{}
		for _, option := range valuesOf(c, "option") {
			name, value, found := strings.Cut(strings.TrimPrefix(option, prefix), "=")
			if !found {
				return pair, fmt.Errorf("--option takes NAME=VALUE, and %q has no value", name)
			}
			if !strings.HasPrefix(name, "old.") && !strings.HasPrefix(name, "new.") {
				source.Options[name] = value
			}
		}
	}
	return pair, nil
}

func compareOptions(c *cli.Context) (options compare.Options, err error) {
	options = compare.Options{
		AbsTolerance: c.Float64("abs-tolerance"), RowTolerance: c.Float64("row-tolerance"), IgnoreColumns: columnsOf(c, "ignore-columns"),
		Examples: cmp.Or(c.Int("examples"), -1), MaxPartitions: c.Int("max-partitions"),
		Engine: compare.Engine(strings.ToLower(c.String("engine"))),
		Spark:  compare.SparkOptions{Log: c.String("spark-log"), Started: func() { logf("sparklift: starting Spark to compare") }},
	}
	options.Unordered = columnsOf(c, "unordered")
	if options.MaxPartitions < 1 {
		return options, errors.New("--max-partitions must be at least 1")
	}
	if c.IsSet("rel-tolerance") {
		options.RelTolerance = new(c.Float64("rel-tolerance"))
	}
	for _, name := range []string{"master", "jars", "packages"} {
		if c.IsSet(name) {
			options.Spark.Args = append(options.Spark.Args, "--"+name, c.String(name))
		}
	}
	for _, setting := range valuesOf(c, "conf") {
		options.Spark.Args = append(options.Spark.Args, "--conf", setting)
	}
	options.Spark.Config, err = installedConfig(c, "", config.RunningNew)
	return options, err
}

// pendingPage makes sure, before the work, that the page can be written and would not change an output.
func pendingPage(path string, pair compare.Pair) (*renameio.PendingFile, error) {
	if path == "" {
		return nil, nil
	}
	real := edit.RealPath(path)
	for _, source := range []compare.Source{pair.Old, pair.New} {
		if output, isLocal := dfs.LocalPath(source.Path); output != "" && isLocal && edit.Within(output, real) {
			return nil, fmt.Errorf("--html %s would change the output %s; name a file elsewhere", path, source.Path)
		}
	}
	if info, err := os.Stat(real); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("--html %s is not a file", path)
	}
	page, err := renameio.NewPendingFile(real, renameio.WithTempDir(filepath.Dir(real)),
		renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	return page, nil
}
