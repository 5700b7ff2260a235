package trace

import "golang.org/x/sys/unix"

const nativeArch = unix.AUDIT_ARCH_AARCH64

// This architecture has only the calls that take a folder.
var olderCalls map[int]func(*call)
