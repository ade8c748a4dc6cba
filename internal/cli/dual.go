package cli

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/urfave/cli/v2"

	"sparklift/internal/config"
	"sparklift/internal/report"
	"sparklift/wrap"
	"sparklift/wrap/dual"
)

func dualCommand() *cli.Command {
	return &cli.Command{
		Name: "dual", Usage: "run a job on both Sparks, both isolated, and compare", ArgsUsage: "-- SPARK-SUBMIT-ARGS...",
		Description: "Nothing is published. The exit status is 0 for same, 1 for different and 2 for inconclusive.",
		Flags: []cli.Flag{
			configFlag(), formatFlag(),
			&cli.DurationFlag{Name: "timeout", Usage: "end each run after `DURATION`", DefaultText: "1h"},
			switchFlag("parallel", "run both sides at once"),
			switchFlag("cure", "if the job differs, find fixes and settings that make it the same, and prove them by a run"),
			switchFlag("least-compat", "find the compatibility settings that the job's results need"),
			&cli.IntFlag{Name: "max-runs", Value: dual.DefaultMaxRuns, Usage: "give --cure and --least-compat at most `N` extra runs each"},
			switchFlag("keep", "keep what both sides staged, for a later run's --after"),
			&cli.StringFlag{Name: "after", Usage: "let each side read what it staged in the kept `RUN`, or in a job's latest"},
			&cli.StringSliceFlag{Name: "ignore-columns", Usage: "leave `COLUMNS` out of the comparison"},
			&cli.StringSliceFlag{Name: "unordered", Usage: "compare the arrays in `COLUMNS` in any order"},
			&cli.StringSliceFlag{Name: "key", Usage: "pair differing rows up by `COLUMNS`"},
			&cli.Float64Flag{Name: "rel-tolerance", Usage: "let floating-point values differ by this `SHARE`", DefaultText: "as for compare"},
			&cli.Float64Flag{Name: "abs-tolerance", Usage: "let floating-point values differ by this `AMOUNT`"},
			&cli.Float64Flag{Name: "row-tolerance", Usage: "let this `SHARE` of the rows differ"},
		},
		Action: runDual,
	}
}

func runDual(c *cli.Context) error {
	if c.NArg() == 0 {
		return usageError(c, errors.New("give spark-submit's arguments after --"), false)
	}
	if c.IsSet("timeout") && c.Duration("timeout") <= 0 {
		return usageError(c, errors.New("--timeout must be above 0"), false)
	}
	if c.IsSet("after") && c.String("after") == "" {
		return usageError(c, errors.New("--after needs the id of a run"), false)
	}
	if c.Int("max-runs") < 1 {
		return usageError(c, errors.New("--max-runs must be above 0"), false)
	}
	if c.IsSet("max-runs") && !c.Bool("cure") && !c.Bool("least-compat") {
		return usageError(c, errors.New("--max-runs needs --cure or --least-compat"), false)
	}
	args := dual.SubmitArgs(c.Args().Slice())
	cfg, err := installedConfig(c, wrap.Parse(args).JobName(), config.RunningOld|config.RunningNew|config.Comparing)
	if err != nil {
		return err
	}
	var progress stepProgress
	record, err := dual.Both(c.Context, cfg, args, dual.Options{
		Adjust:   func(settings *config.Dual) { applyDualFlags(c, settings) },
		Keep:     c.Bool("keep"),
		After:    c.String("after"),
		Progress: progress.start,

		Cure: c.Bool("cure"), LeastCompat: c.Bool("least-compat"), MaxRuns: c.Int("max-runs"),
	})
	progress.finish()
	if record == nil {
		return err
	} else if err != nil {
		logf("sparklift: %v", err) // the verdict stands without its record
	}
	if formatOf(c) == report.JSON {
		err = report.WriteJSON(os.Stdout, record)
	} else {
		err = record.WriteText(os.Stdout, wantsColor(os.Stdout))
	}
	return cmp.Or(err, verdictStatus(record.Verdict))
}

// runShadow ends with production's exit status.
func runShadow(cfg *config.Config, args []string, mode config.Mode) error {
	status, err := dual.Shadow(context.Background(), cfg, args, mode)
	if err == nil && status != 0 {
		return exitStatus(status)
	}
	return err
}

func applyDualFlags(c *cli.Context, settings *config.Dual) {
	settings.Timeout.Duration = cmp.Or(c.Duration("timeout"), settings.Timeout.Duration)
	settings.IgnoreColumns = append(columnsOf(c, "ignore-columns"), settings.IgnoreColumns...)
	settings.Unordered = append(columnsOf(c, "unordered"), settings.Unordered...)
	if c.IsSet("key") {
		settings.Key = columnsOf(c, "key")
	}
	if c.IsSet("parallel") {
		settings.Parallel = new(c.Bool("parallel"))
	}
	for name, tolerance := range map[string]**float64{
		"rel-tolerance": &settings.RelTolerance, "abs-tolerance": &settings.AbsTolerance, "row-tolerance": &settings.RowTolerance,
	} {
		if c.IsSet(name) {
			*tolerance = new(c.Float64(name))
		}
	}
}
