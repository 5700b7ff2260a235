package excerpt_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/internal/engine/excerpt"
	"github.com/record/record/internal/ops/contests"
	"github.com/record/record/internal/ops/graph"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/storage/folder"
)

// FuzzRecall reads any lines that a publisher could sign. The seeds have every type of event, with gaps.
func FuzzRecall(f *testing.F) {
	text, err := os.ReadFile(filepath.Join(testenv.Root(), "fixtures/format-1-complete/chain/000000000001.jsonl"))
	if err != nil {
		f.Fatal(err)
	}
	for every := range 8 {
		f.Add(text, uint8(every))
	}
	f.Fuzz(func(t *testing.T, text []byte, dropEvery uint8) {
		excerpt.ParseProof(text) //nolint:errcheck // it must only not panic
		var r excerpt.Release
		for line := range bytes.Lines(text) {
			events, err := excerpt.Decode([][]byte{line})
			if err != nil || events[0].Seq > 1<<40 || dropEvery > 1 && events[0].Seq%uint64(dropEvery) == 0 {
				continue
			}
			if n := len(r.Events); n == 0 && events[0].Seq > 0 || n > 0 && r.Events[n-1].Seq < events[0].Seq {
				r.Lines, r.Events = append(r.Lines, line), append(r.Events, events[0])
			}
		}
		if len(r.Events) == 0 {
			return
		}
		view := op.OnPlace(r.Place(t.TempDir(), nil, folder.Options{}), op.Options{Actor: "ana"})
		defer view.Close()
		if _, err := graph.Lineage.Call(t.Context(), view, graph.LineageRequest{}); err != nil {
			t.Fatalf("a link dangles: %v", err)
		}
		for _, e := range r.Events {
			id := state.MakeID('a', e.Seq)
			if _, err := results.GetArtifact.Call(t.Context(), view, op.ID{ID: id}); err != nil {
				continue
			}
			if _, err := contests.ListRemarks.Call(t.Context(), view, contests.ListRemarksRequest{ID: id}); err != nil {
				t.Fatal(err)
			}
		}
	})
}
