//go:build unix

package program

import (
	"os/exec"
	"syscall"
)

// detach leaves git and its children without a terminal to prompt on, and lets them be stopped together.
func detach(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGTERM) }
}
