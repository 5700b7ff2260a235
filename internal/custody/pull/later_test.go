package pull_test

import (
	"path/filepath"
	"testing"

	"github.com/record/record/internal/rules/pulled"
	"github.com/record/record/ledger"
)

func (s site) redact(ref string) {
	s.t.Helper()
	_, err := s.Redact(s.t.Context(), ledger.RedactRequest{ID: ref, Reason: "leaked"})
	check(s.t, err)
}

func (s site) wantNoBytes(ref string) {
	s.t.Helper()
	_, err := s.cat(ref)
	wantCode(s.t, err, "unstored")
}

func TestBytesThatAreKnownToBeRedactedTakeNoOtherRoute(t *testing.T) {
	ana, bo, cy, di := newSite(t), newSite(t), newSite(t), newSite(t)
	secret := ana.add("secret.txt", "secret")
	bo.pull(ana)
	bo.add("copy.txt", "secret")
	ana.redact("secret.txt")
	cy.pull(ana)
	if done := cy.pull(bo); len(done.Fetched) != 0 || len(done.Unfetched) != 1 {
		t.Fatalf("got %+v", done)
	}
	cy.wantNoBytes("secret.txt")
	cy.wantNoBytes("copy.txt")

	// Bo hears of it through Cy. He keeps his bytes, hands them on no more, and passes the word on.
	for range 2 {
		if done := bo.pull(cy); len(done.Redacted) != 2 || done.Redacted[0].Reason != "leaked" {
			t.Fatalf("got %+v", done.Redacted)
		}
	}
	bo.wantText("secret.txt", "secret")
	if done := di.pull(bo); len(done.Redacted) != 2 {
		t.Fatalf("got %+v", done.Redacted)
	}
	di.wantNoBytes("secret.txt")
	bo.redact("secret.txt")
	if done := bo.pull(ana); len(done.Redacted) != 0 {
		t.Fatalf("got %+v", done.Redacted)
	}
	for _, s := range []site{ana, bo, cy, di} {
		s.WantSound()
	}
	cy.Forge(pulled.Fetched{Artifact: cy.get("secret.txt").ID, Content: secret.Content})
	cy.WantFault("known to be redacted")
}

func TestAnothersRedactionDoesNotHoldBackYourOwnWork(t *testing.T) {
	ana, bo, cy := newSite(t), newSite(t), newSite(t)
	ana.add("a.txt", "one")
	bo.pull(ana)
	bo.redact("a.txt")
	if done := ana.pull(bo); len(done.Redacted) != 1 {
		t.Fatalf("got %+v", done)
	}
	cy.pull(ana)
	cy.wantText("a.txt", "one")
}

func TestARootThatWasSeenIsDemandedAgain(t *testing.T) {
	ownConfig(t)
	theirs, ours := newSite(t), newSite(t)
	theirs.add("a.txt", "one")
	early, unsigned := theirs.release(nil).Dir, filepath.Join(t.TempDir(), "unsigned")
	_, err := theirs.Copy(t.Context(), unsigned, ledger.CopyOptions{})
	check(t, err)
	_, err = theirs.InitTrust(t.Context())
	check(t, err)

	ownConfig(t) // that of another user, who has seen no root
	ours.pull(theirs)
	ours.refuses(unsigned, ledger.PullOptions{}, "root-changed")
	_, err = ours.try(early, ledger.PullOptions{})
	check(t, err)
}

func TestWorkThatWasOverruledSinceGetsAWarning(t *testing.T) {
	theirs, ours := newSite(t), newSite(t)
	need := theirs.Post("count")
	theirs.Fulfil(theirs.Take(need), "412")
	side := theirs.add("side.txt", "side")
	first := ours.pull(theirs).Artifacts[0].ID
	grant, err := theirs.By("bo").Claim(t.Context(), ledger.ClaimRequest{Need: need, Contest: true})
	check(t, err)
	theirs.resolve(theirs.By("bo").Fulfil(grant, "413").ID)
	_, err = theirs.Call(t.Context(), "prune", []byte(`{"artifact":"`+side.ID+`","reason":"a dead end"}`))
	check(t, err)
	doubted := ours.pull(theirs).Doubted
	if len(doubted) != 2 || doubted[0].ID != first || doubted[0].Reason != "superseded" || doubted[1].Reason != "pruned" {
		t.Fatalf("got %+v", doubted)
	}
	ours.veto(first)
	if doubted = ours.pull(theirs).Doubted; len(doubted) != 1 {
		t.Fatalf("got %+v", doubted)
	}
}
