//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
)

func build(b *testing.B) string {
	program := filepath.Join(b.TempDir(), "record")
	if out, err := exec.Command("go", "build", "-o", program, ".").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return program
}

// BenchmarkProcess times whole processes. The two sizes take turns, so that they meet the same
// machine. Run it at least 400 times, so that it includes folds and compactions.
func BenchmarkProcess(b *testing.B) {
	program := build(b)
	times := map[string][]time.Duration{}
	run := func(name, stdin string, args ...string) []byte {
		command := exec.Command(program, append(args, "--json")...)
		command.Stdin = strings.NewReader(stdin)
		start := time.Now()
		out, err := command.Output()
		if times[name] = append(times[name], time.Since(start)); err != nil {
			b.Fatalf("%s: %v\n%s", args, err, out)
		}
		return out
	}
	ledgers := map[string]string{"1k": ledgertest.Large(b, 1000), "1M": ledgertest.Large(b, 1_000_000)}
	for _, dir := range ledgers {
		run("", "", "status", "--ledger", dir)
	}
	for i := 0; b.Loop(); i++ {
		run("version", "", "version")
		for size, dir := range ledgers {
			run("", "", "need", "post", "--kind", "count", "--subject", fmt.Sprint(i), "--ledger", dir)
			var grant struct{ Need, Token string }
			ledgertest.Check(b, json.Unmarshal(run("claim-"+size, "", "claim", "--ledger", dir), &grant))
			run("submit-"+size, fmt.Sprintf("%01024d", i), "submit", "-", "--need", grant.Need, "--token", grant.Token, "--ledger", dir)
		}
	}
	delete(times, "")
	for name, all := range times {
		slices.Sort(all)
		var total time.Duration
		for _, d := range all {
			total += d
		}
		b.ReportMetric(total.Seconds()*1000/float64(len(all)), name+"-mean-ms")
		b.ReportMetric(all[len(all)*99/100].Seconds()*1000, name+"-p99-ms")
	}
}

// BenchmarkAdd4GiB reports the most memory that a process takes to record a large file.
func BenchmarkAdd4GiB(b *testing.B) {
	program, dir := build(b), b.TempDir()
	large := filepath.Join(dir, "large")
	ledgertest.Check(b, os.WriteFile(large, nil, 0o666))
	ledgertest.Check(b, os.Truncate(large, 4<<30))
	b.Setenv("RECORD_LEDGER", filepath.Join(dir, "ledger"))
	ledgertest.Check(b, exec.Command(program, "init").Run())
	b.SetBytes(4 << 30)
	for b.Loop() {
		command := exec.Command(program, "add", large, "--for", "size")
		ledgertest.Check(b, command.Run())
		b.ReportMetric(float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MiB")
	}
}
