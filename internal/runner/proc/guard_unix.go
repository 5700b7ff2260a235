//go:build unix

package proc

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"
)

// A guard is a second copy of this program that stands between it and a command. It has two pipes. A byte on
// the lifeline asks it to stop the command, and the lifeline's end says that its parent is dead, however
// that came about. On the report it writes the command's process id, the errno of its start, and how it ended.
const (
	// guardName is the first argument. The grace time, the command's file and its arguments follow.
	guardName = "command-guard"
	// orphanGrace is short, since another worker may soon be given the same work.
	orphanGrace = 500 * time.Millisecond

	lifelineFD, reportFD, sweeperFD = 3, 4, 5
)

var canGuard bool

// Guard must come first in the main of a program that runs guarded commands. If this process was started
// as a guard or a sweeper, it does that job and exits.
func Guard() {
	if canGuard = true; len(os.Args) == 2 && os.Args[1] == sweeperName {
		sweep()
		os.Exit(0)
	}
	if len(os.Args) < 5 || os.Args[1] != guardName {
		return
	}
	grace, _ := time.ParseDuration(os.Args[2])
	guard(grace, os.Args[3], os.Args[4:])
	os.Exit(0)
}

func guard(grace time.Duration, program string, args []string) {
	syscall.CloseOnExec(lifelineFD)
	syscall.CloseOnExec(reportFD)
	syscall.CloseOnExec(sweeperFD)
	lifeline, report := os.NewFile(lifelineFD, "lifeline"), os.NewFile(reportFD, "report")
	asked := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP} {
		if !signal.Ignored(s) { // the command inherits what is ignored, as under nohup
			signal.Notify(asked, s)
		}
	}
	adoptOrphans()
	runtime.LockOSThread()
	attr := &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(attr)
	pid, err := syscall.ForkExec(program, args, &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}, Sys: attr})
	if err != nil {
		errno := syscall.EINVAL
		errors.As(err, &errno)
		fmt.Fprintln(report, 0, uint(errno), 0)
		return
	}
	fmt.Fprintln(report, pid, 0)
	_, _, _ = os.Stdin.Close(), os.Stdout.Close(), os.Stderr.Close()

	childless, orphaned := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(childless)
		reap(pid, report)
	}()
	go func() {
		defer close(orphaned)
		for _, err := lifeline.Read([]byte{0}); err == nil; _, err = lifeline.Read([]byte{0}) {
			select {
			case asked <- syscall.SIGTERM:
			default:
			}
		}
	}()
	select {
	case <-asked:
	case <-orphaned:
	}
	endFamily(pid, grace, childless, orphaned)
}

// reap waits for every child, born or adopted, and reports how the first one ended.
func reap(first int, report *os.File) {
	for {
		var status syscall.WaitStatus
		switch pid, err := syscall.Wait4(-1, &status, 0, nil); {
		case pid == first:
			fmt.Fprintln(report, uint32(status))
		case err != nil && !errors.Is(err, syscall.EINTR):
			return
		}
	}
}

// endFamily asks the command's group and all other descendants to end, and then kills them until none is left.
func endFamily(group int, grace time.Duration, childless, orphaned <-chan struct{}) {
	gone := func() bool {
		select {
		case <-childless:
			return syscall.Kill(-group, 0) != nil
		default:
			return false
		}
	}
	send := func(signals ...syscall.Signal) {
		for _, pid := range append(strays(group), -group) {
			for _, s := range signals {
				_ = syscall.Kill(pid, s)
			}
		}
	}
	if gone() {
		return
	}
	send(syscall.SIGTERM, syscall.SIGCONT)
	// A process that took another user's id cannot be killed, and must not keep the worker waiting.
	for killAt := time.Now().Add(grace); !gone() && time.Since(killAt) < DefaultGrace; time.Sleep(pollInterval) {
		select {
		case <-orphaned:
			if orphaned = nil; time.Until(killAt) > orphanGrace {
				killAt = time.Now().Add(orphanGrace)
			}
		default:
		}
		if time.Now().After(killAt) {
			send(syscall.SIGKILL)
		}
	}
}
