//go:build amd64 || arm64

package faulttest

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/testenv"
)

// A call is a file system call that a supervised process is about to make. It stays paused until
// the supervisor answers. seccomp counts calls across all threads, where strace counts for each.
type call struct {
	name    string
	path    string
	changes bool // a read-only disk would refuse it
	grows   bool // a full disk may refuse it
	badMode bool // it is a lock that NFS would refuse, for the way in which the file was opened
}

func (c call) String() string { return c.name + " " + c.path }

const (
	proceed unix.Errno = 0
	kill    unix.Errno = 1 << 16
)

type callKind struct {
	name           string
	byPath         bool // its arguments start with a folder and a path, and not with a descriptor
	changes, grows bool
}

var watched = map[int32]callKind{
	unix.SYS_OPENAT:     {"open", true, false, false},
	unix.SYS_NEWFSTATAT: {"stat", true, false, false},
	unix.SYS_MKDIRAT:    {"mkdir", true, true, true},
	unix.SYS_RENAMEAT:   {"rename", true, true, true},
	unix.SYS_RENAMEAT2:  {"rename", true, true, true},
	unix.SYS_LINKAT:     {"link", true, true, true},
	unix.SYS_UNLINKAT:   {"unlink", true, true, false},
	unix.SYS_FSTAT:      {"fstat", false, false, false},
	unix.SYS_GETDENTS64: {"list", false, false, false},
	unix.SYS_READ:       {"read", false, false, false},
	unix.SYS_PREAD64:    {"read", false, false, false},
	unix.SYS_FLOCK:      {"lock", false, false, false},
	unix.SYS_CLOSE:      {"close", false, false, false},
	unix.SYS_WRITE:      {"write", false, true, true},
	unix.SYS_PWRITE64:   {"write", false, true, true},
	unix.SYS_FALLOCATE:  {"allocate", false, true, true},
	unix.SYS_FTRUNCATE:  {"truncate", false, true, false},
	unix.SYS_FSYNC:      {"sync", false, false, true},
	unix.SYS_FDATASYNC:  {"sync", false, false, true},
}

// These two are struct seccomp_notif and struct seccomp_notif_resp.
type (
	notice struct {
		id         uint64
		thread, _  uint32
		number     int32
		_          uint32
		_          uint64
		parameters [6]uint64
	}
	response struct {
		id    uint64
		_     int64
		errno int32
		flags uint32
	}
)

// supervise runs p, and asks decide about each of its calls on a path within its working folder.
func supervise(t *testing.T, p *process, decide func(call) unix.Errno) {
	t.Helper()
	listeners, started := make(chan int), make(chan error, 1)
	go func() {
		// The filter binds this thread and what it starts. The thread ends with the goroutine.
		runtime.LockOSThread()
		listener, err := installFilter()
		if listeners <- listener; err == nil {
			err = p.Start()
		}
		started <- err
	}()
	listener := <-listeners
	if listener < 0 {
		testenv.Missing(t, fmt.Sprintf("seccomp notification (%v)", <-started))
	}
	defer unix.Close(listener)
	ended := make(chan error, 1)
	go func() {
		err := <-started
		if err == nil {
			_ = p.Wait()
		}
		ended <- err
	}()
	for len(ended) == 0 {
		ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		if _, _ = unix.Poll(ready, 2); ready[0].Revents&unix.POLLIN != 0 {
			answer(listener, p.Dir, decide)
		} else if ready[0].Revents&unix.POLLHUP != 0 {
			break
		}
	}
	ledgertest.Check(t, <-ended)
}

func installFilter() (int, error) {
	filter := []unix.SockFilter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}}
	for number := range watched {
		filter = append(filter,
			unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: uint32(number), Jf: 1},
			unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF})
	}
	filter = append(filter, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW})
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return -1, err
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	flags := uintptr(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return -1, errno
	}
	return int(listener), nil
}

func answer(listener int, dir string, decide func(call) unix.Errno) {
	var n notice
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&n))); errno != 0 {
		return
	}
	r := response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	if c := describe(n); strings.HasPrefix(c.path+"/", dir+"/") {
		switch verdict := decide(c); verdict {
		case proceed:
		case kill:
			// The thread is paused in its call, so the id is still its own.
			_ = unix.Kill(int(n.thread), unix.SIGKILL)
			return
		default:
			r.errno, r.flags = -int32(verdict), 0
		}
	}
	_, _, _ = unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&r)))
}

func describe(n notice) call {
	kind, proc := watched[n.number], fmt.Sprintf("/proc/%d/", n.thread)
	c := call{name: kind.name, changes: kind.changes, grows: kind.grows}
	if descriptor := int32(n.parameters[0]); descriptor == unix.AT_FDCWD {
		c.path, _ = os.Readlink(proc + "cwd")
	} else {
		c.path, _ = os.Readlink(fmt.Sprintf("%sfd/%d", proc, descriptor))
	}
	if kind.name == "lock" {
		c.badMode = lockNeedsOtherMode(fmt.Sprintf("%sfdinfo/%d", proc, int32(n.parameters[0])), n.parameters[1])
	}
	if !kind.byPath {
		return c
	}
	text := make([]byte, 512)
	if memory, err := os.Open(proc + "mem"); err == nil {
		_, _ = memory.ReadAt(text, int64(n.parameters[1]))
		_ = memory.Close()
	}
	if path, _, _ := bytes.Cut(text, []byte{0}); filepath.IsAbs(string(path)) {
		c.path = string(path)
	} else {
		c.path = filepath.Join(c.path, string(path))
	}
	if _, err := os.Stat(c.path); kind.name == "open" {
		c.grows = err != nil && n.parameters[2]&unix.O_CREAT != 0
		c.changes = c.grows || n.parameters[2]&unix.O_ACCMODE != unix.O_RDONLY
	} else if kind.name == "mkdir" && err == nil {
		c.changes, c.grows = false, false
	}
	return c
}
