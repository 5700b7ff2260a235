package bench

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"k8s.io/klog/v2"
)

var (
	program = flag.String("record", "../bin/record", "the record program to measure")
	scale   = flag.Float64("scale", 1, "multiplies the size of each job")
	rounds  = flag.Int("rounds", 3, "how often each side runs; the median counts")
)

func scaled(n int) int { return max(int(float64(n)**scale), 1) }

var table = tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)

func TestMain(m *testing.M) {
	if job := os.Getenv(workerVariable); job != "" {
		os.Exit(workAsProcess(job))
	}
	// Tessera logs through klog.
	klog.LogToStderr(false)
	klog.SetOutput(io.Discard)
	// With a folder of its own, each write pays for the note of the last head, as a user's does.
	config, err := os.MkdirTemp("", "record-bench-")
	if err != nil || os.Setenv("RECORD_CONFIG", config) != nil {
		panic(err)
	}
	code := m.Run()
	_ = os.RemoveAll(config)
	if len(results) > 0 {
		fmt.Fprintln(table, "\nWork\trecord\tPeer\tRatio (range)\tTarget\t")
	}
	for _, r := range results {
		verdict := map[bool]string{true: "met", false: "MISSED"}[r.met]
		if r.target == "" {
			verdict = ""
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", r.work, r.ours, r.peer, r.ratio, r.target, verdict)
	}
	if table.Flush() != nil {
		code = 1
	}
	os.Exit(code)
}

type result struct {
	work, ours, peer, ratio, target string
	met                             bool
}

var results []result

// A side does its job once, and returns how long the part that counts took.
type side func() time.Duration

// race lets the sides take turns, so that they meet the same machine, and returns each side's times.
func race(sides ...side) [][]time.Duration {
	times := make([][]time.Duration, len(sides))
	for range *rounds {
		for i, run := range sides {
			times[i] = append(times[i], run())
		}
	}
	return times
}

func percentile[T cmp.Ordered](values []T, p int) T {
	return slices.Sorted(slices.Values(values))[len(values)*p/100]
}

func timed(job func()) time.Duration {
	start := time.Now()
	job()
	return time.Since(start)
}

// rates are the units of work in a second, in each round.
type rates []float64

func per(units int, took []time.Duration) (r rates) {
	for _, t := range took {
		r = append(r, float64(units)/t.Seconds())
	}
	return r
}

func (r rates) String() string {
	median := percentile(r, 50)
	switch {
	case median >= 1e8:
		return fmt.Sprintf("%.2f GB/s", median/1e9)
	case median < 100:
		return fmt.Sprintf("%.1f/s", median)
	}
	return humanize.Comma(int64(median)) + "/s"
}

// compare holds each round against the peer's of the same turn.
func compare(work string, ours rates, peer string, theirs rates, target float64) {
	ratios := make([]float64, len(ours))
	for i := range ours {
		ratios[i] = ours[i] / theirs[i]
	}
	median := percentile(ratios, 50)
	ratio := fmt.Sprintf("%.2f× (%.2f to %.2f)", median, slices.Min(ratios), slices.Max(ratios))
	r := result{work: work, ours: ours.String(), peer: fmt.Sprint(peer, " ", theirs), ratio: ratio}
	if target != noTarget {
		r.target, r.met = fmt.Sprintf("%g×", target), median >= target
	}
	results = append(results, r)
}

// A row with no target shows what limits another.
const noTarget = 0

func bound(work string, ours, limit float64, unit string) {
	results = append(results, result{work: work, ours: fmt.Sprintf("%.2f %s", ours, unit), target: fmt.Sprintf("under %g %s", limit, unit), met: ours < limit})
}

// share runs step n times in all, on a number of goroutines.
func share(t testing.TB, workers, n int, step func(i int) error) {
	t.Helper()
	var next atomic.Int64
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
				if err := step(i); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	if group.Wait(); t.Failed() {
		t.FailNow()
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
