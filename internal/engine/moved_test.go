package engine_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/index"
	"github.com/record/record/internal/ledgertest"
	"github.com/record/record/internal/replay"
	"github.com/record/record/ledger"
)

func TestAHandleWhoseIndexFilesWereReplacedGoesOnWithoutARebuild(t *testing.T) {
	for name, use := range map[string]func(*ledger.Ledger) (string, error){
		"read": func(l *ledger.Ledger) (string, error) {
			need, err := l.GetNeed(t.Context(), "n2")
			return need.ID, err
		},
		"write": func(l *ledger.Ledger) (string, error) {
			grant, err := l.Claim(t.Context(), ledger.ClaimRequest{Need: "n2"})
			return grant.Need, err
		},
	} {
		dir := ledgertest.Large(t, 3000)
		log := chain.NewFileLog(dir, chain.FileOptions{})
		tip, err := log.Pin(t.Context())
		ledgertest.Check(t, err)
		rebuild := func() {
			ledgertest.Check(t, os.RemoveAll(filepath.Join(dir, "index")))
			x, err := index.Open(t.Context(), filepath.Join(dir, "index"), time.Minute)
			ledgertest.Check(t, err)
			ledgertest.Check(t, replay.Advance(t.Context(), log, x.State, tip.Head.Seq, tip.Head.Seq))
			ledgertest.Check(t, x.Fold(t.Context(), index.LastOfMany))
			ledgertest.Check(t, x.Close())
		}
		rebuild()
		l, err := ledger.Open(t.Context(), dir, ledger.Options{Actor: "ana", Notify: func(message string) { t.Errorf("%s: %s", name, message) }})
		ledgertest.Check(t, err)
		_, err = l.Identity(t.Context())
		ledgertest.Check(t, err)

		rebuild()
		if need, err := use(l); need != "n2" || err != nil {
			t.Errorf("%s: got %q, %v", name, need, err)
		}
		ledgertest.Check(t, l.Close())
	}
}
