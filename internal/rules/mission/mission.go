// Package mission holds the rules of missions: a set of needs with a gate, a budget and a deadline.
package mission

import (
	"iter"
	"strings"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/gate"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/text/amount"
)

// Started makes a mission. The change goes on with its needs.
type Started struct {
	Name     string     `json:"name"`
	Budget   Budget     `json:"budget"`
	Deadline rules.Time `json:"deadline"`
	Attempts int        `json:"attempts"` // the most that a need which joins later may have
	Needs    int        `json:"needs"`    // how many follow
	gate.Gate
}

// A Mission is a started mission, and where it stands.
type Mission struct {
	Started
	ID           string
	rules.Author // the starter: the only one whose command verdicts count
	Time         rules.Time
	Amendments   []Amendment // which have changed the ceiling and the deadline above

	Charged  amount.Amount // to the claims that have settled, and the overruns of the others
	Overrun  amount.Amount // what was reported past a reservation; only format 1 charged it
	Reserved amount.Amount // by the claims that have not settled
	Drawn    amount.Amount // the part of Reserved that is spent
	Claims   int           // that have not settled

	Members   int // its needs
	Active    int // those that are open, claimed or pending
	Fulfilled int
	Pending   int // results that await the gate
	Rejected  int
}

var (
	// Missions holds every mission by id.
	Missions = state.NewList[Mission]("m")

	byName = state.NewTable[string]("mname")
	active = state.NewList[string]("mactive") // deadline, mission; only while it has work left
)

// EventType implements rules.Body.
func (Started) EventType() string { return "mission.started" }

// Admit implements rules.Body.
func (b Started) Admit(c *rules.Context) error {
	if err := b.check(); err != nil {
		return err
	}
	if err := b.CheckVoices(); err != nil && c.Format() > 1 {
		return rules.Invalid("%v", err)
	}
	if b.Deadline <= c.Now || b.Deadline > c.Now.Add(work.MaxLease) {
		return rules.Invalid("a mission must have a deadline, from 1 ms to 366 days after its start")
	}
	if earlier, taken := Named(&c.View, b.Name); taken {
		return rules.Refuse("duplicate", "the mission %q was started already, as %s; resume it with record mission run, or give this one another name", b.Name, earlier.ID)
	}
	m := Mission{Started: b, ID: c.NewID('m'), Author: c.Author, Time: c.Now}
	anyMission.Put(c.State, "", true)
	byName.Put(c.State, nameKey(b.Name), m.ID)
	Missions.Put(c.State, state.ID(m.ID), m)
	expectNeeds(c, m.ID, b.Needs)
	return nil
}

func (b Started) check() error {
	if err := rules.CheckName("mission's name", b.Name); err != nil {
		return err
	}
	if id := strings.ToLower(b.Name); id[0] == 'm' && state.Seq(id) != 0 {
		return rules.Invalid("the name %q would be taken for a mission's id; choose another", b.Name)
	}
	if b.Needs < 1 {
		return rules.Invalid("a mission must have a need")
	}
	if b.Attempts < 1 || b.Attempts > work.MaxAttempts {
		return rules.Invalid("the attempts must be from 1 to %d, not %d", work.MaxAttempts, b.Attempts)
	}
	if err := b.Check(); err != nil {
		return rules.Invalid("%v", err)
	}
	for _, v := range b.Verifiers {
		if err := rules.CheckName("verifier's name", v.Label()); err != nil {
			return err
		}
		if err := rules.CheckName("verifier's actor", v.Actor); err != nil && v.Actor != "" {
			return err
		}
	}
	return b.Budget.check()
}

func nameKey(name string) state.Key { return state.Long(strings.ToLower(name)) }

// Named returns the mission with a name, in any letter case.
func Named(v *rules.View, name string) (Mission, bool) {
	id, _ := byName.Get(v.State, nameKey(name))
	return Missions.Get(v.State, state.ID(id))
}

// Of returns the mission that a need is in, if any.
func Of(v *rules.View, n work.Need) (Mission, bool) {
	if n.Mission == "" {
		return Mission{}, false
	}
	return Missions.Get(v.State, state.ID(n.Mission))
}

// Unfinished yields the missions that have work left and time for it, the nearest deadline first.
func Unfinished(v *rules.View) iter.Seq[Mission] {
	return func(yield func(Mission) bool) {
		for _, id := range active.From(v.State, "", (v.Now + 1).Key()) {
			if m, _ := Missions.Get(v.State, state.ID(id)); !yield(m) {
				return
			}
		}
	}
}

func update(c *rules.Context, id string, change func(*Mission)) {
	m, ok := Missions.Get(c.State, state.ID(id))
	if !ok {
		return // only for a need that AdmitNeed goes on to refuse
	}
	old := m
	change(&m)
	Missions.Put(c.State, state.ID(id), m)
	if m.busy() == old.busy() && m.Deadline == old.Deadline {
		return
	}
	if active.Delete(c.State, old.Deadline.Key()+state.ID(id)); m.busy() {
		active.Put(c.State, m.Deadline.Key()+state.ID(id), id)
	}
}

func (m Mission) busy() bool { return m.Active+m.Pending+m.Claims > 0 }
