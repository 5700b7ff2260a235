package index_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/engine/index"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/folder"
)

const events = 3000

type story struct {
	*testing.T
	log storage.Log
	dir string
}

func newStory(t *testing.T) story {
	dir := ledgertest.Large(t, events)
	return story{t, folder.NewLog(dir, folder.Options{}), filepath.Join(dir, "index")}
}

func (s story) open() *index.Index {
	x, err := index.Open(s.Context(), s.dir, time.Minute)
	ledgertest.Check(s, err)
	x.LargeTable = 0
	s.Cleanup(func() { ledgertest.Check(s, x.Close()) })
	return x
}

func (s story) advance(x *index.Index, through uint64) *index.Index {
	s.Helper()
	ledgertest.Check(s, replay.Advance(s.Context(), s.log, x.State, through, events))
	return x
}

// differences holds the rows that x has stored against the whole state of another index.
func differences(x, want *index.Index) (int, error) {
	stored, storedErr := x.StoredFingerprint(context.Background())
	wanted, err := want.Fingerprint(context.Background())
	return stored.Differences(wanted), errors.Join(storedErr, err)
}

func (s story) wantStored(through uint64) {
	s.Helper()
	stored := s.open()
	rows, err := differences(stored, s.advance(index.Scratch(), through))
	if at := stored.Stored().Head.Seq; at != through || rows != 0 || err != nil {
		s.Fatalf("the store is at event %d, want %d, and differs in %d rows: %v", at, through, rows, err)
	}
}

func TestWhatIsSentInPiecesIsWhatAReplayGives(t *testing.T) {
	s := newStory(t)
	x := s.open()
	for through := uint64(301); through < events; through += 700 {
		ledgertest.Check(t, s.advance(x, through).Send(t.Context(), index.Routine))
		if x.Tail() != 0 {
			t.Errorf("%d events are left after a send", x.Tail())
		}
	}
	ledgertest.Check(t, s.advance(x, events).Fold(t.Context(), index.Routine))
	s.wantStored(events)
	if rows, err := differences(s.open(), x); rows != 0 || err != nil {
		t.Errorf("the folded state differs in %d rows: %v", rows, err)
	}
}

func TestASendThatWasOvertakenWritesNothingAndTakesTheStoredState(t *testing.T) {
	s := newStory(t)
	slow, quick := s.advance(s.open(), 2000), s.advance(s.open(), 1000)
	ledgertest.Check(t, quick.Fold(t.Context(), index.Routine))
	ledgertest.Check(t, slow.Send(t.Context(), index.Routine))
	ledgertest.Check(t, slow.Send(t.Context(), index.Routine))
	if s.wantStored(1000); rules.Head(slow.State).Seq != 1000 {
		t.Fatalf("the overtaken state is at event %d", rules.Head(slow.State).Seq)
	}
	ledgertest.Check(t, s.advance(slow, events).Fold(t.Context(), index.Routine))
	s.wantStored(events)
}

func TestTheRowsOfAFailedSendGoWithTheNext(t *testing.T) {
	s := newStory(t)
	x, lock := s.advance(s.open(), 1000), s.dir+".lock"
	ledgertest.Check(t, os.Remove(lock))
	ledgertest.Check(t, os.Symlink(lock, lock))
	ledgertest.Check(t, x.Send(t.Context(), index.Routine))
	if err := s.advance(x, 2000).Send(t.Context(), index.Routine); err == nil || x.Tail() != 2000 {
		t.Fatalf("a send without its lock gave %v, and left %d events", err, x.Tail())
	}
	ledgertest.Check(t, os.Remove(lock))
	ledgertest.Check(t, s.advance(x, events).Fold(t.Context(), index.Routine))
	s.wantStored(events)
}

var blobs = state.NewTable[[]byte]("blobs")

func TestALargeScratchStateSpillsWhole(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	x := newStory(t).advance(index.Scratch(), 100)
	defer x.Close()
	blob := func(i int) []byte { return slices.Repeat([]byte{byte(i)}, 1<<20) }
	for i := range 70 {
		blobs.Put(x.State, state.Num(uint64(i)), blob(i))
	}
	ledgertest.Check(t, x.Fold(t.Context(), index.OneOfMany))
	for i := range 70 {
		if got, _ := blobs.Get(x.State, state.Num(uint64(i))); x.Size() != 0 || !slices.Equal(got, blob(i)) {
			t.Fatalf("row %d has %d bytes, and %d are in memory", i, len(got), x.Size())
		}
	}

	spilled, _ := filepath.Glob(filepath.Join(os.TempDir(), "record-index-*"))
	ledgertest.Check(t, os.RemoveAll(spilled[0]))
	if err := x.Fold(t.Context(), index.OneOfMany); err == nil || rules.Head(x.State).Seq != 100 {
		t.Errorf("a fold into a deleted store gave %v, and left the state at event %d", err, rules.Head(x.State).Seq)
	}
}

func TestSendsFreeTheRowsThatAreStored(t *testing.T) {
	for name, open := range map[string]func(story) *index.Index{
		"stored":  story.open,
		"scratch": func(story) *index.Index { return index.Scratch() },
	} {
		s := newStory(t)
		x := open(s)
		x.Step = 16 << 10
		for through := uint64(1); through < events; through += 300 {
			s.advance(x, through).Pack()
			fresh := x.Undrained()
			ledgertest.Check(t, x.Send(t.Context(), index.OneOfMany))
			if x.Size() > 2*fresh+x.Step*3/2 {
				t.Fatalf("%s: at event %d, %d bytes are held for a step of %d", name, through, x.Size(), fresh)
			}
		}
		whole := s.advance(index.Scratch(), events)
		ledgertest.Check(t, s.advance(x, events).Fold(t.Context(), index.LastOfMany))
		if rows, err := differences(x, whole); rows != 0 || err != nil {
			t.Errorf("%s: %d rows differ from a replay in memory: %v", name, rows, err)
		}
		ledgertest.Check(t, x.Close())
	}
}

func TestAScratchStateSpillsOnlyPastItsRoomAndStaysInMemoryWhereItCannot(t *testing.T) {
	s, temp := newStory(t), filepath.Join(t.TempDir(), "temp")
	t.Setenv("TMPDIR", temp)
	x := index.Scratch()
	defer x.Close()
	spillAt := func(through uint64) (size int) {
		s.advance(x, through).Pack()
		size = x.Size()
		x.Spill(t.Context())
		return size
	}

	x.Room = 1
	if size := spillAt(1000); x.Size() != size || x.Room != 2*size {
		t.Fatalf("with no temporary folder, %d of %d bytes are left, and room for %d", x.Size(), size, x.Room)
	}
	ledgertest.Check(t, os.Mkdir(temp, 0o777))
	if size := spillAt(1300); x.Size() != size {
		t.Fatalf("within its room, %d of %d bytes are left", x.Size(), size)
	}
	if size := spillAt(events); x.Size() != 0 {
		t.Fatalf("past its room, %d of %d bytes are left", x.Size(), size)
	}
	if rows, err := differences(x, s.advance(index.Scratch(), events)); rows != 0 || err != nil {
		t.Errorf("%d rows differ from a replay in memory: %v", rows, err)
	}
}

func TestTheStepsOfARebuildAreMergedOnlyWhereLookupsRepayIt(t *testing.T) {
	s := newStory(t)
	tablesAfter := func(lookups int) int {
		ledgertest.Check(t, os.RemoveAll(s.dir))
		x := s.advance(s.open(), 1)
		for step := range 12 {
			for i := range lookups {
				blobs.Get(x.State, state.Num(uint64(1000+i)))
			}
			blobs.Put(x.State, state.Num(0), []byte{byte(step)})
			ledgertest.Check(t, x.Fold(t.Context(), index.OneOfMany))
		}
		return len(s.tables())
	}
	if idle, asked := tablesAfter(0), tablesAfter(500); asked >= idle/2 {
		t.Errorf("the steps leave %d files with no lookups, and %d with many", idle, asked)
	}
}

func (s story) tables() []string {
	names, err := filepath.Glob(filepath.Join(s.dir, "*.sst"))
	ledgertest.Check(s, err)
	return names
}
