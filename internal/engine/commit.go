package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/index"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage"
)

// How long a writer that has the turn first waits for the reads in progress.
const firstPatience = 250 * time.Millisecond

// errRefresh asks for work that is too slow to do while holding the writers' turn.
var errRefresh = errors.New("the index fell behind or failed, again and again")

// commitGroup takes one turn, and commits every write that is waiting by then with one fsync.
func (e *Engine) commitGroup() {
	g := e.newGroup()
	var err error
	if !e.committing {
		err = e.mu.with(context.Background(), toChange, func() error { return e.prepareToWrite(false) })
	}
	if err == nil {
		err = e.takeTurn(e.alive, g)
	}
	if e.finish(g, err) {
		e.keepUpAndUnlock()
	}
}

func (e *Engine) keepUpAndUnlock() {
	e.keepUp(index.Routine)
	e.mu.unlock(toChange)
}

// commitAtOnce is commitGroup for a writer who may give up. It leaves the writes waiting if that writer's
// context ends before the turn comes, or if the state needs slow work first. If the index needs work
// afterwards, it says so, and keeps the state locked.
func (e *Engine) commitAtOnce(writer context.Context) (mustKeepUp bool) {
	waiting, stop := context.WithCancel(e.alive)
	defer stop()
	defer context.AfterFunc(writer, stop)()
	g := e.newGroup()
	err := e.takeTurn(waiting, g)
	if len(g.writes) == 0 && err != nil && (writer.Err() != nil || errors.Is(err, errRefresh)) {
		return false
	}
	if !e.finish(g, err) {
		return false
	}
	if mustKeepUp = e.mustKeepUp(); !mustKeepUp {
		e.mu.unlock(toChange)
	}
	return mustKeepUp
}

func (e *Engine) newGroup() *group {
	return &group{queue: &e.writes, allBack: e.allBack, patience: e.storing}
}

// finish tries again if the state has to be refreshed, and answers the group. It reports whether that was
// committed, and the state is then still locked.
func (e *Engine) finish(g *group, err error) bool {
	for retries := 0; retries < 3 && errors.Is(err, errRefresh); retries++ {
		if err = e.mu.with(context.Background(), toChange, func() error { return e.prepareToWrite(true) }); err == nil {
			err = e.takeTurn(e.alive, g)
		}
	}
	// Those who wait share a failure to get the turn. After a turn that found no write, they get the next.
	if len(g.writes) == 0 && err != nil {
		e.writes.takeInto(&g.writes)
	}
	e.allBack = e.writes.arrived() + int64(len(g.writes))
	for _, p := range g.writes {
		p.err = cmp.Or(err, p.err)
		close(p.done)
	}
	e.committing = err == nil
	return e.committing
}

func (e *Engine) prepareToWrite(again bool) (err error) {
	if e.LeaveNoTrace && e.index != nil {
		_ = e.index.Close()
		e.index = nil
	}
	if e.LeaveNoTrace = false; again || !e.trusted() {
		_, err = e.refresh(e.alive)
	}
	return err
}

func (e *Engine) trusted() bool { return e.index != nil && e.checked && e.contradicted == nil }

// takeTurn commits a group, and keeps the state locked if it succeeds.
//
// It waits for the turn without the state, so that reads go on. It does not keep the turn while it
// waits long for the state, as that would hold up other processes, and a read may need the turn.
func (e *Engine) takeTurn(waiting context.Context, g *group) error {
	for patience := firstPatience; ; patience *= 2 {
		turn, err := e.Log.Begin(waiting)
		if err != nil {
			return err
		}
		if e.mu.lockWithin(waiting, patience) {
			if err = e.useTurn(turn, g); err != nil {
				e.mu.unlock(toChange)
			}
			return err
		}
		_ = turn.End()
		if err := e.mu.with(waiting, toChange, func() error { return nil }); err != nil { // until those reads are over
			return err
		}
	}
}

func (e *Engine) useTurn(turn storage.Turn, g *group) error {
	defer turn.End() //nolint:errcheck // the outcome is settled by then, and closing frees the lock anyway
	if !e.trusted() {
		return errRefresh
	}
	s := e.index.State
	err := replay.Advance(e.alive, e.Log, s, turn.Head().Seq, replayStep)
	// What looks like damage may be an index that is no longer of this chain; a refresh tells which.
	if s.Err() != nil || errors.Is(err, chain.ErrDamaged) || (err == nil && rules.Head(s) != turn.Head()) {
		return errRefresh
	}
	if err != nil {
		return err
	}

	s.Keep()
	defer s.Rollback(0)
	b := batch{log: e.Log, notify: e.Notify, manualUpgrade: e.ManualUpgrade, stored: turn.Head(), view: rules.View{State: s}}
	b.format = b.view.Format()
	b.lines, b.events = e.spare.lines[:0], e.spare.events[:0]
	defer e.spare.keep(&b)
	if b.signatory = e.Signatory; b.signatory != nil {
		b.wrongRoot = b.signatory.CheckRoot(&b.view)
	}
	b.addAll(g, turn.Now)
	if s.Err() != nil {
		return errRefresh
	}
	// From here on the group is seen through, even if the engine is closing.
	ctx := context.WithoutCancel(e.alive)
	start := time.Now()
	if err := b.commit(ctx, turn); err != nil {
		return err
	}
	e.storing = time.Since(start)
	s.Keep()
	if b.upgraded {
		e.Notify(UpgradeNotice())
	}
	for _, step := range b.then {
		step(ctx)
	}
	return nil
}

// A batch is the changes of one group, applied to the state but not stored yet.
type batch struct {
	log     storage.Log
	notify  func(string)
	stored  chain.Head
	format  int // in force at that head
	view    rules.View
	lines   []byte
	events  []rules.Event
	objects []storage.Staged
	then    []func(context.Context)
	// answered is set once a write of the group has succeeded, with or without new events.
	answered bool

	manualUpgrade, upgraded bool

	signatory Signatory
	wrongRoot error
	mayJoin   bool // the next request's change need not end with it
}

// spareMemory is what one batch leaves to the next.
type spareMemory struct {
	lines  []byte
	events []rules.Event
}

const mostSpareBytes = 1 << 20

func (m *spareMemory) keep(b *batch) {
	if clear(b.events); cap(b.lines) <= mostSpareBytes {
		m.lines, m.events = b.lines, b.events
	}
}

func (b *batch) add(p *pending) (err error) {
	savepoint, lines := b.view.Savepoint(), b.lines
	defer func() {
		if err != nil {
			b.view.Rollback(savepoint)
			b.lines = lines
		}
	}()
	defer b.failOnPanic(&err)
	defer b.view.RecoverFailedRead(&err)
	upgrade, c, err := b.plan(p.Write)
	if err != nil {
		return err
	}
	answered := c.events
	if c.repeat != 0 {
		answered, err = b.earlier(c.repeat)
	}
	if err == nil {
		err = p.Reply(&b.view, answered)
	}
	if err != nil {
		return err
	}
	b.answered = true
	if upgrade != nil {
		b.take(upgrade)
		b.upgraded = true
	}
	b.take(c)
	for _, step := range c.then {
		b.then = append(b.then, func(ctx context.Context) { p.err = errors.Join(p.err, b.run(ctx, step)) })
	}
	return nil
}

func (b *batch) run(ctx context.Context, step func(context.Context) error) (err error) {
	defer b.failOnPanic(&err)
	return step(ctx)
}

// failOnPanic is deferred around a write's own code. That runs on the goroutine of whoever leads, where
// its caller could not recover.
func (b *batch) failOnPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the request met a fault in record itself: %v", cause)
		b.notify(fmt.Sprintf("%v\n%s", *err, debug.Stack()))
	}
}

func (b *batch) take(c *Change) {
	b.events, b.objects = append(b.events, c.events...), append(b.objects, c.objects...)
}

func planOrRepeat(c *Change, w Write) error {
	if w.Request.ID == "" {
		return w.Plan(c)
	}
	earlier, answered := rules.Answered(c.State, w.Actor, w.Request.ID)
	if !answered {
		return w.Plan(c)
	}
	if earlier.Digest != w.Request.Digest {
		return rules.RequestReused(w.Request.ID, earlier)
	}
	c.Repeat(earlier.First)
	return nil
}

func (b *batch) earlier(from uint64) ([]rules.Event, error) {
	if from <= b.stored.Seq {
		return replay.Change(context.Background(), b.log, from, b.stored.Seq)
	}
	events := b.events[from-b.stored.Seq-1:]
	return events[:slices.IndexFunc(events, func(e rules.Event) bool { return e.EndsRequest() })+1], nil
}

// commit also runs for a group of mere retries, whose answers rest on events that were only read.
func (b *batch) commit(ctx context.Context, turn storage.Turn) error {
	if !b.answered {
		return nil
	}
	lost, err := turn.Commit(ctx, b.format, b.objects, b.lines)
	if lost {
		return lostTurn{err}
	}
	return err
}

// A lostTurn is a failure after which the group is planned again.
type lostTurn struct{ error }

func (l lostTurn) Unwrap() []error { return []error{l.error, errRefresh} }
