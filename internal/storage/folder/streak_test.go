package folder

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/storage/filelock"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func appendOne(t *testing.T, l *Log) error {
	turn, err := l.Begin(t.Context())
	if err != nil {
		return err
	}
	head := turn.Head()
	line, err := chain.FormatLine(&chain.Event{Link: chain.Link{Head: chain.Head{Seq: head.Seq + 1}, Prev: head.Hash}, Actor: "ana", Type: "note", Body: []byte("{}")})
	return errors.Join(err, turn.Append(t.Context(), line), turn.End())
}

// busyFolder has had a number of turns that all count as following each other at once.
func busyFolder(t *testing.T, turns int, longestHold time.Duration) *Folder {
	dir := t.TempDir()
	must(t, Create(dir))
	f := Open(dir, Options{})
	f.streak.atOnce, f.streak.longestHold = time.Hour, longestHold
	t.Cleanup(func() { must(t, f.Close()) })
	for range turns {
		must(t, appendOne(t, f.Log))
	}
	return f
}

func isLocked(t *testing.T, f *Folder) bool {
	err := appendOne(t, NewLog(f.dir, Options{LockWait: 20 * time.Millisecond}))
	if !errors.Is(err, filelock.ErrTimeout) {
		must(t, err)
	}
	return err != nil
}

func wantHead(t *testing.T, f *Folder, want uint64) {
	t.Helper()
	if tip, err := NewLog(f.dir, Options{}).Pin(t.Context()); err != nil || tip.Damage != nil || tip.Head.Seq != want || tip.Acknowledged != tip.Head {
		t.Errorf("a reader finds %+v, %v; want event %d", tip, err, want)
	}
}

func TestTheLockIsKeptOnlyInAStreakAndUntilClose(t *testing.T) {
	if isLocked(t, busyFolder(t, turnsInStreak-1, time.Hour)) {
		t.Error("a few turns keep the lock")
	}
	f := busyFolder(t, turnsInStreak+3, time.Hour)
	if !isLocked(t, f) {
		t.Error("a streak does not keep the lock")
	}
	wantHead(t, f, turnsInStreak+3)
	must(t, f.Close(), appendOne(t, NewLog(f.dir, Options{})))
}

func TestAStreakThatStopsLetsOthersWriteAndThenFollowsThem(t *testing.T) {
	f := busyFolder(t, 2*turnsInStreak, 50*time.Millisecond)
	must(t, appendOne(t, NewLog(f.dir, Options{})), appendOne(t, f.Log))
	wantHead(t, f, 2*turnsInStreak+2)
}

func TestAStreakGoesOnIntoNewSegments(t *testing.T) {
	f := busyFolder(t, turnsInStreak, time.Hour)
	f.segmentLimit = 500
	for range 10 {
		must(t, appendOne(t, f.Log))
	}
	wantHead(t, f, turnsInStreak+10)
	if segments, err := f.segments(); len(segments) < 4 {
		t.Errorf("the segments are %v (%v)", segments, err)
	}
}

func TestAStreakNoticesASegmentThatWasCutOrReplaced(t *testing.T) {
	f := busyFolder(t, turnsInStreak, time.Hour)
	data, err := os.ReadFile(f.path(1))
	copied := filepath.Join(f.dir, "copy")
	must(t, err, os.WriteFile(copied, data, 0o666), os.Rename(copied, f.path(1)), appendOne(t, f.Log))
	wantHead(t, f, turnsInStreak+1)

	must(t, os.Truncate(f.path(1), int64(len(data))))
	if err := appendOne(t, f.Log); !errors.Is(err, chain.ErrDamaged) {
		t.Errorf("a write after a cut gave %v", err)
	}
}

func TestATurnThatHasEndedCannotWrite(t *testing.T) {
	f := busyFolder(t, turnsInStreak, time.Hour)
	turn, err := f.Begin(t.Context())
	must(t, err)
	head := turn.Head()
	line, err := chain.FormatLine(&chain.Event{Link: chain.Link{Head: chain.Head{Seq: head.Seq + 1}, Prev: head.Hash}, Actor: "ana", Type: "note", Body: []byte("{}")})
	if must(t, err, turn.End(), turn.End()); turn.Append(t.Context(), line) == nil {
		t.Error("it wrote")
	}
}
