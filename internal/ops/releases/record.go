package releases

import (
	"slices"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/publish"
)

// filesPerEvent keeps an event with the longest names under the limit of a line.
const filesPerEvent = 2000

// A ReleaseEvent is a release's entry in the chain.
type ReleaseEvent struct {
	Seq      uint64          `json:"seq"`
	Actor    string          `json:"actor"`
	Time     time.Time       `json:"time"`
	Manifest artifact.Digest `json:"manifest"` // the SHA-256 of SHA256SUMS
}

var Record = op.Def[publish.ReleasePublished, ReleaseEvent]{
	Name: "release.record", Summary: "Put a release's files and its manifest's digest on the record.", Access: op.WriteAccess,
	Plan: func(w op.Writing, whole publish.ReleasePublished) error {
		earlier := max(len(whole.Files)-1, 0) / filesPerEvent * filesPerEvent
		for files := range slices.Chunk(whole.Files[:earlier], filesPerEvent) {
			if err := w.Emit(publish.ReleasePublished{Files: files}); err != nil {
				return err
			}
		}
		whole.Files = whole.Files[earlier:]
		return w.Emit(whole)
	},
	Reply: func(_ *rules.View, _ publish.ReleasePublished, events []rules.Event) (ReleaseEvent, error) {
		event, body := op.Last[publish.ReleasePublished](events)
		return ReleaseEvent{event.Seq, event.Actor, event.Time, body.Manifest}, nil
	},
}
