package bench

import (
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
		fmt.Fprintln(table, "\nWork\trecord\tPeer\tRatio\tTarget\t")
	}
	for _, r := range results {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", r.work, r.ours, r.peer, r.ratio, r.target, map[bool]string{true: "met", false: "MISSED"}[r.met])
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

// race lets the sides take turns, so that they meet the same machine, and returns their median times.
func race(sides ...side) []time.Duration {
	times := make([][]time.Duration, len(sides))
	for range *rounds {
		for i, run := range sides {
			times[i] = append(times[i], run())
		}
	}
	medians := make([]time.Duration, len(sides))
	for i := range times {
		medians[i] = percentile(times[i], 50)
	}
	return medians
}

func percentile(times []time.Duration, p int) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)*p/100]
}

func timed(job func()) time.Duration {
	start := time.Now()
	job()
	return time.Since(start)
}

// A rate is units of work in a second.
type rate float64

func per(units int, took time.Duration) rate { return rate(float64(units) / took.Seconds()) }

func (r rate) String() string {
	if r >= 1e8 {
		return fmt.Sprintf("%.2f GB/s", r/1e9)
	}
	return humanize.Comma(int64(r)) + "/s"
}

func compare(work string, ours rate, peer string, theirs rate, target float64) {
	ratio := float64(ours / theirs)
	results = append(results, result{work, ours.String(), fmt.Sprint(peer, " ", theirs), fmt.Sprintf("%.2f×", ratio), fmt.Sprintf("%g×", target), ratio >= target})
}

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
