package mission

import (
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/text/amount"
)

// Amended gives a mission more needs, budget or time. It has no member for the gate, which never changes.
type Amended struct {
	Mission  string        `json:"mission"`
	Ceiling  amount.Amount `json:"ceiling,omitzero"`
	Deadline rules.Time    `json:"deadline,omitzero"`
	Needs    int           `json:"needs,omitzero"` // how many follow
	Reason   string        `json:"reason,omitzero"`
}

// An Amendment is an Amended that was admitted, and what it replaced.
type Amendment struct {
	Amended
	Seq         uint64
	Time        rules.Time
	OldCeiling  amount.Amount
	OldDeadline rules.Time
}

// EventType implements rules.Body.
func (Amended) EventType() string { return "mission.amended" }

// Admit implements rules.Body.
func (b Amended) Admit(c *rules.Context) error {
	m, ok := Missions.Get(c.State, state.ID(b.Mission))
	switch {
	case !ok:
		return rules.NotFound("mission", b.Mission)
	case !m.startedBy(c.Author):
		return rules.Refuse("not-starter", "only %s, who started %s, can amend it", m.Actor, m.ID)
	case b.Needs < 0 || b.Ceiling == "" && b.Deadline == 0 && b.Needs == 0:
		return rules.Invalid("an amendment must add needs, budget or time")
	case b.Ceiling != "" && (!b.Ceiling.Valid() || !b.Ceiling.Above(m.Budget.Ceiling)):
		return rules.Invalid("an amendment can only raise the ceiling of %s, to a plain decimal", m.Budget.Ceiling)
	case b.Deadline != 0 && (b.Deadline <= max(m.Deadline, c.Now) || b.Deadline > c.Now.Add(work.MaxLease)):
		return rules.Invalid("an amendment can only move the deadline of %s to a later time, at most 366 days from now", m.Deadline)
	case b.Needs > 0 && max(b.Deadline, m.Deadline) <= c.Now:
		return rules.Refuse("past-deadline", "%s passed its deadline at %s, so new needs must come with more time", m.ID, m.Deadline)
	}
	update(c, m.ID, func(m *Mission) {
		m.Amendments = append(slices.Clip(m.Amendments), Amendment{b, c.Seq, c.Now, m.Budget.Ceiling, m.Deadline})
		m.Budget.Ceiling, m.Deadline = amount.Max(m.Budget.Ceiling, b.Ceiling), max(m.Deadline, b.Deadline)
	})
	expectNeeds(c, m.ID, b.Needs)
	return nil
}

// AsStarted returns the mission's terms before any amendment.
func (m Mission) AsStarted() Started {
	if len(m.Amendments) > 0 {
		m.Budget.Ceiling, m.Deadline = m.Amendments[0].OldCeiling, m.Amendments[0].OldDeadline
	}
	return m.Started
}

// startedBy asks for the very name, since the starter's workers share its voice. Where both showed a
// key, those must be of one name too.
func (m Mission) startedBy(a rules.Author) bool {
	return a.Actor == m.Actor && (a.Vouched == "" || m.Vouched == "" || a.Vouched == m.Vouched)
}
