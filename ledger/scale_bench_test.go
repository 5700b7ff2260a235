package ledger_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/record/record/internal/ledgertest"
	"github.com/record/record/ledger"
)

func BenchmarkRebuildIndex(b *testing.B) {
	dir := ledgertest.Large(b, 1_000_000)
	for b.Loop() {
		ledgertest.Check(b, os.RemoveAll(filepath.Join(dir, "index")))
		l, err := ledger.Open(b.Context(), dir, ledger.Options{})
		ledgertest.Check(b, err)
		_, err = l.Identity(b.Context())
		ledgertest.Check(b, err)
		ledgertest.Check(b, l.Close())
	}
}

// share runs step b.N times in all, on a number of goroutines, and reports the rate.
func share(b *testing.B, workers int, unit string, step func(i int64) error) {
	var next atomic.Int64
	var group sync.WaitGroup
	b.ResetTimer()
	for range workers {
		group.Go(func() {
			for i := next.Add(1); i <= int64(b.N); i = next.Add(1) {
				if err := step(i); err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	group.Wait()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), unit)
}

func BenchmarkDurablePosts(b *testing.B) {
	for _, writers := range []int{1, 256} {
		b.Run(fmt.Sprint("writers=", writers), func(b *testing.B) {
			l := ledgertest.New(b)
			share(b, writers, "posts/s", func(i int64) error {
				_, err := l.PostNeed(b.Context(), ledger.PostNeedRequest{Kind: "count", Subject: fmt.Sprintf("sample %090d", i)})
				return err
			})
		})
	}
}

func BenchmarkClaimThenSubmit(b *testing.B) {
	l := ledgertest.New(b)
	share(b, 256, "cycles/s", func(i int64) error {
		_, err := l.PostNeed(b.Context(), ledger.PostNeedRequest{Kind: "count", Subject: fmt.Sprint(i)})
		return err
	})
	padding := strings.Repeat("x", 1024-16)
	share(b, 16, "cycles/s", func(i int64) error {
		grant, err := l.Claim(b.Context(), ledger.ClaimRequest{})
		if err == nil {
			_, err = l.Submit(b.Context(), ledgertest.Result(grant, fmt.Sprintf("%s%016d", padding, i)))
		}
		return err
	})
}
