// Package recent lists, newest first, the rare things that a review wants without a scan.
package recent

import (
	"iter"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/mission"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

var (
	late     = state.NewList[string]("recent-late")
	missions = state.NewList[string]("recent-mission")
)

// Apply notes a late submission or a mission.
func Apply(s *state.State, e *rules.Event) {
	switch b := e.Content.(type) {
	case work.ArtifactSubmitted:
		if b.Status == work.LeaseLost && b.Part <= 1 {
			late.Put(s, state.Num(^e.Seq), state.MakeID('a', e.Seq))
		}
	case mission.Started:
		missions.Put(s, state.Num(^e.Seq), state.MakeID('m', e.Seq))
	}
}

// Late yields the first artifact of each submission that came after its claim.
func Late(v *rules.View) iter.Seq[string] { return late.Under(v.State, "") }

// Missions yields the id of each mission, from the key of an inverted seq on.
func Missions(v *rules.View, start state.Key) iter.Seq[string] {
	return missions.Rows(v.State, "", start)
}
