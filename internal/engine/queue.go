package engine

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
)

// A Write is one request to change the ledger. Its functions run under the writers' lock, and may
// run more than once, so they do no I/O and leave no trace outside their arguments and the reply.
type Write struct {
	Actor   string
	Vouched string // see [rules.Author]
	Request chain.Request
	// KeepFormat is for a write that must not upgrade the ledger, or that does so itself. Its events
	// are judged under the format in force, so the release that wrote the ledger can still read it.
	KeepFormat bool
	// Plan emits the change's events. If it returns an error, nothing is written.
	Plan func(*Change) error
	// Reply builds the answer from those events, or from the earlier ones if this is a retry.
	Reply func(*rules.View, []rules.Event) error
}

type pending struct {
	Write
	err  error
	done chan struct{}
}

// A queue holds the writes that wait for the next group. While there are any it has one leader, who commits them.
type queue struct {
	mu       sync.Mutex
	waiting  []*pending
	arrivals int64 // of all time
	led      bool
	closed   bool
	leader   sync.WaitGroup
}

// Write commits a change, and returns once it is durable. Cancelling ctx withdraws a write that
// still waits for its turn; one that has begun is seen through, so the result is always known.
func (e *Engine) Write(ctx context.Context, w Write) error {
	if e.RefuseWrites != nil {
		return e.RefuseWrites
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	p := &pending{Write: w, done: make(chan struct{})}
	leads, err := e.writes.add(p)
	if err != nil {
		return err
	}
	if leads {
		e.lead(ctx)
	}
	select {
	case <-p.done:
	case <-ctx.Done():
		if e.writes.withdraw(p) {
			return ctx.Err()
		}
		<-p.done
	}
	return p.err
}

// lead commits one group on the writer's own goroutine, since waking another and being woken by it
// takes longer than a small write. What is left, or may take long, goes to a goroutine of its own.
func (e *Engine) lead(ctx context.Context) {
	defer exitOnPanic()
	mustKeepUp := e.committing && e.commitAtOnce(ctx)
	if !mustKeepUp && !e.writes.goOn() {
		return
	}
	go func() {
		if mustKeepUp {
			e.keepUpAndUnlock()
		}
		for e.writes.goOn() {
			e.commitGroup()
		}
	}()
}

// exitOnPanic keeps a writer from recovering from a fault in the engine itself, as net/http would. The locks would
// stay taken, and the process would go on and refuse no write, but answer none either.
func exitOnPanic() {
	if cause := recover(); cause != nil {
		go panic(fmt.Sprintf("%v\n\n%s", cause, debug.Stack()))
		select {}
	}
}

func (q *queue) add(p *pending) (leads bool, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return false, ErrClosed
	}
	q.waiting = append(q.waiting, p)
	q.arrivals++
	if leads = !q.led; leads {
		q.led = true
		q.leader.Add(1)
	}
	return leads, nil
}

// goOn reports whether a write is waiting. If none is, the caller no longer leads.
func (q *queue) goOn() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.led = len(q.waiting) > 0; !q.led {
		q.leader.Done()
	}
	return q.led
}

// takeInto moves the waiting writes to a group, and says how many have ever arrived.
func (q *queue) takeInto(group *[]*pending) (arrivals int64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	*group = append(*group, q.waiting...)
	clear(q.waiting)
	q.waiting = q.waiting[:0]
	return q.arrivals
}

func (q *queue) arrived() int64 {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.arrivals
}

func (q *queue) withdraw(p *pending) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	i := slices.Index(q.waiting, p)
	if i >= 0 {
		q.waiting = slices.Delete(q.waiting, i, i+1)
	}
	return i >= 0
}

func (q *queue) close() {
	q.mu.Lock()
	q.closed = true
	q.mu.Unlock()
	q.leader.Wait()
}
