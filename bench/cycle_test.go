package bench

import (
	"context"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/pgtest"
	"github.com/record/record/ledger"
)

const workers = 16

func BenchmarkClaimThenSubmit(b *testing.B) {
	b.Setenv("RECORD_CACHE", b.TempDir())
	server, n := pgtest.Start(b), scaled(5000)
	times := race(
		func() time.Duration { return cycleOnRecord(b, b.TempDir(), workers, n) },
		func() time.Duration { return cycleOnRecord(b, server.URL(), workers, n) },
		func() time.Duration { return cycleInProcesses(b, server.URL(), n) },
		func() time.Duration {
			q := newPlainQueue(b, server, workers, n)
			defer q.pool.Close()
			return timed(func() { share(b, workers, n, q.cycle) })
		},
		func() time.Duration { return cycleOnRiver(b, server, n) },
		func() time.Duration { return cycleOnRecord(b, server.URL(), 1, n) },
	)
	work, plain, river := fmt.Sprintf("%d claims and submits, %d at once, ", n, workers), per(n, times[3]), per(n, times[4])
	compare(work+"folder", per(n, times[0]), "plain PostgreSQL", plain, 5)
	compare(work+"folder", per(n, times[0]), "River", river, 2)
	compare(work+"PostgreSQL", per(n, times[1]), "plain PostgreSQL", plain, 2)
	compare(work+"PostgreSQL", per(n, times[1]), "River", river, 2)
	compare(work+"PostgreSQL, a process each", per(n, times[2]), "plain PostgreSQL", plain, 1.5)
	compare("The same turns, all by one worker", per(n, times[5]), "plain PostgreSQL", plain, noTarget)
}

func cycle(ctx context.Context, l *ledger.Ledger, i int) error {
	grant, err := l.Claim(ctx, ledger.ClaimRequest{})
	if err == nil {
		_, err = l.Submit(ctx, ledgertest.Result(grant, kibibyte(i)))
	}
	return err
}

func cycleOnRecord(b *testing.B, location string, workers, n int) time.Duration {
	l := newLedger(b, location)
	post(b, l, 256, n)
	return timed(func() {
		share(b, workers, n, func(i int) error { return cycle(b.Context(), l, i) })
		check(b, l.Close())
	})
}

// kibibyte differs for each i, so that no store can keep the bytes only once.
func kibibyte(i int) string {
	var data [512]byte
	_, _ = rand.NewChaCha8([32]byte{byte(i), byte(i >> 8), byte(i >> 16), byte(i >> 24)}).Read(data[:])
	return hex.EncodeToString(data[:])
}
