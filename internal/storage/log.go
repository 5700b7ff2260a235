// Package storage says what a place for a ledger must do. The packages below it are those places, and
// hold every fsync and lock.
package storage

import (
	"context"
	"iter"
	"math"
	"sync"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
)

// End is the last event to read for everything that is stored, sound or not.
const End uint64 = math.MaxUint64

// A Log stores a chain's lines for any number of processes.
type Log interface {
	// Begin waits for the writers' turn. An unfinished change is set aside first.
	Begin(ctx context.Context) (Turn, error)
	// Pin says how far the log is durable, and changes no event.
	Pin(ctx context.Context) (Tip, error)
	// Read yields the stored bytes of the events from one seq through another, unchecked.
	Read(ctx context.Context, from, through uint64) iter.Seq2[Block, error]
	// Rewound reports whether a failover can explain a lack of events that were read before, but were
	// never acknowledged.
	Rewound(ctx context.Context) bool
}

// A Turn is the sole right to append.
type Turn interface {
	// Head is the last event stored.
	Head() chain.Head
	// Now is the time to stamp on events.
	Now() time.Time
	// Append stores the lines of whole changes. They are durable when it returns nil.
	Append(ctx context.Context, lines []byte) error
	// Commit makes objects durable, then the lines that name them, and what the turn has only read. If
	// lost is true, no line was stored and a new turn may succeed. format is the one in force at Head.
	Commit(ctx context.Context, format int, objects []Staged, lines []byte) (lost bool, err error)
	// Drop frees the room of objects. Their bytes may be recorded again, so it does nothing once the turn is
	// lost. Only End may follow it.
	Drop(ctx context.Context, digests []artifact.Digest) error
	// Renew fails if the turn is lost. During long work elsewhere, it keeps the turn from being taken for stalled.
	Renew(ctx context.Context) error
	// End passes the turn on.
	End() error
}

// A Tip is the end of a log at one moment.
type Tip struct {
	Head   chain.Head // the last event that is sound, whole and durable
	Torn   int64      // bytes after Head that belong to a change that was never finished
	Damage error      // wraps ErrDamaged if what follows Head is no mere torn change
	Now    time.Time  // by the clock that stamps events

	// Acknowledged is an event that was once durable, if the log keeps such a note. It is ahead of
	// Head only in a damaged log.
	Acknowledged chain.Head
	// RolledBack says that the log is sound in itself, and that only a note kept outside it shows the Damage.
	RolledBack bool
}

// These end the messages about a lost tail.
const (
	LossAdvice    = "Restore the lost events with record repair --from COPY, or give them up with record repair --accept-loss"
	CutTailAdvice = "A copy looks like this if cp, tar or rsync made it while the ledger was being written. " + LossAdvice
)

// A Block is a run of stored lines. Only damage or a torn change leaves its last line without LF.
type Block struct {
	Source string // where the lines are kept, for messages
	Line   int    // the number of the first line there, from 1
	Data   []byte
	Own    bool // the log has kept no reference to Data
}

// FullBlock is the size in which a long read takes its lines.
const FullBlock = 256 << 10

var spareBlocks sync.Pool

// BlockData returns memory for a block's Data, which need not be zero.
func BlockData(size int) []byte {
	if size == FullBlock {
		if spare, ok := spareBlocks.Get().(*[FullBlock]byte); ok {
			return spare[:]
		}
	}
	return make([]byte, size)
}

// Reuse gives the block's memory to a later one. Nothing may refer to its Data any more.
func (b Block) Reuse() {
	if b.Own && cap(b.Data) == FullBlock {
		spareBlocks.Put((*[FullBlock]byte)(b.Data[:FullBlock]))
	}
}

// DefaultLockWait is how long a process waits for its turn unless told otherwise.
const DefaultLockWait = 30 * time.Second
