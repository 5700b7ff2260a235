package backup_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/custody/backup"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/ledger"
)

func place(dir string) backup.Place {
	return backup.Place{Name: dir, Place: folder.Open(dir, folder.Options{})}
}

func copyOf(t *testing.T, l *ledgertest.Ledger) string {
	t.Helper()
	copied, err := l.Copy(t.Context(), filepath.Join(t.TempDir(), "copy"), ledger.CopyOptions{})
	ledgertest.Check(t, err)
	return copied.To
}

func add(l *ledgertest.Ledger, text string) ledger.Artifact {
	return l.Fulfil(l.Take(l.Post("task")), text)
}

func redact(t *testing.T, l *ledgertest.Ledger, id string) {
	if _, err := l.Redact(t.Context(), ledger.RedactRequest{ID: id, Reason: "leaked"}); err != nil {
		t.Error(err)
	}
}

func wantErased(t *testing.T, dir string, d artifact.Digest) {
	t.Helper()
	if r, err := place(dir).Open(t.Context(), d); err == nil {
		_ = r.Close()
		t.Fatalf("%s has the redacted bytes", dir)
	}
}

// interrupted runs a step just before an object is opened.
type interrupted struct {
	storage.Place
	step func()
}

func (s interrupted) Open(ctx context.Context, d artifact.Digest) (io.ReadCloser, error) {
	s.step()
	return s.Place.Open(ctx, d)
}

func TestACopyTakesInARedactionThatOvertakesIt(t *testing.T) {
	l := ledgertest.New(t)
	target, a := copyOf(t, l), add(l, "secret")
	source := place(l.Location())
	source.Place = interrupted{source.Place, sync.OnceFunc(func() { redact(t, l, a.ID) })}
	c := backup.Copier{From: source, To: place(target), Progress: func(string, int64, int64) {}}
	if err := c.Run(t.Context()); err != nil || c.Head.Seq != 5 {
		t.Fatalf("copied through %d: %v", c.Head.Seq, err)
	}
	wantErased(t, target, a.Digest)
}

func TestARepairGivesWayToARedactionThatOvertakesIt(t *testing.T) {
	l := ledgertest.New(t)
	a := add(l, "secret")
	source := place(copyOf(t, l))
	source.Place = interrupted{source.Place, func() { redact(t, l, a.ID) }}
	if restored, err := backup.RestoreObjects(t.Context(), place(l.Location()), source, []artifact.Digest{a.Digest}, 4); restored != 0 || err != nil {
		t.Fatalf("restored %d: %v", restored, err)
	}
	wantErased(t, l.Location(), a.Digest)
}

func TestALostRedactionDoesNotBringTheBytesBack(t *testing.T) {
	l := ledgertest.New(t)
	a := add(l, "secret")
	old := copyOf(t, l)
	redact(t, l, a.ID)
	l.Overwrite(l.Segment(1), l.Lines()[:4]...)
	_, err := l.Another().Repair(t.Context(), old)
	ledgertest.WantCode(t, err, "damaged")
	wantErased(t, l.Location(), a.Digest)
}

func TestSubmitsThatRaceARedactionLeaveNoBytes(t *testing.T) {
	l := ledgertest.New(t)
	other := l.Another()
	for round := range 10 {
		secret := fmt.Sprint("secret ", round)
		a := add(l, secret)
		var racers sync.WaitGroup
		for i, handle := range []*ledgertest.Ledger{l, other, l, other} {
			racers.Go(func() {
				_, err := handle.Add(t.Context(), ledger.AddRequest{Subject: "again", Files: []ledger.File{{Text: secret}}})
				if err != nil && ledger.Code(err) != "redacted" {
					t.Error(err)
				}
			})
			if i == round%4 {
				racers.Go(func() { redact(t, l, a.ID) })
			}
		}
		racers.Wait()
		wantErased(t, l.Location(), a.Digest)
	}
	l.WantSound()
}

func TestRedactionErasesWhatAKilledWriterLeft(t *testing.T) {
	l := ledgertest.New(t)
	secret, public := strings.Repeat("secret", 50_000), strings.Repeat("public", 50_000)
	a := add(l, secret)
	for _, text := range []string{secret, public} {
		_, err := place(l.Location()).Stage(t.Context(), strings.NewReader(text))
		ledgertest.Check(t, err)
	}
	redact(t, l, a.ID)
	left, _ := filepath.Glob(filepath.Join(l.Location(), "objects", ".*"))
	if text, _ := os.ReadFile(left[0]); len(left) != 1 || string(text) != public {
		t.Errorf("%v are left", left)
	}
}

func TestRedactionErasesTheSpoolOfAKilledWriter(t *testing.T) {
	l := ledgertest.New(t)
	secret := strings.Repeat("secret", 40_000)
	a, killed := add(l, secret), place(l.Location())
	for range 40 {
		_, err := killed.Stage(t.Context(), strings.NewReader(secret))
		ledgertest.Check(t, err)
	}
	for _, want := range []int{1, 0} {
		if left, _ := filepath.Glob(filepath.Join(l.Location(), "objects", ".*")); len(left) != want {
			t.Errorf("%v are left", left)
		}
		redact(t, l, a.ID)
	}
}

func TestNoPackIsWrittenBeforeTheUpgrade(t *testing.T) {
	dir, target := t.TempDir(), filepath.Join(t.TempDir(), "copy")
	ledgertest.Check(t, os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(), "fixtures", "format-1"))))
	l, err := ledger.Open(t.Context(), dir, ledger.Options{Actor: "ana"})
	ledgertest.Check(t, err)
	defer l.Close()
	wantPacks := func(when string, want bool) {
		t.Helper()
		_, err := l.Copy(t.Context(), target, ledger.CopyOptions{})
		ledgertest.Check(t, err)
		for _, place := range []string{dir, target} {
			if _, err := os.Stat(filepath.Join(place, "objects", "packs")); (err == nil) != want {
				t.Errorf("%s: packs in %s: %v", when, place, err)
			}
		}
	}
	wantPacks("after a copy", false)
	ledgertest.Check(t, os.RemoveAll(filepath.Join(dir, "objects")))
	if r, err := l.Repair(t.Context(), target); err != nil || !r.OK || r.RestoredObjects == 0 {
		t.Fatalf("got %+v, %v", r, err)
	}
	wantPacks("after a repair", false)
	for i, when := range []string{"with the upgrade", "after it"} {
		_, err = l.Add(t.Context(), ledger.AddRequest{Subject: "new", Files: []ledger.File{{Text: when}}})
		ledgertest.Check(t, err)
		wantPacks(when, i == 1)
	}
}

func TestRecordingAgainMendsADamagedFileOrFrame(t *testing.T) {
	l := ledgertest.New(t)
	l.Overwrite(l.Object(add(l, "in a file").Digest), []byte("changed"))
	add(l, "in a pack")
	packs, _ := filepath.Glob(filepath.Join(l.Location(), "objects", "packs", "*.pack"))
	text, err := os.ReadFile(packs[0])
	ledgertest.Check(t, err)
	l.Overwrite(packs[0], bytes.Replace(text, []byte("a pack"), []byte("a sack"), 1))
	if faults := l.Audit().Faults; len(faults) != 2 || faults[0].Code != "bad-object" || faults[1].Code != "bad-object" {
		t.Fatalf("got %+v", faults)
	}
	add(l, "in a file")
	add(l, "in a pack")
	l.WantSound()
}

func TestADamagedCopyIsNotBelieved(t *testing.T) {
	l := ledgertest.New(t)
	a := add(l, "true")
	dir := copyOf(t, l)
	l.Overwrite(ledgertest.ObjectFile(t, dir, a.Digest), []byte("false"))
	ledgertest.Check(t, os.Remove(l.Object(a.Digest)))
	if r, err := l.Repair(t.Context(), dir); err != nil || r.OK || r.RestoredObjects != 0 || r.Faults[0].Code != "missing-object" {
		t.Errorf("got %+v, %v", r, err)
	}
}

// Each side loses or changes lines at random. The chain comes back exactly if every event is sound
// on one side or the other, and otherwise no byte changes.
func TestTwoDamagedChainsMendEachOther(t *testing.T) {
	l := ledgertest.New(t)
	for i := range 3 {
		add(l, fmt.Sprint(i))
	}
	dir, whole, chance := copyOf(t, l), l.Lines(), rand.New(rand.NewPCG(1, 1))
	outcomes := map[bool]int{}
	for range 60 {
		sound := make([]bool, len(whole))
		harm := func(path string) (stored []byte) {
			for i, line := range whole {
				switch kind := chance.IntN(10); kind {
				case 0:
				case 1:
					stored = append(stored, bytes.Replace(line, []byte("ana"), []byte("eve"), 1)...)
				default:
					stored, sound[i] = append(stored, bytes.Repeat(line, 1+kind/9)...), true
				}
			}
			l.Overwrite(path, stored)
			return stored
		}
		before := harm(l.Segment(1))
		harm(filepath.Join(dir, "chain", filepath.Base(l.Segment(1))))
		_, err := backup.RestoreEvents(t.Context(), place(l.Location()), place(dir), chain.Head{})
		want, mendable := before, !slices.Contains(sound, false)
		if outcomes[mendable]++; mendable {
			want = bytes.Join(whole, nil)
		}
		if got := bytes.Join(l.Lines(), nil); (err == nil) != mendable || !bytes.Equal(got, want) {
			t.Fatalf("with %v sound: %v\n%s", sound, err, got)
		}
	}
	if len(outcomes) != 2 {
		t.Errorf("the damage was too even: %v", outcomes)
	}
}

// appendOnly hides that a log is in files, as a database's is not.
type appendOnly struct{ storage.Place }

func (appendOnly) Traits() storage.Traits { return storage.Traits{} }

func TestALogThatOnlyAppendsGetsItsTailBack(t *testing.T) {
	l := ledgertest.New(t)
	behind := place(copyOf(t, l))
	behind.Place = appendOnly{behind.Place}
	add(l, "newer")
	if m, err := backup.RestoreEvents(t.Context(), behind, place(l.Location()), chain.Head{}); err != nil || m.Restored != 3 {
		t.Fatalf("got %+v, %v", m, err)
	}
	if tip, err := behind.Pin(t.Context()); err != nil || tip.Head.Hash != l.Audit().Head {
		t.Errorf("got %+v, %v", tip, err)
	}
}
