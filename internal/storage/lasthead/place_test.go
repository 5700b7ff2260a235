package lasthead_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/servertest"
	"github.com/record/record/internal/server"
	"github.com/record/record/ledger"
)

func post(t *testing.T, l *ledger.Ledger, subject string) error {
	_, err := l.PostNeed(t.Context(), ledger.PostNeedRequest{Kind: "count", Subject: subject})
	return err
}

// backUp returns the function that puts the ledger's files back as they are now.
func backUp(t *testing.T, dir string) (restore func()) {
	backup := t.TempDir()
	ledgertest.Check(t, os.CopyFS(backup, os.DirFS(dir)))
	return func() {
		ledgertest.Check(t, os.RemoveAll(dir))
		ledgertest.Check(t, os.CopyFS(dir, os.DirFS(backup)))
	}
}

func TestATestThatNamesNoFolderLeavesTheHomeAlone(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, home)
	}
	t.Setenv("RECORD_CONFIG", "")
	l := ledgertest.New(t)
	l.Post("words")
	l.WantSound()
	if entries, err := os.ReadDir(home); len(entries) > 0 || err != nil {
		t.Errorf("the home holds %v (%v)", entries, err)
	}
}

func TestWritersAndAuditsThatShareAMemoryRaiseNoAlarm(t *testing.T) {
	t.Setenv("RECORD_CONFIG", t.TempDir())
	dir := ledgertest.New(t).Location()
	var group sync.WaitGroup
	for writer := range 4 {
		group.Go(func() {
			for i := range 15 {
				l, err := ledger.Open(t.Context(), dir, ledger.Options{Actor: "ana"})
				if err != nil {
					t.Error(err)
					return
				}
				err = post(t, l, fmt.Sprint(writer, " ", i))
				if report, auditErr := l.Verify(t.Context(), ledger.VerifyOptions{Quick: true}); err != nil || !report.OK {
					t.Errorf("the write gave %v, and the audit %v (%v)", err, report.Faults, auditErr)
				}
				_ = l.Close()
			}
		})
	}
	group.Wait()
}

func TestAHandleThatStaysOpenNoticesALossAndGoesOnAfterAcceptingIt(t *testing.T) {
	t.Setenv("RECORD_CONFIG", t.TempDir())
	l := ledgertest.New(t)
	restore := backUp(t, l.Location())
	l.Post("words")
	l.Post("lines")
	restore()
	l.WantFault("lacks event 3")
	ledgertest.WantCode(t, post(t, l.Ledger, "pages"), "damaged")
	if r, err := l.AcceptLoss(t.Context(), ""); err != nil || !r.OK || r.GivenUp != 3 {
		t.Fatalf("accepting gave %+v, %v", r, err)
	}
	if id := l.Post("pages"); id != "n2" {
		t.Errorf("the next need is %s", id)
	}
	l.WantSound()
}

// The server's whole machine is put back, so only its clients can know.
func TestAClientNoticesThatItsServerLostAWrite(t *testing.T) {
	t.Setenv("RECORD_CONFIG", "")
	served := ledgertest.New(t)
	s := servertest.Start(t, served.Ledger, server.Config{})
	key, configs := s.Key("ana", ledger.WriteAccess), t.TempDir()
	command := func(machine string, run func(*ledger.Ledger)) {
		t.Setenv("RECORD_CONFIG", filepath.Join(configs, machine))
		l, err := ledger.Open(t.Context(), s.URL, ledger.Options{Actor: "ana", Key: key})
		ledgertest.Check(t, err)
		run(l)
		ledgertest.Check(t, l.Close())
	}
	restore := backUp(t, served.Location())
	for _, subject := range []string{"words", "lines"} {
		command("laptop", func(l *ledger.Ledger) { ledgertest.Check(t, post(t, l, subject)) })
	}
	restore()
	_, err := served.AcceptLoss(t.Context(), "")
	ledgertest.Check(t, err)

	for i, code := range []string{"cut-tail", "cut-tail", "rewritten", "rewritten"} {
		command("laptop", func(l *ledger.Ledger) {
			ledgertest.WantCode(t, post(t, l, "pages"), "damaged")
			if report, err := l.Verify(t.Context(), ledger.VerifyOptions{}); err != nil || report.OK || report.Faults[0].Code != code {
				t.Fatalf("%d events later, verify found %v (%v), want %s", i, report.Faults, err, code)
			}
		})
		command("desktop", func(l *ledger.Ledger) { ledgertest.Check(t, post(t, l, fmt.Sprint(i))) })
	}
	command("laptop", func(l *ledger.Ledger) {
		if r, err := l.AcceptLoss(t.Context(), ""); err != nil || !r.OK || r.GivenUp != 3 {
			t.Fatalf("accepting gave %+v, %v", r, err)
		}
		ledgertest.Check(t, post(t, l, "pages"))
	})
}
