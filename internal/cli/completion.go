package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"sparklift/internal/rules"
)

// bashCompletion is static: completing by running the typed line could start a job or write files.
const bashCompletion = `_sparklift() {
  local word typed="" choices=""
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    case $word in -*) ;; *) typed="$typed$word " ;; esac
  done
  case $typed in
%s  esac
  COMPREPLY=($(compgen -W "$choices" -- "${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _sparklift sparklift
`

const zshPreamble = "#compdef sparklift\nautoload -U +X bashcompinit && bashcompinit\n"

func completionCommand() *cli.Command {
	return &cli.Command{
		Name: "completion", Usage: "print the completion script for bash, zsh or fish", ArgsUsage: "SHELL",
		Action: func(c *cli.Context) (err error) {
			script := fmt.Sprintf(bashCompletion, completionCases("", c.App.Commands))
			switch c.Args().First() {
			case "bash":
			case "zsh":
				script = zshPreamble + script
			case "fish":
				script, err = c.App.ToFishCompletion()
			default:
				err = errors.New("name a shell: bash, zsh or fish")
			}
			if err == nil {
				_, err = os.Stdout.WriteString(script)
			}
			return err
		},
	}
}

// completionCases writes one case for each command, the deepest first.
func completionCases(typed string, commands []*cli.Command) string {
	var cases strings.Builder
	var names []string
	for _, command := range commands {
		if command.Hidden {
			continue
		}
		names = append(names, command.Name)
		if len(command.Subcommands) > 0 {
			cases.WriteString(completionCases(typed+command.Name+" ", command.Subcommands))
			continue
		}
		var flags []string
		for _, flag := range command.Flags {
			flags = append(flags, "--"+flag.Names()[0])
		}
		fmt.Fprintf(&cases, "    %q*) case ${COMP_WORDS[COMP_CWORD]} in -*) choices=%q ;; *) choices=%q ;; esac ;;\n",
			typed+command.Name+" ", strings.Join(flags, " "), strings.Join(operandsOf(command), " "))
	}
	fmt.Fprintf(&cases, "    %q) choices=%q ;;\n", typed, strings.Join(names, " "))
	return cases.String()
}

func operandsOf(command *cli.Command) (operands []string) {
	switch command.Name {
	case "completion":
		return []string{"bash", "zsh", "fish"}
	case "explain":
		for _, rule := range rules.All() {
			operands = append(operands, rule.ID)
		}
	}
	return operands
}
