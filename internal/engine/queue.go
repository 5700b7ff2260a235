package engine

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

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

// A queue holds the writes that wait for the next group.
type queue struct {
	mu       sync.Mutex
	waiting  []*pending
	draining bool
	closed   bool
	drainer  sync.WaitGroup
	woken    chan struct{} // by a new write, or by close
	arrivals atomic.Int64  // of all time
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
	if !e.writes.add(p, e.commitGroup) {
		return ErrClosed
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

func (q *queue) add(p *pending, commitGroup func()) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return false
	}
	q.waiting = append(q.waiting, p)
	q.arrivals.Add(1)
	if !q.draining {
		q.draining = true
		q.drainer.Go(func() { q.drain(commitGroup) })
	}
	q.wakeDrainer()
	return true
}

func (q *queue) wakeDrainer() {
	select {
	case q.woken <- struct{}{}:
	default:
	}
}

// A lone writer's next write comes soon, and would pay for a new goroutine to grow its stack.
const linger = 10 * time.Millisecond

func (q *queue) drain(commitGroup func()) {
	idle := time.NewTimer(linger)
	defer idle.Stop()
	for timedOut := false; ; {
		waiting, goOn := q.goOn(timedOut)
		if timedOut = false; !goOn {
			return
		}
		if waiting {
			commitGroup()
			continue
		}
		idle.Reset(linger)
		select {
		case <-q.woken:
		case <-idle.C:
			timedOut = true
		}
	}
}

// A writer that has not come back within this time of the one before it is busy with something else.
const longestGap = 100 * time.Microsecond

// gather lets the writers that were just answered join the next group, for at most as long as the last took to
// store. Otherwise they would split into groups that take turns, and pay for twice the fsyncs. The times are too
// short for a timer.
func (q *queue) gather(until int64, patience time.Duration) {
	start := time.Now()
	for seen, seenAt := q.arrivals.Load(), time.Duration(0); seen < until; {
		runtime.Gosched()
		waited := time.Since(start)
		if now := q.arrivals.Load(); now != seen {
			seen, seenAt = now, waited
		}
		if waited > min(patience, seenAt+longestGap) {
			return
		}
	}
}

func (q *queue) goOn(timedOut bool) (waiting, goOn bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	waiting = len(q.waiting) > 0
	q.draining = waiting || (!timedOut && !q.closed)
	return waiting, q.draining
}

// isShared reports whether there is more than one writer, given the size of the last group.
func (q *queue) isShared(group int) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return group+len(q.waiting) > 1
}

func (q *queue) take() []*pending {
	q.mu.Lock()
	defer q.mu.Unlock()
	group := q.waiting
	q.waiting = nil
	return group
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
	q.wakeDrainer()
	q.drainer.Wait()
}
