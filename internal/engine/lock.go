package engine

import (
	"context"
	"math"
	"time"

	"golang.org/x/sync/semaphore"
)

// A stateLock is a sync.RWMutex for which a caller waits only as long as its context lasts.
type stateLock struct{ shares *semaphore.Weighted }

// The ways to hold a stateLock.
const (
	toRead   = 1
	toChange = math.MaxInt32
)

func newStateLock() stateLock { return stateLock{semaphore.NewWeighted(toChange)} }

func (l stateLock) lock(ctx context.Context, way int64) error {
	if l.shares.TryAcquire(way) {
		return nil
	}
	return l.shares.Acquire(ctx, way)
}

// lockWithin reports whether it got the lock to change the state in that time.
func (l stateLock) lockWithin(ctx context.Context, patience time.Duration) bool {
	if l.shares.TryAcquire(toChange) {
		return true
	}
	ctx, stop := context.WithTimeout(ctx, patience)
	defer stop()
	return l.shares.Acquire(ctx, toChange) == nil
}

func (l stateLock) unlock(way int64) { l.shares.Release(way) }

func (l stateLock) with(ctx context.Context, way int64, work func() error) error {
	if err := l.lock(ctx, way); err != nil {
		return err
	}
	defer l.unlock(way)
	return work()
}
