package contest_test

import (
	"strings"
	"testing"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/ledger"
)

func TestAGraftStaysItsProducersOwnWork(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	ben, cy := b.by("ben"), b.by("cy")
	graft := b.get(b.add("412"))
	for range 2 {
		var err error
		graft, err = ben.Graft(ctx, ledger.GraftRequest{Artifact: graft.ID, Onto: ben.add("table"), Reason: "r"})
		ledgertest.Check(t, err)
	}
	b.ok(cy.Veto(ctx, on(graft.ID)))
	resolution := ledger.ResolveRequest{Need: graft.Need, Pick: graft.ID, Reason: "r"}
	if confirmed, resolved := codeOf(b.Confirm(ctx, on(graft.ID))), codeOf(b.Resolve(ctx, resolution)); confirmed != "own-result" || resolved != "own-result" {
		t.Errorf("the original's producer got %q and %q", confirmed, resolved)
	}
	b.ok(b.by("dee").Resolve(ctx, resolution))
	b.WantSound()
}

func TestAGraftCannotChangeTheAnswer(t *testing.T) {
	b := newBench(t)
	original, onto := b.get(b.add("412")), b.add("table")
	grant := b.Take(b.Post("wells"))
	b.Forge(work.ArtifactSubmitted{
		Record: artifact.Record{Need: grant.Need, Claim: grant.ID, TokenHash: work.HashToken(grant.Token), Content: original.Content, Parents: []string{onto}},
		Status: work.Accepted, Statement: work.Statement{Answer: "415", Source: "s", Vintage: "v", Fetched: rules.At(b.Clock.Now())},
	}, contest.ArtifactGrafted{Artifact: "a10", Original: original.ID, Onto: onto, Reason: "r"})
	b.WantFault("a graft must have the answer")
}

func TestRefusalsNameTheCause(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	a := b.get(b.add("412"))
	_, ofNeed := b.by("ben").Confirm(ctx, on(a.Need))
	_, ofActor := b.by("Jos\xe9").Confirm(ctx, on(a.ID))
	for want, err := range map[string]error{"n2 is a need": ofNeed, "is not UTF-8": ofActor} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNoVoiceGraftsItsOwnWorkClearOfATaint(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	ben, cy := b.by("ben"), b.by("cy")
	source, clean := ben.add("raw"), b.add("corrected")
	plot := b.add("plot", b.add("table", source))
	graft := ledger.GraftRequest{Artifact: plot, Onto: clean, Reason: "the plot is the same"}
	wantClean := func(by bench) {
		t.Helper()
		if made, err := by.Graft(ctx, graft); err != nil || len(made.Marks()) > 0 {
			t.Errorf("%s got a graft that is %v, and %v", by.Actor(), made.Marks(), err)
		}
	}
	b.ok(b.Veto(ctx, on(source)))
	wantClean(b) // the veto is her own

	b.ok(cy.Veto(ctx, on(source)))
	for _, producer := range []bench{b, b.by("ana/1"), ben} {
		if code := codeOf(producer.Graft(ctx, graft)); code != "own-result" {
			t.Errorf("%s got %q", producer.Actor(), code)
		}
	}
	wantClean(cy)
	wantClean(b.by("dee"))

	rejected := pile{bench: ben}.inMission().result("415")
	graft.Artifact = b.add("figure", rejected)
	b.ok(b.by("eve").Dispute(ctx, on(rejected)))
	if code := codeOf(b.Graft(ctx, graft)); code != "own-result" {
		t.Errorf("work on a rejected result got %q", code)
	}
	b.WantSound()
}
