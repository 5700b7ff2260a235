package rules

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Class says what kind of no a refusal is.
type Class int

// The classes of refusal.
const (
	BadInput    Class = iota + 1 // the request is wrong in itself, or names nothing
	Unavailable                  // there is nothing to claim, or someone else holds it
	Forbidden                    // the request is well made, and a rule is against it
)

// A Refusal is a rule's no. Its code is a contract; its message names the thing, what is wrong and
// the next step.
type Refusal struct {
	Class   Class
	Code    string
	Message string
}

func (r *Refusal) Error() string { return r.Message }

// Invalid refuses a request that is wrong in itself.
func Invalid(format string, args ...any) error {
	return &Refusal{BadInput, "invalid", fmt.Sprintf(format, args...)}
}

// NotFound refuses an id that names no thing of the kind what.
func NotFound(what, id string) error {
	return &Refusal{BadInput, "not-found", fmt.Sprintf("this ledger has no %s %.80q", what, id)}
}

// Busy refuses a claim that cannot be had now.
func Busy(code, format string, args ...any) error {
	return &Refusal{Unavailable, code, fmt.Sprintf(format, args...)}
}

// Refuse refuses a request that a rule is against.
func Refuse(code, format string, args ...any) error {
	return &Refusal{Forbidden, code, fmt.Sprintf(format, args...)}
}

// MaxName is the most bytes in an actor, a kind, a type or a request id.
const MaxName = 200

// CheckName refuses a name that is blank or long, or has control characters or spaces at its ends.
func CheckName(what, name string) error {
	if isPlainName(name) {
		return nil
	}
	if Blank(name) {
		return Invalid("the %s is missing", what)
	}
	if !utf8.ValidString(name) {
		return Invalid("the %s %.80q is not UTF-8 text", what, name)
	}
	if len(name) > MaxName || strings.ContainsFunc(name, unicode.IsControl) || name != strings.TrimSpace(name) {
		return Invalid("the %s %.80q must be one line of at most %d bytes, with no space at either end", what, name, MaxName)
	}
	return nil
}

// Blank reports whether text says nothing.
func Blank(text string) bool { return strings.TrimSpace(text) == "" }

// isPlainName spares the actor of every event the tables of Unicode.
func isPlainName(name string) bool {
	for _, c := range []byte(name) {
		if c <= ' ' || c > '~' {
			return false
		}
	}
	return name != "" && len(name) <= MaxName
}
