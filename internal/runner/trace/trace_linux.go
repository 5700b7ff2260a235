//go:build amd64 || arm64

package trace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/record/record/internal/runner/proc"
)

// Available says why commands cannot be traced here, if they cannot. It tries, since sandboxes and older
// kernels refuse in several ways.
func Available() error {
	var opened error
	_, err := watch(func() {
		var file *os.File
		if file, opened = os.Open(os.DevNull); opened == nil {
			opened = file.Close()
		}
	}, func(Access) {})
	if errors.Is(err, unix.EBUSY) {
		return unavailable("this process is being traced already")
	}
	if err = cmp.Or(err, opened); err != nil {
		return unavailable(fmt.Errorf("the system refuses seccomp notification, which takes Linux 5.5: %w", err))
	}
	return nil
}

// Run runs a command, and calls note before each of its calls on a file, one at a time. If some may
// have been missed, incomplete says why.
func Run(ctx context.Context, c proc.Command, note func(Access)) (result proc.Result, incomplete string, err error) {
	var runErr error
	incomplete, err = watch(func() { result, runErr = proc.Run(ctx, c) }, note)
	return result, incomplete, cmp.Or(runErr, err)
}

// watch calls start on a thread of its own that has the filter, and answers the calls of all that it starts.
func watch(start func(), note func(Access)) (incomplete string, err error) {
	ended, end, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer ended.Close()
	l := listener{note: note}
	installed, done := make(chan error), make(chan struct{})
	onDoomedThread(func() {
		defer close(done)
		defer end.Close()
		var err error
		l.own = uint32(unix.Gettid())
		l.fd, err = install()
		if installed <- err; err == nil {
			start()
		}
	})
	if err := <-installed; err != nil {
		return "", err
	}
	err = l.serve(int(ended.Fd()))
	_ = unix.Close(l.fd) // which fails any call that still waits
	<-done
	return l.incomplete, err
}

// onDoomedThread runs a function on a thread that ends with it. The main thread cannot end.
func onDoomedThread(run func()) {
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() != unix.Getpid() {
			run()
			return
		}
		defer runtime.UnlockOSThread()
		elsewhere := make(chan struct{})
		onDoomedThread(func() { close(elsewhere); run() })
		<-elsewhere
	}()
}

type listener struct {
	fd         int
	own        uint32 // the thread that starts the command
	note       func(Access)
	incomplete string
}

// serve answers calls until a pipe is closed.
func (l *listener) serve(ended int) error {
	// From Linux 6.6 on, this hands over between caller and listener without a trip through the scheduler.
	_ = unix.IoctlSetInt(l.fd, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	for {
		polled := []unix.PollFd{{Fd: int32(l.fd), Events: unix.POLLIN}, {Fd: int32(ended), Events: unix.POLLIN}}
		if _, err := unix.Poll(polled, -1); errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil || polled[1].Revents != 0 || polled[0].Revents&unix.POLLIN == 0 {
			return err
		}
		// ENOENT means that the caller was interrupted or has ended.
		var n notification
		err := ioctl(l.fd, unix.SECCOMP_IOCTL_NOTIF_RECV, &n)
		if err == nil {
			l.read(n)
			err = ioctl(l.fd, unix.SECCOMP_IOCTL_NOTIF_SEND, &response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE})
		}
		if err != nil && !errors.Is(err, unix.ENOENT) {
			return err
		}
	}
}

func (l *listener) read(n notification) {
	decode, known := calls[int(n.number)]
	switch {
	case n.thread == l.own:
		return
	case n.arch != nativeArch || !known:
		l.incomplete = "a program for another architecture ran"
		return
	case decode == nil:
		l.incomplete = "a program set up io_uring, through which it can open files unseen"
		return
	}
	c := &call{notification: n}
	decode(c)
	c.noteProgram()
	if c.err != nil && ioctl(l.fd, unix.SECCOMP_IOCTL_NOTIF_ID_VALID, &n.id) == nil {
		l.incomplete = "a process could not be inspected: " + c.err.Error()
	}
	for _, access := range c.accesses {
		l.note(access)
	}
}
