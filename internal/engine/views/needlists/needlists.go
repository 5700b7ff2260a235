// Package needlists finds needs by kind, by subject, by their holds and by their results, which the
// rules have no lists for. Each list may have needs that no longer belong in it, and its reader leaves those out.
package needlists

import (
	"iter"
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/mission"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

var (
	posted   = newBitmap("needs-posted")   // by kind
	answered = newBitmap("needs-answered") // by kind, and under no kind
	results  = newBitmap("needs-results")  // the same, with the seqs of the results' first files

	subjects = state.NewList[bool]("needs-subject")        // subject, seq
	holds    = state.NewList[bool]("needs-held")           // end, seq
	holdEnds = state.NewTable[rules.Time]("needs-held-to") // by seq
)

// Apply notes a new need, a hold, or a result that was accepted.
func Apply(s *state.State, e *rules.Event) {
	switch b := e.Content.(type) {
	case work.NeedPosted:
		posted.add(s, work.Fold(b.Kind), e.Seq)
		n, _ := work.Needs.Peek(s, state.IDAt('n', e.Seq))
		subjects.Put(s, state.KeyOf(n.Topic[:])+state.Num(e.Seq), true)
		// In an excerpt a need stands from the start as it ended.
		if n.Done() {
			answered.addTwice(s, work.Fold(b.Kind), e.Seq)
		}
	case work.ArtifactSubmitted:
		if b.Part <= 1 {
			noteResult(s, state.IDAt('a', e.Seq))
		}
	case mission.Judged:
		noteResult(s, state.ID(b.Result))
	case contest.NeedHeld:
		endHold(s, b.Need)
		need := state.Num(state.Seq(b.Need))
		holds.Put(s, b.Until.Key()+need, true)
		holdEnds.Put(s, need, b.Until)
	case contest.NeedUnheld:
		endHold(s, b.Need)
	case contest.NeedStopped:
		endHold(s, b.Need)
	default:
		// A verdict may be the vote that decides a gate.
		if r, said := contest.JustSaid(s, e.Seq); said && r.Artifact != "" {
			noteResult(s, state.ID(r.Artifact))
		}
	}
}

func noteResult(s *state.State, artifact state.Key) {
	a, _ := work.Artifacts.Peek(s, artifact)
	if a.Status != work.Accepted && a.Status != contest.Superseded {
		return
	}
	n, _ := work.Needs.Peek(s, state.ID(a.Need))
	lane := work.Fold(n.Kind)
	answered.addTwice(s, lane, state.Seq(a.Need))
	results.addTwice(s, lane, state.Seq(a.First()))
}

func endHold(s *state.State, id string) {
	need := state.Num(state.Seq(id))
	if end, held := holdEnds.Get(s, need); held {
		holds.Delete(s, end.Key()+need)
		holdEnds.Delete(s, need)
	}
}

// Posted holds the needs of some kinds, or of any.
func Posted(v *rules.View, kinds []string) Set {
	if len(kinds) > 0 {
		return posted.of(v, kinds)
	}
	return func(from uint64) iter.Seq[uint64] {
		return func(yield func(uint64) bool) {
			for _, n := range work.Needs.From(v.State, "", state.IDAt(0, from)) {
				if !yield(state.Seq(n.ID)) {
					return
				}
			}
		}
	}
}

// Answered holds those of them for which a result was ever accepted.
func Answered(v *rules.View, kinds []string) Set { return answered.of(v, kinds) }

// Results holds the first files of those results.
func Results(v *rules.View, kinds []string) Set { return results.of(v, kinds) }

// About holds the needs that have a subject, in any letter case.
func About(v *rules.View, subject string) Set {
	prefix := work.SubjectKey(subject)
	return func(from uint64) iter.Seq[uint64] {
		return func(yield func(uint64) bool) {
			for key := range subjects.From(v.State, prefix, state.Num(from)) {
				if !yield(key.Num(0)) {
					return
				}
			}
		}
	}
}

// Held holds the needs whose hold has yet to run out.
func Held(v *rules.View) Set {
	var seqs []uint64
	for key := range holds.From(v.State, "", (v.Now + 1).Key()) {
		seqs = append(seqs, key.Num(8))
	}
	return SetOf(seqs)
}

// SetOf returns the set of some seqs, which it sorts.
func SetOf(seqs []uint64) Set {
	slices.Sort(seqs)
	return func(from uint64) iter.Seq[uint64] {
		start, _ := slices.BinarySearch(seqs, from)
		return slices.Values(seqs[start:])
	}
}
