package cli

import (
	"bufio"
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/text/duration"
	"github.com/record/record/ledger"
)

// An app is one run of the program: its global flags and its output.
type app struct {
	location, actor, requestID string
	json                       bool

	stdout   *bufio.Writer
	started  bool // a command's own code is running
	answered bool // the one JSON value is out
	progress progressBar
}

// withLedger makes a command's RunE from a function that works on the open ledger.
func (a *app) withLedger(run func(ctx context.Context, l *ledger.Ledger, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		l, err := a.open(command.Context())
		if err != nil {
			return err
		}
		return a.closeAfter(l, fileOrID(run(command.Context(), l, args), os.Args[1:]))
	}
}

// open opens the ledger that the flags, the environment or the working folder point to.
func (a *app) open(ctx context.Context) (*ledger.Ledger, error) {
	options, err := a.options()
	if err != nil {
		return nil, err
	}
	l, err := a.openWith(ctx, options)
	if err != nil {
		return nil, err
	}
	return l.Once(a.requestID), nil
}

func (a *app) openWith(ctx context.Context, options ledger.Options) (_ *ledger.Ledger, err error) {
	location := a.location
	if location == "" {
		if location, err = ledger.Find("."); err != nil {
			return nil, err
		}
	}
	return ledger.Open(ctx, location, options)
}

// closeAfter lets the answer out before the index is brought up to date. A write that went through
// stays a success, whatever closing says.
func (a *app) closeAfter(l *ledger.Ledger, err error) error {
	_ = a.stdout.Flush() // finish reports a failure
	if closeErr := l.Close(); closeErr != nil {
		a.hint("closing the ledger: %v", closeErr)
	}
	return err
}

func (a *app) options() (ledger.Options, error) {
	options := ledger.Options{
		Actor:    a.actor,
		Notify:   func(message string) { a.hint("%s", message) },
		Progress: a.progress.update,
	}
	if text := os.Getenv("RECORD_LOCK_WAIT"); text != "" {
		wait, err := duration.Parse(text)
		if err != nil {
			return options, usagef("RECORD_LOCK_WAIT=%s: %v", text, err)
		}
		options.LockWait = wait
	}
	return options, nil
}
