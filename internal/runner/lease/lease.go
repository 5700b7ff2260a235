// Package lease keeps a claim alive while a command works under it.
package lease

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/record/record/ledger"
)

// lookEvery bounds how long it goes unnoticed that a claim was taken away.
const lookEvery = 2 * time.Second

// A Lease is timed by this machine's clock alone, since the ledger's may differ.
type Lease struct {
	Claim, Token string
	Length       time.Duration
	Renewed      time.Time // or granted
}

// A Loss says why a lease is over. Claim is zero if the ledger could not be asked in time.
type Loss struct {
	Claim  ledger.Claim
	Reason string
}

// EndedByHolder reports whether whoever has the token has ended the claim, which is no loss.
func EndedByHolder(k ledger.Claim) bool {
	return slices.Contains([]string{"fulfilled", "failed", "pending", "rejected", "released", "handed-off"}, k.Status)
}

// Keep renews the lease each time a third of it has passed, until stop is called. It outlives ctx,
// as an interrupted command takes time to end. A loss by the clock may be followed by another, with
// the ledger's own reason.
func (held Lease) Keep(ctx context.Context, l *ledger.Ledger, lost func(Loss)) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var keeper sync.WaitGroup
	keeper.Go(func() { held.keep(ctx, l, lost) })
	return func() { cancel(); keeper.Wait() }
}

func (held Lease) keep(ctx context.Context, l *ledger.Ledger, lost func(Loss)) {
	// While the ledger is out of reach, nothing but the clock says that the lease is over.
	expiry := time.AfterFunc(held.Length-time.Since(held.Renewed), func() { lost(Loss{Reason: "the lease ran out before it could be renewed"}) })
	defer expiry.Stop()
	looks := time.NewTicker(max(min(held.Length/6, lookEvery), time.Millisecond))
	defer looks.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-looks.C:
		}
		var refused bool
		if asked := time.Now(); asked.Sub(held.Renewed) >= held.Length/3 {
			_, err := l.Renew(ctx, ledger.RenewRequest{Token: held.Token})
			if err == nil {
				held.Renewed = asked
				expiry.Reset(held.Length - time.Since(asked))
				continue
			}
			refusal, ok := errors.AsType[*ledger.Error](err)
			refused = ok && refusal.Class == ledger.Refused
		}
		switch k, err := l.GetClaim(ctx, held.Claim); {
		case err != nil || k.Status == "live" && !refused:
			continue
		case k.Status == "live":
			lost(Loss{k, fmt.Sprintf("the lease was lost: %s was resumed under a newer token", k.ID)})
		case !EndedByHolder(k):
			lost(Loss{k, fmt.Sprintf("the lease was lost: %s is %s", k.ID, k.Status)})
		}
		return
	}
}
