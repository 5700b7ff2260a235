package ledger_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ledgertest"
	"github.com/record/record/ledger"
)

func BenchmarkVerify(b *testing.B) {
	for _, events := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint("events=", events), func(b *testing.B) {
			l, err := ledger.Open(b.Context(), ledgertest.Large(b, events), ledger.Options{})
			ledgertest.Check(b, err)
			defer l.Close()
			for _, mode := range []string{"quick", "full", "full-with-index"} {
				b.Run(mode, func(b *testing.B) {
					if mode == "full-with-index" {
						_, err := l.Identity(b.Context())
						ledgertest.Check(b, err)
					}
					options := ledger.VerifyOptions{Quick: mode == "quick", LeftOut: func(artifact.Digest) bool { return true }}
					for b.Loop() {
						if report, err := l.Verify(b.Context(), options); err != nil || !report.OK {
							b.Fatal(err, report.Faults)
						}
					}
					b.ReportMetric(float64(events*b.N)/b.Elapsed().Seconds(), "events/s")
				})
			}
		})
	}
}

func BenchmarkVerifyLargeObjects(b *testing.B) {
	const size = 128 << 20
	for _, objects := range []int{1, 8} {
		b.Run(fmt.Sprint("objects=", objects), func(b *testing.B) {
			l := ledgertest.New(b)
			for i := range objects {
				_, err := l.Add(b.Context(), ledger.AddRequest{Subject: "large", Files: []ledger.File{{Reader: io.LimitReader(rand.NewChaCha8([32]byte{byte(i)}), size)}}})
				ledgertest.Check(b, err)
			}
			b.SetBytes(int64(objects) * size)
			for b.Loop() {
				l.WantSound()
			}
		})
	}
}
