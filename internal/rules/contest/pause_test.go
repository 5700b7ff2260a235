package contest_test

import (
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/ops/contests"
	"github.com/record/record/ledger"
)

func TestAHoldLapsesForGood(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	need := b.Post("wells")
	b.ok(b.by("ben").Hold(ctx, ledger.HoldRequest{Need: need, Reason: "rewording"}))
	b.Clock.Step(contests.DefaultHold - time.Millisecond)
	if named, best := codeOf(b.Claim(ctx, ledger.ClaimRequest{Need: need})), codeOf(b.Claim(ctx, ledger.ClaimRequest{})); named != "held" || best != "nothing-to-claim" {
		t.Fatalf("claims during the hold gave %q and %q", named, best)
	}
	b.Clock.Step(time.Millisecond)
	grant := b.Take(need)
	b.Clock.Step(-time.Minute)
	b.Fulfil(grant, "412")
	b.WantSound()
}

func TestHoldingAgainMovesTheEnd(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	need := b.Post("wells")
	for _, length := range []time.Duration{time.Hour, time.Minute} {
		n, err := b.Hold(ctx, ledger.HoldRequest{Need: need, Reason: "rewording", For: length})
		if err != nil || !n.Hold.Expires.Equal(b.Clock.Now().Add(length)) {
			t.Fatalf("holding for %s gave %+v, %v", length, n.Hold, err)
		}
	}
	b.Fulfil(b.Take(need), "its holder can write")
}

func TestAStoppedNeedsResultStillServesThoseAfterIt(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	a := b.get(b.add("412"))
	b.ok(b.Stop(ctx, ledger.StopRequest{Need: a.Need, Reason: "enough"}))
	next, err := b.PostNeed(ctx, ledger.PostNeedRequest{Kind: "plot", Subject: "wells", After: []string{a.Need}})
	ledgertest.Check(t, err)
	if grant := b.Take(next.ID); len(grant.Parents) != 1 || grant.Parents[0] != a.ID {
		t.Fatalf("the grant builds on %v", grant.Parents)
	}
}

func TestAHandoffOutlivesALapseButStaysOutOfAContest(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	need := b.Post("wells")
	for _, next := range []string{"page 3", "page 4"} {
		b.ok(b.Handoff(ctx, ledger.HandoffRequest{Token: b.Take(need).Token, Handoff: ledger.Handoff{Objective: "o", Verified: "v", Unresolved: "u", Next: next}}))
	}
	b.Take(need)
	b.Clock.Step(time.Hour)
	grant := b.Take(need)
	if grant.Handoff == nil || grant.Handoff.Next != "page 4" {
		t.Fatalf("the handoff is %+v", grant.Handoff)
	}
	b.Fulfil(grant, "412")
	if grant, err := b.Claim(ctx, ledger.ClaimRequest{Need: need, Contest: true}); err != nil || grant.Handoff != nil {
		t.Fatalf("a contest got %+v, %v", grant.Handoff, err)
	}
}
