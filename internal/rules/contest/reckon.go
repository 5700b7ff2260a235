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
	failedGate = state.NewList[string]("failed-gate") // need, a result's first file
)

// Welcome brings the marks in step with a need that has just accepted the result that starts at first.
func Welcome(c *rules.Context, need, first string) {
	n, _ := work.Needs.Get(c.State, state.ID(need))
	if k, _ := work.Claims.Get(c.State, state.ID(n.LastClaim)); k.Prev == "" && !hasCauses(&c.View) {
		return
	}
	s, files := newSpread(c), work.Files(&c.View, first)
	switch isResult := files[0].Stands() && files[0].Replicates == ""; {
	case isResult && n.Rivals == 1: // the contest begins
		eventful.Put(c.State, state.ID(need), need)
		s.reckonAll(n)
	case isResult:
		if n.Rivals > 0 {
			mayServe(c, files[0])
		}
		var upheld []work.Artifact
		for _, failed := range slices.Collect(failedGate.Under(c.State, state.ID(need))) {
			upheld = append(upheld, work.Files(&c.View, failed)...)
		}
		s.reckon(n, append(upheld, files...))
	default:
		s.reckon(n, files)
	}
	s.needs[need] = true
	s.finish()
}

// FailGate taints what was built on a result that was pending, and will now never pass. It changes no need.
func FailGate(c *rules.Context, n work.Need, first string) {
	eventful.Put(c.State, state.ID(n.ID), n.ID)
	failedGate.Put(c.State, state.ID(n.ID)+state.ID(first), first)
	newSpread(c).reckon(n, work.Files(&c.View, first))
}

// rearranged brings the marks in step with a need whose results may have changed in any way.
func (s *spread) rearranged(need string) {
	if _, ever := eventful.Get(s.State, state.ID(need)); ever {
		n, _ := work.Needs.Get(s.State, state.ID(need))
		s.reckonAll(n)
	}
	s.needs[need] = true
}

func (s *spread) reckonAll(n work.Need) {
	if s.Format() < 2 {
		return
	}
	records := recordsOf(&s.View, n.ID)
	slices.SortFunc(records, func(x, y work.Artifact) int { return state.ByAge(x.ID, y.ID) })
	s.reckon(n, records)
	for _, a := range records {
		if n.Rivals > 0 && a.Part <= 1 && a.Stands() && a.Replicates == "" {
			mayServe(s.Context, a)
		}
	}
}

// reckon makes a cause of each of some records of n that has a rival, or that lost or failed and says
// something else than what stands. Copies of it elsewhere then carry what its own need says of it.
func (s *spread) reckon(n work.Need, records []work.Artifact) {
	if s.Format() < 2 {
		return
	}
	if _, ever := eventful.Get(s.State, state.ID(n.ID)); !ever {
		return
	}
	stands := standingClaims(&s.View, n)
	for _, a := range records {
		why, holds := cause{ID: a.ID, Kind: rivalry, Need: n.ID}, false
		switch _, failed := failedGate.Get(s.State, state.ID(n.ID)+state.ID(a.First())); {
		case failed:
			why.Kind, holds = rejection, !stands(a)
			if !MarksOf(&s.View, a.ID).FailedGate {
				changeMarks(s.Context, a.ID, func(m *Marks) { m.FailedGate = true })
			}
		case a.Status == work.Accepted || a.Status == Superseded:
			holds = n.Rivals > 0 || a.Status == Superseded && !stands(a)
		}
		if _, held := reached.Get(s.State, state.ID(a.ID)+state.ID(a.ID)); holds && !held {
			s.start(why, a.ID)
		} else if held && !holds {
			s.end(why)
		}
	}
}

// standingClaims returns a test of whether a standing result of n has a file's answer, or where either
// has none, its bytes. It reads the results when it is first asked.
func standingClaims(v *rules.View, n work.Need) func(work.Artifact) bool {
	var answers map[string]bool
	anyBytes, bareBytes := map[[32]byte]bool{}, map[[32]byte]bool{}
	return func(a work.Artifact) bool {
		if answers == nil {
			answers = map[string]bool{}
			for _, first := range work.Results(v, n) {
				for _, file := range work.Files(v, first) {
					answers[file.Words()], anyBytes[file.Digest] = true, true
					bareBytes[file.Digest] = bareBytes[file.Digest] || file.Answer == ""
				}
			}
		}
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
		s.reckonAll(n)
	}
	s.finish()
}
