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

func init() {
	rules.After(func(c *rules.Context, b work.ArtifactSubmitted) error {
		if b.Status == work.LeaseLost && b.Part <= 1 {
			late.Put(c.State, state.Num(^c.Seq), c.NewID('a'))
		}
		return nil
	})
	rules.After(func(c *rules.Context, _ mission.Started) error {
		missions.Put(c.State, state.Num(^c.Seq), c.NewID('m'))
		return nil
	})
}

// Late yields the first artifact of each submission that came after its claim.
func Late(v *rules.View) iter.Seq[string] { return late.Under(v.State, "") }

// Missions yields the id of each mission.
func Missions(v *rules.View) iter.Seq[string] { return missions.Under(v.State, "") }
