package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
)

func BenchmarkSignedAppend(b *testing.B) {
	b.Setenv("RECORD_CONFIG", b.TempDir())
	for _, job := range []struct{ writers, appends int }{{1, 3000}, {16, 30_000}, {256, 200_000}} {
		n := scaled(job.appends)
		times := race(
			func() time.Duration {
				l := newLedger(b, b.TempDir())
				_, err := l.InitTrust(b.Context())
				check(b, err)
				return timed(func() {
					post(b, l, job.writers, n)
					check(b, l.Close())
				})
			},
			func() time.Duration { return appendToRecord(b, job.writers, n) },
		)
		compare(fmt.Sprintf("%d signed appends, %d at once", n, job.writers), per(n, times[0]), "unsigned", per(n, times[1]), 0.7)
	}
}

// BenchmarkSignedVerify audits the worst case, in which every event has a signature of its own.
func BenchmarkSignedVerify(b *testing.B) {
	n := scaled(300_000)
	signed, unsigned := ledgertest.LargeSigned(b, n), ledgertest.LargeWithObjects(b, n)
	times := race(
		func() time.Duration { return run(b, *program, "verify", "--ledger", signed) },
		func() time.Duration { return run(b, "env", "GOMAXPROCS=1", *program, "verify", "--ledger", signed) },
		func() time.Duration { return run(b, *program, "verify", "--ledger", unsigned) },
	)
	work := fmt.Sprintf("verify, %d signed events", n)
	compare(work, per(n, times[0]), fmt.Sprintf("(unsigned %s) one core", per(n, times[2])), per(n, times[1]), 1.6)
}
