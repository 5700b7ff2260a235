package mission

import (
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/actor"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// givenKinds are those of the needs that record what a run reads, and what is posted with a need. Those
// files are nobody's result, so they need no gate.
var givenKinds = []string{"source", "input"}

// anyMission spares a ledger with no mission the lookups of this file.
var anyMission = state.NewTable[bool]("missions")

// checkNoWayOut refuses a need that is below a mission's and not in that mission.
func checkNoWayOut(c *rules.Context, b work.NeedPosted) error {
	if some, _ := anyMission.Get(c.State, ""); !some || c.Format() < 2 {
		return nil
	}
	for _, above := range append([]string{b.Parent}, b.Payload...) {
		if m := missionAbove(&c.View, above); m.ID != "" && m.ID != b.Mission {
			return rules.Refuse("gated", "%s is in the mission %s, and work below it must be too; give the token of a claim in %[2]s, or have %s add the need: record mission amend %[2]s", above, m.ID, m.Actor)
		}
	}
	// A need with an owner is a commitment, which other voices have agreed to.
	if b.Under != nil || b.Owner != "" || b.Implicit && slices.Contains(givenKinds, b.Kind) {
		return nil
	}
	return CheckNotAtWork(&c.View, c.Actor, b.Implicit)
}

// missionAbove returns the mission that a need with this parent belongs in. A result that has passed
// is free for anyone to build on once its mission has ended.
func missionAbove(v *rules.View, parent string) Mission {
	need := parent
	a, isArtifact := work.Artifacts.Get(v.State, state.ID(parent))
	if isArtifact {
		need = a.Need
	}
	n, _ := work.Needs.Get(v.State, state.ID(need))
	m, _ := Of(v, n)
	if a.Status == work.Accepted && (!m.Now(v).busy() || v.Now >= m.Deadline) {
		return Mission{}
	}
	return m
}

// CheckNotAtWork refuses work outside a mission to an actor who holds one of its claims, and to that
// actor's own numbered workers. The starter may post other needs meanwhile, but record no finished work.
func CheckNotAtWork(v *rules.View, name string, finished bool) error {
	for holder, more := name, true; more; holder, more = rules.Employer(holder) {
		for k := range actor.Claims(v, holder) {
			if m, in := Missions.Get(v.State, state.ID(k.Mission)); in && (m.Actor != holder || finished && holder == name) {
				return rules.Refuse("gated", "%s holds %s in the mission %s, so this would be outside its gate and its budget; submit or run under that claim's token, post a need with that token, or end the claim first", holder, k.ID, m.ID)
			}
		}
	}
	return nil
}
