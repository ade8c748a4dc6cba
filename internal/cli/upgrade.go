package cli

import (
	"slices"

	"github.com/urfave/cli/v2"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/upgrade"
)

func upgradeCommand() *cli.Command {
	return &cli.Command{
		Name: "upgrade", Usage: "upgrade a project's code and build in one step", ArgsUsage: "[DIR]",
		Flags: slices.Concat([]cli.Flag{diffFlag(), unsafeFlag()}, findingFlags(), ruleFlags()),
		Action: planAction(func(c *cli.Context, project *upgrade.Project, plan *edit.Plan) (lint.Result, error) {
			return project.Upgrade(c.Context, policyOf(c), plan)
		}),
	}
}

// planAction is a command that plans changes to the project in one folder, and carries them out.
func planAction(makePlan func(*cli.Context, *upgrade.Project, *edit.Plan) (lint.Result, error)) cli.ActionFunc {
	return func(c *cli.Context) error {
		dir, err := oneDir(c)
		if err != nil {
			return err
		}
		project, err := openProject(c, dir)
		if err != nil {
			return err
		}
		var plan edit.Plan
		left, err := makePlan(c, project, &plan)
		if err != nil {
			return err
		}
		return carryOut(c, &plan, left)
	}
}
