package recent

import (
	"iter"
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// The stretches of the chain, in events, that backward reads at once.
const (
	firstStretch   = 256
	longestStretch = 16 << 10
)

// backward yields the rows of a list that is keyed by id, newest first. A list can only be read
// forward, so it reads ever longer stretches, from the head of the chain down.
func backward[V any](v *rules.View, list state.List[V]) iter.Seq[V] {
	return func(yield func(V) bool) {
		for end, length := rules.Head(v.State).Seq+1, uint64(firstStretch); end > 0; length = min(2*length, longestStretch) {
			start := end - min(end, length)
			var rows []V
			for key, row := range list.From(v.State, "", state.IDAt(0, start)) {
				if key >= state.IDAt(0, end) {
					break
				}
				rows = append(rows, row)
			}
			for _, row := range slices.Backward(rows) {
				if !yield(row) {
					return
				}
			}
			end = start
		}
	}
}

// Needs yields what work.WithStatus does, newest first: fulfilled needs by their result, and others
// by when they were posted.
func Needs(v *rules.View, status string) iter.Seq[work.Need] {
	switch status {
	case work.Fulfilled:
		return fulfilled(v)
	case "":
		return func(yield func(work.Need) bool) {
			for n := range backward(v, work.Needs) {
				if !yield(n.At(v.Now)) {
					return
				}
			}
		}
	}
	return slices.Values(slices.SortedFunc(work.WithStatus(v, status), func(a, b work.Need) int { return int(state.Seq(b.ID)) - int(state.Seq(a.ID)) }))
}

func fulfilled(v *rules.View) iter.Seq[work.Need] {
	return func(yield func(work.Need) bool) {
		left := work.Tally(v, 'n')[work.Fulfilled]
		if left == 0 {
			return
		}
		for a := range backward(v, work.Artifacts) {
			if a.Part > 1 {
				continue
			}
			if n, _ := work.GetNeed(v, a.Need); n.Status == work.Fulfilled && n.Result == a.ID {
				if left--; !yield(n) || left == 0 {
					return
				}
			}
		}
	}
}
