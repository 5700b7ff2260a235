package engine

import (
	"context"
	"errors"
	"runtime"
	"testing"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage"
)

// A pausingLog runs a step before its first turn begins, and another before that turn ends.
type pausingLog struct {
	storage.Log
	beforeBegin, beforeEnd func()
}

func (l *pausingLog) Begin(ctx context.Context) (storage.Turn, error) {
	beforeBegin, beforeEnd := l.beforeBegin, l.beforeEnd
	l.beforeBegin, l.beforeEnd = func() {}, func() {}
	beforeBegin()
	turn, err := l.Log.Begin(ctx)
	return pausingTurn{turn, beforeEnd}, err
}

type pausingTurn struct {
	storage.Turn
	beforeEnd func()
}

func (t pausingTurn) End() error {
	t.beforeEnd()
	return t.Turn.End()
}

func TestAWriteThatArrivesDuringAnEmptyTurnIsStored(t *testing.T) {
	log := &pausingLog{}
	e := newEngine(t, func(c *Config) { log.Log, c.Log = c.Log, log })
	create := emitting(created(rules.Format))

	impatient, giveUp := context.WithCancel(t.Context())
	withdrawn, second := make(chan struct{}), make(chan error, 1)
	log.beforeBegin = func() {
		giveUp()
		<-withdrawn
	}
	log.beforeEnd = func() {
		go func() { second <- e.Write(t.Context(), create) }()
		for waiting := 0; waiting == 0; runtime.Gosched() {
			e.writes.mu.Lock()
			waiting = len(e.writes.waiting)
			e.writes.mu.Unlock()
		}
	}
	if err := e.Write(impatient, create); !errors.Is(err, context.Canceled) {
		t.Errorf("the withdrawn write gave %v", err)
	}
	close(withdrawn)
	if err := <-second; err != nil {
		t.Fatal(err)
	}
	if tip, err := log.Pin(t.Context()); err != nil || tip.Head.Seq != 1 {
		t.Errorf("the write was acknowledged, and the chain has %d events (%v)", tip.Head.Seq, err)
	}
}

// behindAnotherTurn returns an engine whose next writer will lead, and the turn that it must wait for.
func behindAnotherTurn(t *testing.T) (*Engine, *pausingLog, storage.Turn) {
	log := &pausingLog{beforeBegin: func() {}, beforeEnd: func() {}}
	e := newEngine(t, func(c *Config) { log.Log, c.Log = c.Log, log })
	check(t, e.Write(t.Context(), emitting(created(rules.Format))))
	settled(e)
	another, err := log.Log.Begin(t.Context())
	check(t, err)
	return e, log, another
}

func TestALeaderWhoGivesUpLeavesTheOthersTheirTurn(t *testing.T) {
	e, log, another := behindAnotherTurn(t)
	impatient, giveUp := context.WithCancel(t.Context())
	second := make(chan error, 1)
	log.beforeBegin = func() {
		before := e.writes.arrived()
		go func() { second <- e.Write(t.Context(), emitting(need, need)) }()
		for e.writes.arrived() == before {
			runtime.Gosched()
		}
		giveUp()
	}
	if err := e.Write(impatient, emitting(need)); !errors.Is(err, context.Canceled) {
		t.Errorf("the leader's write gave %v", err)
	}
	check(t, another.End())
	check(t, <-second)
	wantChain(t, e, "need.posted need.posted.")
}

func TestCloseEndsALeadersWait(t *testing.T) {
	e, log, another := behindAnotherTurn(t)
	closed := make(chan error, 1)
	log.beforeBegin = func() { go func() { closed <- e.Close() }() }
	if err := e.Write(t.Context(), emitting(need)); err == nil {
		t.Error("the write succeeded with no turn")
	}
	check(t, errors.Join(<-closed, another.End()))
}
