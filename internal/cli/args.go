package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// leadingConfig takes a --config that stands before the command.
func leadingConfig(args []string) (path string, rest []string) {
	if len(args) > 1 && args[0] == "--config" {
		return args[1], args[2:]
	}
	if len(args) > 0 && strings.HasPrefix(args[0], "--config=") {
		return strings.TrimPrefix(args[0], "--config="), args[1:]
	}
	return "", args
}

func isHelpFlag(arg string) bool { return arg == "--help" || arg == "-h" }

// flagsFirst reorders arguments as command, flags, "--", operands. Left alone,
// urfave/cli would read "fix src --diff" as two paths, and write.
func flagsFirst(app *cli.App, args []string) ([]string, error) {
	var path, flags, operands []string
	commands, valued := app.Commands, valuedFlags(app.Commands)
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch next := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(arg) }); {
		case arg == "--":
			operands, i = append(operands, args[i+1:]...), len(args)
		case len(arg) > 1 && arg[0] == '-':
			flags = append(flags, arg)
			if !valued[strings.TrimLeft(arg, "-")] {
				continue
			}
			// A missing value must not swallow the next flag, which may be --diff.
			if i++; i == len(args) || strings.HasPrefix(args[i], "--") {
				return nil, fmt.Errorf("%s needs a value", arg)
			}
			flags = append(flags, args[i])
		case next >= 0 && len(operands) == 0:
			path, valued, commands = append(path, arg), valuedFlags(commands[next:next+1]), commands[next].Subcommands
		default:
			operands = append(operands, arg)
		}
	}
	if len(path) > 0 && slices.ContainsFunc(flags, isHelpFlag) {
		return append(path, "--help"), nil
	}
	if len(operands) > 0 {
		flags = append(flags, "--")
	}
	return slices.Concat(path, flags, operands), nil
}

// valuedFlags returns the names of the flags of commands, and of those below them, that take a value.
func valuedFlags(commands []*cli.Command) map[string]bool {
	valued := map[string]bool{}
	for _, command := range commands {
		maps.Copy(valued, valuedFlags(command.Subcommands))
		for _, flag := range command.Flags {
			if documented, ok := flag.(cli.DocGenerationFlag); ok && documented.TakesValue() {
				for _, name := range flag.Names() {
					valued[name] = true
				}
			}
		}
	}
	return valued
}
