package postgres_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/pgtest"
	"github.com/record/record/ledger"
)

// Sixteen workers each claim a need and submit 1 KiB, on a server that calls fsync.
func BenchmarkClaimThenSubmit(b *testing.B) {
	server := pgtest.Start(b)
	padding := strings.Repeat("x", 1024-16)
	for _, n := range []int{1, 2, 16} {
		b.Run(fmt.Sprint("hosts=", n), func(b *testing.B) {
			url, hosts := server.URL(), make([]*host, n)
			for i := range hosts {
				hosts[i] = newHost(b, url)
			}
			share(b, 256, func(_ int, i int64) error {
				_, err := hosts[0].tryPost(fmt.Sprint(i))
				return err
			})
			for _, h := range hosts {
				_, err := h.Identity(b.Context())
				check(b, err)
			}
			b.ResetTimer()
			share(b, 16, func(worker int, i int64) error {
				h := hosts[worker%n]
				grant, err := h.Claim(b.Context(), ledger.ClaimRequest{})
				if err == nil {
					_, err = h.Submit(b.Context(), ledgertest.Result(grant, fmt.Sprintf("%s%016d", padding, i)))
				}
				return err
			})
			b.StopTimer()
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "cycles/s")
		})
	}
}

// share runs step b.N times in all.
func share(b *testing.B, workers int, step func(worker int, i int64) error) {
	var next atomic.Int64
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			for i := next.Add(1); i <= int64(b.N); i = next.Add(1) {
				if err := step(worker, i); err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	group.Wait()
}

func BenchmarkLargeObject(b *testing.B) {
	h := newHost(b, pgtest.Start(b).URL())
	data := make([]byte, 64<<20)
	_, _ = rand.Read(data)
	upload := func(b *testing.B) string {
		s, err := h.Add(b.Context(), ledger.AddRequest{Subject: "scan", Files: []ledger.File{{Reader: bytes.NewReader(data)}}})
		check(b, err)
		return s.Artifacts[0].ID
	}
	b.Run("up", func(b *testing.B) {
		for b.SetBytes(int64(len(data))); b.Loop(); data[0]++ {
			upload(b)
		}
	})
	b.Run("down", func(b *testing.B) {
		id := upload(b)
		for b.SetBytes(int64(len(data))); b.Loop(); {
			_, r, err := h.OpenContent(b.Context(), id)
			check(b, err)
			_, err = io.Copy(io.Discard, r)
			check(b, err)
			check(b, r.Close())
		}
	})
}
