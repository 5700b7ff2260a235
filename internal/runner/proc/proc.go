// Package proc runs a command so that it can be stopped together with everything that it started.
package proc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"sync/atomic"
	"time"
)

const (
	// DefaultGrace is how long a command has to end by itself once it is asked to.
	DefaultGrace = 5 * time.Second
	// DefaultTail is how many bytes of the end of stderr are kept.
	DefaultTail = 16 << 10

	pollInterval = 10 * time.Millisecond
)

// Command says what to run. No shell is involved.
type Command struct {
	Args   []string  // the program, then its arguments
	Dir    string    // empty for the current folder
	Env    []string  // nil for this process's environment
	Stdin  io.Reader // nil for none
	Stdout io.Writer // nil to discard
	Stderr io.Writer // gets all of stderr; nil to keep only its end

	Grace time.Duration // zero for DefaultGrace
	Tail  int           // zero for DefaultTail

	// Interactive leaves the command in this process's group if that group is in the foreground of
	// a terminal, since no other group may read from it. Ctrl-C and Ctrl-Z then reach all of the
	// command from the terminal, while cancellation reaches only its first process, and only
	// after the grace time.
	Interactive bool

	// Guarded has the command and all its descendants end even if this process is killed. On Unix that
	// takes a second process, and so a program that calls [Guard]. It excludes Interactive.
	Guarded bool
}

// Result says how a command ended.
type Result struct {
	ExitCode  int    // 128 plus the signal's number if a signal ended it, as in a shell
	Signal    string // that signal's name, such as "SIGKILL"
	Stopped   bool   // the context ended while the command ran
	Stderr    []byte // the end of stderr
	StderrCut bool   // there was more before it
}

// OK reports whether the command ran to its own end and exited 0.
func (r Result) OK() bool { return r.ExitCode == 0 && !r.Stopped }

// String completes a sentence that starts "the command".
func (r Result) String() string {
	switch {
	case r.Stopped:
		return "was stopped"
	case r.Signal != "":
		return "was killed by " + r.Signal
	}
	return fmt.Sprintf("exited with status %d", r.ExitCode)
}

var (
	running atomic.Int64
	ever    atomic.Bool
)

// Running reports whether this process is in a call of [Run], and whether it ever was.
func Running() (now, before bool) { return running.Load() > 0, ever.Load() }

// Run runs c in a process group of its own (a job object on Windows) and waits for it. When ctx
// ends, the group is asked to stop, and killed after the grace time. The same happens to whatever
// is left of the group when the command exits.
//
// A command that fails is a Result. An error means that it could not start, or that its input or
// output could not be copied.
func Run(ctx context.Context, c Command) (Result, error) {
	if len(c.Args) == 0 {
		return Result{}, errors.New("no command to run")
	}
	if ctx.Err() != nil {
		return Result{}, context.Cause(ctx)
	}
	ever.Store(true)
	running.Add(1)
	defer running.Add(-1)
	grace := cmp.Or(c.Grace, DefaultGrace)
	stderr := &tail{limit: cmp.Or(c.Tail, DefaultTail), copyTo: c.Stderr}

	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Env = c.Dir, c.Env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, c.Stdout, stderr
	cmd.WaitDelay = grace // a process left in the background may hold the pipes open for ever

	var r Result
	var err error
	if c.Guarded && canGuard {
		r, err = runGuarded(ctx, cmd, grace)
	} else {
		r, err = runInGroup(ctx, cmd, grace, c.Interactive)
	}
	r.Stderr, r.StderrCut = stderr.end()
	if _, failed := errors.AsType[*exec.ExitError](err); failed || errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	return r, err
}

func runInGroup(ctx context.Context, cmd *exec.Cmd, grace time.Duration, interactive bool) (Result, error) {
	// Linux sends the parent-death signal when the thread that started the command ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	g, err := start(cmd, interactive)
	if err != nil {
		return Result{}, err
	}
	defer g.close()

	stopped := make(chan struct{})
	disarm := context.AfterFunc(ctx, func() {
		defer close(stopped)
		stop(g, grace)
	})
	err = cmd.Wait()
	var r Result
	if r.Stopped = !disarm(); r.Stopped {
		<-stopped
	} else {
		stop(g, grace)
	}

	if cmd.ProcessState != nil {
		r.ExitCode, r.Signal = exitStatus(cmd.ProcessState)
	}
	return r, err
}

func stop(g *group, grace time.Duration) {
	// Ctrl-C has reached a command that shares the terminal, and a second signal would cut short its
	// tidying up.
	if !g.alive() || !g.own && endsWithin(g, grace) {
		return
	}
	if g.terminate(); !endsWithin(g, grace) {
		g.kill()
	}
}

func endsWithin(g *group, wait time.Duration) bool {
	for deadline := time.Now().Add(wait); g.alive(); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
