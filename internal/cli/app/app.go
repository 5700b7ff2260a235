// Package app is what all commands share: the global flags, the open ledger, output and exit codes.
package app

import (
	"bufio"
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/ops/pipeline"
	"github.com/record/record/internal/text/duration"
	"github.com/record/record/ledger"
)

// An App is one run of the program: its global flags and its output.
type App struct {
	Location, Actor, RequestID string
	JSON                       bool
	SigningKey                 string // a file, from the commands that take --signing-key

	Stdout   *bufio.Writer
	Started  bool // a command's own code is running
	Answered bool // the one JSON value is out
	// InRelease makes a release its own workspace, as it otherwise is only from inside it.
	InRelease bool
	idOrFile  string // an argument that was read as an id, and also names a file
	Progress  progressBar
	survey    *pipeline.Survey
}

// WithLedger makes a command's RunE from a function that works on the open ledger.
func (a *App) WithLedger(run func(ctx context.Context, l *ledger.Ledger, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		l, err := a.Open(command.Context())
		if err != nil {
			return err
		}
		return a.CloseAfter(l, a.fileOrID(run(command.Context(), l, args)))
	}
}

// Open opens the ledger that the flags, the environment or the working folder point to.
func (a *App) Open(ctx context.Context) (*ledger.Ledger, error) {
	options, err := a.Options()
	if err != nil {
		return nil, err
	}
	l, err := a.OpenWith(ctx, options)
	if err != nil {
		return nil, err
	}
	return l.Once(a.RequestID), nil
}

func (a *App) OpenWith(ctx context.Context, options ledger.Options) (_ *ledger.Ledger, err error) {
	location := a.Location
	if location == "" {
		if location, err = ledger.Find("."); err != nil {
			return nil, err
		}
	}
	return ledger.Open(ctx, location, options)
}

// CloseAfter lets the answer out before the index is brought up to date. A write that went through
// stays a success, whatever closing says.
func (a *App) CloseAfter(l *ledger.Ledger, err error) error {
	_ = a.Stdout.Flush() // finish reports a failure
	if a.survey != nil {
		a.survey.Space.Save()
	}
	if closeErr := closeUnlessOverdue(l); closeErr != nil {
		a.Hint("closing the ledger: %v", closeErr)
	}
	return err
}

func (a *App) Options() (ledger.Options, error) {
	usesLedger.Store(true)
	options := ledger.Options{
		Actor:      a.Actor,
		SigningKey: a.SigningKey,
		Private:    os.Getenv("RECORD_PRIVATE") != "",
		Notify:     func(message string) { a.Hint("%s", message) },
		Progress:   a.Progress.Update,
	}
	if text := os.Getenv("RECORD_LOCK_WAIT"); text != "" {
		wait, err := duration.Parse(text)
		if err != nil {
			return options, Usagef("RECORD_LOCK_WAIT=%s: %v", text, err)
		}
		options.LockWait = wait
	}
	return options, nil
}
