package ledger_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/ledger"
)

func TestALapseThatAnEventReliedOnOutlivesAClockSteppingBack(t *testing.T) {
	for _, witness := range []string{"a newer claim", "a late submit"} {
		l := ledgertest.New(t)
		first := l.Take(l.Post("words"))
		l.Clock.Step(op.DefaultLease)
		if witness == "a newer claim" {
			l.By("ben").Take(first.Need)
		} else {
			_, err := l.Submit(t.Context(), ledgertest.Result(first, "late"))
			ledgertest.WantCode(t, err, "lease-lost")
		}
		l.Clock.Step(-op.DefaultLease)

		_, err := l.Renew(t.Context(), ledger.RenewRequest{Token: first.Token})
		ledgertest.WantCode(t, err, "lease-lost")
		kept, err := l.Submit(t.Context(), ledgertest.Result(first, "later"))
		ledgertest.WantCode(t, err, "lease-lost")
		if kept.Status != "lease-lost" || l.Need(first.Need).Failures != 1 {
			t.Errorf("after %s: %+v, %+v", witness, kept, l.Need(first.Need))
		}
		l.WantSound()
	}
}

func TestLapsesParkANeedUntilItIsReopened(t *testing.T) {
	l, ctx := ledgertest.New(t), t.Context()
	need := l.Post("words")
	_, err := l.ReopenNeed(ctx, need)
	ledgertest.WantCode(t, err, "not-parked")
	for range op.DefaultAttempts {
		l.Clock.Step(time.Minute)
		_, err := l.Claim(ctx, ledger.ClaimRequest{})
		ledgertest.Check(t, err)
		l.Clock.Step(op.DefaultLease)
		_, err = l.Claim(ctx, ledger.ClaimRequest{})
		ledgertest.WantCode(t, err, "nothing-to-claim")
	}
	_, err = l.Claim(ctx, ledger.ClaimRequest{Need: need})
	ledgertest.WantCode(t, err, "parked")
	if s, err := l.Status(ctx); err != nil || s.Needs["parked"] != 1 || len(s.Needs) != 1 || len(s.Parked) != 1 || len(s.Claims) != 0 {
		t.Fatalf("status %+v, %v", s, err)
	}

	_, err = l.ReopenNeed(ctx, need)
	ledgertest.Check(t, err)
	grant, err := l.Claim(ctx, ledger.ClaimRequest{})
	if err != nil || len(grant.Attempts) != 3 || grant.Attempts[2].Status != "lapsed" {
		t.Fatalf("got %+v, %v", grant, err)
	}
	l.WantSound()
}

func TestRenewingKeepsAClaimAndGivingBackCostsNoAttempt(t *testing.T) {
	l, ctx := ledgertest.New(t), t.Context()
	grant := l.Take(l.Post("words"))
	for range 3 {
		l.Clock.Step(op.DefaultLease - time.Millisecond)
		_, err := l.Renew(ctx, ledger.RenewRequest{Token: grant.Token})
		ledgertest.Check(t, err)
	}
	_, err := l.Unclaim(ctx, ledger.UnclaimRequest{Token: grant.Token})
	ledgertest.Check(t, err)
	_, err = l.Unclaim(ctx, ledger.UnclaimRequest{Token: grant.Token})
	ledgertest.WantCode(t, err, "lease-lost")
	if _, err := l.Claim(ctx, ledger.ClaimRequest{}); err != nil || l.Need(grant.Need).Failures != 0 {
		t.Fatalf("got %v, %+v", err, l.Need(grant.Need))
	}
}

func TestManyOverdueLeasesAreSweptIntoTheQueue(t *testing.T) {
	l := ledgertest.New(t)
	for i := range 70 {
		l.Take(l.Post(fmt.Sprint(i)))
	}
	l.Clock.Step(time.Hour)
	grant, err := l.Claim(t.Context(), ledger.ClaimRequest{})
	// One first event, 70 needs and claims, 70 lapses, and then this claim on the oldest need.
	if err != nil || grant.ID != "c212" || grant.Need != "n2" {
		t.Fatalf("got %+v, %v", grant, err)
	}
	l.WantSound()
}
