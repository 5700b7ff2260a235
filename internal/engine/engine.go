// Package engine joins a log, an index and the rules. It keeps the state up with the chain, runs
// reads against it, and commits concurrent writes in groups.
package engine

import (
	"context"
	"errors"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/index"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/storage"
)

// A replay reports its progress, or leaves the writers' turn, after this many events.
const replayStep = 50_000

// ErrClosed reports the use of a closed engine.
var ErrClosed = errors.New("the ledger is closed")

// Config is what an engine is made of. Every field but the switches, Signatory and Recall must be set.
type Config struct {
	Log      storage.Log
	IndexDir string
	LockWait time.Duration
	// LeaveNoTrace makes reads use an index of their own, until the first write.
	LeaveNoTrace bool
	// ManualUpgrade refuses a write to a ledger of an older format, where it would otherwise upgrade
	// it. It is for a ledger that other hosts may use with an older release.
	ManualUpgrade bool
	// Signatory is needed to write to a ledger that is signed.
	Signatory Signatory
	// Recall, if set, fills the state once, in place of a replay. The log is then never written.
	Recall   func(*state.State)
	Notify   func(message string)
	Progress func(task string, done, total int64)
}

// An Engine is safe for concurrent use.
type Engine struct {
	Config
	// RefuseWrites, if set before first use, is the answer to every write.
	RefuseWrites error

	alive context.Context // ends at Close
	stop  context.CancelFunc

	mu        stateLock // guards the fields below, and the state
	index     *index.Index
	checked   bool   // the index is known to be of this chain
	foldFrom  uint64 // after a failed fold, the tail at which to try again
	foldedAt  time.Time
	tailTaken chain.Head // of the rows that an earlier process kept
	// holdFiles is set where a read is too long to repeat, or once the index has moved on under this engine.
	holdFiles bool
	warned    string
	// contradicted is set while the chain lacks the event that the index ends with.
	contradicted error

	writes queue
	// Only the queue's leader uses these, which are about the last group.
	committing bool          // it went through
	storing    time.Duration // how long that took
	allBack    int64         // see [group]
	spare      spareMemory
}

// New returns an engine. It opens nothing until it is used.
func New(config Config) *Engine {
	alive, stop := context.WithCancel(context.Background())
	return &Engine{Config: config, alive: alive, stop: stop, mu: newStateLock()}
}

// Read runs read on the state as of the last durable event. It runs it again if the index had to be
// rebuilt. On a damaged chain it warns, and reads what comes before the damage.
func (e *Engine) Read(ctx context.Context, read func(*rules.View) error) error {
	for rebuilt := false; ; {
		var now time.Time
		var x *index.Index
		err := e.mu.with(ctx, toChange, func() (err error) {
			now, err = e.refreshToRead(ctx)
			x = e.index
			return err
		})
		if err != nil {
			return err
		}

		replaced, err := e.readUnlessReplaced(ctx, x, now, read)
		switch fault := x.Err(); {
		case errors.Is(fault, index.ErrMoved):
		case fault != nil && rebuilt:
			return fault
		case fault != nil:
			rebuilt = true
		case !replaced:
			return err
		}
	}
}

func (e *Engine) readUnlessReplaced(ctx context.Context, x *index.Index, now time.Time, read func(*rules.View) error) (replaced bool, err error) {
	if err := e.mu.lock(ctx, toRead); err != nil {
		return false, err
	}
	defer e.mu.unlock(toRead)
	if e.index != x || !e.checked {
		return true, nil
	}
	defer x.RecoverFailedRead(&err)
	return false, read(&rules.View{State: x.State, Now: rules.At(now)})
}

// ReadApart is Read on a snapshot of its own, for a long read that must not hold up this engine's
// writes.
func (e *Engine) ReadApart(ctx context.Context, read func(*rules.View) error) error {
	if e.Recall != nil {
		return e.Read(ctx, read)
	}
	if err := e.mu.lock(ctx, toRead); err != nil {
		return err
	}
	apart := New(e.Config)
	e.mu.unlock(toRead)
	apart.holdFiles = true
	if e.alive.Err() != nil {
		return ErrClosed
	}
	return errors.Join(apart.Read(ctx, read), apart.Close())
}

func (e *Engine) refreshToRead(ctx context.Context) (time.Time, error) {
	tip, err := e.refresh(ctx)
	if !errors.Is(err, chain.ErrDamaged) {
		return tip.Now, err
	}
	if e.warned != err.Error() {
		e.warned = err.Error()
		e.Notify(err.Error() + "; showing what can still be read. For details: record verify")
	}
	return tip.Now, nil
}

// Close waits for writes in progress, and leaves the index fit for the next process.
func (e *Engine) Close() error {
	e.stop()
	e.writes.close()
	return e.mu.with(context.Background(), toChange, e.closeIndex)
}

func (e *Engine) closeIndex() error {
	x := e.index
	if x == nil {
		return nil
	}
	if !x.IsScratch() && e.checked {
		e.foldAtClose(context.Background())
	}
	e.index = nil
	return x.Close()
}
