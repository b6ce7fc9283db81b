//go:build !unix && !windows

package probe

import "os/exec"

// runGroup runs cmd. This system has no groups of processes.
func runGroup(cmd *exec.Cmd) error { return cmd.Run() }
