package engine_test

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/engine/index"
	"github.com/record/record/ledger"
)

func post(t *testing.T, l *ledgertest.Ledger, needs int) {
	t.Helper()
	var writers errgroup.Group
	writers.SetLimit(200)
	for i := range needs {
		writers.Go(func() error {
			_, err := l.PostNeed(t.Context(), ledger.PostNeedRequest{Kind: "count", Subject: fmt.Sprint(i % 500)})
			return err
		})
	}
	ledgertest.Check(t, writers.Wait())
}

func TestAHandleThatWasOvertakenStillLeavesAShortTail(t *testing.T) {
	// The longer burst meets the other's fold in the background, and the shorter one only at Close.
	for _, burst := range []int{300, 5000} {
		l := ledgertest.New(t)
		post(t, l, 200)
		other := l.Another()
		other.Need("n2")
		ledgertest.Check(t, other.Close())
		post(t, l, burst)
		auditor := l.Another()
		ledgertest.Check(t, l.Close())

		x, err := index.Inspect(t.Context(), filepath.Join(l.Location(), "index"), time.Minute)
		ledgertest.Check(t, err)
		if stored, head := int(x.Stored().Head.Seq), 201+burst; head-stored >= 128 {
			t.Errorf("the index ends at event %d of %d", stored, head)
		}
		ledgertest.Check(t, x.Close())
		auditor.WantSound()
	}
}
