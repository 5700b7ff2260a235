//go:build unix && !linux

package proc

import (
	"os"
	"syscall"
)

// dieWithParent does nothing: macOS has no parent-death signal.
func dieWithParent(*syscall.SysProcAttr) {}

func ownProgram() (string, error) { return os.Executable() }

// adoptOrphans does nothing either, so a process that leaves the command's group is out of reach.
func adoptOrphans() {}

func strays(int) []int { return nil }
