package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/record/record/chain"
	"github.com/record/record/internal/text/address"
)

// The kinds of failure that a caller can act on.
var (
	ErrURL         = errors.New("the URL cannot be used")
	ErrNoLedger    = errors.New("there is no ledger")
	ErrDenied      = errors.New("the database refused the role")
	ErrUnreachable = errors.New("the database is out of reach")
	ErrUnknown     = errors.New("the write may or may not stand")
)

var (
	errSilent      = errors.New("the server did not answer in time")
	errUnconfirmed = errors.New("the server did not confirm the commit")
)

// SQLSTATE codes, from appendix A of PostgreSQL's manual.
const (
	readOnly        = "25006"
	idleTooLong     = "25P03"
	noDatabase      = "3D000"
	noSchema        = "3F000"
	noPrivilege     = "42501"
	noColumn        = "42703"
	noTable         = "42P01"
	duplicateTable  = "42P07"
	diskFull        = "53100"
	tooManyClients  = "53300"
	lockUnavailable = "55P03"

	classConnection    = "08"
	classAuthorization = "28"
	classShutdown      = "57P"
)

// A failure is of a kind, but has only its own words.
type failure struct {
	kind    error
	message string
}

func (f *failure) Error() string { return f.message }
func (f *failure) Unwrap() error { return f.kind }

func failf(kind error, format string, args ...any) error {
	return &failure{kind, address.Scrub(strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " "))}
}

func isNoLedger(err error) bool { return errors.Is(err, ErrNoLedger) }

func sqlState(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	return ""
}

// isInterruption tells a request that was cut off, and may have taken effect, from one that the
// server refused.
func isInterruption(err error) bool {
	if state := sqlState(err); state != "" {
		return state == idleTooLong || state == tooManyClients || strings.HasPrefix(state, classConnection) || strings.HasPrefix(state, classShutdown)
	}
	_, network := errors.AsType[*net.OpError](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	return network || connecting || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, pgconn.ErrConnClosed) || errors.Is(err, errSilent) || errors.Is(err, errUnconfirmed)
}

// explain words an error of the driver for a user.
func (db *DB) explain(err error) error {
	if _, worded := errors.AsType[*failure](err); worded || err == nil || errors.Is(err, context.Canceled) || errors.Is(err, chain.ErrDamaged) {
		return err
	}
	said := err.Error()
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		said = refusal.Message
	} else if connecting, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		said = distinctLines(connecting.Unwrap().Error())
	}
	switch state := sqlState(err); {
	case state == noDatabase:
		return failf(ErrNoLedger, "there is no ledger in %s: %s; make it with createdb, and then run record init", db.where, said)
	case state == noSchema || state == noTable || state == noColumn:
		return failf(ErrNoLedger, "there is no ledger in %s (schema %s); make one with record init", db.where, db.schema)
	case strings.HasPrefix(state, classAuthorization):
		return failf(ErrDenied, "%s refused the login: %s; check the user, and the password in the URL, PGPASSWORD or ~/.pgpass", db.where, said)
	case state == noPrivilege:
		return failf(ErrDenied, "%s: %s; ask the database's owner to grant the role that right", db.where, said)
	case state == readOnly:
		return failf(ErrDenied, "%s is read-only, as a standby is; write to the primary", db.where)
	case state == diskFull:
		return failf(syscall.ENOSPC, "%s: %s", db.where, said)
	case state == tooManyClients:
		return failf(ErrUnreachable, "%s had no connection to spare in %s: %s; raise that limit or RECORD_LOCK_WAIT", db.where, db.wait, said)
	case isInterruption(err):
		return failf(ErrUnreachable, "cannot reach %s: %s; check that the server is up, and try again", db.where, said)
	}
	return failf(err, "%s: %s", db.where, said)
}

// distinctLines drops the repeats that come of trying each host with and without TLS.
func distinctLines(text string) string {
	return strings.Join(slices.Compact(strings.Split(text, "\n")), "; ")
}
