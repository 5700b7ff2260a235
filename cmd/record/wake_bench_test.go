//go:build linux

package main

import (
	"bufio"
	"maps"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/record/record/internal/dev/conformance"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

// BenchmarkWake times, on each back end, from the start of a post to the first output of the command
// that an idle worker runs for it.
func BenchmarkWake(b *testing.B) {
	program := build(b)
	b.Setenv("RECORD_CACHE", b.TempDir())
	b.Setenv("RECORD_CONFIG", b.TempDir())
	for _, name := range slices.Sorted(maps.Keys(conformance.BackEnds)) {
		b.Run(name, func(b *testing.B) {
			place := conformance.BackEnds[name].Start(b)(b)
			poster := place.Open(b, "ana")
			worker := exec.Command(program, "work", "--as", "ben", "--ledger", place.Location, "--", "sh", "-c", "echo started >&2")
			if worker.Env = os.Environ(); place.Env != nil {
				for variable, value := range place.Env("ben") {
					worker.Env = append(worker.Env, variable+"="+value)
				}
			}
			stderr, err := worker.StderrPipe()
			ledgertest.Check(b, err)
			ledgertest.Check(b, worker.Start())
			defer func() { _, _ = worker.Process.Signal(syscall.SIGINT), worker.Wait() }()
			lines := bufio.NewScanner(stderr)
			lines.Scan()
			var times []time.Duration
			for b.Loop() {
				time.Sleep(211 * time.Millisecond) // until the worker is idle, and out of step with its timers
				start := time.Now()
				n, err := poster.PostNeed(b.Context(), ledger.PostNeedRequest{Kind: "count", Subject: "words"})
				if ledgertest.Check(b, err); !lines.Scan() || lines.Text() != n.ID+" | started" {
					b.Fatalf("the worker said %q", lines.Text())
				}
				times = append(times, time.Since(start))
			}
			slices.Sort(times)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
			b.ReportMetric(times[len(times)-1].Seconds()*1000, "worst-ms")
		})
	}
}
