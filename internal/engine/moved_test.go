package engine_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/engine"
	"github.com/record/record/internal/engine/index"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/ledger"
)

func rebuildIndex(t *testing.T, dir string) {
	log := folder.NewLog(dir, folder.Options{})
	tip, err := log.Pin(t.Context())
	ledgertest.Check(t, err)
	ledgertest.Check(t, os.RemoveAll(filepath.Join(dir, "index")))
	x, err := index.Open(t.Context(), filepath.Join(dir, "index"), time.Minute)
	ledgertest.Check(t, err)
	x.LargeTable = 0
	ledgertest.Check(t, replay.Advance(t.Context(), log, x.State, tip.Head.Seq, tip.Head.Seq))
	ledgertest.Check(t, x.Fold(t.Context(), index.LastOfMany))
	ledgertest.Check(t, x.Close())
}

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
		rebuildIndex(t, dir)
		l, err := ledger.Open(t.Context(), dir, ledger.Options{Actor: "ana", Notify: func(message string) { t.Errorf("%s: %s", name, message) }})
		ledgertest.Check(t, err)
		_, err = l.Identity(t.Context())
		ledgertest.Check(t, err)

		rebuildIndex(t, dir)
		if need, err := use(l); need != "n2" || err != nil {
			t.Errorf("%s: got %q, %v", name, need, err)
		}
		ledgertest.Check(t, l.Close())
	}
}

func TestWorkThatReliesOnARowOfAReplacedFileIsRepeated(t *testing.T) {
	for _, write := range []bool{false, true} {
		l := ledgertest.New(t)
		want, dir := l.Fulfil(l.Take(l.Post("first")), "bytes").ID, l.Location()
		ledgertest.Check(t, l.Close())
		rebuildIndex(t, dir)
		e := engine.New(engine.Config{
			Log: folder.NewLog(dir, folder.Options{}), IndexDir: filepath.Join(dir, "index"), LockWait: time.Minute,
			Notify: func(message string) { t.Error(message) }, Progress: func(string, int64, int64) {},
		})
		ledgertest.Check(t, e.Read(t.Context(), func(*rules.View) error { return nil }))

		rebuildIndex(t, dir)
		got, tries := "", 0
		look := func(v *rules.View) error {
			tries++
			got = work.Files(v, want)[0].ID
			return nil
		}
		if write {
			ledgertest.Check(t, e.Write(t.Context(), engine.Write{
				Plan:  func(c *engine.Change) error { return look(&c.View) },
				Reply: func(*rules.View, []rules.Event) error { return nil },
			}))
		} else {
			ledgertest.Check(t, e.Read(t.Context(), look))
		}
		if got != want || tries != 2 {
			t.Errorf("as a write, %v: got %q after %d tries", write, got, tries)
		}
		ledgertest.Check(t, e.Close())
	}
}

func TestARetriedRedactionErasesThoughTheIndexWasReplaced(t *testing.T) {
	l := ledgertest.New(t)
	a := l.Fulfil(l.Take(l.Post("settings")), "secret")
	request := ledger.RedactRequest{ID: a.ID, Reason: "leaked"}
	_, err := l.Once("r1").Redact(t.Context(), request)
	ledgertest.Check(t, err)
	// As after a crash between the event and the erasure.
	ledgertest.Check(t, os.WriteFile(l.Object(a.Digest), []byte("secret"), 0o666))
	rebuildIndex(t, l.Location())
	again := l.Another()
	_, err = again.Identity(t.Context())
	ledgertest.Check(t, err)

	rebuildIndex(t, l.Location())
	_, err = again.Once("r1").Redact(t.Context(), request)
	ledgertest.Check(t, err)
	if _, err := os.Stat(l.Object(a.Digest)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the bytes are still stored: %v", err)
	}
}
