package cli

import (
	"cmp"
	"errors"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"sparklift/internal/fleet"
	"sparklift/internal/report"
)

func fleetCommand() *cli.Command {
	return &cli.Command{
		Name: "fleet", Usage: "upgrade many repositories", ArgsUsage: "FILE",
		Flags: []cli.Flag{
			switchFlag("push", "push each repository's branch"),
			switchFlag("pull-request", "push, and open or update a pull request"),
			diffFlag(), unsafeFlag(),
			switchFlag("again", "redo the repositories that have not changed, too"),
			&cli.IntFlag{Name: "jobs", Value: 4, Usage: "work on `N` repositories at once"},
			formatFlag(report.HTML),
			&cli.StringFlag{Name: "html", Usage: "also write the summary as a page to `FILE`", TakesFile: true},
		},
		Action: runFleet,
	}
}

func runFleet(c *cli.Context) error {
	options := fleet.Options{
		Push: c.Bool("push"), PullRequest: c.Bool("pull-request"), Diff: c.Bool("diff"), Unsafe: c.Bool("unsafe"),
		Again: c.Bool("again"), Jobs: c.Int("jobs"), Version: c.App.Version,
	}
	switch {
	case c.NArg() != 1:
		return usageError(c, errors.New("expected one fleet file"), false)
	case options.Jobs < 1:
		return usageError(c, errors.New("--jobs must be at least 1"), false)
	}
	file, err := fleet.Load(c.Args().First())
	if err != nil {
		return err
	}
	var finish func()
	options.Done, finish = fleetProgress(len(file.Repos))
	summary, err := fleet.Run(c.Context, file, options)
	if finish(); err != nil {
		return err
	}
	if err := printFleet(c, summary); err != nil {
		return err
	}
	switch {
	case summary.States[fleet.Failed] > 0:
		return exitFailure
	case slices.ContainsFunc(summary.Present(), fleet.State.NeedsPerson):
		return exitFindings
	}
	return nil
}

func printFleet(c *cli.Context, summary *fleet.Summary) (err error) {
	switch {
	case formatOf(c) == report.JSON:
		err = report.WriteJSON(os.Stdout, summary)
	case formatOf(c) == report.HTML:
		err = summary.WriteHTML(os.Stdout)
	case c.Bool("diff"):
		for _, o := range summary.Repos {
			err = cmp.Or(err, printDiff(o.Diff))
		}
		err = cmp.Or(err, summary.WriteText(os.Stderr))
	default:
		err = summary.WriteText(os.Stdout)
	}
	if err != nil || !c.IsSet("html") {
		return err
	}
	return savePage(c.String("html"), 0o666, summary.WriteHTML)
}
