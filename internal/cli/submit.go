package cli

import (
	"github.com/urfave/cli/v2"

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
	return wrap.Submit(cfg, args)
}
