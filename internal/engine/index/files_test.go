package index_test

import (
	"errors"
	"os"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/engine/index"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

func TestFilesThatAreOpenedAsOnWindowsServeASnapshot(t *testing.T) {
	index.ShareFiles(t)
	TestASnapshotNeverReadsTheFilesOfALaterStore(t)
}

func TestASnapshotNeverReadsTheFilesOfALaterStore(t *testing.T) {
	for name, before := range map[string]func(story){
		"compacted": func(story) {},
		// The new store gives its files the names of the old ones.
		"rebuilt": func(s story) { ledgertest.Check(s, os.RemoveAll(s.dir)) },
	} {
		s := newStory(t)
		ledgertest.Check(t, s.advance(s.open(), 1000).Fold(t.Context(), index.LastOfMany))
		held := s.open()
		light, err := index.OpenLightly(t.Context(), s.dir, time.Minute)
		ledgertest.Check(t, err)

		before(s)
		ledgertest.Check(t, s.advance(s.open(), events).Fold(t.Context(), index.LastOfMany))

		if _, found := work.Needs.Get(light.State, state.ID("n2")); found || !errors.Is(light.Err(), index.ErrMoved) {
			t.Errorf("%s: the light snapshot found the need: %v, with %v", name, found, light.Err())
		}
		if rows, err := differences(held, s.advance(index.Scratch(), 1000)); rows != 0 || err != nil {
			t.Errorf("%s: the snapshot that holds its files differs in %d rows: %v", name, rows, err)
		}
		ledgertest.Check(t, light.Close())
	}
}
