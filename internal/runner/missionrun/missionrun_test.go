//go:build unix

package missionrun_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/runner/missionfile"
	"github.com/record/record/internal/runner/missionrun"
	"github.com/record/record/internal/runner/worker"
	"github.com/record/record/ledger"
)

// By the last two digits of its subject, a need's worker crashes, hangs, claims more than it
// reserved, hides its cost or is simply wrong.
const unreliable = `cost='"cost":3' answer=right
case $RECORD_SUBJECT in
*07) kill -9 $$ ;;
*13) exec sleep 600 ;;
*21) cost='"cost":25' ;;
*34) cost= ;;
*55) answer=wrong ;;
esac
echo "{$cost}" > "$RECORD_REPORT"
echo $answer $RECORD_SUBJECT`

func survey(t testing.TB, needs int, ceiling string, workers worker.Config) (*ledger.Ledger, ledger.MissionReport) {
	t.Helper()
	dir := t.TempDir()
	var text strings.Builder
	text.WriteString("name: survey\nbudget: {ceiling: " + ceiling + `, reserve: 10}
deadline: 1h
attempts: 1
verifiers:
  - builtin: output
  - builtin: cost
  - {name: check, command: [sh, -c, 'read -r word rest; [ "$word" = right ]'], timeout: 10m}
needs:
`)
	for i := range needs {
		fmt.Fprintf(&text, "  - {kind: count, subject: %04d}\n", i)
	}
	path := filepath.Join(dir, "mission.yaml")
	ledgertest.Check(t, os.WriteFile(path, []byte(text.String()), 0o666))
	f, err := missionfile.Load(t.Context(), path)
	ledgertest.Check(t, err)
	l, err := ledger.Init(t.Context(), filepath.Join(dir, "ledger"), ledger.Settings{}, ledger.Options{Actor: "ana"})
	ledgertest.Check(t, err)
	t.Cleanup(func() { ledgertest.Check(t, l.Close()) })
	m, err := l.StartMission(t.Context(), f.Request)
	ledgertest.Check(t, err)

	workers.Done, workers.Claim.Lease = func(worker.Outcome) {}, 10*time.Minute
	ledgertest.Check(t, missionrun.Run(t.Context(), l, f, m, missionrun.Config{
		Workers: workers, Judged: func(ledger.GatedResult) {},
		Progress: func(m ledger.Mission) {
			if b := m.Budget; number(b.Spent)+number(b.Reserved) > number(b.Ceiling) {
				t.Errorf("more than the ceiling was granted: %+v", b)
			}
		},
	}))
	report, err := l.ReportMission(t.Context(), m.ID)
	ledgertest.Check(t, err)
	return l, report
}

func number(a ledger.Amount) int {
	n, _ := strconv.Atoi(string(a))
	return n
}

func contentOf(ctx context.Context, l *ledger.Ledger, id string) (string, error) {
	_, r, err := l.OpenContent(ctx, id)
	if err != nil {
		return "", err
	}
	defer r.Close()
	text, err := io.ReadAll(r)
	return string(text), err
}

func TestAHundredWorkersOfWhichSomeCrashHangOrLie(t *testing.T) {
	// All the work would cost 3,280, so the ceiling is reached near the end.
	l, report := survey(t, 1000, "3150", worker.Config{Command: []string{"sh", "-c", unreliable}, Jobs: 100, MaxTime: 5 * time.Second})
	if len(report.Merged)+len(report.Vetoed)+len(report.Unfinished) != 1000 || report.Status != "over-budget" ||
		len(report.Merged) < 100 || len(report.Vetoed) == 0 || len(report.Rejected) == 0 || len(report.Overruns) == 0 {
		t.Fatalf("%+v: %d merged, %d vetoed, %d unfinished", report.Mission, len(report.Merged), len(report.Vetoed), len(report.Unfinished))
	}
	for _, r := range report.Merged {
		text, err := contentOf(t.Context(), l, r.ID)
		ledgertest.Check(t, err)
		if text != "right "+r.Subject+"\n" || r.Cost != "3" || len(r.Verdicts) != 3 {
			t.Errorf("%q was merged: %+v", text, r)
		}
	}

	charged := 0
	for i := range 1000 {
		attempts, err := l.ListAttempts(t.Context(), ledger.ListAttemptsRequest{Need: fmt.Sprint("n", 3+i)})
		ledgertest.Check(t, err)
		for _, k := range attempts.Items {
			charged += number(k.Charged)
			if (i%100 == 7 || i%100 == 13 || i%100 == 34) && k.Charged != "10" {
				t.Errorf("a silent claim was not charged its reservation: %+v", k)
			}
		}
	}
	if b := report.Budget; charged != number(b.Spent) || charged > 3150 || b.Reserved != "0" {
		t.Errorf("the claims were charged %d, and the balance is %+v", charged, b)
	}
	if audit, err := l.Verify(t.Context(), ledger.VerifyOptions{}); err != nil || !audit.OK {
		t.Errorf("%+v, %v", audit.Faults, err)
	}
}

// BenchmarkMissionRun measures one need from claim to merge, with a worker's process and a verifier's.
func BenchmarkMissionRun(b *testing.B) {
	command := []string{"sh", "-c", `echo '{"cost":1}' > "$RECORD_REPORT"; echo right $RECORD_SUBJECT`}
	if _, report := survey(b, b.N, "1e12", worker.Config{Command: command, Jobs: 16}); len(report.Merged) != b.N {
		b.Fatalf("%d of %d merged", len(report.Merged), b.N)
	}
}
