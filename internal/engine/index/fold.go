package index

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
)

// A Pace tells a fold how much compaction to wait for.
type Pace int

// The paces.
const (
	Routine    Pace = iota // only what has started
	OneOfMany              // enough to keep a rebuild's lookups quick
	LastOfMany             // all of it
)

// errOvertaken reports a store that is not as this index left it, since others fold into it as well.
var errOvertaken = errors.New("the stored index has moved on")

// A step is the rows that lead the store from one stamp to another.
type step struct {
	from, to Stamp
	rows     state.Journal
	lookups  uint64 // that went to the store on the way

	largeTable int // see [Index.LargeTable]
}

// A sending is the next step, being stored in the background.
type sending struct {
	done chan struct{}
	err  error
}

// Tail counts the events that are neither stored nor on their way.
func (x *Index) Tail() uint64 {
	stored := x.next.from
	if x.sending != nil {
		stored = x.next.to
	}
	return rules.Head(x.State).Seq - stored.Head.Seq
}

// Lookups counts the reads that went to the store since the last fold.
func (x *Index) Lookups() uint64 {
	if x.base == nil {
		return 0
	}
	return x.base.lookups.Load()
}

// Fold stores the changes in memory, which must end with a whole, durable change, and frees that
// memory. It writes nothing if another process has folded since. Either way the state is then the
// stored one, whose head may differ. If Fold fails the state is as before.
func (x *Index) Fold(ctx context.Context, pace Pace) error {
	_ = x.Await() // what it failed to store is tried again now
	if err := x.prepare(); err != nil {
		return err
	}
	return x.locked(ctx, func() error {
		if err := x.store(x.next, pace); errors.Is(err, errOvertaken) {
			return x.load()
		} else if err != nil {
			return err
		}
		if x.next = (step{from: x.next.to}); x.Closing {
			return x.load()
		}
		return x.shed()
	})
}

// shed frees the rows that the store has taken.
func (x *Index) shed() error {
	stored, err := x.peek()
	switch {
	case err != nil:
		return err
	case stored == nil:
		return cmp.Or(x.Discarded, errors.New("the index was deleted"))
	case stored.stamp != x.next.from:
		return errors.Join(errOvertaken, stored.close())
	}
	if x.base != nil {
		stored.lookups.Store(x.base.lookups.Load())
	}
	_ = x.base.close()
	x.base = stored
	x.Shed(stored)
	return nil
}

// Send starts to store the changes on another core. They stay in memory too, until a later Send needs
// the room. It first waits for the Send before it, and reports if that failed. If another process
// has folded since, it is Fold.
func (x *Index) Send(ctx context.Context, pace Pace) error {
	err := x.Await()
	if err == nil && x.Size() >= x.Step*3/2 && x.next.from != x.Stored() && len(x.next.rows) == 0 {
		err = x.locked(ctx, x.shed)
	}
	if errors.Is(err, errOvertaken) {
		return x.Fold(ctx, pace)
	}
	if err = cmp.Or(err, x.prepare()); err != nil {
		return err
	}
	next, s := x.next, &sending{done: make(chan struct{})}
	x.sending = s
	go func() {
		defer close(s.done)
		s.err = x.locked(ctx, func() error { return x.store(next, pace) })
	}()
	return nil
}

// Full reports that so many rows have gathered that work should wait for a Send.
func (x *Index) Full() bool { return x.Undrained() >= x.Step }

// Spill bounds the memory of a scratch index. Call it between changes. Where there is no room to
// spill, the state stays in memory, and twice as much may gather.
func (x *Index) Spill(ctx context.Context) {
	var err error
	switch size := x.Size(); {
	case size < x.Room:
		return
	case x.Room > 0:
		// So much would be held twice while it is sent.
		x.Room, err = 0, x.Fold(ctx, OneOfMany)
	case x.Full():
		err = x.Send(ctx, OneOfMany)
	}
	if err != nil {
		x.Room = 2 * x.Size()
	}
}

// Sending reports whether Send would have to wait.
func (x *Index) Sending() bool {
	if x.sending == nil {
		return false
	}
	select {
	case <-x.sending.done:
		return false
	default:
		return true
	}
}

// Await waits for the last Send, and returns its failure. What it did not store counts as tail again.
func (x *Index) Await() error {
	s := x.sending
	if s == nil {
		return nil
	}
	<-s.done
	if x.sending = nil; s.err == nil {
		x.next = step{from: x.next.to}
	}
	return s.err
}

// prepare makes the next step lead to the state as it is now.
func (x *Index) prepare() error {
	if x.scratch && x.dir == "" {
		temp, err := os.MkdirTemp("", "record-index-")
		if err != nil {
			return err
		}
		x.dir = filepath.Join(temp, "index")
	}
	x.next.to = Stamp{Version: version(), Ledger: rules.Settings(x.State).ID, Head: rules.Head(x.State)}
	x.next.rows, x.next.largeTable = append(x.next.rows, x.Drain()...), x.LargeTable
	if x.base != nil {
		x.next.lookups += x.base.lookups.Swap(0)
	}
	return x.Err()
}

// store uses no field of x that changes.
func (x *Index) store(s step, pace Pace) error {
	stored, _, err := peek(x.dir)
	if err != nil {
		return err
	}
	theirs := stored.stampOrNone()
	if err := stored.close(); err != nil {
		return err
	}
	switch {
	case x.scratch && theirs.Head.Seq < s.from.Head.Seq:
		return errors.New("the temporary index was deleted")
	case !x.scratch && theirs != s.from:
		return errOvertaken
	}
	return write(x.dir, s, pace)
}
