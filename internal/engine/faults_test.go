package engine

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage/filelock"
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

func TestAFaultInTheEngineEndsTheProcessThoughItsWriterRecovers(t *testing.T) {
	const asChild = "ENGINE_TEST_PANICS"
	if os.Getenv(asChild) == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+t.Name()+"$", "-test.timeout", "1m")
		child.Env = append(os.Environ(), asChild+"=1", "TMPDIR="+t.TempDir())
		if output, err := child.CombinedOutput(); err == nil || !strings.HasPrefix(string(output), "panic: in the log") {
			t.Errorf("the process gave %v:\n%s", err, output)
		}
		return
	}
	log := &pausingLog{beforeBegin: func() {}, beforeEnd: func() {}}
	e := newEngine(t, func(c *Config) { log.Log, c.Log = c.Log, log })
	check(t, e.Write(t.Context(), emitting(created(rules.Format))))
	settled(e)
	log.beforeBegin = func() { panic("in the log") }
	defer func() { _ = recover() }()
	check(t, e.Write(t.Context(), emitting(need)))
}

func TestAWriterIsAnsweredWhileTheIndexIsBusy(t *testing.T) {
	e := newEngine(t, func(*Config) {})
	check(t, e.Write(t.Context(), emitting(created(rules.Format))))
	settled(e)
	unlock, err := filelock.Acquire(t.Context(), e.IndexDir+".lock", time.Minute)
	check(t, err)
	e.index.Step = 1
	// The first fold waits for the lock, and the second for the first.
	for range 2 {
		settled(e)
		check(t, e.Write(t.Context(), emitting(slices.Repeat([]rules.Body{need}, 5000)...)))
	}
	check(t, unlock())
	settled(e)
	if tail := e.index.Tail(); tail != 0 {
		t.Errorf("%d events were not sent to the index", tail)
	}
}
