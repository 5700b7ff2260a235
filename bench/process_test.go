package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
)

// run times a program from its start to its end.
func run(b *testing.B, name string, args ...string) time.Duration {
	b.Helper()
	var output []byte
	var err error
	took := timed(func() { output, err = exec.Command(name, args...).CombinedOutput() })
	if err != nil {
		b.Fatalf("%s %s: %v\n%s", name, args, err, output)
	}
	return took
}

// watch is run for record, and also raises peak to the most MiB that the process held. It reads
// Linux's /proc, since the figure that wait reports starts from the parent's own peak.
func watch(b *testing.B, peak *float64, args ...string) time.Duration {
	b.Helper()
	var output bytes.Buffer
	command := exec.Command(*program, args...)
	command.Stdout, command.Stderr = &output, &output
	start := time.Now()
	check(b, command.Start())
	exited := make(chan error)
	go func() { exited <- command.Wait() }()
	for ticks := time.Tick(20 * time.Millisecond); ; {
		select {
		case err := <-exited:
			if err != nil {
				b.Fatalf("record %s: %v\n%s", args, err, &output)
			}
			return time.Since(start)
		case <-ticks:
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", command.Process.Pid))
			_, after, _ := strings.Cut(string(status), "VmHWM:")
			var kib float64
			_, _ = fmt.Sscan(after, &kib)
			*peak = max(*peak, kib/1024)
		}
	}
}

// BenchmarkClaimProcess runs often enough to include the claims that fold and compact the index.
func BenchmarkClaimProcess(b *testing.B) {
	events, runs := scaled(1_000_000), min(2000, scaled(50_000))
	large, small := ledgertest.Large(b, events), ledgertest.Large(b, smallLedger)
	run(b, *program, "status", "--ledger", large)
	run(b, *program, "status", "--ledger", small)
	var claims []time.Duration
	var inLarge, inSmall, starting time.Duration
	for i := range runs {
		claims = append(claims, run(b, *program, "claim", "--ledger", large))
		inLarge += claims[i]
		inSmall += run(b, *program, "claim", "--ledger", small)
		starting += run(b, *program, "version")
	}
	mean := func(total time.Duration) string { return fmt.Sprintf("%.1f ms", total.Seconds()*1000/float64(runs)) }
	row := func(events int, claiming time.Duration, target string) result {
		ratio := float64(claiming) / float64(starting)
		work := fmt.Sprintf("claim as a process, %d events, mean", events)
		return result{work, mean(claiming), "record version " + mean(starting), fmt.Sprintf("%.2f×", ratio), target, ratio <= 1.5}
	}
	results = append(results, row(smallLedger, inSmall, ""), row(events, inLarge, "at most 1.5×"))
	bound(fmt.Sprintf("claim as a process, %d events, p99", events), percentile(claims, 99).Seconds()*1000, 50, "ms")
}

// A ledger of this many events has just enough open needs for every claim.
const smallLedger = 25_000

func BenchmarkRebuild(b *testing.B) {
	events := scaled(1_000_000)
	dir := ledgertest.Large(b, events)
	var peak float64
	times := race(func() time.Duration {
		check(b, os.RemoveAll(filepath.Join(dir, "index")))
		return watch(b, &peak, "status", "--ledger", dir)
	})
	bound(fmt.Sprintf("rebuilding the index, %d events, in %.0f MiB", events, peak), percentile(times[0], 50).Seconds(), 20**scale, "s")
}
