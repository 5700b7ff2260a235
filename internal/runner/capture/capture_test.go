//go:build unix

package capture

import (
	"os"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/workspace"
	"github.com/record/record/ledger"
)

func TestAFailureIsRecordedEvenIfItsStderrWasRedacted(t *testing.T) {
	l := ledgertest.New(t)
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	ledgertest.Check(t, err)
	defer null.Close()
	t.Setenv("RECORD_CONFIG", t.TempDir())
	req := Request{Space: workspace.At(t.TempDir()), Streams: Streams{Out: null, Err: null}, Warn: t.Logf}
	req.Command = []string{"sh", "-c", "echo hunter2 >&2; exit 1"}
	first, err := Run(t.Context(), l.Ledger, req)
	ledgertest.Check(t, err)
	_, err = l.Redact(t.Context(), ledger.RedactRequest{ID: first.Artifacts[0].ID, Reason: "a password"})
	ledgertest.Check(t, err)

	second, err := Run(t.Context(), l.Ledger, req)
	if err != nil || second.Status != "failed" || second.Artifacts[0].Digest == first.Artifacts[0].Digest {
		t.Fatalf("got %+v, %v", second, err)
	}
	l.WantSound()
}
