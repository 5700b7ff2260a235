// Package apierr is the error that every layer above the rules answers with.
package apierr

import (
	"errors"
	"fmt"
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

// New returns an error of a class and a code.
func New(class Class, code, format string, args ...any) error {
	return &Error{Class: class, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid returns the error for a request that is wrong in itself.
func Invalid(format string, args ...any) error { return New(BadInput, "invalid", format, args...) }

// Caused returns an error that wraps a failure of the surroundings.
func Caused(cause error, class Class, code, message string) error {
	return &Error{Class: class, Code: code, Message: message, cause: cause}
}
