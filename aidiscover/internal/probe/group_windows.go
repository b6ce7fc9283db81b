package probe

import (
	"os/exec"

	"golang.org/x/sys/windows"
)

// runGroup runs cmd in a job, and then ends whatever it has started.
func runGroup(cmd *exec.Cmd) error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	defer func() {
		_ = windows.TerminateJobObject(job, 1) // mostly the job is empty already
		_ = windows.CloseHandle(job)
	}()
	if err := cmd.Start(); err != nil {
		return err
	}
	// This fails if the process has ended, and then there is nothing to hold.
	_ = cmd.Process.WithHandle(func(process uintptr) {
		_ = windows.AssignProcessToJobObject(job, windows.Handle(process))
	})
	return cmd.Wait()
}
