package ledger

import (
	"context"
	"path/filepath"

	"github.com/record/record/internal/engine"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/text/address"
)

// An opener completes a handle whose address and options are set: it calls attach, or sets remote.
type opener func(context.Context, *shared) error

// A backEnd is one kind of place for a ledger.
type backEnd struct {
	open opener
	// create is open, but first lays out a ledger with no events unless there is one. It is nil
	// where no ledger can be made.
	create opener
}

// backEnds is keyed by a URL's scheme, and by "" for a folder. Each adds itself from its own file.
var backEnds = map[string]backEnd{}

// backEndFor also returns the location in the form that the back end takes.
func backEndFor(location string) (backEnd, string, error) {
	location, err := address.Clean(location)
	if err != nil {
		return backEnd{}, "", rules.Invalid("%v", err)
	}
	scheme := address.Scheme(location)
	kind, known := backEnds[scheme]
	if !known {
		return kind, "", rules.Invalid("%s is no place for a ledger; give a folder, or a postgres://, http:// or https:// URL", address.Public(location))
	}
	if scheme == "" {
		location, err = filepath.Abs(location)
	}
	return kind, location, err
}

// attach makes the handle run operations itself, on a log and a store.
func (s *shared) attach(log storage.Log, store storage.Store, indexDir string, leaveNoTrace bool) {
	s.log, s.store = log, store
	s.engine = engine.New(engine.Config{
		Log: log, IndexDir: indexDir, LockWait: s.options.LockWait, LeaveNoTrace: leaveNoTrace,
		Notify: s.options.Notify, Progress: s.options.Progress,
	})
}

// layOut opens a location for a first event or for a copy's events, after making what is missing.
func layOut(ctx context.Context, location string, options Options) (*Ledger, error) {
	kind, location, err := backEndFor(location)
	if err != nil {
		return nil, asError(err)
	}
	if kind.create == nil {
		return nil, asError(rules.Invalid("no ledger can be made at %s; make one where the server runs", address.Public(location)))
	}
	return newHandle(ctx, kind.create, location, options)
}
