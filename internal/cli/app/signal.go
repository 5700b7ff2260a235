package app

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/record/record/internal/runner/proc"
	"github.com/record/record/internal/text/interruptible"
	"github.com/record/record/ledger"
)

// How long a command has to wind up after a signal. One that needs longer waits for something that no context
// can break, such as a pipe that nobody reads. Ending it then is as safe for the ledger as a crash is.
const (
	windUpAlone       = time.Second
	windUpWithLedger  = 3 * time.Second  // a write that is on its way gets its answer
	windUpAfterOthers = 10 * time.Second // from the end of the commands that it ran, whose claims it settles
	lastWords         = 250 * time.Millisecond
)

var (
	usesLedger, windsUpFully atomic.Bool
	// overdue is closed when that time is up.
	overdue = make(chan struct{})
)

// UntilSignal ends with the first signal, which asks the command to wind up. The process ends if that takes too
// long, or at a second signal.
var UntilSignal = sync.OnceValue(func() context.Context {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// A terminal that closes must not leave workers' commands running. Under nohup, all goes on.
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, func() {
		stop()
		exitWhenOverdue()
	})
	return ctx
})

// WindUpFully is for a command that must not be cut short from here on, and that limits its own time.
func WindUpFully() { windsUpFully.Store(true) }

func exitWhenOverdue() {
	for since := time.Now(); ; time.Sleep(lastWords / 5) {
		limit := windUpAlone
		switch running, ever := proc.Running(); {
		case running || windsUpFully.Load():
			since = time.Now()
		case ever:
			limit = windUpAfterOthers
		case usesLedger.Load():
			limit = windUpWithLedger
		}
		if time.Since(since) >= limit {
			break
		}
	}
	close(overdue)
	time.Sleep(lastWords)
	exit := func() { os.Exit(ExitCodes[ledger.Failed]) }
	time.AfterFunc(lastWords, exit) // stderr may be the very pipe that is stuck
	if usesLedger.Load() {
		fmt.Fprintln(os.Stderr, "record: interrupted; if a write had begun, record log shows whether it was made (cancelled)")
	} else {
		fmt.Fprintln(os.Stderr, "record: interrupted (cancelled)")
	}
	exit()
}

// closeUnlessOverdue lets a command that has its outcome end with that, though the index is still being updated.
func closeUnlessOverdue(l *ledger.Ledger) error {
	closed := make(chan error, 1)
	go func() { closed <- l.Close() }()
	select {
	case err := <-closed:
		return err
	case <-overdue:
		return nil
	}
}

// StdinUntilSignal is stdin, except that a signal ends a read that is waiting for input.
func StdinUntilSignal() io.Reader { return interruptible.Reader(UntilSignal(), os.Stdin) }

// OpenUntilSignal is the same for a file that the user named, which may be a pipe.
func OpenUntilSignal(path string) (io.ReadCloser, error) {
	return interruptible.Open(UntilSignal(), path)
}
