// Package ledger is the Go API of record: open a ledger, post needs, claim them, submit results,
// and verify it all.
//
// Any number of goroutines and processes may use one ledger at once. A write has reached the disk
// when its method returns. Every method's error is an [*Error].
//
// Ids are a letter and the seq of the event that made the thing: n12 is a need, c13 a claim and
// a14 an artifact. Where a method takes a reference to an artifact, that is its id, or its BLAKE3
// digest or at least the first eight hex digits of that.
package ledger

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/engine"
)

// Options are the settings of a handle. Each may be left zero.
type Options struct {
	// Actor is the name that writes are recorded under. The default is [DefaultActor].
	Actor string
	// LockWait bounds the wait for other writers. The default is [chain.DefaultLockWait].
	LockWait time.Duration
	// Now is the clock.
	Now func() time.Time
	// Notify is told what a user should know though nothing failed, such as a rebuilt index.
	Notify func(message string)
	// Progress is told how far a long task is. Neither it nor Notify may use the ledger.
	Progress func(task string, done, total int64)
}

// A Ledger is a handle on a ledger, and an actor to write as.
type Ledger struct {
	*shared
	actor     string
	requestID string
}

// shared is what the handles made by As and Once have in common.
type shared struct {
	location string
	options  Options
	log      chain.Log
	store    artifact.Store
	engine   *engine.Engine
}

// Open opens the ledger in a folder. See [Find] for the one that the record command would use.
func Open(_ context.Context, location string, options Options) (*Ledger, error) {
	dir, err := filepath.Abs(location)
	if err != nil {
		return nil, asError(err)
	}
	if !isLedger(dir) {
		if !isLedger(filepath.Join(dir, folderName)) {
			return nil, noLedger("there is no ledger in " + dir)
		}
		dir = filepath.Join(dir, folderName)
	}
	return openFolder(dir, options), nil
}

func openFolder(dir string, options Options) *Ledger {
	options.LockWait = cmp.Or(options.LockWait, chain.DefaultLockWait)
	if options.Notify == nil {
		options.Notify = func(string) {}
	}
	if options.Progress == nil {
		options.Progress = func(string, int64, int64) {}
	}
	if options.Actor == "" {
		options.Actor = DefaultActor(".")
	}
	log := chain.NewFileLog(dir, chain.FileOptions{LockWait: options.LockWait, Now: options.Now, Notify: options.Notify})
	// A ledger with no lock was never written in this place. It may be a published copy, to which
	// reading should add nothing.
	_, err := os.Stat(filepath.Join(dir, "lock"))
	return &Ledger{actor: options.Actor, shared: &shared{
		location: dir,
		options:  options,
		log:      log,
		store:    artifact.NewFolder(filepath.Join(dir, "objects")),
		engine: engine.New(engine.Config{
			Log: log, IndexDir: filepath.Join(dir, "index"), LockWait: options.LockWait, LeaveNoTrace: err != nil,
			Notify: options.Notify, Progress: options.Progress,
		}),
	}}
}

// Location returns where the ledger is.
func (l *Ledger) Location() string { return l.location }

// Actor returns the name that this handle writes under.
func (l *Ledger) Actor() string { return l.actor }

// As returns a handle that writes as another actor. It shares l's resources, and closing either
// closes both.
func (l *Ledger) As(actor string) *Ledger {
	return &Ledger{shared: l.shared, actor: actor, requestID: l.requestID}
}

// Once returns a handle for one write that is safe to retry. The same actor, request id and request
// get the first answer again; another request under that id is refused. An empty id asks for none
// of this.
func (l *Ledger) Once(requestID string) *Ledger {
	return &Ledger{shared: l.shared, actor: l.actor, requestID: requestID}
}

// Close waits for writes that have begun, and frees the handle's resources.
func (l *Ledger) Close() error { return asError(l.engine.Close()) }
