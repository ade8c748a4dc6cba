package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"sparklift/internal/lint"
	"sparklift/internal/report"
	"sparklift/internal/rules"
)

func explainCommand() *cli.Command {
	return &cli.Command{
		Name: "explain", Usage: "document a rule, or list the rules", ArgsUsage: "[RULE...]",
		Flags: []cli.Flag{formatFlag()}, Action: runExplain,
	}
}

func runExplain(c *cli.Context) error {
	chosen, err := rules.Choose(c.Args().Slice(), nil)
	if err != nil {
		return err
	}
	type explanation struct {
		Rule     string        `json:"rule"`
		Severity lint.Severity `json:"severity"`
		Summary  string        `json:"summary"`
		Doc      string        `json:"doc"`
	}
	var (
		explanations []explanation
		text         strings.Builder
	)
	for _, rule := range chosen {
		explanations = append(explanations, explanation{rule.ID, rule.Severity, rule.Summary, rule.Doc})
		if c.NArg() == 0 {
			fmt.Fprintf(&text, "%-32s %-8s %s\n", rule.ID, rule.Severity, rule.Summary)
		} else {
			fmt.Fprintf(&text, "%s (%s): %s\n\n%s\n", rule.ID, rule.Severity, rule.Summary, rule.Doc)
		}
	}
	switch {
	case formatOf(c) != report.JSON:
		_, err = os.Stdout.WriteString(text.String())
		return err
	case c.NArg() == 1:
		return report.WriteJSON(os.Stdout, explanations[0])
	}
	return report.WriteJSON(os.Stdout, explanations)
}
