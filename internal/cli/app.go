// Package cli turns arguments into calls, and results into output and an exit status.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/urfave/cli/v2"

	"sparklift/internal/process"
	"sparklift/internal/redact"
	"sparklift/internal/report"
	"sparklift/wrap"
)

// exitStatus ends a command that has already said what there is to say.
type exitStatus int

const (
	exitFindings exitStatus = 1
	exitFailure  exitStatus = 2
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// version is set by release builds.
var version string

// Main runs a command line and returns its exit status.
func Main(args []string) int {
	err := run(args)
	if status := exitStatus(0); err == nil || errors.As(err, &status) {
		return int(status)
	}
	for line := range strings.SplitSeq("sparklift: "+redact.Text(err.Error()), "\n") {
		logf("%s", line)
	}
	return int(exitFailure)
}

func run(args []string) error {
	standInConfig := func() string { return cmp.Or(os.Getenv(configVariable), wrap.StandInConfig(args[0])) }
	switch filepath.Base(args[0]) {
	case "spark-submit", "spark2-submit", "spark3-submit":
		return runSubmit(standInConfig(), args[1:])
	case "spark-sql":
		return runSubmit(standInConfig(), wrap.SparkSQL(args[1:]))
	}
	// These hand their arguments on untouched, which urfave/cli would not.
	configPath, rest := leadingConfig(args[1:])
	switch asksForHelp := len(rest) == 2 && isHelpFlag(rest[1]); {
	case len(rest) == 0:
	case rest[0] == "submit" && asksForHelp:
		return showSubmitHelp(configPath, rest[1])
	case rest[0] == "submit":
		return runSubmit(configPath, rest[1:])
	case rest[0] == "sbt" && !asksForHelp:
		return runSbt(rest[1:])
	}
	app := newApp()
	ordered, err := flagsFirst(app, args[1:])
	if err != nil {
		return err
	}
	ctx, stop := process.UntilSignal()
	defer stop()
	return app.RunContext(ctx, append([]string{"sparklift"}, ordered...))
}

func newApp() *cli.App {
	app := &cli.App{
		Name:           "sparklift",
		HelpName:       "sparklift",
		Usage:          "take Apache Spark jobs from 2.x to 3.x and on to 4.x",
		Version:        currentVersion(),
		Commands:       commandsByStep(),
		ExitErrHandler: func(*cli.Context, error) {}, // Main decides the status
		Action:         unknownCommand,
		OnUsageError:   usageError,
	}
	prepare(app.Commands, "")
	return app
}

func prepare(commands []*cli.Command, parent string) {
	for _, command := range commands {
		command.Description = withExample(command.Description, parent+command.Name)
		command.OnUsageError = usageError
		command.HideHelpCommand = true // "check help" checks a folder called help
		if command.Action == nil {
			command.Action = unknownCommand
		}
		prepare(command.Subcommands, parent+command.Name+" ")
	}
}

func usageError(c *cli.Context, err error, _ bool) error {
	if c.Command.Name == "dual" && strings.Contains(err.Error(), "not defined") {
		return fmt.Errorf("%w; spark-submit's own options go after --, as in `sparklift dual -- --master yarn job.py`", err)
	}
	return fmt.Errorf("%w; see `%s --help`", err, c.Command.HelpName)
}

func unknownCommand(c *cli.Context) error {
	if c.Args().Present() {
		return usageError(c, fmt.Errorf("there is no command %q", c.Args().First()), false)
	}
	show := cli.ShowSubcommandHelp
	if c.Command.Name == c.App.Name {
		show = cli.ShowAppHelp
	}
	return errors.Join(show(c), exitFailure)
}

func currentVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "0.2.0-dev"
}

// logf writes one line of progress or diagnosis.
func logf(format string, args ...any) {
	_, _ = fmt.Fprintln(os.Stderr, report.Printable(fmt.Sprintf(format, args...)))
}
