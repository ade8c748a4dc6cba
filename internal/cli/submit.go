package cli

import (
	"context"

	"github.com/urfave/cli/v2"

	"sparklift/internal/config"
	"sparklift/wrap"
)

// submitCommand only documents the command; run takes it before any flag is parsed.
func submitCommand() *cli.Command {
	return &cli.Command{Name: "submit", Usage: "stand in for spark-submit", ArgsUsage: "ARGS..."}
}

func runSubmit(configPath string, args []string) error {
	cfg, err := installedConfig(configPath)
	if err != nil {
		return err
	}
	job, err := wrap.JobFor(cfg, wrap.Parse(args).JobName())
	if err != nil {
		return err
	}
	if job.Mode == config.ModeShadow || job.Mode == config.ModeAuto {
		return runShadow(cfg, args, job.Mode)
	}
	side := wrap.Old
	if job.Mode == config.ModeNew {
		side = wrap.New
	}
	return wrap.Submit(context.Background(), cfg, side, args)
}
