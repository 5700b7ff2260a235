package app

import (
	"context"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// UntilSignal ends with the first signal, which asks the command to wind up. A second one ends the
// process.
var UntilSignal = sync.OnceValue(func() context.Context {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// A terminal that closes must not leave workers' commands running. Under nohup, all goes on.
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, stop)
	return ctx
})

// StdinUntilSignal is stdin, except that a signal ends a read that is waiting for input.
func StdinUntilSignal() io.Reader {
	r, w := io.Pipe()
	ctx := UntilSignal()
	context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(w, os.Stdin)
		w.CloseWithError(err)
	}()
	return r
}
