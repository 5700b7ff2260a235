package contest_test

import (
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

func TestAMergeByKeyDropsNoRivalAnswer(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	need := b.Post("wells")
	answer := func(actor, text, file string, contest bool) string {
		grant, err := b.As(actor).Claim(ctx, ledger.ClaimRequest{Need: need, Contest: contest})
		ledgertest.Check(t, err)
		req := ledgertest.Result(grant, file)
		req.Answer, req.Source, req.Vintage = text, "https://example.org/t", "2026"
		s, err := b.As(actor).Submit(ctx, req)
		ledgertest.Check(t, err)
		return s.Artifacts[0].ID
	}
	merge := ledger.MergeRequest{A: answer("ben", "412", `{"wet":412}`, false), B: answer("cy", "415", `{"dry":3}`, true)}
	if code := codeOf(b.Merge(ctx, merge)); code != "merge-conflict" || b.Need(need).Status != "contested" {
		t.Fatalf("got %q, and the need is %s", code, b.Need(need).Status)
	}
	merge.Answer, merge.Source, merge.Vintage = "412 wet, 3 dry", "https://example.org/t", "2026"
	b.ok(b.Merge(ctx, merge))
	b.WantSound()
}
