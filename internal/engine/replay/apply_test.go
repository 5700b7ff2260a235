package replay_test

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/storage/folder"
)

var errUnreadable = errors.New("unreadable")

// A failingBase answers a number of reads, and fails from then on.
type failingBase struct {
	rows  map[string][]byte
	reads int
}

func (b *failingBase) Get(key string, use func([]byte)) error {
	return b.Scan(key, key+"\x00", func(_ string, value []byte) bool { use(value); return false })
}

func (b *failingBase) Scan(from, to string, yield func(string, []byte) bool) error {
	if b.reads--; b.reads < 0 {
		return errUnreadable
	}
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(b.rows)), func(key string) bool { return key < from || key >= to || b.rows[key] == nil })
	slices.Sort(keys)
	for _, key := range keys {
		if !yield(key, b.rows[key]) {
			break
		}
	}
	return nil
}

func TestEveryEventTypeSurvivesAFailureOfAnyRead(t *testing.T) {
	log := folder.NewLog(filepath.Join(testenv.Root(), "fixtures", "format-1-complete"), folder.Options{})
	tip, err := log.Pin(t.Context())
	ledgertest.Check(t, err)
	rows := map[string][]byte{}
	for at, reads := uint64(0), 0; at < tip.Head.Seq; reads++ {
		s := state.New(&failingBase{rows, reads})
		err := replay.Advance(t.Context(), log, s, tip.Head.Seq, 1)
		if errors.Is(s.Err(), errUnreadable) {
			continue
		}
		if err != nil || reads == 0 {
			t.Fatalf("after event %d, with %d reads: %v", at, reads, err)
		}
		at, reads = rules.Head(s).Seq, -1
		s.Pack()
		for key, value := range s.Drain().Rows {
			rows[string(key)] = slices.Clone(value)
		}
	}
}
