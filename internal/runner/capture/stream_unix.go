//go:build unix

package capture

import (
	"os"
	"runtime"
	"strconv"

	"golang.org/x/sys/unix"
)

// control lends out a stream's descriptor. File.Fd would make it blocking, for every process that shares it.
func control(stream *os.File, use func(fd int)) {
	if raw, err := stream.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { use(int(fd)) })
	}
}

func appends(stream *os.File) (yes bool) {
	control(stream, func(fd int) {
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
		yes = err == nil && flags&unix.O_APPEND != 0
	})
	return yes
}

func peek(pipe *os.File) (state pipeState) {
	// FIONREAD, which x/sys has under this name for neither system.
	bytesWaiting := uint(0x4004667f)
	if runtime.GOOS == "linux" {
		bytesWaiting = 0x541b
	}
	control(pipe, func(fd int) {
		polled := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
		_, _ = unix.Poll(polled, 0)
		state.waiting, _ = unix.IoctlGetInt(fd, bytesWaiting)
		state.closed = polled[0].Revents&unix.POLLHUP != 0 || polled[0].Revents&unix.POLLIN != 0 && state.waiting == 0
	})
	return state
}

// locationOf returns where an open file is, on a system that tells.
func locationOf(stream *os.File) (location string) {
	control(stream, func(fd int) { location, _ = os.Readlink("/proc/self/fd/" + strconv.Itoa(fd)) })
	return location
}
