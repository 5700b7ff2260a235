package trace

import "golang.org/x/sys/unix"

const nativeArch = unix.AUDIT_ARCH_X86_64

var olderCalls = map[int]func(*call){
	unix.SYS_OPEN:    func(c *call) { c.open(here, 0, c.args[1]) },
	unix.SYS_CREAT:   func(c *call) { c.add(here, 0, Access{Writes: true}) },
	unix.SYS_RENAME:  func(c *call) { c.rename(here, 0, here, 1, 0) },
	unix.SYS_LINK:    func(c *call) { c.add(here, 0, Access{Reads: true}); c.add(here, 1, Access{Writes: true}) },
	unix.SYS_SYMLINK: func(c *call) { c.symlink(here, 1) },
	unix.SYS_UNLINK:  func(c *call) { c.add(here, 0, Access{Writes: true}) },
}
