package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"sparklift/internal/config"
	"sparklift/internal/report"
	"sparklift/wrap/dual"
	"sparklift/wrap/dual/history"
)

func jobsCommand() *cli.Command {
	flags := func() []cli.Flag { return []cli.Flag{configFlag(), formatFlag()} }
	decide := func(name, usage string, override history.Override) *cli.Command {
		action := func(c *cli.Context) error { return decideJob(c, override) }
		return &cli.Command{Name: name, Usage: usage, ArgsUsage: "JOB", Flags: flags(), Action: action}
	}
	return &cli.Command{
		Name: "jobs", Usage: "list each job's state and streak, explain a run, or move a job", Flags: flags(), Action: listJobs,
		Subcommands: []*cli.Command{
			{Name: "show", Usage: "explain a run, or a job's latest", ArgsUsage: "JOB_OR_RUN", Flags: flags(), Action: showJob},
			{
				Name: "report", Usage: "explain a run, or sum up all jobs, as an HTML page", ArgsUsage: "[JOB_OR_RUN]", Action: reportJob,
				Flags: []cli.Flag{
					configFlag(),
					&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write the page to `FILE`", DefaultText: "stdout", TakesFile: true},
				},
			},
			decide("promote", "make mode auto run a job on the new Spark", history.Promoted),
			decide("rollback", "make mode auto keep a job on the old Spark", history.RolledBack),
			decide("resume", "let the streak decide again, after promote or rollback", history.NoOverride),
		},
	}
}

func listJobs(c *cli.Context) error {
	if c.Args().Present() {
		return unknownCommand(c)
	}
	cfg, err := installedConfig(c, "", 0)
	if err != nil {
		return err
	}
	dual.RemoveAbandoned(c.Context, cfg)
	jobs, err := history.Jobs(cfg)
	switch {
	case err != nil:
		return err
	case formatOf(c) == report.JSON:
		return report.WriteJSON(os.Stdout, map[string]any{"jobs": jobs})
	case len(jobs) == 0:
		logf("No runs yet. `sparklift dual`, and submit's modes shadow and auto, record them.")
		return nil
	}
	return history.WriteJobs(os.Stdout, jobs)
}

// jobOperand returns the configuration, and checks that the command names one job.
func jobOperand(c *cli.Context) (*config.Config, error) {
	if c.NArg() != 1 {
		return nil, usageError(c, errors.New("name one job; `sparklift jobs` lists them"), false)
	}
	cfg, err := installedConfig(c, c.Args().First(), config.Recording)
	if err == nil {
		dual.RemoveAbandoned(c.Context, cfg)
	}
	return cfg, err
}

func findRun(c *cli.Context) (*history.Job, *history.Record, error) {
	cfg, err := jobOperand(c)
	if err != nil {
		return nil, nil, err
	}
	job, run, err := history.Find(cfg, c.Args().First())
	if err == nil && run == nil {
		err = fmt.Errorf("%s has no run yet", job.Name)
	}
	return job, run, err
}

func showJob(c *cli.Context) error {
	job, run, err := findRun(c)
	if err != nil {
		return err
	}
	if formatOf(c) == report.JSON {
		return report.WriteJSON(os.Stdout, run)
	}
	err = run.WriteText(os.Stdout, wantsColor(os.Stdout))
	_, blankErr := fmt.Println()
	return cmp.Or(err, blankErr, job.WriteHistory(os.Stdout))
}

func writeEstatePage(c *cli.Context, page io.Writer) error {
	cfg, err := installedConfig(c, "", 0)
	if err != nil {
		return err
	}
	jobs, err := history.Jobs(cfg)
	if err != nil {
		return err
	}
	return history.WriteEstate(page, jobs, time.Now())
}

func writeRunPage(c *cli.Context, page io.Writer) error {
	job, run, err := findRun(c)
	if err != nil {
		return err
	}
	return job.WriteHTML(page, run)
}

func reportJob(c *cli.Context) error {
	write := writeEstatePage
	if c.Args().Present() {
		write = writeRunPage
	}
	if path := c.String("output"); path != "" {
		return savePage(path, 0o600, func(page io.Writer) error { return write(c, page) }) // it holds rows
	}
	return write(c, os.Stdout)
}

func decideJob(c *cli.Context, override history.Override) error {
	cfg, err := jobOperand(c)
	if err != nil {
		return err
	}
	job, err := history.Decide(cfg, c.Args().First(), override)
	if err != nil {
		return err
	}
	if job.Mode != config.ModeAuto {
		logf("sparklift: this takes effect in mode auto; the job's mode is %s", job.Mode)
	}
	if formatOf(c) == report.JSON {
		return report.WriteJSON(os.Stdout, job)
	}
	return history.WriteJobs(os.Stdout, []*history.Job{job})
}
