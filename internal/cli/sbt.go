package cli

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"sparklift/build"
	"sparklift/internal/process"
)

// sbtCommand only documents the command; run takes it before any flag is parsed.
func sbtCommand() *cli.Command {
	return &cli.Command{
		Name: "sbt", Usage: "run sbt with the migration plugins loaded, editing nothing", UsageText: "sparklift sbt SBT-ARGS...",
	}
}

// runSbt stays as sbt's parent, to remove the temporary files afterwards.
func runSbt(args []string) error {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer process.HoldSignals()()
	temp, err := os.MkdirTemp("", "sparklift-sbt-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(temp) }()
	cmd, notice, err := build.SbtCommand(".", temp, args)
	if err != nil {
		return err
	}
	if notice != "" {
		logf("sparklift: %s", notice)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		for received := range signals {
			// A terminal sends its keys' signals to sbt as well, and a second Ctrl-C would end sbt's shell.
			if !isTerminal(os.Stdin) || received == syscall.SIGTERM || received == syscall.SIGHUP {
				_ = cmd.Process.Signal(received) // it may have ended
			}
		}
	}()
	err = cmd.Wait()
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		return exitStatus(process.ExitStatus(exit.ProcessState))
	}
	return err
}
