//go:build !linux

package dual

import "os/exec"

// dieWithParent has no means outside Linux.
func dieWithParent(*exec.Cmd) {}

// startConfined relies on the agent alone outside Linux.
func startConfined(cmd *exec.Cmd, _ []string) error { return cmd.Start() }
