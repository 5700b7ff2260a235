//go:build unix

package folder_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/storage/witnessed"
	"github.com/record/record/internal/text/apierr"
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

// history returns a closed ledger with two events that the user wrote and audited, and a copy with only the first.
func history(t *testing.T) (dir, older string) {
	t.Helper()
	t.Setenv("RECORD_CONFIG", t.TempDir())
	t.Setenv("RECORD_CACHE", t.TempDir())
	dir, older = filepath.Join(t.TempDir(), "ledger"), filepath.Join(t.TempDir(), "older")
	l, err := ledger.Init(t.Context(), dir, ledger.Settings{}, ledger.Options{Actor: "ana"})
	ledgertest.Check(t, err)
	_, err = l.Copy(t.Context(), older, ledger.CopyOptions{})
	ledgertest.Check(t, err)
	_, err = l.PostNeed(t.Context(), ledger.PostNeedRequest{Kind: "count", Subject: "words"})
	ledgertest.Check(t, err)
	_, err = l.Verify(t.Context(), ledger.VerifyOptions{SinceLast: true})
	ledgertest.Check(t, err)
	ledgertest.Check(t, l.Close())
	return dir, older
}

func openLedger(t *testing.T, dir string) *ledger.Ledger {
	t.Helper()
	l, err := ledger.Open(t.Context(), dir, ledger.Options{Actor: "ana"})
	ledgertest.Check(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func walk(t *testing.T, dir string, visit func(path string, info fs.FileInfo, err error) error) {
	t.Helper()
	ledgertest.Check(t, filepath.Walk(dir, visit))
}

func TestRootLeavesNothingInAnothersLedger(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("it takes root")
	}
	dir, older := history(t)
	newer := dir + "-newer"
	ledgertest.Check(t, os.Rename(dir, newer))
	ledgertest.Check(t, os.Rename(older, dir))
	walk(t, dir, func(path string, _ fs.FileInfo, _ error) error { return os.Chown(path, 1, 1) })
	ctx, l := t.Context(), openLedger(t, dir)
	refused := func(_ any, err error) {
		t.Helper()
		if apierr.Code(err) != "not-owner" {
			t.Errorf("got %v, want not-owner", err)
		}
	}
	refused(openLedger(t, newer).Copy(ctx, dir, ledger.CopyOptions{}))
	refused(l.Copy(ctx, older, ledger.CopyOptions{Move: true}))
	refused(l.AddKey(ctx, ledger.AddKeyRequest{Actor: "bo"}))
	refused(l.Repair(ctx, newer))
	refused(l.AcceptLoss(ctx, newer))
	ledgertest.Check(t, witnessed.ShelfOf("record/test", dir).Keep(1, "signers", []byte("checkpoint")))

	// Its own memory of the lost event is root's to give up.
	if r, err := l.AcceptLoss(ctx, ""); err != nil || !r.OK || r.GivenUp != 2 {
		t.Errorf("got %+v, %v", r, err)
	}
	if report, err := l.Verify(ctx, ledger.VerifyOptions{SinceLast: true}); err != nil || !report.OK {
		t.Errorf("got %+v, %v", report, err)
	}
	refused(l.AcceptLoss(ctx, ""))
	walk(t, dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Sys().(*syscall.Stat_t).Uid == 0 {
			t.Errorf("root left %s", path)
		}
		return err
	})
}

func makeReadOnly(t *testing.T, dir string) {
	t.Helper()
	if os.Geteuid() == 0 {
		t.Skip("nothing is read-only to root")
	}
	walk(t, dir, func(path string, info fs.FileInfo, _ error) error { return os.Chmod(path, info.Mode()&^0o222) })
	t.Cleanup(func() {
		walk(t, dir, func(path string, info fs.FileInfo, _ error) error { return os.Chmod(path, info.Mode()|0o200) })
	})
}

func TestANoteThatCannotBeRemovedNamesTheWayOut(t *testing.T) {
	dir, older := history(t)
	ledgertest.Check(t, os.RemoveAll(dir))
	ledgertest.Check(t, os.Rename(older, dir))
	makeReadOnly(t, os.Getenv("RECORD_CONFIG"))
	if _, err := openLedger(t, dir).AcceptLoss(t.Context(), ""); err == nil || !strings.Contains(err.Error(), "set RECORD_CONFIG") {
		t.Errorf("got %v", err)
	}
	t.Setenv("RECORD_CONFIG", t.TempDir())
	_, err := openLedger(t, dir).PostNeed(t.Context(), ledger.PostNeedRequest{Kind: "count", Subject: "lines"})
	ledgertest.Check(t, err)
}

func TestAddingToAReadOnlyLedgerSaysThatNothingWasWritten(t *testing.T) {
	dir, _ := history(t)
	makeReadOnly(t, dir)
	for _, size := range []int{1, 1 << 20} {
		_, err := openLedger(t, dir).Add(t.Context(), ledger.AddRequest{Subject: "a sample", Files: []ledger.File{{Name: "a", Text: strings.Repeat("a", size)}}})
		if err == nil || !strings.Contains(err.Error(), "nothing was written") {
			t.Errorf("%d bytes: got %v", size, err)
		}
	}
}
