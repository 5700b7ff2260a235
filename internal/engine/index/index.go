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
	"sync"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/storage/filelock"
)

// Raise layout when the meaning of a table's rows changes.
const layout = "3"

const stampKey = "\x01stamp"

var version = sync.OnceValue(func() string { return layout + " " + chain.Sum([]byte(state.Tables())).String()[:16] })

// A Stamp says what the stored state is the state of.
type Stamp struct {
	Version string
	Ledger  string
	Head    chain.Head
}

// An Index is a state, and the store that it can be folded into.
type Index struct {
	*state.State
	// Discarded says why Open threw the stored index away, if it did.
	Discarded error
	// Room is how many bytes of rows may gather before Spill first uses the disk.
	Room int
	// Step is how many bytes of rows make it Full.
	Step int
	// LargeTable is how many bytes in a step give a table files of its own. If it only grows at its end, those
	// overlap no others, and are never merged.
	LargeTable int
	// Closing says that few lookups will follow, so a fold need not note the keys that it stores.
	Closing bool

	dir     string
	scratch bool
	wait    time.Duration
	base    *snapshot
	next    step
	sending *sending
}

func newIndex(dir string, lockWait time.Duration) *Index {
	return &Index{State: state.New(nil), Step: 32 << 20, LargeTable: 512 << 10, dir: dir, wait: lockWait}
}

// Scratch returns an empty index of its own, which spills into a temporary folder if it is folded.
func Scratch() *Index {
	x := newIndex("", 0)
	x.scratch = true
	return x
}

// Open returns a snapshot of the index in dir, which is empty if there is none that can be used.
func Open(ctx context.Context, dir string, lockWait time.Duration) (*Index, error) {
	x := newIndex(dir, lockWait)
	return x, x.lockedToOpen(ctx, x.load)
}

// OpenLightly is Open at a cost that does not grow with the index, since it opens only the files that
// it comes to read. If a fold has replaced one of those by then, the state fails with [ErrMoved].
func OpenLightly(ctx context.Context, dir string, lockWait time.Duration) (*Index, error) {
	x := newIndex(dir, lockWait)
	return x, x.lockedToOpen(ctx, func() error {
		stored, err := openSnapshot(dir, onDemand)
		if err != nil {
			return x.load()
		}
		x.adopt(stored)
		return nil
	})
}

// Stored returns the stamp of the state below the changes in memory.
func (x *Index) Stored() Stamp { return x.base.stampOrNone() }

// IsScratch reports whether the index is gone once it is closed.
func (x *Index) IsScratch() bool { return x.scratch }

func (x *Index) locked(ctx context.Context, work func() error) error {
	return x.lockedBy(ctx, filelock.Acquire, work)
}

// lockedToOpen also serves a user who may only read the index.
func (x *Index) lockedToOpen(ctx context.Context, work func() error) error {
	return x.lockedBy(ctx, filelock.AcquireToRead, work)
}

func (x *Index) lockedBy(ctx context.Context, acquire func(context.Context, string, time.Duration) (func() error, error), work func() error) error {
	if x.scratch {
		return work()
	}
	unlock, err := acquire(ctx, x.dir+".lock", x.wait)
	if err != nil {
		return err
	}
	return errors.Join(work(), unlock())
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
	stored, discarded, err := peek(x.dir)
	x.Discarded = cmp.Or(discarded, x.Discarded)
	return stored, err
}

// peek opens the store in dir, if there is one. It deletes one that cannot be used, and says why.
func peek(dir string) (stored *snapshot, discarded, err error) {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	}
	if stored, discarded = openSnapshot(dir, upFront); discarded != nil {
		return nil, discarded, os.RemoveAll(dir)
	}
	return stored, nil, nil
}

func (x *Index) adopt(stored *snapshot) {
	_ = x.base.close()
	x.next = step{from: stored.stampOrNone()}
	if x.base = stored; stored == nil {
		x.Rebase(nil)
	} else {
		x.Rebase(stored)
	}
}

// Discard deletes the stored index, and closes x.
func (x *Index) Discard(ctx context.Context) error {
	_ = x.Close()
	return x.locked(ctx, func() error { return os.RemoveAll(x.dir) })
}

// Close drops the changes that were not folded.
func (x *Index) Close() error {
	_ = x.Await()
	err := x.base.close()
	x.base = nil
	if x.scratch && x.dir != "" {
		err = errors.Join(err, os.RemoveAll(filepath.Dir(x.dir)))
	}
	return err
}
