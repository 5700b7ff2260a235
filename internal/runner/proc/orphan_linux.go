package proc

import "syscall"

// dieWithParent tells the command to stop if this process is killed before it can do so.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGTERM }
