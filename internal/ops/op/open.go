package op

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/record/record/internal/engine"
	"github.com/record/record/internal/engine/excerpt"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/internal/storage/postgres"
	"github.com/record/record/internal/text/address"
	"github.com/record/record/internal/text/apierr"
)

// Open opens the ledger in a folder or at a URL.
func Open(ctx context.Context, location string, options Options) (*Handle, error) {
	return open(ctx, location, options, false)
}

// LayOut opens a location for a first event or for a copy's events, after making what is missing.
func LayOut(ctx context.Context, location string, options Options) (*Handle, error) {
	return open(ctx, location, options, true)
}

func open(ctx context.Context, location string, options Options, create bool) (*Handle, error) {
	location, err := address.Clean(location)
	if err != nil {
		return nil, apierr.Invalid("%v", err)
	}
	options = options.withDefaults()
	var place storage.Place
	switch address.Scheme(location) {
	case "":
		place, err = openFolder(location, options, create)
	case "postgres", "postgresql":
		place, err = openDatabase(ctx, location, options, create)
	case "http", "https":
		if !create {
			l, err := openServer(ctx, location, options)
			return l, AsError(err)
		}
		err = apierr.Invalid("no ledger can be made at %s; make one where the server runs", address.Public(location))
	default:
		err = apierr.Invalid("%s is no place for a ledger; give a folder, or a postgres://, http:// or https:// URL", address.Public(location))
	}
	if err == nil {
		place, err = withBucket(ctx, place)
	}
	if err != nil {
		return nil, AsError(err)
	}
	return attach(place, options), nil
}

func (o Options) withDefaults() Options {
	o.LockWait = cmp.Or(o.LockWait, storage.DefaultLockWait)
	if o.Notify == nil {
		o.Notify = func(string) {}
	}
	if o.Progress == nil {
		o.Progress = func(string, int64, int64) {}
	}
	if o.Dir = cmp.Or(o.Dir, "."); o.Actor == "" {
		o.Actor, o.unnamed = DefaultActor(o.Dir), os.Getenv("RECORD_ACTOR") == ""
	}
	return o
}

// OnPlace returns a handle on a place that is open already, and is no server.
func OnPlace(place storage.Place, options Options) *Handle {
	return attach(place, options.withDefaults())
}

// attach makes a handle that runs the operations itself.
func attach(place storage.Place, options Options) *Handle {
	l := &Handle{shared: share(place, options), actor: named(options.Actor)}
	traits := l.traits
	if l.signatory = (&signatory{shared: l.shared, location: l.Location()}); options.unnamed {
		l.actor = sync.OnceValue(l.signatory.defaultActor)
	}
	l.engine = engine.New(engine.Config{
		Log: l.place, IndexDir: traits.IndexDir, LockWait: options.LockWait, LeaveNoTrace: traits.Published, ManualUpgrade: !traits.UpgradesOnWrite,
		Signatory: l.signatory, Recall: traits.Recall, Notify: options.Notify, Progress: options.Progress,
	})
	l.engine.RefuseWrites = traits.ReadOnly
	return l
}

func openFolder(location string, options Options, create bool) (storage.Place, error) {
	named, err := filepath.Abs(location)
	if err == nil && create {
		err = folder.Create(named)
	}
	if err != nil {
		return nil, err
	}
	settings := folder.Options{LockWait: options.LockWait, Now: options.Now, Notify: options.Notify}
	if folder.HasExcerpt(named) {
		return excerpt.OpenPlace(named, settings)
	}
	dir, found := folder.Find(named)
	if !found {
		return nil, noLedger("there is no ledger in " + named)
	}
	return folder.Open(dir, settings), nil
}

func openDatabase(ctx context.Context, url string, options Options, create bool) (storage.Place, error) {
	connect := postgres.Open
	if create {
		connect = postgres.Create
	}
	db, err := connect(ctx, url, options.LockWait)
	switch {
	case errors.Is(err, postgres.ErrNoLedger):
		return nil, apierr.New(apierr.BadInput, "no-ledger", "%v", err)
	case errors.Is(err, postgres.ErrURL):
		return nil, apierr.Invalid("%v", err)
	case err != nil:
		return nil, err
	}
	if err := db.KeepIndex(ctx, options.Notify); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}
