package conformance_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/record/record/internal/dev/conformance"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/ledger"
)

func waking(t *testing.T, place conformance.Place) {
	ana, ben := place.Open(t, "ana"), place.Open(t, "ben")
	chance, err := ben.AwaitClaim(t.Context(), ledger.AwaitRequest{Wait: 10 * time.Millisecond})
	if check(t, err); chance.Ready {
		t.Error("an empty queue is ready")
	}

	// Waiters also look now and then by themselves, so the watch is tested alone.
	if h := (*op.Handle)(ben); !h.Traits().Served {
		ctx, stop := context.WithCancel(t.Context())
		var watch sync.WaitGroup
		calls := make(chan struct{}, 1000)
		watch.Go(func() { h.Place().Watch(ctx, func() { calls <- struct{}{} }) })
		<-calls
		time.Sleep(200 * time.Millisecond)
		if len(calls) > 0 {
			t.Errorf("the watch of an idle ledger spoke %d times", len(calls))
		}
		add(t, ana, ledger.File{Text: "news"})
		select {
		case <-calls:
		case <-time.After(time.Minute):
			t.Error("the watch missed a write by another handle")
		}
		stop()
		watch.Wait()
	}

	// Each need goes to one of those who wait.
	grants := make([]string, 3)
	var waiters sync.WaitGroup
	for i := range grants {
		waiters.Go(func() {
			grant, err := ben.ClaimWithin(t.Context(), ledger.ClaimRequest{}, 5*time.Minute)
			if grants[i] = grant.Need; err != nil {
				t.Error(err)
			}
		})
	}
	for _, subject := range []string{"one", "two", "three"} {
		time.Sleep(30 * time.Millisecond)
		post(t, ana, subject)
	}
	if waiters.Wait(); grants[0] == grants[1] || grants[1] == grants[2] || grants[0] == grants[2] {
		t.Errorf("the waiters got %q", grants)
	}

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := ben.ClaimWithin(ctx, ledger.ClaimRequest{}, time.Hour); err == nil {
		t.Error("a wait that was cancelled got a claim")
	}
}
