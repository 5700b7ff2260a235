package s3_test

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/internal/runner/worker"
	"github.com/record/record/ledger"
)

// workers loses the right to write while a command runs, which the worker's own reads would not show.
func workers(s *site) {
	t, scratch := s.t, s.t.TempDir()
	t.Setenv("TMPDIR", scratch)
	runs := filepath.Join(scratch, "runs")
	n, err := s.PostNeed(t.Context(), ledger.PostNeedRequest{Kind: "job", Subject: "words", Attempts: 1})
	check(t, err)
	s.when(func(w http.ResponseWriter, r *http.Request) bool {
		_, notYet := os.Stat(runs)
		if notYet != nil || r.Method == http.MethodGet {
			return false
		}
		w.WriteHeader(http.StatusForbidden)
		return true
	})
	config := worker.Config{Command: []string{testenv.Program(t, "sh"), "-c", `echo ran >> "$0"; echo hi`, runs}}
	config.Claim.Lease = 4 * time.Second
	var told string
	config.Stderr = func(_, line string) { told = line }
	wantOneRun := func() {
		t.Helper()
		now, err := s.GetNeed(t.Context(), n.ID)
		if ran, _ := os.ReadFile(runs); err != nil || now.Status != "open" || now.Failures != 0 || string(ran) != "ran\n" {
			t.Fatalf("after %q the need is %s with %d failures (%v)", ran, now.Status, now.Failures, err)
		}
	}

	wantCode(t, worker.Run(t.Context(), s.Ledger, config), "denied")
	wantOneRun()
	kept, _ := filepath.Glob(filepath.Join(scratch, "record-*", "*"))
	if len(kept) != 1 || !strings.Contains(told, kept[0]) {
		t.Fatalf("it kept %q, and said %q", kept, told)
	}
	if text, _ := os.ReadFile(kept[0]); string(text) != "hi\n" {
		t.Errorf("it kept %q", text)
	}

	wantCode(t, worker.Run(t.Context(), s.Ledger, config), "denied")
	wantOneRun()

	// A worker that stays claims nothing until the store is back.
	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	defer stop()
	var status string
	config.Every = 10 * time.Millisecond
	config.Trouble = func(error) { wantOneRun(); s.meddle.Store(nil) }
	config.Done = func(o worker.Outcome) { status = o.Status; stop() }
	if err := worker.Run(ctx, s.Ledger, config); err != nil || status != "accepted" {
		t.Errorf("once the store was back: %q, %v", status, err)
	}
}
