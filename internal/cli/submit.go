package cli

import (
	"context"
	"os"

	"github.com/urfave/cli/v2"

	"sparklift/internal/config"
	"sparklift/wrap"
)

// submitCommand only documents the command; run takes it before any flag is parsed.
func submitCommand() *cli.Command {
	return &cli.Command{
		Name: "submit", Usage: "stand in for spark-submit", UsageText: "sparklift [--config FILE] submit SPARK-SUBMIT-ARGS...",
		Description: `The job's mode, which the configuration gives, says where it runs:
  old     on the old Spark; this is the default
  shadow  on the old Spark, and an isolated run on the new Spark is compared with it
  auto    as in shadow until the results agree, and then on the new Spark
  new     on the new Spark

SPARKLIFT_MODE overrides the mode. SPARKLIFT_DRY_RUN=1 explains the command, and starts no job.
All options are spark-submit's. Once a Spark is configured, its own help follows this.`,
	}
}

// showSubmitHelp goes on to Spark's help, which spark-submit prints to stderr.
func showSubmitHelp(configPath, flag string) error {
	app, ownHelp := newApp(), []string{"sparklift", "submit", flag}
	if installedConfigPath(configPath) == "" {
		return app.Run(ownHelp)
	}
	app.Writer = os.Stderr
	if err := app.Run(ownHelp); err != nil {
		return err
	}
	return runSubmit(configPath, []string{flag})
}

func runSubmit(configPath string, args []string) error {
	cfg, err := config.LoadAround(installedConfigPath(configPath))
	if err != nil {
		return err
	}
	mode, warnings, err := wrap.ModeFor(cfg, wrap.Parse(args).JobName())
	wrap.PrintWarnings(warnings)
	if err != nil {
		return err
	}
	if mode == config.ModeShadow || mode == config.ModeAuto {
		return runShadow(cfg, args, mode)
	}
	side := wrap.Old
	if mode == config.ModeNew {
		side = wrap.New
	}
	return wrap.Submit(context.Background(), cfg, side, args)
}
