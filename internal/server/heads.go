package server

import (
	"context"
	"sync"
	"time"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/storage"
)

// The log is also polled, as damage announces itself to nobody. The pause between two looks
// gathers a busy ledger's events into batches.
const (
	pollEvery    = time.Second
	betweenLooks = 20 * time.Millisecond
)

// heads looks at the chain's head for all streams together, and only while there are any.
type heads struct {
	stored *op.Handle

	mu       sync.Mutex
	tip      storage.Tip
	moved    chan struct{} // closed when tip changes
	watchers int
	stop     context.CancelFunc
}

func newHeads(stored *op.Handle) *heads {
	return &heads{stored: stored, moved: make(chan struct{})}
}

func (h *heads) latest() (storage.Tip, <-chan struct{}) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.tip, h.moved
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
		changed := h.stored.NextChange()
		// A look that fails is made again. Streams report a lasting failure when they check their key.
		if tip, err := h.stored.Pin(ctx); err == nil {
			h.advance(tip)
		}
		time.Sleep(betweenLooks)
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case <-changed:
		}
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
