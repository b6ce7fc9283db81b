//go:build unix

package probe

import (
	"os/exec"
	"syscall"
)

// runGroup runs cmd, and ends whatever it has started. A session of its own also
// keeps it from the user's terminal.
func runGroup(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Start(); err != nil {
		return err
	}
	err := cmd.Wait()
	_ = cmd.Cancel() // mostly the group is gone already
	return err
}
