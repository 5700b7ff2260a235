package op

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/record/record/internal/rules"
)

const (
	// LongestAwait bounds one call that waits, so that it ends before a proxy would take it for dead.
	LongestAwait = 30 * time.Second
	// longestNap bounds the delay after a change that a watch has missed, or a step of the clock.
	longestNap = 5 * time.Second
	// After a look that an event caused in vain, a waiter rests this many times as long as the look
	// took. However many wait on a busy ledger, they then leave most of its time to the writers.
	restPerLook = 4
	longestRest = time.Second
)

// A bell tells all who wait on one handle that the log may have grown. It has one watch for them all,
// from the first wait until the handle is closed.
type bell struct {
	mu       sync.Mutex
	next     chan struct{}
	stop     context.CancelFunc
	watching sync.WaitGroup
	closed   bool
}

func (b *bell) ring() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.next != nil {
		close(b.next)
		b.next = nil
	}
}

func (b *bell) close() {
	b.mu.Lock()
	if b.closed = true; b.stop != nil {
		b.stop()
	}
	b.mu.Unlock()
	b.watching.Wait()
	b.ring()
}

// NextChange returns a channel that is closed once the log may have grown. Ask for it before looking.
func (l *Handle) NextChange() <-chan struct{} {
	b := &l.bell
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.stop == nil && !b.closed {
		var ctx context.Context
		ctx, b.stop = context.WithCancel(context.Background())
		b.watching.Go(func() { l.place.Watch(ctx, b.ring) })
	}
	if b.next == nil {
		b.next = make(chan struct{})
	}
	return b.next
}

// Until runs look now and after each change, until it has found what it looks for or the wait is over.
// look may name a time at which the clock alone could change its answer. It is for a place that is not served.
func (l *Handle) Until(ctx context.Context, wait time.Duration, look func(*rules.View) (found bool, again rules.Time, err error)) (bool, error) {
	if wait < 0 {
		return false, rules.Invalid("a wait must be above zero, not %s", wait)
	}
	over := time.After(min(cmp.Or(wait, LongestAwait), LongestAwait))
	for first := true; ; first = false {
		changed, began := l.NextChange(), time.Now()
		found, nap := false, longestNap
		err := l.engine.Read(ctx, func(v *rules.View) (err error) {
			var again rules.Time
			if found, again, err = look(l.holder.viewOf(v)); again > v.Now {
				nap = min(again.Sub(v.Now), longestNap)
			}
			return err
		})
		if found || err != nil {
			return found, err
		}
		woken := time.After(nap)
		if !first {
			time.Sleep(min(restPerLook*time.Since(began), longestRest, nap))
		}
		select {
		case <-changed:
		case <-woken:
		case <-over:
			return false, nil
		case <-ctx.Done():
			return false, ctx.Err()
		}
	}
}

// AwaitEventRequest waits for the chain to grow.
type AwaitEventRequest struct {
	After uint64        `json:"after"`         // the number of events that the caller knows of
	Wait  time.Duration `json:"wait,omitzero"` // the default, and the most, is 30 seconds
}

var AwaitEvent = Def[AwaitEventRequest, Identity]{
	Name: "event.await", Summary: "Wait up to 30 s until the chain has more events than after, and give its head.", Access: ReadAccess, Blocks: true,
	Direct: func(ctx context.Context, l *Handle, req AwaitEventRequest) (now Identity, err error) {
		_, err = l.Until(ctx, req.Wait, func(v *rules.View) (bool, rules.Time, error) {
			now = IdentityView(v)
			return now.Events > req.After, 0, nil
		})
		return now, err
	},
}
