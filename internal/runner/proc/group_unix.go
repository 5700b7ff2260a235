//go:build unix

package proc

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

type group struct {
	leader *os.Process
	own    bool // false when the command shares this process's group
}

func start(cmd *exec.Cmd, interactive bool) (*group, error) {
	own := !interactive || !inForeground()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: own}
	dieWithParent(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &group{leader: cmd.Process, own: own}, nil
}

func inForeground() bool {
	tty, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer tty.Close()
	foreground, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
	return err == nil && foreground == syscall.Getpgrp()
}

// signal reports whether anything was there to receive sig.
func (g *group) signal(sig syscall.Signal) bool {
	if g.own {
		return syscall.Kill(-g.leader.Pid, sig) == nil
	}
	return g.leader.Signal(sig) == nil
}

func (g *group) alive() bool { return g.signal(0) }

func (g *group) terminate() {
	g.signal(syscall.SIGTERM)
	g.signal(syscall.SIGCONT) // a suspended process would not act on it
}

func (g *group) kill() { g.signal(syscall.SIGKILL) }

func (g *group) close() {}

func exitStatus(state *os.ProcessState) (code int, signal string) {
	return describeStatus(state.Sys().(syscall.WaitStatus))
}

func describeStatus(status syscall.WaitStatus) (code int, signal string) {
	if status.Signaled() {
		return 128 + int(status.Signal()), unix.SignalName(status.Signal())
	}
	return status.ExitStatus(), ""
}
