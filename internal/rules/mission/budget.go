package mission

import (
	"strings"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/text/amount"
)

// A Budget bounds what a mission's claims are granted.
type Budget struct {
	Ceiling amount.Amount `json:"ceiling"`
	Reserve amount.Amount `json:"reserve"` // what a claim reserves unless it says otherwise
	Unit    string        `json:"unit,omitzero"`
}

func (b Budget) check() error {
	if !b.Ceiling.Valid() || !b.Ceiling.IsPositive() || !b.Reserve.Valid() || !b.Reserve.IsPositive() {
		return rules.Invalid("a mission must have a budget, whose ceiling and reserve are plain decimals above zero")
	}
	if b.Reserve.Above(b.Ceiling) {
		return rules.Invalid("the reserve of %s is above the ceiling of %s, so no claim could be granted", b.Reserve, b.Ceiling)
	}
	if b.Unit != "" {
		return rules.CheckName("unit", b.Unit)
	}
	return nil
}

func (b Budget) text(a amount.Amount) string { return strings.TrimSpace(a.String() + " " + b.Unit) }

// Available is what new claims can reserve.
func (m Mission) Available() amount.Amount { return m.Budget.Ceiling.Minus(m.Charged.Plus(m.Reserved)) }

// Exhausted reports whether the default reservation does not fit, and no reservation can return.
func (m Mission) Exhausted() bool {
	return m.Budget.Reserve.Above(m.Available()) && !m.Reserved.Above(m.Drawn)
}

// CheckFits refuses a reservation that would take the mission past its ceiling.
func (m Mission) CheckFits(reserve amount.Amount) error {
	if reserve.Above(m.Available()) {
		return rules.Refuse("over-budget", "%s cannot reserve %s: of its ceiling of %s, %s is charged, %s is reserved and %s is left; see: record mission report %[1]s",
			m.ID, m.Budget.text(reserve), m.Budget.Ceiling, m.Charged, m.Reserved, m.Available())
	}
	return nil
}

// Now returns the mission as it will be once its overdue leases are recorded as lapsed.
func (m Mission) Now(v *rules.View) Mission {
	if m.Claims == 0 {
		return m
	}
	for n := range work.Overdue(v) {
		if n.Mission == m.ID {
			k, _ := work.GetClaim(v, n.Claim)
			m.settle(k)
			m.count(n.Status, -1)
			m.count(n.At(v.Now).Status, 1)
		}
	}
	return m
}

// Charge is what a claim settles at. Nobody checks a report, so one past the reservation takes no more
// than that from the other workers.
func Charge(k work.Claim) amount.Amount {
	switch reported := amount.Max(k.Spent, k.Cost); {
	case reported == "":
		return k.Reserve
	case k.Capped && reported.Above(k.Reserve):
		return k.Reserve.Plus(k.Overrun)
	default:
		return reported
	}
}

func (m *Mission) settle(k work.Claim) {
	due := Charge(k).Minus(k.Overrun)
	m.Charged, m.Overrun = m.Charged.Plus(due), m.Overrun.Plus(k.Cost.Minus(k.Reserve).Minus(k.Overrun))
	m.Reserved, m.Drawn = m.Reserved.Minus(k.Reserve), m.Drawn.Minus(k.Spent)
	m.Claims--
}

// ChargeOverrun uses up the reservation of a claim that goes on with a cost past it, as after a partial
// result. Left until the claim settles, budget that is known to be gone could be drawn again.
func ChargeOverrun(c *rules.Context, b work.ArtifactSubmitted) error {
	if k, _ := work.Claims.Peek(c.State, state.ID(b.Claim)); k.Mission == "" {
		return nil
	}
	k, _ := work.GetClaim(&c.View, b.Claim)
	if k.Status != work.Live || b.Part < b.Parts || !k.Cost.Above(k.Reserve) {
		return nil
	}
	overrun := k.Cost.Minus(k.Reserve)
	if k.Capped {
		overrun = k.Overrun
	}
	update(c, k.Mission, func(m *Mission) {
		more := overrun.Minus(k.Overrun)
		m.Charged, m.Overrun, m.Drawn = m.Charged.Plus(more), m.Overrun.Plus(more), m.Drawn.Plus(k.Reserve.Minus(k.Spent))
	})
	k.Spent, k.Overrun = k.Reserve, overrun
	work.Claims.Put(c.State, state.ID(k.ID), k)
	return nil
}

func (m Mission) checkInTime(now, expires rules.Time) error {
	if now >= m.Deadline {
		return rules.Refuse("past-deadline", "%s passed its deadline at %s, and takes no more work; see: record mission report %[1]s", m.ID, m.Deadline)
	}
	if expires > m.Deadline {
		return rules.Refuse("past-deadline", "a claim in %s must end by its deadline, %s", m.ID, m.Deadline)
	}
	return nil
}

// SettleClaim charges a claim that has ended to its mission, if it has one.
func SettleClaim(c *rules.Context, k work.Claim) {
	if k.Mission != "" {
		update(c, k.Mission, func(m *Mission) { m.settle(k) })
	}
}

// AdmitClaim holds a new claim to the budget and the deadline of its mission.
func AdmitClaim(c *rules.Context, b work.ClaimGranted) error {
	n, _ := work.Needs.Get(c.State, state.ID(b.Need))
	m, in := Of(&c.View, n)
	if !in && b.Reserve != "" {
		return rules.Invalid("%s is in no mission, so there is no budget to reserve", n.ID)
	}
	if !in {
		return nil
	}
	if !b.Reserve.Valid() || !b.Reserve.IsPositive() {
		return rules.Invalid("a claim in %s must reserve a plain decimal above zero", m.ID)
	}
	if err := m.checkInTime(c.Now, b.Expires); err != nil {
		return err
	}
	if result, waits := pending.Get(c.State, pendingKey(n)); waits {
		return rules.Busy(work.Pending, "%s has a result, %s, that awaits the gate of %s", n.ID, result, m.ID)
	}
	k, _ := work.Claims.Get(c.State, state.ID(n.Claim))
	k.Deadline, k.Capped = m.Deadline, c.Format() > 1
	work.Claims.Put(c.State, state.ID(k.ID), k)
	update(c, m.ID, func(m *Mission) { m.Reserved, m.Claims = m.Reserved.Plus(b.Reserve), m.Claims+1 })
	return m.CheckFits(b.Reserve)
}

// Spent draws on a claim's reservation. A hold does not stop it, as the work goes on.
type Spent struct {
	work.Proof
	Amount amount.Amount `json:"amount"`
}

// EventType implements rules.Body.
func (Spent) EventType() string { return "budget.spent" }

// Admit implements rules.Body.
func (b Spent) Admit(c *rules.Context) error {
	if !b.Amount.Valid() || !b.Amount.IsPositive() {
		return rules.Invalid("a spend must be a plain decimal above zero")
	}
	k, err := work.GetClaim(&c.View, b.Claim)
	if err != nil {
		return err
	}
	m, in := Missions.Get(c.State, state.ID(k.Mission))
	if !in {
		return rules.Refuse("no-budget", "%s is in no mission, so %s has no reservation to draw on", k.Need, k.ID)
	}
	if err := m.checkInTime(c.Now, c.Now); err != nil {
		return err
	}
	if k, _, err = work.Holder(c, b.Claim, b.TokenHash); err != nil {
		return err
	}
	if left := k.Reserve.Minus(k.Spent); b.Amount.Above(left) {
		return rules.Refuse("over-budget", "%s cannot spend %s: %s is left of its reservation of %s; submit what you have", k.ID, m.Budget.text(b.Amount), left, k.Reserve)
	}
	k.Spent = k.Spent.Plus(b.Amount)
	work.Claims.Put(c.State, state.ID(k.ID), k)
	update(c, m.ID, func(m *Mission) { m.Drawn = m.Drawn.Plus(b.Amount) })
	return nil
}
