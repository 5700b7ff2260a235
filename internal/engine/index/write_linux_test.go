package index_test

import (
	"math/rand/v2"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/engine/index"
	"github.com/record/record/internal/rules/state"
)

var oversized = state.NewTable[[]byte]("an oversized")

func TestMergesStopWhenOneOfThemFails(t *testing.T) {
	const largestFile, steps = 5 << 20, 4
	source := rand.NewChaCha8([32]byte{})
	noise := func(size int) []byte {
		data := make([]byte, size)
		_, _ = source.Read(data)
		return data
	}
	s := newStory(t)
	x := s.advance(s.open(), 1)
	for step := range uint64(steps) {
		oversized.Put(x.State, state.Num(0), noise(largestFile+1))
		for i := range uint64(30_000) {
			blobs.Put(x.State, state.Num(steps*i+step), noise(500))
			x.Keep()
		}
		ledgertest.Check(t, x.Fold(t.Context(), index.OneOfMany))
	}

	var usual syscall.Rlimit
	ledgertest.Check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	ledgertest.Check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: largestFile, Max: usual.Max}))
	err := s.advance(x, 10).Fold(t.Context(), index.LastOfMany)
	ledgertest.Check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))

	left := s.tables()
	time.Sleep(time.Second)
	if later := s.tables(); err == nil || !slices.Equal(left, later) {
		t.Errorf("the fold gave %v and left %d files, and later there are %d", err, len(left), len(later))
	}
}
