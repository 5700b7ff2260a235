package ledger_test

import (
	"reflect"
	"sync"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

func TestARetriedRequestGetsTheFirstAnswer(t *testing.T) {
	t.Setenv("RECORD_CONFIG", t.TempDir())
	l, ctx := ledgertest.New(t), t.Context()
	post := ledger.PostNeedRequest{Kind: "count", Subject: "words"}
	var retries sync.WaitGroup
	for range 16 {
		retries.Go(func() {
			if n, err := l.Once("p").PostNeed(ctx, post); err != nil || n.ID != "n2" {
				t.Errorf("got %s, %v", n.ID, err)
			}
		})
	}
	retries.Wait()

	first, err := l.Once("c").Claim(ctx, ledger.ClaimRequest{})
	ledgertest.Check(t, err)
	l.Fulfil(first, "412")
	again, err := l.Another().Once("c").Claim(ctx, ledger.ClaimRequest{})
	if err != nil || !reflect.DeepEqual(first, again) {
		t.Errorf("first %+v, then %+v, %v", first, again, err)
	}

	_, err = l.Once("p").PostNeed(ctx, ledger.PostNeedRequest{Kind: "count", Subject: "lines"})
	ledgertest.WantCode(t, err, "request-reused")
	add := func(text string) error {
		_, err := l.Once("a").Add(ctx, ledger.AddRequest{Subject: "notes", Files: []ledger.File{{Text: text}}})
		return err
	}
	ledgertest.Check(t, add("one"))
	ledgertest.Check(t, add("one"))
	ledgertest.WantCode(t, add("two"), "request-reused")

	if n, err := l.As("ben").Once("p").PostNeed(ctx, post); err != nil || n.ID != "n8" {
		t.Errorf("another actor's request got %s, %v", n.ID, err)
	}
	l.WantSound()
}
