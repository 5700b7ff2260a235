package contest

import (
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

var (
	// eventful lists the needs that ever had rival results, or one that did not pass a gate.
	eventful   = state.NewList[string]("eventful")
	failedGate = state.NewTable[bool]("failed-gate") // by a result's first file
)

// Reckon brings the marks in step with a need whose results have changed.
func Reckon(c *rules.Context, need string) {
	n, _ := work.Needs.Get(c.State, state.ID(need))
	if len(n.Results) > 1 {
		eventful.Put(c.State, state.ID(need), need)
	}
	if k, _ := work.Claims.Get(c.State, state.ID(n.LastClaim)); k.Prev == "" && !hasCauses(&c.View) {
		return
	}
	s := newSpread(c)
	if _, ever := eventful.Get(c.State, state.ID(need)); ever {
		s.reckon(n)
	}
	s.needs[need] = true
	s.finish()
}

// FailGate taints what was built on a result that was pending, and will now never pass. It changes no need.
func FailGate(c *rules.Context, n work.Need, first string) {
	eventful.Put(c.State, state.ID(n.ID), n.ID)
	failedGate.Put(c.State, state.ID(first), true)
	newSpread(c).reckon(n)
}

// reckon makes a cause of each result that has a rival, or that lost or failed and says something else
// than what stands. Copies of it elsewhere then carry what its own need says of it.
func (s *spread) reckon(n work.Need) {
	if s.Format() < 2 {
		return
	}
	stands := standingClaims(&s.View, n)
	for _, a := range recordsOf(&s.View, n.ID) {
		why, holds := cause{a.ID, rivalry, n.ID}, false
		switch failed, _ := failedGate.Get(s.State, state.ID(a.First())); {
		case failed:
			why.Kind, holds = rejection, !stands(a)
			if !MarksOf(&s.View, a.ID).FailedGate {
				changeMarks(s.Context, a.ID, func(m *Marks) { m.FailedGate = true })
			}
		case a.Status == work.Accepted || a.Status == Superseded:
			holds = len(n.Results) > 1 || a.Status == Superseded && !stands(a)
		}
		if _, held := reached.Get(s.State, state.ID(a.ID)+state.ID(a.ID)); holds && !held {
			s.start(why, a.ID)
		} else if held && !holds {
			s.end(why)
		}
	}
}

// standingClaims returns a test of whether a standing result of n has a file's answer, or where either
// has none, its bytes.
func standingClaims(v *rules.View, n work.Need) func(work.Artifact) bool {
	answers, anyBytes, bareBytes := map[string]bool{}, map[[32]byte]bool{}, map[[32]byte]bool{}
	for _, first := range n.Results {
		for _, a := range work.Files(v, first) {
			answers[a.Words()], anyBytes[a.Digest] = true, true
			bareBytes[a.Digest] = bareBytes[a.Digest] || a.Answer == ""
		}
	}
	return func(a work.Artifact) bool {
		if a.Answer == "" {
			return anyBytes[a.Digest]
		}
		return answers[a.Words()] || bareBytes[a.Digest]
	}
}

// Upgrade lets what stood under format 1 reach as far as it does under format 2.
func Upgrade(c *rules.Context) {
	s := newSpread(c)
	standing := slices.Concat(slices.Collect(vetoes.Under(c.State, "")), slices.Collect(verdicts.Under(c.State, "")))
	for _, id := range standing {
		if r, _ := GetRemark(&c.View, id); r.Word != Confirm {
			s.start(r.cause(), r.Artifact)
		}
	}
	for _, id := range slices.Collect(eventful.Under(c.State, "")) {
		n, _ := work.Needs.Get(c.State, state.ID(id))
		s.reckon(n)
	}
	s.finish()
}
