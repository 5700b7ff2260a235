package ledger

import (
	"context"
	"errors"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage/durable"
	"github.com/record/record/internal/storage/filelock"
)

// A Class sorts errors by what a caller can do about them.
type Class string

// The classes of error.
const (
	BadInput    Class = "bad-input"   // the request is wrong in itself, or names nothing
	Unavailable Class = "unavailable" // there is nothing to claim, or someone else holds it
	Refused     Class = "refused"     // a rule is against the request
	Failed      Class = "failed"      // the surroundings failed: disk, lock wait, a damaged ledger
)

// An Error says why an operation did not go through. Programs may rely on its Class and its Code,
// such as "lease-lost". Its Message is for people.
type Error struct {
	Class   Class  `json:"class"`
	Code    string `json:"code"`
	Message string `json:"message"`

	cause error
}

func (e *Error) Error() string { return e.Message }

// Unwrap returns the failure of the surroundings behind e, if there is one.
func (e *Error) Unwrap() error { return e.cause }

// Code returns the code of the [*Error] in err, or "" if there is none.
func Code(err error) string {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return ""
}

var failures = []struct {
	cause      error
	code, hint string
}{
	{chain.ErrNewer, "needs-upgrade", ""},
	{chain.ErrDamaged, "damaged", "; nothing was written. For details: record verify"},
	{artifact.ErrMissing, "missing-object", "; for details: record verify"},
	{artifact.ErrCorrupt, "bad-object", "; for details: record verify"},
	{filelock.ErrTimeout, "lock-timeout", "; try again, or end that process if it is stuck"},
	{context.Canceled, "cancelled", ""},
	{context.DeadlineExceeded, "cancelled", ""},
}

// asError is the one place where the layers' errors become the package's.
func asError(err error) error {
	if err == nil || Code(err) != "" {
		return err
	}
	if refusal, ok := errors.AsType[*rules.Refusal](err); ok {
		class := map[rules.Class]Class{rules.BadInput: BadInput, rules.Unavailable: Unavailable, rules.Forbidden: Refused}[refusal.Class]
		return &Error{Class: class, Code: refusal.Code, Message: err.Error()}
	}
	for _, f := range failures {
		if errors.Is(err, f.cause) {
			return &Error{Class: Failed, Code: f.code, Message: err.Error() + f.hint, cause: err}
		}
	}
	if durable.IsFull(err) {
		return &Error{Class: Failed, Code: "disk-full", Message: err.Error() + "; make room and try again", cause: err}
	}
	return &Error{Class: Failed, Code: "failed", Message: err.Error(), cause: err}
}
