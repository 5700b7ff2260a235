//go:build unix

package proc

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// runGuarded has a guard run the command. See guard_unix.go for the other side.
func runGuarded(ctx context.Context, cmd *exec.Cmd, grace time.Duration) (r Result, err error) {
	program, stderr := cmd.Path, cmd.Stderr
	self, err := ownProgram()
	if err = cmp.Or(cmd.Err, err); err != nil {
		return r, err
	}
	var pipes [3]struct{ r, w *os.File }
	for i := range pipes {
		if pipes[i].r, pipes[i].w, err = os.Pipe(); err != nil {
			return r, err
		}
		defer pipes[i].r.Close()
		defer pipes[i].w.Close()
	}
	lifeline, report, output := pipes[0], pipes[1], pipes[2]
	cmd.Path, cmd.Args = self, append([]string{os.Args[0], guardName, grace.String(), program}, cmd.Args...)
	cmd.Stderr, cmd.ExtraFiles = output.w, []*os.File{lifeline.r, report.w, sweeper()}
	// In a group of its own, the guard outlives a signal to the whole of this one.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		// This is no fault of the command's, so the cause must not pass for one.
		return r, fmt.Errorf("starting its guard: %s", err.Error())
	}
	_, _ = report.w.Close(), output.w.Close()
	copied := make(chan error, 1)
	go func() {
		_, err := io.Copy(stderr, output.r)
		_ = output.r.Close()
		copied <- err
	}()

	stop := func() { _, _ = lifeline.w.Write([]byte{0}) }
	disarm := context.AfterFunc(ctx, stop)
	var pid int
	var errno syscall.Errno
	var status syscall.WaitStatus
	_, lost := fmt.Fscan(report.r, &pid, &errno, &status)
	if lost != nil && pid > 0 {
		_ = syscall.Kill(-pid, syscall.SIGKILL)
	}
	// What is left in the background may still be writing the command's output.
	_ = output.r.SetReadDeadline(time.Now().Add(grace))
	copyErr := <-copied
	r.Stopped = !disarm()
	stop()
	if err = cmd.Wait(); errno != 0 {
		return Result{}, &fs.PathError{Op: "fork/exec", Path: program, Err: errno}
	}
	if r.ExitCode, r.Signal = describeStatus(status); lost != nil {
		return r, fmt.Errorf("its guard ended first (%s)", cmd.ProcessState)
	}
	if copyErr != nil && !os.IsTimeout(copyErr) {
		return r, copyErr
	}
	return r, err
}
