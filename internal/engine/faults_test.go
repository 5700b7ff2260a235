package engine

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/record/record/internal/rules"
)

func readNothing(*rules.View) error { return nil }

func TestReadsGoOnWhileAWriteWaitsForItsTurn(t *testing.T) {
	log := &pausingLog{beforeBegin: func() {}, beforeEnd: func() {}}
	e := newEngine(t, func(c *Config) { log.Log, c.Log = c.Log, log })
	check(t, e.Write(t.Context(), emitting(created(rules.Format))))

	log.beforeBegin = func() {
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		defer stop()
		if err := errors.Join(e.Read(ctx, readNothing), e.ReadApart(ctx, readNothing)); err != nil {
			t.Error(err)
		}
	}
	check(t, e.Write(t.Context(), emitting(need)))
}

func TestAReadThatWaitsForACommitEndsWithItsContext(t *testing.T) {
	e := newEngine(t, func(*Config) {})
	w := emitting(created(rules.Format))
	w.Reply = func(*rules.View, []rules.Event) error {
		ctx, stop := context.WithTimeout(t.Context(), time.Millisecond)
		defer stop()
		if err := e.Read(ctx, readNothing); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the read gave %v", err)
		}
		return nil
	}
	check(t, e.Write(t.Context(), w))
}

func TestAWriteGivesUpItsTurnDuringALongRead(t *testing.T) {
	log := &pausingLog{beforeBegin: func() {}, beforeEnd: func() {}}
	e := newEngine(t, func(c *Config) { log.Log, c.Log = c.Log, log })
	check(t, e.Write(t.Context(), emitting(created(rules.Format))))

	ended, written := make(chan struct{}), make(chan error, 1)
	log.beforeEnd = func() { close(ended) }
	check(t, e.Read(t.Context(), func(*rules.View) error {
		go func() { written <- e.Write(t.Context(), emitting(need)) }()
		<-ended
		return nil
	}))
	check(t, <-written)
	wantChain(t, e, "need.posted.")
}

func TestAPanicFailsOnlyItsOwnWrite(t *testing.T) {
	inPlan, inReply, inStep := emitting(), emitting(need), emitting()
	inPlan.Plan = func(c *Change) error {
		_ = c.Emit(need)
		panic("in the plan")
	}
	inReply.Reply = func(*rules.View, []rules.Event) error { panic("in the reply") }
	inStep.Plan = func(c *Change) error {
		c.Then(func(context.Context) error { panic("in a step") })
		return nil
	}
	e := newEngine(t, func(*Config) {})
	check(t, e.Write(t.Context(), emitting(created(rules.Format))))
	for _, w := range []Write{inPlan, inReply, inStep} {
		if e.Write(t.Context(), w) == nil {
			t.Error("a write that panicked succeeded")
		}
		wantChain(t, e, "")
	}
	check(t, e.Write(t.Context(), emitting(need)))
	wantChain(t, e, "need.posted.")
}
