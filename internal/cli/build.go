package cli

import (
	"github.com/urfave/cli/v2"

	"sparklift/build"
	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/upgrade"
)

func buildCommand() *cli.Command {
	return &cli.Command{
		Name: "build", Usage: "edit a project's build",
		Subcommands: []*cli.Command{{
			Name: "bump", Usage: "move Spark, Scala and the libraries coupled to them", ArgsUsage: "[DIR]",
			Flags: append(findingFlags(), diffFlag()),
			Action: planAction(func(_ *cli.Context, project *upgrade.Project, plan *edit.Plan) (lint.Result, error) {
				return build.Bump(project.Dir, project.Checker.Migration, plan)
			}),
		}, {
			Name: "plugins", Usage: "add scalafix and the Spark migration rules", ArgsUsage: "[DIR]",
			Flags: append(findingFlags(), diffFlag(), switchFlag("remove", "take out what was added")),
			Action: planAction(func(c *cli.Context, project *upgrade.Project, plan *edit.Plan) (lint.Result, error) {
				return lint.Result{}, build.Plugins(project.Dir, c.Bool("remove"), plan)
			}),
		}},
	}
}
