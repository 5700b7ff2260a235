// Package op is what all operations share: the handle on a ledger, and how a read or a write is run on
// it, in this process or at a server.
package op

import (
	"errors"
	"sync"
	"time"

	"github.com/record/record/internal/engine"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/internal/storage/httpclient"
	"github.com/record/record/internal/storage/lasthead"
	"github.com/record/record/internal/text/address"
)

// Options are the settings of a handle. Each may be left zero.
type Options struct {
	// Actor is the name that writes are recorded under. The default is [DefaultActor], but in a
	// signed ledger the name of the signing key takes the place of the login name.
	Actor string
	// Dir is the folder whose git worktree goes into the default actor. The default is the working folder.
	Dir string
	// SigningKey is the file of the key that signs events, in a signed ledger that is not behind a server.
	// The default is RECORD_SIGNING_KEY, or else the user's own key.
	SigningKey string
	// Key is for a ledger behind a server, where it decides the actor. The default is RECORD_KEY.
	Key string
	// Private makes every file that the handle stores private, and refuses the operations that cannot do that.
	Private bool
	// LockWait bounds the wait for other writers. The default is 30 seconds.
	LockWait time.Duration
	// Now is the clock of a ledger in a folder. A database or a server uses its own.
	Now func() time.Time
	// Notify is told what a user should know though nothing failed, such as a rebuilt index.
	Notify func(message string)
	// Progress is told how far a long task is. Neither it nor Notify may use the ledger.
	Progress func(task string, done, total int64)

	unnamed bool // Actor was filled in from the login name
}

// A Handle is an open ledger, and an actor to write as.
type Handle struct {
	*shared
	actor     func() string
	requestID string
	holder    *keyHolder // set if the handle is bound by a key
}

// shared is what the handles made by As and Once have in common.
type shared struct {
	options Options
	place   storage.Place
	traits  storage.Traits
	engine  *engine.Engine     // runs the operations, unless the place is served
	client  *httpclient.Client // runs them if it is
	bell    bell
	// slowByKey holds each key's share of slowReads, by its id.
	slowByKey sync.Map

	lastHead  *lasthead.Memory
	signatory *signatory // goes with the engine
}

// Options returns the handle's settings, with the defaults filled in.
func (l *Handle) Options() Options { return l.options }

// Place returns where the ledger is kept. Under a key, it opens only the objects which that key may read.
func (l *Handle) Place() storage.Place {
	if l.holder != nil {
		return guardedPlace{l.place, l}
	}
	return l.place
}

// Traits returns those of the place.
func (l *Handle) Traits() storage.Traits { return l.traits }

// Engine returns what runs the operations of a place that is not served.
func (l *Handle) Engine() *engine.Engine { return l.engine }

// Location returns where the ledger is, fit to be shown: a URL has no password in it.
func (l *Handle) Location() string { return address.Public(l.traits.Address) }

// Actor returns the name that this handle writes under.
func (l *Handle) Actor() string { return l.actor() }

// RequestID returns what was given to Once.
func (l *Handle) RequestID() string { return l.requestID }

// As returns a handle that writes as another actor.
func (l *Handle) As(actor string) *Handle {
	return &Handle{l.shared, named(actor), l.requestID, l.holder}
}

func named(actor string) func() string { return func() string { return actor } }

// Once returns a handle for one write that is safe to retry.
func (l *Handle) Once(requestID string) *Handle {
	return &Handle{l.shared, l.actor, requestID, l.holder}
}

// Close waits for writes that have begun, and frees the handle's resources.
func (l *Handle) Close() (err error) {
	if !l.traits.Served {
		err = l.engine.Close()
	}
	l.bell.close()
	return AsError(errors.Join(err, l.place.Close()))
}

// RefuseExcerpt stops work that needs every event.
func (l *Handle) RefuseExcerpt(what string) error {
	if l.traits.Recall != nil {
		return rules.Invalid("%s takes the whole chain, and the release %s holds only an excerpt of it", what, l.Location())
	}
	return nil
}

// RefuseRelease stops work that would take a release's left-out objects for damage.
func (l *Handle) RefuseRelease() error {
	if folder.IsRelease(l.traits.Address) {
		return rules.Invalid("%s is a release, which leaves objects out on purpose; check it with record verify DIR, and copy it as any folder", l.Location())
	}
	return nil
}
