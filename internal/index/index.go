// Package index keeps a ledger's state in Pebble, so that a command replays only the chain's short
// tail. The index is derived from the chain: whatever is wrong with it, it is deleted and rebuilt.
//
// Any number of processes read their own snapshots of it. They take a lock only to open one, or to
// fold their tail into the store.
package index

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/filelock"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/state"
)

// Raise layout when the meaning or shape of a table's rows changes.
const layout = "1"

const stampKey = "\x01stamp"

func version() string { return layout + " " + chain.Sum([]byte(state.Tables())).String()[:16] }

// A Stamp says what the stored state is the state of.
type Stamp struct {
	Version string
	Ledger  string
	Head    chain.Head
}

// A Pace tells a fold how much compaction to wait for.
type Pace int

// The paces.
const (
	Routine    Pace = iota // only what has started
	OneOfMany              // enough to keep a rebuild's lookups quick
	LastOfMany             // all of it
)

// An Index is a state, and the store that it can be folded into.
type Index struct {
	*state.State
	// Discarded says why Open threw the stored index away, if it did.
	Discarded error

	dir     string
	scratch bool
	wait    time.Duration
	base    *snapshot
}

// Scratch returns an empty index of its own, which spills into a temporary folder if it is folded.
func Scratch() *Index { return &Index{State: state.New(nil), scratch: true} }

// Open returns a snapshot of the index in dir, which is empty if there is none that can be used.
func Open(ctx context.Context, dir string, lockWait time.Duration) (*Index, error) {
	x := &Index{State: state.New(nil), dir: dir, wait: lockWait}
	return x, x.locked(ctx, x.load)
}

// Stored returns the stamp of the state below the changes in memory.
func (x *Index) Stored() Stamp {
	if x.base == nil {
		return Stamp{}
	}
	return x.base.stamp
}

// IsScratch reports whether the index is gone once it is closed.
func (x *Index) IsScratch() bool { return x.scratch }

// Tail counts the events that are applied only in memory.
func (x *Index) Tail() uint64 { return rules.Head(x.State).Seq - x.Stored().Head.Seq }

func (x *Index) locked(ctx context.Context, step func() error) error {
	if x.scratch {
		return step()
	}
	unlock, err := filelock.Acquire(ctx, x.dir+".lock", x.wait)
	if err != nil {
		return err
	}
	return errors.Join(step(), unlock())
}

// load replaces the state with the stored one.
func (x *Index) load() error {
	stored, err := x.peek()
	if err == nil {
		x.adopt(stored)
	}
	return err
}

func (x *Index) peek() (*snapshot, error) {
	if _, err := os.Stat(x.dir); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	stored, err := openSnapshot(x.dir)
	if err != nil {
		x.Discarded = err
		return nil, os.RemoveAll(x.dir)
	}
	return stored, nil
}

func (x *Index) adopt(stored *snapshot) {
	_ = x.base.close()
	if x.base = stored; stored == nil {
		x.Rebase(nil)
	} else {
		x.Rebase(stored)
	}
}

// Fold stores the changes in memory, which must end with a whole, durable change. It writes nothing
// if the store, which others fold into as well, is less than gain events behind. Either way the
// state is then the stored one, whose head may differ. If Fold fails the state is as before.
func (x *Index) Fold(ctx context.Context, gain uint64, pace Pace) error {
	if x.scratch && x.dir == "" {
		temp, err := os.MkdirTemp("", "record-index-")
		if err != nil {
			return err
		}
		x.dir = filepath.Join(temp, "index")
	}
	mine := Stamp{Version: version(), Ledger: rules.Settings(x.State).ID, Head: rules.Head(x.State)}
	if err := x.Err(); err != nil {
		return err
	}
	return x.locked(ctx, func() error {
		stored, err := x.peek()
		if err != nil {
			return err
		}
		var theirs Stamp
		if stored != nil {
			theirs = stored.stamp
		}
		// The changes hold every row touched since the snapshot, so they fit any state from there on.
		fits := theirs.Head.Seq >= x.Stored().Head.Seq && (stored == nil || theirs.Ledger == mine.Ledger)
		if !fits || theirs.Head.Seq+gain > mine.Head.Seq {
			x.adopt(stored)
			return nil
		}
		changes := x.Changes
		if theirs == x.Stored() {
			changes = x.NetChanges
		}
		if err := errors.Join(stored.close(), write(x.dir, changes, mine, pace)); err != nil {
			return err
		}
		if stored, err = x.peek(); err != nil || stored == nil {
			return cmp.Or(err, x.Discarded)
		}
		_ = x.base.close()
		x.base = stored
		x.Folded(stored)
		return nil
	})
}

// Discard deletes the stored index, and closes x.
func (x *Index) Discard(ctx context.Context) error {
	_ = x.Close()
	return x.locked(ctx, func() error { return os.RemoveAll(x.dir) })
}

// Close drops the changes that were not folded.
func (x *Index) Close() error {
	err := x.base.close()
	x.base = nil
	if x.scratch && x.dir != "" {
		err = errors.Join(err, os.RemoveAll(filepath.Dir(x.dir)))
	}
	return err
}
