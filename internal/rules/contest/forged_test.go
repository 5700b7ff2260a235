package contest_test

import (
	"testing"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/ledger"
)

// Each case appends well-hashed events as ana, after this history:
//
//	n2  fulfilled by ana's a4, which ben vetoed as r5
//	n6  fulfilled by ben's a8
//	n9  a11 failed; ana holds c12, and ben holds the need
//	n14 stopped with ben's a16
//	n18 claimed by ana as c19
func TestVerifyRefusesWhatTheRulesWould(t *testing.T) {
	type history struct {
		held, live artifact.Digest
		now        rules.Time
		bytes      artifact.Content
	}
	verdict := func(id string) contest.Verdict { return contest.Verdict{Artifact: id, Source: "s", Reason: "r"} }
	briefing := contest.Briefing{Objective: "o", Verified: "v", Unresolved: "u", Next: "n"}
	one := func(body rules.Body) func(history) []rules.Body {
		return func(history) []rules.Body { return []rules.Body{body} }
	}
	// after puts a submit of a4's bytes, as a20, before an event.
	after := func(status string, parents []string, body rules.Body) func(history) []rules.Body {
		return func(h history) []rules.Body {
			submit := work.ArtifactSubmitted{Status: status, Record: artifact.Record{Need: "n18", Claim: "c19", TokenHash: h.live, Content: h.bytes, Parents: parents}}
			if status == work.Partial {
				submit.Mode = status
			}
			return []rules.Body{submit, body}
		}
	}
	graft := func(original, onto string) rules.Body {
		return contest.ArtifactGrafted{Artifact: "a20", Original: original, Onto: onto, Reason: "r"}
	}
	for _, c := range []struct {
		fault  string
		bodies func(history) []rules.Body
	}{
		{"another actor must confirm", one(contest.ArtifactConfirmed{Verdict: verdict("a4")})},
		{"another actor must dispute", one(contest.ArtifactDisputed{Verdict: verdict("a4")})},
		{"your own source", one(contest.ArtifactConfirmed{Verdict: contest.Verdict{Artifact: "a8"}})},
		{"on hold by ben", one(contest.ArtifactConfirmed{Verdict: verdict("a11")})},
		{"needs a source", one(contest.ArtifactVetoed{Verdict: contest.Verdict{Artifact: "a8", Reason: "r"}})},
		{"only its author", one(contest.VetoLifted{Veto: "r5"})},
		{"no standing veto", one(contest.VetoLifted{Veto: "r13"})},
		{"no remark", one(contest.VetoLifted{Veto: "r4"})},
		{"in its favour", one(contest.NeedResolved{Need: "n2", Pick: "a4", Reason: "r"})},
		{"no standing result of n2", one(contest.NeedResolved{Need: "n2", Pick: "a8", Reason: "r"})},
		{"nothing to resolve", one(contest.NeedResolved{Need: "n14", Pick: "a16", Reason: "r"})},
		{"on hold by ben", one(contest.NeedUnheld{Need: "n9"})},
		{"on hold by ben", one(contest.NeedStopped{Need: "n9", Reason: "r"})},
		{"366 days", func(h history) []rules.Body {
			return []rules.Body{contest.NeedHeld{Need: "n2", Reason: "r", Until: h.now}}
		}},
		{"366 days", func(h history) []rules.Body {
			return []rules.Body{contest.NeedHeld{Need: "n2", Reason: "r", Until: h.now.Add(367 * 24 * time.Hour)}}
		}},
		{"not for \"c19\"", func(h history) []rules.Body {
			return []rules.Body{contest.ClaimHandedOff{Claim: "c19", TokenHash: h.held, Briefing: briefing}}
		}},
		{"a subject for each", one(contest.ArtifactForked{Artifact: "a4"})},
		{"a fork must follow", one(contest.ArtifactForked{Artifact: "a4", Needs: []string{"n18"}})},
		{"must follow its actor's submit", one(contest.ArtifactGrafted{Artifact: "a4", Original: "a8", Onto: "a16", Reason: "r"})},
		{"with the parents that it names", after(work.Accepted, ids("a16"), graft("a4", "a8"))},
		{"the bytes of an earlier original", after(work.Accepted, ids("a16"), graft("a8", "a16"))},
		{"another parent", after(work.Accepted, ids("a4"), graft("a4", "a4"))},
		{"a11 is failed", after(work.Accepted, ids("a8"), graft("a11", "a8"))},
		{"accepted at once", after(work.Partial, ids("a8"), graft("a4", "a8"))},
		{"two different artifacts", after(work.Accepted, ids("a8"), contest.ArtifactMerged{Artifact: "a20", Of: ids("a8")})},
		{"a11 is failed", after(work.Accepted, ids("a8", "a11"), contest.ArtifactMerged{Artifact: "a20", Of: ids("a8", "a11")})},
		{"no artifact", after(work.Accepted, ids("a4", "a8"), contest.ArtifactMerged{Artifact: "a20", Of: ids("a4", "a8"), Base: "a99"})},
	} {
		t.Run(c.fault, func(t *testing.T) {
			t.Parallel()
			b, ctx := newBench(t), t.Context()
			ben := b.by("ben")
			b.ok(ben.Veto(ctx, on(b.add("one"))))
			ben.add("two")
			failing := b.Take(b.Post("wells"))
			b.ok(b.Submit(ctx, ledger.SubmitRequest{Need: "n9", Token: failing.Token, Failed: "offline"}))
			held := b.Take("n9")
			b.ok(ben.Hold(ctx, ledger.HoldRequest{Need: "n9", Reason: "rewording"}))
			ben.add("three")
			b.ok(b.Stop(ctx, ledger.StopRequest{Need: "n14", Reason: "enough"}))
			live := b.Take(b.Post("springs"))
			h := history{work.HashToken(held.Token), work.HashToken(live.Token), rules.At(b.Clock.Now()), b.get("a4").Content}

			b.Forge(c.bodies(h)...)
			b.WantFault(c.fault)
		})
	}
}

func TestARefusedGraftOrMergeWritesNothing(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	sound, grant := b.add("{}"), b.Take(b.Post("wells"))
	b.Clock.Step(time.Hour)
	late, err := b.Submit(ctx, ledgertest.Result(grant, "{}"))
	ledgertest.WantCode(t, err, "lease-lost")
	before := b.Audit().Events
	grafted := codeOf(b.Graft(ctx, ledger.GraftRequest{Artifact: late.Artifacts[0].ID, Onto: sound, Reason: "r"}))
	merged := codeOf(b.Merge(ctx, ledger.MergeRequest{A: sound, B: late.Artifacts[0].ID}))
	if grafted != "not-a-result" || merged != "not-a-result" || b.Audit().Events != before {
		t.Fatalf("got %q and %q, and %d events after %d", grafted, merged, b.Audit().Events, before)
	}
}
