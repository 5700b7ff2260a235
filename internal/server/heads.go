package server

import (
	"context"
	"sync"
	"time"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/storage"
)

// Other processes write without telling this one, so the log is polled. The pause between two looks
// gathers a busy ledger's events into batches.
const (
	pollEvery    = 200 * time.Millisecond
	betweenLooks = 20 * time.Millisecond
)

// heads looks at the chain's head for all streams together, and only while there are any.
type heads struct {
	stored *op.Handle
	poked  chan struct{}

	mu       sync.Mutex
	tip      storage.Tip
	moved    chan struct{} // closed when tip changes
	watchers int
	stop     context.CancelFunc
}

func newHeads(stored *op.Handle) *heads {
	return &heads{stored: stored, poked: make(chan struct{}, 1), moved: make(chan struct{})}
}

func (h *heads) latest() (storage.Tip, <-chan struct{}) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.tip, h.moved
}

// poke says that this server may have written.
func (h *heads) poke() {
	select {
	case h.poked <- struct{}{}:
	default:
	}
}

// watch returns the function that ends the watch.
func (h *heads) watch() func() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.watchers++; h.watchers == 1 {
		var ctx context.Context
		ctx, h.stop = context.WithCancel(context.Background())
		go h.poll(ctx)
	}
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.watchers--; h.watchers == 0 {
			h.stop()
			h.tip = storage.Tip{}
		}
	}
}

func (h *heads) poll(ctx context.Context) {
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case <-h.poked:
		}
		// A look that fails is made again. Streams report a lasting failure when they check their key.
		if tip, err := h.stored.Pin(ctx); err == nil {
			h.advance(tip)
		}
		time.Sleep(betweenLooks)
	}
}

func (h *heads) advance(tip storage.Tip) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.watchers > 0 && (tip.Head != h.tip.Head || tip.Damage != nil || h.tip.Damage != nil) {
		close(h.moved)
		h.tip, h.moved = tip, make(chan struct{})
	}
}
