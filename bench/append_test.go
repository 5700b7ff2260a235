package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/record/record/ledger"
)

func BenchmarkAppend(b *testing.B) {
	for _, job := range []struct {
		writers, appends int
		target           float64
	}{{1, 3000, 8}, {256, 200_000, 2}} {
		b.Run(fmt.Sprint("writers=", job.writers), func(b *testing.B) {
			n := scaled(job.appends)
			sides := []side{
				func() time.Duration { return appendToRecord(b, job.writers, n) },
				func() time.Duration {
					l := newTessera(b, job.writers)
					defer l.close()
					return timed(func() { share(b, job.writers, n, l.add) })
				},
			}
			if job.writers == 1 {
				sides = append(sides, func() time.Duration { return appendToFile(b, n) })
			}
			times := race(sides...)
			work := fmt.Sprintf("%d durable appends, %d at once", n, job.writers)
			compare(work, per(n, times[0]), "Tessera", per(n, times[1]), job.target)
			if job.writers == 1 {
				compare(work, per(n, times[0]), "a bare write and fsync", per(n, times[2]), 0.8)
			}
		})
	}
}

// appendToRecord counts closing too, as that is when the last events reach the index.
func appendToRecord(b *testing.B, writers, n int) time.Duration {
	l := newLedger(b, b.TempDir())
	return timed(func() {
		post(b, l, writers, n)
		check(b, l.Close())
	})
}

func newLedger(t testing.TB, location string) *ledger.Ledger {
	l, err := ledger.Init(t.Context(), location, ledger.Settings{}, ledger.Options{Actor: "worker"})
	check(t, err)
	return l
}

// post writes events of about entrySize bytes.
func post(t testing.TB, l *ledger.Ledger, writers, n int) {
	share(t, writers, n, func(i int) error {
		_, err := l.PostNeed(t.Context(), ledger.PostNeedRequest{Kind: "count", Subject: fmt.Sprintf("sample %090d", i)})
		return err
	})
}

func appendToFile(b *testing.B, n int) time.Duration {
	f, err := os.Create(filepath.Join(b.TempDir(), "log"))
	check(b, err)
	defer f.Close()
	entry := make([]byte, entrySize)
	return timed(func() {
		for range n {
			_, err := f.Write(entry)
			check(b, err)
			check(b, f.Sync())
		}
	})
}
