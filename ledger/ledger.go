package ledger

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/record/record/internal/engine"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/text/address"
)

// Options are the settings of a handle. Each may be left zero.
type Options struct {
	// Actor is the name that writes are recorded under. The default is [DefaultActor].
	Actor string
	// Key is for a ledger behind a server, where it decides the actor. The default is RECORD_KEY.
	Key string
	// LockWait bounds the wait for other writers. The default is [chain.DefaultLockWait].
	LockWait time.Duration
	// Now is the clock of a ledger in a folder. A database or a server uses its own.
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
	holder    *keyHolder // set if the handle is bound by a key
}

// shared is what the handles made by As and Once have in common.
type shared struct {
	address string // as it was given, with any password; a folder is absolute
	options Options

	// A handle on a server has remote in place of engine, and can only read its log and store.
	log    storage.Log
	store  storage.Store
	engine *engine.Engine
	remote *remote

	release func() error // frees the back end's connections, if it has any
}

// Open opens the ledger in a folder or at a URL. See [Find] for the one that the record command
// would use.
func Open(ctx context.Context, location string, options Options) (*Ledger, error) {
	kind, location, err := backEndFor(location)
	if err != nil {
		return nil, asError(err)
	}
	return newHandle(ctx, kind.open, location, options)
}

func newHandle(ctx context.Context, open opener, location string, options Options) (*Ledger, error) {
	options.LockWait = cmp.Or(options.LockWait, storage.DefaultLockWait)
	if options.Notify == nil {
		options.Notify = func(string) {}
	}
	if options.Progress == nil {
		options.Progress = func(string, int64, int64) {}
	}
	if options.Actor == "" {
		options.Actor = DefaultActor(".")
	}
	s := &shared{address: location, options: options}
	if err := open(ctx, s); err != nil {
		return nil, asError(err)
	}
	return &Ledger{shared: s, actor: s.options.Actor}, nil
}

// Location returns where the ledger is, fit to be shown: a URL has no password in it.
func (l *Ledger) Location() string { return address.Public(l.address) }

// Address returns what another process needs in RECORD_LEDGER to open this ledger. It may hold a
// password, so it is never to be shown or stored.
func (l *Ledger) Address() string { return l.address }

// Actor returns the name that this handle writes under.
func (l *Ledger) Actor() string { return l.actor }

// As returns a handle that writes as another actor. It shares l's resources, and closing either
// closes both.
func (l *Ledger) As(actor string) *Ledger {
	return &Ledger{shared: l.shared, actor: actor, requestID: l.requestID, holder: l.holder}
}

// Once returns a handle for one write that is safe to retry. The same actor, request id and request
// get the first answer again; another request under that id is refused. An empty id asks for none
// of this.
func (l *Ledger) Once(requestID string) *Ledger {
	return &Ledger{shared: l.shared, actor: l.actor, requestID: requestID, holder: l.holder}
}

// Close waits for writes that have begun, and frees the handle's resources.
func (l *Ledger) Close() (err error) {
	if l.engine != nil {
		err = l.engine.Close()
	}
	if l.release != nil {
		err = errors.Join(err, l.release())
	}
	return asError(err)
}
