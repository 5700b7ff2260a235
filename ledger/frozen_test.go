package ledger_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/record/record/internal/ledgertest"
	"github.com/record/record/internal/testenv"
	"github.com/record/record/ledger"
)

// If this test fails, the change breaks ledgers that users have stored. The fixture never changes.
func TestTheFrozenFormat1LedgerOpensWhole(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	ledgertest.Check(t, os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(), "fixtures", "format-1"))))
	l, err := ledger.Open(ctx, dir, ledger.Options{})
	ledgertest.Check(t, err)
	defer l.Close()

	report, err := l.Verify(ctx, ledger.VerifyOptions{})
	if err != nil || !report.OK || report.Head.String() != "5f670e5e879364634134769ed65a0caecf0bb8b464fef973e90fb9d3accabacf" {
		t.Fatalf("got %+v, %v", report, err)
	}
	s, err := l.Status(ctx)
	if err != nil || s.Needs["fulfilled"] != 3 || s.Artifacts["accepted"] != 4 || s.Artifacts["lease-lost"] != 1 {
		t.Errorf("got %+v, %v", s, err)
	}
	_, content, err := l.OpenContent(ctx, "n2")
	ledgertest.Check(t, err)
	defer content.Close()
	if data, err := io.ReadAll(content); err != nil || string(data) != "site,depth\r\nnorth,4.2\r\nsouth,3.9\r\n" {
		t.Errorf("got %q, %v", data, err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 3 {
		t.Errorf("reading left files behind: %v", entries)
	}
	if grant, err := l.Claim(ctx, ledger.ClaimRequest{}); err != nil || grant.Need != "n23" {
		t.Errorf("got %+v, %v", grant, err)
	}
}
