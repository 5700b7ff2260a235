// Package agreement holds the rules by which actors settle who does what, and in which order.
//
// An agreement has a newest version, which the parties accept or decline. Once all have accepted a
// version it is bound, and stays so while an amendment is weighed: no party can void it alone.
package agreement

import (
	"iter"
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// The statuses of a version.
const (
	Proposed  = "proposed"
	Declined  = "declined"
	Active    = "active"
	Lapsed    = "lapsed"
	Completed = "completed"
)

// A Version is a plan, and what became of it.
type Version struct {
	Plan
	Number   int
	Author   string
	Made     rules.Time
	Status   string
	Accepted []string
	Decliner string
	Reason   string
	Needs    map[string]string // by commitment, once it is bound
}

// An Agreement is between parties that never change.
type Agreement struct {
	ID      string
	Parties []string // the proposer first
	Offer   Version  // the newest version, unless that is the bound one
	Bound   Version  // the last version that all accepted, if any
}

var (
	agreements = state.NewList[Agreement]("agree")    // newest first
	byParty    = state.NewList[string]("agree-party") // party, newest first
	windows    = state.NewList[Due]("agree-due")      // end, agreement, version
	byNeed     = state.NewTable[string]("agree-need")
)

// Newest returns the version that was made last.
func (g Agreement) Newest() Version {
	if g.Offer.Number != 0 {
		return g.Offer
	}
	return g.Bound
}

// At returns the agreement as it stands now, when a window may have closed or the last commitment
// been delivered, though no event says so yet.
func (g Agreement) At(v *rules.View) Agreement {
	if g.Offer.Status == Proposed && v.Now >= g.Offer.Expires {
		g.Offer.Status = Lapsed
	}
	switch {
	case g.Bound.Number != 0 && g.Bound.delivered(v):
		g.Bound.Status = Completed
	case g.Bound.Status == Active && v.Now >= g.Bound.Expires:
		g.Bound.Status = Lapsed
	case g.Bound.Status == Completed && g.Bound.hasVetoed(v):
		g.Bound.Status = Active // though it can no longer lapse
	}
	return g
}

func (p Version) delivered(v *rules.View) bool {
	return !slices.ContainsFunc(p.Commitments, func(m Commitment) bool {
		n, _ := work.GetNeed(v, p.Needs[m.ID])
		return !n.Done()
	})
}

func (p Version) hasVetoed(v *rules.View) bool {
	return slices.ContainsFunc(p.Commitments, func(m Commitment) bool {
		n, _ := work.GetNeed(v, p.Needs[m.ID])
		return n.Status == work.Vetoed
	})
}

func key(id string) state.Key { return state.Num(^state.Seq(id)) }

// Stored returns an agreement as the last event left it. See At.
func Stored(v *rules.View, id string) (Agreement, error) {
	g, ok := agreements.Get(v.State, key(id))
	if !ok || g.ID != id {
		return Agreement{}, rules.NotFound("agreement", id)
	}
	return g, nil
}

// OfNeed returns the agreement, as stored, that a need was posted for.
func OfNeed(v *rules.View, need string) (Agreement, bool) {
	id, _ := byNeed.Get(v.State, state.ID(need))
	return agreements.Get(v.State, key(id))
}

// Of yields a party's agreements, or everyone's for "", as stored and newest first.
func Of(v *rules.View, party string) iter.Seq[Agreement] { return From(v, party, "") }

// From is Of from an agreement on, given as the key of its inverted seq.
func From(v *rules.View, party string, start state.Key) iter.Seq[Agreement] {
	if party == "" {
		return agreements.Rows(v.State, "", start)
	}
	return func(yield func(Agreement) bool) {
		for id := range byParty.Rows(v.State, state.Text(party), start) {
			if g, _ := Stored(v, id); !yield(g) {
				return
			}
		}
	}
}

// A Due names a version whose window has closed.
type Due struct {
	Agreement string
	Version   int
}

// Overdue returns up to most versions whose window has closed, though no event says so yet.
func Overdue(v *rules.View, most int) (due []Due) {
	for key, d := range windows.From(v.State, "", "") {
		if key >= (v.Now+1).Key() || len(due) == most {
			break
		}
		due = append(due, d)
	}
	return due
}

// Running returns the ids of the agreements that have an open window, newest first.
func Running(v *rules.View) (ids []string) {
	for _, d := range windows.From(v.State, "", (v.Now + 1).Key()) {
		ids = append(ids, d.Agreement)
	}
	slices.SortFunc(ids, func(a, b string) int { return state.ByAge(b, a) })
	return slices.Compact(ids)
}

func save(c *rules.Context, g Agreement) {
	window := func(p Version) state.Key { return p.Expires.Key() + key(g.ID) + state.Num(uint64(p.Number)) }
	old, _ := agreements.Get(c.State, key(g.ID))
	for _, p := range []Version{old.Offer, old.Bound} {
		if p.Status == Proposed || p.Status == Active {
			windows.Delete(c.State, window(p))
		}
	}
	for _, p := range []Version{g.Offer, g.Bound} {
		if p.Status == Proposed || p.Status == Active {
			windows.Put(c.State, window(p), Due{g.ID, p.Number})
		}
	}
	agreements.Put(c.State, key(g.ID), g)
}
