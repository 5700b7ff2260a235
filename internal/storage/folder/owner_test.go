//go:build unix

package folder_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

// Root is kept from another's ledger, and any other user from one that is read-only.
func TestAWriteWithoutTheRightSaysSo(t *testing.T) {
	dir, want := ledgertest.New(t).Location(), "nothing was written"
	if os.Geteuid() == 0 {
		want = "write as its owner"
		ledgertest.Check(t, os.Chown(dir, 1, 1))
	} else {
		ledgertest.Check(t, os.Chmod(filepath.Join(dir, "chain", "000000000001.jsonl"), 0o444))
	}
	l, err := ledger.Open(t.Context(), dir, ledger.Options{})
	ledgertest.Check(t, err)
	defer l.Close()
	if _, err := l.PostNeed(t.Context(), ledger.PostNeedRequest{Kind: "count", Subject: "words"}); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
	if report, err := l.Verify(t.Context(), ledger.VerifyOptions{}); err != nil || !report.OK || report.Events != 1 {
		t.Errorf("got %+v, %v", report, err)
	}
}
