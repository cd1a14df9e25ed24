package program

import (
	"os/exec"
	"syscall"
)

// detach leaves git and its children without a visible console to prompt on.
func detach(command *exec.Cmd) {
	const createNoWindow = 0x08000000
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: createNoWindow}
}
