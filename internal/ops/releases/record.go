package releases

import (
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/publish"
)

// itemsPerEvent keeps an event with the longest names under the limit of a line.
const itemsPerEvent = 1500

// CountEvents says how many events record a release.
func CountEvents(whole publish.ReleasePublished) int {
	return max(len(whole.Files)-1, len(whole.Artifacts)-1, len(whole.Needs)-1, 0)/itemsPerEvent + 1
}

// share takes one event's items off the front of a list.
func share[T any](rest *[]T) []T {
	items := (*rest)[:min(len(*rest), itemsPerEvent)]
	*rest = (*rest)[len(items):]
	return items
}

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
		for range CountEvents(whole) - 1 {
			part := publish.ReleasePublished{Files: share(&whole.Files), Summary: publish.Summary{Artifacts: share(&whole.Artifacts), Needs: share(&whole.Needs)}}
			if err := w.Emit(part); err != nil {
				return err
			}
		}
		return w.Emit(whole)
	},
	Reply: func(_ *rules.View, _ publish.ReleasePublished, events []rules.Event) (ReleaseEvent, error) {
		event, body := op.Last[publish.ReleasePublished](events)
		return ReleaseEvent{event.Seq, event.Actor, event.Time, body.Manifest}, nil
	},
}
