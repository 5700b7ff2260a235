package pgtest

import "syscall"

// endWithTest stops the server even if the test is killed or panics.
func endWithTest(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGQUIT }
