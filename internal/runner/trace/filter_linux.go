//go:build amd64 || arm64

package trace

import (
	"maps"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Offsets in struct seccomp_data.
const (
	numberOffset = 0
	archOffset   = 4
)

// From here on, a number belongs to the x32 ABI.
const firstForeignCall = 0x40000000

// program sends the listener each call that names a file, and every call of another architecture.
// execve is not among them: the thread that starts a command holds up the garbage collector until that
// call is through, so the listener could wait for ever.
func program() []unix.SockFilter {
	numbers := slices.Sorted(maps.Keys(calls))
	notify := len(numbers) + 5
	jump := func(test uint16, value uint32, at int, notifyIf bool) unix.SockFilter {
		instruction := unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value}
		if notifyIf {
			instruction.Jt = uint8(notify - at - 1)
		} else {
			instruction.Jf = uint8(notify - at - 1)
		}
		return instruction
	}
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: archOffset},
		jump(unix.BPF_JEQ, nativeArch, 1, false),
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: numberOffset},
		jump(unix.BPF_JGE, firstForeignCall, 3, true),
	}
	for _, number := range numbers {
		filter = append(filter, jump(unix.BPF_JEQ, uint32(number), len(filter), true))
	}
	return append(filter,
		unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
		unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF})
}

// install puts the filter on the calling thread, for good, and on whatever that thread starts.
func install() (listener int, err error) {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return -1, err
	}
	filter := program()
	prog := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	// Without the second flag, older kernels slow a filtered process down with a Spectre mitigation.
	flags := uintptr(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW)
	// From Linux 5.19 on, a signal need not make a call fail while the listener has it in hand.
	for _, extra := range []uintptr{unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, 0} {
		fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags|extra, uintptr(unsafe.Pointer(&prog)))
		if err = errno; errno == 0 {
			return int(fd), nil
		}
	}
	return -1, err
}

// notification is struct seccomp_notif.
type notification struct {
	id     uint64
	thread uint32
	_      uint32
	number int32
	arch   uint32
	_      uint64
	args   [6]uint64
}

// response is struct seccomp_notif_resp.
type response struct {
	id    uint64
	_     int64
	_     int32
	flags uint32
}

func ioctl[T any](listener int, request uintptr, argument *T) error {
	for {
		switch _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), request, uintptr(unsafe.Pointer(argument))); errno {
		case 0:
			return nil
		case unix.EINTR:
		default:
			return errno
		}
	}
}
