package engine

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/index"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/rules"
)

// How many events may be applied only in memory before they go to the index.
const (
	tailAtClose   = 128  // what the next process must replay, against the ten fsyncs of a fold
	tailWhileOpen = 4096 // a handle that stays open has no need to replay its own writes
)

// How many changes to rows a tail may make, beyond those that are usual for its length.
const (
	usualChangesInEvent = 32
	extraAtClose        = 2048
	extraWhileOpen      = 16384
)

// extraChanges is high after a long list of inputs, or a veto with many descendants. Such a tail is
// folded however short it is, so that no other process pays for it again.
func extraChanges(x *index.Index) int { return x.Effort() - usualChangesInEvent*int(x.Tail()) }

// The same for rows that are only read, as a release or a resolution reads thousands. A long query counts
// too, and then pays for a fold that was to come anyway.
const (
	usualLookupsInEvent = 24
	extraLookups        = 1024
)

// On an index of this many events, a replay's lookups cost more than keeping the tail's rows in a file. That
// lets more events gather for a fold.
const (
	keepsTailFrom   = 10_000
	longestKeptTail = 512
	mostKeptRows    = 8192
)

// Applying more events than this again would amount to a rebuild.
const mostToReapply = 200_000

const (
	// Small folds cost more for each event, so a burst of writes gathers for this long.
	foldInterval = time.Second
	// Reading all the index's keys repays itself once the events in memory are this part of it.
	learnAtOneIn = 8
)

// keepUp lets the index follow a state that has moved on, in the background where it can.
func (e *Engine) keepUp(pace index.Pace) {
	x := e.index
	if e.mustLearn() {
		x.Learn(2 * x.Stored().Head.Seq)
	}
	if x.IsScratch() {
		x.Spill(e.alive)
	} else {
		e.ifDue(e.tailToSend(pace), func() error { return x.Send(e.alive, pace) })
	}
}

// mustKeepUp reports whether keepUp has anything to do.
func (e *Engine) mustKeepUp() bool {
	return e.mustLearn() || e.index.IsScratch() || e.isDue(e.tailToSend(index.Routine))
}

func (e *Engine) mustLearn() bool {
	stored := e.index.Stored().Head.Seq
	return stored > 0 && !e.index.HasLearnt() && rules.Head(e.index.State).Seq >= stored+max(tailWhileOpen, stored/learnAtOneIn)
}

func (e *Engine) tailToSend(pace index.Pace) uint64 {
	switch x := e.index; {
	case x.Full(), pace == index.Routine && extraChanges(x) >= extraWhileOpen:
		return 1
	case pace == index.Routine && !x.Sending() && time.Since(e.foldedAt) >= foldInterval:
		return tailWhileOpen
	}
	return math.MaxUint64
}

// foldAtClose leaves the next process a short tail. If another has folded an earlier state meanwhile,
// the events since then are applied to that.
func (e *Engine) foldAtClose(ctx context.Context) {
	x := e.index
	x.Closing = true
	_ = x.Await()
	head, least := rules.Head(x.State), uint64(tailAtClose)
	if x.Pack(); x.Stored().Head.Seq == 0 || extraChanges(x) >= extraAtClose || x.PackedRows() >= mostKeptRows {
		least = 1
	} else if e.keepTail(head) {
		return
	} else if x.Lookups() >= extraLookups+usualLookupsInEvent*x.Tail() {
		least = 1
	}
	e.fold(ctx, least, index.Routine)
	at := rules.Head(x.State).Seq
	if at+tailAtClose > head.Seq || at+mostToReapply < head.Seq {
		return
	}
	if replay.Advance(ctx, e.Log, x.State, head.Seq, head.Seq) == nil && rules.Head(x.State) == head {
		e.fold(ctx, tailAtClose, index.Routine)
	}
}

// keepTail reports whether the next process will find the rows through head with no fold.
func (e *Engine) keepTail(head chain.Head) bool {
	x := e.index
	if x.Stored().Head.Seq < keepsTailFrom || x.Tail() >= longestKeptTail || e.contradicted != nil {
		return false
	}
	return x.Tail() == 0 || head == e.tailTaken || x.KeepTail()
}

// takeTail starts from the rows that an earlier process kept, if they lead to an event of the chain.
func (e *Engine) takeTail(ctx context.Context, tip chain.Head) {
	if e.checked || e.index.Stored().Head.Seq < keepsTailFrom || e.index.Tail() > 0 {
		return
	}
	tail, ok := e.index.KeptTail()
	if ok && tail.Head != tip {
		link, _ := e.linkAt(ctx, min(tail.Head.Seq, tip.Seq))
		ok = link.Head == tail.Head
	}
	if ok && e.index.Take(tail) {
		e.checked, e.tailTaken = true, tail.Head
	}
}

func (e *Engine) fold(ctx context.Context, least uint64, pace index.Pace) {
	e.ifDue(least, func() error { return e.index.Fold(ctx, pace) })
}

func (e *Engine) isDue(least uint64) bool {
	return e.index.Tail() >= max(least, e.foldFrom) && e.contradicted == nil && !errors.Is(e.index.Err(), index.ErrMoved)
}

// ifDue stores a tail of at least that many events. The index is only a cache, so a failure costs
// time and nothing else.
func (e *Engine) ifDue(least uint64, store func() error) {
	if !e.isDue(least) {
		return
	}
	head := rules.Head(e.index.State)
	if err := store(); err != nil {
		e.foldFrom = 2 * e.index.Tail()
		e.Notify(fmt.Sprintf("the index was not updated, which only slows later commands: %v", err))
		return
	}
	e.foldFrom, e.foldedAt, e.checked = 0, time.Now(), rules.Head(e.index.State) == head
}
