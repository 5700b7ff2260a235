package ledger_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/record/record/chain"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

// Handles that stay open and handles that come and go all fold into one index.
func TestManyHandlesFulfilEachNeedOnce(t *testing.T) {
	const workers, each = 12, 150
	l, ctx := ledgertest.New(t), t.Context()
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			mine := l.Ledger
			for i := range each {
				if worker%3 == 0 && i%10 == 0 {
					mine, _ = ledger.Open(ctx, l.Location(), ledger.Options{Now: l.Clock.Now})
				}
				_, postErr := mine.PostNeed(ctx, ledger.PostNeedRequest{Kind: "count", Subject: fmt.Sprint(i)})
				grant, claimErr := mine.Claim(ctx, ledger.ClaimRequest{})
				_, err := mine.Submit(ctx, ledgertest.Result(grant, fmt.Sprint(i%7)))
				if worker%3 == 0 && i%10 == 9 {
					err = errors.Join(err, mine.Close())
				}
				if err := errors.Join(postErr, claimErr, err); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	group.Wait()
	for _, handle := range []*ledgertest.Ledger{l, l.Another()} {
		s, err := handle.Status(ctx)
		if err != nil || s.Events != 1+3*workers*each || s.Needs["fulfilled"] != workers*each || len(s.Needs) != 1 {
			t.Errorf("got %+v, %v", s, err)
		}
	}
	l.WantSound()
}

func TestAClosedHandleRefusesWork(t *testing.T) {
	l := ledgertest.New(t)
	ledgertest.Check(t, l.Close())
	_, writeErr := l.PostNeed(t.Context(), ledger.PostNeedRequest{Kind: "count", Subject: "words"})
	_, readErr := l.Status(t.Context())
	ledgertest.WantCode(t, writeErr, "failed")
	ledgertest.WantCode(t, readErr, "failed")
}

func TestTheIndexOfAnotherLedgerIsRebuilt(t *testing.T) {
	l, other := ledgertest.New(t), ledgertest.New(t)
	l.Post("mine")
	other.Post("theirs")
	other.Post("more of theirs")
	ledgertest.Check(t, errors.Join(l.Close(), other.Close()))
	index := filepath.Join(l.Location(), "index")
	ledgertest.Check(t, errors.Join(os.RemoveAll(index), os.Rename(filepath.Join(other.Location(), "index"), index)))
	if n := l.Another().Need("n2"); n.Subject != "mine" {
		t.Errorf("got %+v", n)
	}
}

func TestWhatALaterReleaseWroteStopsReadsAndWrites(t *testing.T) {
	for _, e := range []chain.Event{
		{Type: "ledger.upgraded", Body: []byte(`{"format":99}`)},
		{Type: "need.wished", Body: []byte(`{}`)},
		{Type: "need.posted", Body: []byte(`{"kind":"k","subject":"s","urgency":3,"attempts":3,"colour":"red"}`)},
	} {
		l, ctx := ledgertest.New(t), t.Context()
		l.ForgeEvents(e)
		_, writeErr := l.PostNeed(ctx, ledger.PostNeedRequest{Kind: "count", Subject: "words"})
		_, readErr := l.Status(ctx)
		report, verifyErr := l.Verify(ctx, ledger.VerifyOptions{})
		for _, err := range []error{writeErr, readErr, verifyErr} {
			ledgertest.WantCode(t, err, "needs-upgrade")
		}
		if report.Events != 2 || len(report.Faults) != 0 {
			t.Errorf("%s: %+v", e.Type, report)
		}
	}
}

func TestTextPastTheLimitsIsRefused(t *testing.T) {
	l := ledgertest.New(t)
	l.Post(strings.Repeat("x", 64<<10))
	for _, subject := range []string{strings.Repeat("x", 64<<10+1), "bad \xff"} {
		_, err := l.PostNeed(t.Context(), ledger.PostNeedRequest{Kind: "count", Subject: subject})
		ledgertest.WantCode(t, err, "invalid")
	}
	attrs := map[string]string{}
	for i := range 20 {
		attrs[fmt.Sprint(i)] = strings.Repeat("x", 60<<10)
	}
	_, err := l.Add(t.Context(), ledger.AddRequest{Subject: "wide", Files: []ledger.File{{Text: "x"}}, Attrs: attrs})
	ledgertest.WantCode(t, err, "invalid")
	if report := l.Audit(); !report.OK || report.Events != 2 {
		t.Errorf("got %+v", report)
	}
}

func TestCallRunsAnyOperationFromJSON(t *testing.T) {
	l, ctx := ledgertest.New(t), t.Context()
	l.Post("words")
	reply, err := l.Call(ctx, "claim", []byte(`{"lease":"90s"}`))
	if grant, ok := reply.(ledger.Grant); !ok || grant.Expires.Sub(grant.Granted).Seconds() != 90 {
		t.Errorf("got %+v, %v", reply, err)
	}
	for request, code := range map[string]string{`{"leese":"90s"}`: "invalid", `{}`: "nothing-to-claim"} {
		reply, err := l.Call(ctx, "claim", []byte(request))
		if ledger.Code(err) != code || reply != nil {
			t.Errorf("%s: got %+v, %v", request, reply, err)
		}
	}
	_, err = l.Call(ctx, "add", []byte(`{"subject":"s","files":[{"Path":"go.mod"}]}`))
	ledgertest.WantCode(t, err, "invalid")
}
