package op

import (
	"context"
	"errors"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage/durable"
	"github.com/record/record/internal/storage/filelock"
	"github.com/record/record/internal/storage/postgres"
	"github.com/record/record/internal/storage/s3"
	"github.com/record/record/internal/text/apierr"
)

var failures = []struct {
	cause      error
	code, hint string
}{
	{chain.ErrNewer, "needs-upgrade", ""},
	{chain.ErrDamaged, "damaged", "; nothing was written. For details: record verify"},
	{artifact.ErrMissing, "missing-object", "; for details: record verify"},
	{artifact.ErrCorrupt, "bad-object", "; for details: record verify"},
	{filelock.ErrTimeout, "lock-timeout", "; try again, or end that process if it is stuck"},
	{postgres.ErrDenied, "denied", ""},
	{postgres.ErrUnreachable, "unreachable", ""},
	{postgres.ErrUnknown, "outcome-unknown", ""},
	{s3.ErrDenied, "denied", ""},
	{s3.ErrUnreachable, "unreachable", ""},
	{s3.ErrWrongStore, "wrong-store", ""},
	{context.Canceled, "cancelled", ""},
	{context.DeadlineExceeded, "cancelled", ""},
}

// AsError is the one place where the layers' errors become the package's.
func AsError(err error) error {
	if err == nil || apierr.Code(err) != "" {
		return err
	}
	if refusal, ok := errors.AsType[*rules.Refusal](err); ok {
		class := map[rules.Class]apierr.Class{rules.BadInput: apierr.BadInput, rules.Unavailable: apierr.Unavailable, rules.Forbidden: apierr.Refused}[refusal.Class]
		return &apierr.Error{Class: class, Code: refusal.Code, Message: err.Error()}
	}
	for _, f := range failures {
		if errors.Is(err, f.cause) {
			return apierr.Caused(err, apierr.Failed, f.code, err.Error()+f.hint)
		}
	}
	if durable.IsFull(err) {
		return apierr.Caused(err, apierr.Failed, "disk-full", err.Error()+"; make room and try again")
	}
	return apierr.Caused(err, apierr.Failed, "failed", err.Error())
}
