package engine

import (
	"context"
	"errors"

	"github.com/record/record/internal/storage"
)

// A transaction is a turn in a database that holds the objects too.
type transaction interface {
	// Commit stores both at once, and makes durable what the turn has only read. If lost is true, no
	// line was stored and a new turn may succeed.
	Commit(ctx context.Context, objects []storage.Staged, lines []byte) (lost bool, err error)
}

// A replicated log may, after a failover, lack events that it showed but never acknowledged.
type replicated interface {
	Rewound(ctx context.Context) bool
}

var errRewound = errors.New("the database has failed over, and lacks events that were read from it before")

// A lostTurn is a failure after which the group is planned again.
type lostTurn struct{ error }

func (l lostTurn) Unwrap() []error { return []error{l.error, errRefresh} }

// commitTo also runs for a group of mere retries, whose answers rest on events that were only read.
func (b *batch) commitTo(ctx context.Context, tx transaction) error {
	if !b.answered {
		return nil
	}
	lost, err := tx.Commit(ctx, b.objects, b.lines)
	if lost {
		return lostTurn{err}
	}
	return err
}

func (e *Engine) rewound(ctx context.Context) bool {
	log, ok := e.Log.(replicated)
	return ok && log.Rewound(ctx)
}
