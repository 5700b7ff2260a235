package worker

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"syscall"
)

// isNoProgram reports whether a command failed to start for a reason that a retry would meet again.
func isNoProgram(err error) bool {
	return errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOEXEC)
}

// WhyNotRun explains a failure to start a program. The system blames a script for being absent when
// it is its interpreter that is.
func WhyNotRun(err error) string {
	if errors.Is(err, syscall.ENOEXEC) {
		return err.Error() + "; a script must start with a line such as #!/bin/sh, and no byte order mark"
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok && errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(failed.Path); err == nil {
			return "the interpreter of " + failed.Path + " does not exist; check its #! line, and that its lines end in LF and not CRLF"
		}
	}
	return err.Error()
}
