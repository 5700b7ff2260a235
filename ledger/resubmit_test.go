package ledger_test

import (
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

func TestASubmitIsRecognisedAfterItsDefaultParentsChanged(t *testing.T) {
	l, ctx := ledgertest.New(t), t.Context()
	count, stranger := l.Fulfil(l.Take(l.Post("wells")), "412"), l.Fulfil(l.Take(l.Post("springs")), "9")
	plot, err := l.PostNeed(ctx, ledger.PostNeedRequest{Kind: "plot", Subject: "wells", After: []string{count.Need}})
	ledgertest.Check(t, err)
	grant := l.Take(plot.ID)
	first := l.Fulfil(grant, "a plot")

	rival, err := l.Claim(ctx, ledger.ClaimRequest{Need: count.Need, Contest: true})
	ledgertest.Check(t, err)
	l.Fulfil(rival, "415")
	if again := l.Fulfil(grant, "a plot"); again.ID != first.ID {
		t.Errorf("the retry of %s made %s", first.ID, again.ID)
	}

	other := l.Take(l.Post("ponds"))
	l.Fulfil(other, "3", stranger.ID)
	_, err = l.Submit(ctx, ledgertest.Result(other, "3"))
	ledgertest.WantCode(t, err, "lease-lost")
}

func TestAFetchedTimeOfZeroIsNotTakenForNow(t *testing.T) {
	l := ledgertest.New(t)
	grant := l.Take(l.Post("wells"))
	_, err := l.Submit(t.Context(), ledger.SubmitRequest{Need: grant.Need, Token: grant.Token, Answer: "412", Source: "s", Vintage: "v", Fetched: time.Unix(0, 0)})
	ledgertest.WantCode(t, err, "invalid")
}
