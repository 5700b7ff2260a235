package capture

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/record/record/ledger"
)

// The bounds of the wait between renewals. They matter when a server's clock is not this machine's.
const (
	soonestRenewal = 50 * time.Millisecond
	latestRenewal  = 5 * time.Minute
)

// A keeper renews a lease each time a third of what is left of it has passed.
type keeper struct {
	ledger      *ledger.Ledger
	warn        func(format string, args ...any)
	stopCommand func()

	cancel  func()
	running sync.WaitGroup
	hushed  atomic.Bool
}

func (k *keeper) start(ctx context.Context, token string, expires time.Time) {
	// The lease must outlive an interrupt, for as long as the command takes to stop.
	ctx, k.cancel = context.WithCancel(context.WithoutCancel(ctx))
	k.running.Go(func() { k.keep(ctx, token, expires) })
}

func (k *keeper) keep(ctx context.Context, token string, expires time.Time) {
	for failing := false; ; {
		wait := min(max(time.Until(expires)/3, soonestRenewal), latestRenewal)
		if failing {
			wait = max(wait, time.Second)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		claim, err := k.ledger.Renew(ctx, ledger.RenewRequest{Token: token})
		switch code := ledger.Code(err); {
		case err == nil:
			expires = claim.Expires
		case k.hushed.Load() || ctx.Err() != nil:
		case code == "stopped":
			k.warn("%v; stopping the command", err)
			k.stopCommand()
			return
		case code == "lease-lost":
			k.warn("the lease is lost; the command goes on, and its outputs will be kept but not accepted")
			return
		case !failing:
			k.warn("the lease could not be renewed, and will be tried again: %v", err)
		}
		failing = err != nil
	}
}

// hush keeps the lease without a word, since submitting is about to end the claim.
func (k *keeper) hush() { k.hushed.Store(true) }

func (k *keeper) end() {
	if k.cancel != nil {
		k.cancel()
		k.running.Wait()
	}
}
