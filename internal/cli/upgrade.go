package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/process"
	"sparklift/internal/spark"
	"sparklift/internal/upgrade"
)

func upgradeCommand() *cli.Command {
	return &cli.Command{
		Name: "upgrade", Usage: "upgrade a project's code and build in one step", ArgsUsage: "[DIR]",
		Flags: slices.Concat([]cli.Flag{
			diffFlag(), unsafeFlag(), jarSuffixFlag(),
			switchFlag("scalafix", "first run the published scalafix rules, with the project's own build"),
			switchFlag("keep-old", "leave code that runs on both Sparks, and a build that can make both jars"),
			valueOptional{&cli.GenericFlag{
				Name: "verify", Value: new(verifyLevel),
				Usage: "afterwards compile the project with its own build; --verify=test also runs its tests, before and after",
			}},
			&cli.GenericFlag{Name: "build-arg", Value: new(repeated), Usage: "give `ARG` to the build that --verify runs; may be repeated"},
		}, findingFlags(), ruleFlags()),
		Action: inProject(runUpgrade),
	}
}

// valueOptional is a flag that stands alone, or takes a value after an equals sign.
type valueOptional struct{ *cli.GenericFlag }

func (valueOptional) TakesValue() bool { return false }
func (f valueOptional) String() string { return cli.FlagStringer(f) }

// verifyLevel is a switch that also takes the value "test".
type verifyLevel string

func (*verifyLevel) IsBoolFlag() bool { return true }
func (v *verifyLevel) String() string { return string(*v) }

func (v *verifyLevel) Set(text string) error {
	on, err := strconv.ParseBool(text)
	switch {
	case text == "test":
		*v = "test"
	case on || text == "compile":
		*v = "compile"
	case err == nil:
		*v = ""
	default:
		return errors.New("write --verify or --verify=test")
	}
	return nil
}

func verifies(c *cli.Context) bool { return c.String("verify") != "" }

func jarSuffixFlag() cli.Flag {
	return &cli.StringFlag{Name: "jar-suffix", Usage: "add `SUFFIX`, such as -3, to the artifact's name, so that both jars can be published"}
}

// inProject is a command about the project in one folder.
func inProject(action func(*cli.Context, *upgrade.Project) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		dir, err := oneDir(c)
		if err != nil {
			return err
		}
		project, err := openProject(c, dir)
		if err != nil {
			return err
		}
		return action(c, project)
	}
}

func runUpgrade(c *cli.Context, project *upgrade.Project) error {
	if c.Bool("diff") && (c.Bool("scalafix") || verifies(c)) {
		return usageError(c, errors.New("--diff writes nothing, so it cannot go with --scalafix or --verify, which run the build"), false)
	}
	if c.IsSet("build-arg") && !verifies(c) {
		return usageError(c, errors.New("--build-arg is for the build that --verify runs, so it needs that"), false)
	}
	if c.Bool("scalafix") {
		defer process.HoldSignals()() // the plugins must come out again
		if err := project.RunScalafix(c.Context, os.Stderr); err != nil {
			return fmt.Errorf("%w\nThe build was not upgraded; without --scalafix, sparklift uses its own rules alone", err)
		}
	}
	var plan edit.Plan
	outcome, err := project.Upgrade(c.Context, policyOf(c), &plan)
	verification := upgrade.Verification{Project: project, Log: os.Stderr, Args: valuesOf(c, "build-arg"), Tests: c.String("verify") == "test"}
	if err == nil && len(outcome.Problems) == 0 {
		err = verification.Prepare(c.Context, outcome)
	}
	if err = applyUnlessDiff(c, &plan, err); err != nil {
		return err
	}
	if verifies(c) && len(outcome.Problems) == 0 {
		if err := verification.Run(c.Context, &outcome); err != nil {
			message := "the upgrade is written, but could not be verified: " + err.Error()
			outcome.Problems = append(outcome.Problems, lint.Problem{Path: project.Dir, Message: message})
		}
	}
	// The build has moved, so the commands that findings suggest must say where the code came from.
	if m := outcome.Migration; !m.From.AtLeast(m.To) {
		if err := c.Set("from", m.From.Line().String()); err != nil {
			return err
		}
	}
	return printSummary(c, &plan, outcome, nextAfterUpgrade(c, project, outcome, len(plan.Changes()) > 0))
}

func nextAfterUpgrade(c *cli.Context, project *upgrade.Project, outcome upgrade.Outcome, changed bool) string {
	switch {
	case len(outcome.Problems) > 0:
		return "see to what could not be done, and run this again"
	case c.Bool("diff") && changed:
		return "run this again without --diff"
	case outcome.Count(lint.Error) > 0:
		return "see to the errors, then " + commandLine(project, outcome, "check", true)
	case outcome.Buildable && outcome.Verified == 0:
		return commandLine(project, outcome, "upgrade --verify", len(outcome.Findings) > 0) // or they would seem to be gone
	}
	return "sparklift dual -- SPARK_SUBMIT_ARGS..., to compare the job's results on both Sparks"
}

// commandLine spells out a command for the project. Once the build has moved, it no longer tells where the code came from.
func commandLine(project *upgrade.Project, outcome upgrade.Outcome, command string, withFrom bool) string {
	words, m := []string{"sparklift", command}, outcome.Migration
	if withFrom && !m.From.AtLeast(m.To) {
		words = append(words, "--from", m.From.Line().String())
	}
	if m.Platform.Platform != "" {
		words = append(words, "--to", m.Platform.Label())
	} else if m.To != spark.DefaultMigration().To {
		words = append(words, "--to", m.To.String())
	}
	if project.Dir != "." {
		words = append(words, process.ShellWords(project.Dir))
	}
	return strings.Join(words, " ")
}
