// Package apierr makes the errors of front ends, which read like the ledger's own.
package apierr

import (
	"fmt"

	"github.com/record/record/ledger"
)

// New returns an error of a class and a code.
func New(class ledger.Class, code, format string, args ...any) error {
	return &ledger.Error{Class: class, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid returns the error for a request that is wrong in itself.
func Invalid(format string, args ...any) error {
	return New(ledger.BadInput, "invalid", format, args...)
}
