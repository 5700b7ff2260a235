//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

// BenchmarkHook times whole processes of the hook on an edit into one of twenty other agents'
// scopes. Every tenth finds mail, and so writes. Run it at least 1,000 times, to include a fold.
func BenchmarkHook(b *testing.B) {
	program := build(b)
	for _, events := range []int{1000, 1_000_000} {
		b.Run(fmt.Sprint(events), func(b *testing.B) {
			dir, worktree := ledgertest.Large(b, events), b.TempDir()
			ledgertest.Check(b, exec.Command("git", "init", "-q", worktree).Run())
			l, err := ledger.Open(b.Context(), dir, ledger.Options{})
			ledgertest.Check(b, err)
			for i := range 21 {
				_, err := l.As(fmt.Sprint("agent", i)).DeclareScope(b.Context(), ledger.DeclareScopeRequest{
					Paths: []string{fmt.Sprintf("src/part%d/**", i)}, Not: []string{"**/*_test.go"}, What: "a change", Lease: 8 * time.Hour,
				})
				ledgertest.Check(b, err)
			}
			ledgertest.Check(b, l.Close())

			edit := fmt.Sprintf(`{"cwd":%q,"hook_event_name":"PreToolUse","tool_name":"Write","tool_input":{"file_path":"src/part7/a.go","content":"%04096d"}}`, worktree, 0)
			times := map[string][]time.Duration{}
			for i := 0; b.Loop(); i++ {
				name, want := "warn", "agent7 is also changing"
				if i%10 == 9 {
					name, want = "mail", "hello"
					ledgertest.Check(b, exec.Command(program, "tell", "--to", "agent0", "hello", "--ledger", dir).Run())
				}
				command := exec.Command(program, "hook", "run", "claude", "--as", "agent0", "--ledger", dir)
				command.Stdin = strings.NewReader(edit)
				start := time.Now()
				out, err := command.Output()
				if times[name] = append(times[name], time.Since(start)); err != nil || !bytes.Contains(out, []byte(want)) {
					b.Fatalf("%v\n%s", err, out)
				}
				times[name+"-cpu"] = append(times[name+"-cpu"], command.ProcessState.UserTime()+command.ProcessState.SystemTime())
			}
			for name, all := range times {
				slices.Sort(all)
				b.ReportMetric(all[len(all)/2].Seconds()*1000, name+"-p50-ms")
				b.ReportMetric(all[len(all)*99/100].Seconds()*1000, name+"-p99-ms")
			}
		})
	}
}
