//go:build unix

package wrap

import (
	"fmt"
	"syscall"
)

// Exec replaces this process with the command, so that its streams, signals and exit status are the job's.
// It returns only on failure.
func (c *Command) Exec() error {
	args, err := c.Argv()
	if err != nil {
		return err
	}
	return fmt.Errorf("cannot run %s: %w", c.Program, syscall.Exec(c.Program, args, c.Env.List()))
}
