package audit

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/record/record/internal/engine/index"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/filelock"
)

// An indexCheck compares the index that commands rely on with the replayed state, at the event that
// the index ends with. One that the next command would rebuild is no fault.
type indexCheck struct {
	*Result
	log   storage.Log
	index *index.Index // nil once there is nothing more to compare

	// The stored rows are read while the chain is replayed.
	storedRows  func() (*state.Fingerprint, error)
	stopReading context.CancelFunc
}

func openIndexCheck(ctx context.Context, result *Result, o Options) (indexCheck, error) {
	c := indexCheck{Result: result, log: o.Log}
	if o.IndexDir == "" {
		return c, nil
	}
	x, err := index.Inspect(ctx, o.IndexDir, o.LockWait)
	switch {
	case errors.Is(err, filelock.ErrTimeout) || ctx.Err() != nil:
		return c, errors.Join(err, ctx.Err(), x.Close())
	case err != nil:
		c.unusable(fmt.Sprintf("cannot be opened: %v", err))
	case x.Discarded != nil:
		c.unusable(fmt.Sprintf("is unreadable and will rebuild itself: %v", x.Discarded))
	case x.Stored().Head.Seq > 0:
		reading, stop := context.WithCancel(ctx)
		storedRows := sync.OnceValues(func() (*state.Fingerprint, error) { return x.StoredFingerprint(reading) })
		go storedRows() //nolint:errcheck // compare asks for the answer
		c.index, c.storedRows, c.stopReading = x, storedRows, stop
	}
	return c, nil
}

func (c *indexCheck) unusable(how string) {
	c.IndexUnusable = "it " + how
	c.unchecked("the index, which %s", how)
}

func (c *indexCheck) close() {
	if c.index != nil {
		c.stopReading()
		_, _ = c.storedRows()
		_ = c.index.Close()
		c.index = nil
	}
}

func (c *indexCheck) see(ctx context.Context, line *replay.Line, replayed *index.Index, exact bool) {
	if c.index == nil {
		return
	}
	stamp := c.index.Stored()
	created, first := line.Content.(rules.LedgerCreated)
	switch {
	case first && line.Seq == 1 && created.ID != stamp.Ledger:
		c.unusable("belongs to another ledger and will rebuild itself")
	case line.Seq != stamp.Head.Seq:
		return
	case line.Hash != stamp.Head.Hash:
		c.fault("index-diverged", line.Seq, "event %d is not the one that was indexed: the chain was rewritten or replaced", line.Seq)
	case exact:
		c.compare(ctx, replayed)
	default:
		return
	}
	c.close()
}

func (c *indexCheck) compare(ctx context.Context, replayed *index.Index) {
	through := c.index.Stored().Head.Seq
	wanted, err := replayed.Fingerprint(ctx)
	if err != nil {
		c.unchecked("the index, since the replayed state cannot be read: %v", err)
		return
	}
	stored, err := c.storedRows()
	rows := stored.Differences(wanted)
	// The stored rows are now known to be right, so the few events of a kept tail are replayed on those.
	if tail, kept := c.index.KeptTail(); kept && rows == 0 && err == nil {
		if replay.Advance(ctx, c.log, c.index.State, tail.Head.Seq, tail.Head.Seq) == nil && rules.Head(c.index.State) == tail.Head {
			through, rows = tail.Head.Seq, c.index.TailDifferences(tail)
		}
	}
	switch {
	case err != nil && ctx.Err() != nil:
		c.unchecked("the index, since the audit was cut short")
	case err != nil:
		c.fault("index-mismatch", 0, "part of the index cannot be read (%v), and commands still trust the rest; delete the index, and the next command rebuilds it", err)
	case rows > 0:
		c.fault("index-mismatch", 0, "the index differs from the chain in at least %d of its rows, so commands may give wrong answers; delete the index, and the next command rebuilds it", rows)
	default:
		c.checked("the index against the chain, row by row, through event %d, where the index ends", through)
	}
}

func (c *indexCheck) finish() {
	if c.index == nil {
		return
	}
	if indexed := c.index.Stored().Head.Seq; indexed > c.Events {
		c.fault("index-ahead", c.Events+1, "the index is ahead of the chain, at event %d against %d: events were lost", indexed, c.Events)
	} else {
		c.unchecked("the index, since the replay did not reach it unharmed")
	}
}
