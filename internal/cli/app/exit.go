package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/record/record/internal/text/address"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/text/termtext"
	"github.com/record/record/ledger"
)

var ExitCodes = map[ledger.Class]int{ledger.BadInput: 2, ledger.Unavailable: 3, ledger.Refused: 4, ledger.Failed: 5}

// An ExitCode ends a command that has said all there is to say.
type ExitCode int

func (c ExitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// ErrFaults ends a check that has reported what it found.
const ErrFaults ExitCode = 1

// Usagef reports wrong usage or bad input.
func Usagef(format string, args ...any) error { return apierr.Invalid(format, args...) }

// classify gives any error a class and a code. Outside the ledger, a file that does not exist is
// one that the user named.
func classify(err error) *ledger.Error {
	// A message about bad input may have quoted the cause, and not wrapped it.
	if !errors.Is(err, context.Canceled) && strings.HasSuffix(err.Error(), context.Canceled.Error()) && UntilSignal().Err() != nil {
		err = context.Canceled
	}
	if errors.Is(err, context.Canceled) {
		message := strings.ReplaceAll(err.Error(), context.Canceled.Error(), "interrupted")
		return &ledger.Error{Class: ledger.Failed, Code: cmp.Or(ledger.Code(err), "cancelled"), Message: message}
	}
	if known, ok := errors.AsType[*ledger.Error](err); ok {
		return &ledger.Error{Class: known.Class, Code: known.Code, Message: err.Error()}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return &ledger.Error{Class: ledger.BadInput, Code: "not-found", Message: err.Error()}
	}
	return &ledger.Error{Class: ledger.Failed, Code: "failed", Message: err.Error()}
}

// Finish is the one place where errors become messages and exit codes.
func (a *App) Finish(err error) int {
	a.Progress.Clear()
	code, settled := errors.AsType[ExitCode](err)
	if err != nil && !settled {
		failure := classify(err)
		failure.Message = address.Scrub(failure.Message)
		if a.JSON && !a.Answered {
			_ = a.PrintJSON(WithError{Error: failure})
		}
		_ = a.Stdout.Flush()
		fmt.Fprintf(os.Stderr, "record: %s (%s)\n", termtext.Line(failure.Message), failure.Code)
		return ExitCodes[failure.Class]
	}
	if err := a.Stdout.Flush(); err != nil {
		fmt.Fprintf(os.Stderr, "record: writing the answer: %v\n", err)
		return ExitCodes[ledger.Failed]
	}
	return int(code)
}

// WithError is embedded beside a reply that comes with a refusal, as kept work does.
type WithError struct {
	Error *ledger.Error `json:"error,omitzero"`
}

func ErrorMember(err error) WithError {
	if err == nil {
		return WithError{}
	}
	return WithError{classify(err)}
}

// VerdictOf ends a check: in errFaults, unless it is ok or its report could not be printed.
func VerdictOf(ok bool, err error) error {
	if err == nil && !ok {
		return ErrFaults
	}
	return err
}
