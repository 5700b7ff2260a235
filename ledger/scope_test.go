package ledger_test

import (
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/scopes"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/actor"
	"github.com/record/record/internal/rules/scope"
	"github.com/record/record/ledger"
)

func scopeFor(t *testing.T, l *ledgertest.Ledger, need, path string) string {
	t.Helper()
	s, err := l.DeclareScope(t.Context(), ledger.DeclareScopeRequest{Paths: []string{path}, What: "a change", Need: need})
	ledgertest.Check(t, err)
	return s.ID
}

func wantScope(t *testing.T, l *ledgertest.Ledger, id, status string) {
	t.Helper()
	s, err := l.GetScope(t.Context(), id)
	ledgertest.Check(t, err)
	checks, err := l.As("other").CheckPaths(t.Context(), ledger.CheckPathsRequest{Paths: s.Paths})
	ledgertest.Check(t, err)
	if warns := len(checks[0].Overlaps) > 0 && checks[0].Overlaps[0].Scope == id; s.Status != status || warns != (status == "active") {
		t.Fatalf("%s is %s, with the overlaps %+v; want %s", id, s.Status, checks[0].Overlaps, status)
	}
}

func TestAScopeEndsWithItsLeaseOrItsClaim(t *testing.T) {
	l := ledgertest.New(t)
	done, dropped, later := l.Post("done"), l.Post("dropped"), l.Post("later")
	grant := l.Take(done)
	l.Take(dropped)
	plain, ofDone, ofDropped, ofLater := scopeFor(t, l, "", "a"), scopeFor(t, l, done, "b"), scopeFor(t, l, dropped, "c"), scopeFor(t, l, later, "d")
	_, err := l.As("bo").DeclareScope(t.Context(), ledger.DeclareScopeRequest{Paths: []string{"e"}, What: "x", Need: done})
	ledgertest.WantCode(t, err, "claimed")

	l.Fulfil(grant, "12")
	wantScope(t, l, ofDone, "ended")
	wantScope(t, l, ofDropped, "active")
	_, err = l.DeclareScope(t.Context(), ledger.DeclareScopeRequest{Paths: []string{"e"}, What: "x", Need: done})
	ledgertest.WantCode(t, err, "fulfilled")

	l.Clock.Step(op.DefaultLease)
	wantScope(t, l, ofDropped, "ended")
	wantScope(t, l, scopeFor(t, l, dropped, "f"), "active")
	wantScope(t, l, ofLater, "active")
	l.Fulfil(l.Take(later), "13")
	wantScope(t, l, ofLater, "ended")

	l.Clock.Step(scopes.DefaultScopeLease - op.DefaultLease)
	wantScope(t, l, plain, "lapsed")
	l.WantSound()
}

func TestDeclaringAgainRenewsAndSendsNoSecondLetter(t *testing.T) {
	l := ledgertest.New(t)
	scopeFor(t, l.By("bo"), "", "src/*")
	first := scopeFor(t, l, "", "src/a.go")
	scopeFor(t, l, "", "src/a.go")
	wantScope(t, l, first, "superseded")
	if mail, err := l.As("bo").Inbox(t.Context(), ledger.InboxRequest{}); err != nil || len(mail.Items) != 1 || mail.Items[0].About != first {
		t.Fatalf("got %+v, %v", mail, err)
	}
}

func TestActivityKeepsLeasesUpToTheCapWithFewEvents(t *testing.T) {
	l, ctx := ledgertest.New(t), t.Context()
	need, others := l.Post("words"), l.Post("lines")
	l.Take(need)
	l.By("bo").Take(others)
	id, events := scopeFor(t, l, "", "a"), 0
	edit := func(after time.Duration) {
		l.Clock.Step(after)
		g, err := l.Glance(ctx, ledger.CheckPathsRequest{})
		ledgertest.Check(t, err)
		done, err := l.CheckIn(ctx, ledger.CheckInRequest{KeepAlive: true})
		if events += done.Events; err != nil || g.Due != (done.Events > 0) {
			t.Fatalf("due is %v, and the check-in gave %+v, %v", g.Due, done, err)
		}
	}
	for range 120 {
		edit(15 * time.Second)
	}
	if events > 15 || l.Need(others).Status != "open" {
		t.Fatalf("120 edits made %d events, and left bo's need %s", events, l.Need(others).Status)
	}
	for range 64 {
		edit(7 * time.Minute)
	}
	if wantScope(t, l, id, "active"); l.Need(need).Status != "claimed" {
		t.Fatal("the claim lapsed before the cap")
	}
	edit(2 * time.Minute)
	if wantScope(t, l, id, "lapsed"); l.Need(need).Status != "open" {
		t.Fatal("the claim outlived the cap")
	}
	l.WantSound()
}

func TestActivityKeepsNoClaimPastItsMissionsDeadline(t *testing.T) {
	l, ctx := ledgertest.New(t), t.Context()
	m, err := l.StartMission(ctx, ledger.StartMissionRequest{
		Name: "survey", Budget: ledger.Budget{Ceiling: "10", Reserve: "1"}, Deadline: 20 * time.Minute,
		Needs: []ledger.MissionNeed{{Kind: "count", Subject: "words"}},
	})
	ledgertest.Check(t, err)
	grant := l.Take("")
	l.Clock.Step(10 * time.Minute)
	_, err = l.CheckIn(ctx, ledger.CheckInRequest{KeepAlive: true})
	if ledgertest.Check(t, err); !l.Need(grant.Need).Expires.Equal(m.Deadline) {
		t.Fatalf("the claim ends at %s", l.Need(grant.Need).Expires)
	}
	if s, err := l.Status(ctx); err != nil || len(s.Missions) != 1 || s.Missions[0].Budget.Reserved != "1" {
		t.Fatalf("got %+v, %v", s.Missions, err)
	}
	l.Forge(actor.ClaimKept{Claim: grant.ID, Expires: rules.At(m.Deadline) + 1})
	l.WantFault("deadline")
}

func TestVerifyRefusesForgedScopesAndLeases(t *testing.T) {
	soon, late := rules.At(new(ledgertest.Clock).Now().Add(time.Hour)), rules.At(new(ledgertest.Clock).Now().Add(9*time.Hour))
	for _, c := range []struct {
		by    string
		body  rules.Body
		fault string
	}{
		{"ana", actor.ClaimKept{Claim: "c3", Expires: late}, "activity can only"},
		{"bo", actor.ClaimKept{Claim: "c3", Expires: soon}, "the claim of ana"},
		{"bo", actor.ClaimResumed{Claim: "c3", TokenHash: [32]byte{1}}, "the claim of ana"},
		{"ana", actor.ClaimResumed{Claim: "c3"}, "must have a token"},
		{"ana", scope.Kept{Scope: "s4", Expires: late}, "activity can only"},
		{"ana", scope.Kept{Scope: "s4", Expires: 1}, "activity can only"},
		{"bo", scope.Kept{Scope: "s4", Expires: soon}, "the scope of ana"},
		{"ana", scope.Declared{Paths: []string{"/etc"}, What: "x", Expires: soon}, "lead down"},
		{"ana", scope.Declared{Paths: []string{"a"}, What: "x", Expires: 1}, "a lease must"},
	} {
		l := ledgertest.New(t)
		l.Take(l.Post("words"))
		scopeFor(t, l, "", "a")
		l.By(c.by).Forge(c.body)
		l.WantFault(c.fault)
	}
}
