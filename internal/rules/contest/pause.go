package contest

import (
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// NeedHeld pauses everyone else's writes to a need, but for vetoes and disputes. Its holder may hold again, to move the end.
type NeedHeld struct {
	Need   string     `json:"need"`
	Reason string     `json:"reason"`
	Until  rules.Time `json:"until"`
}

// EventType implements rules.Body.
func (NeedHeld) EventType() string { return "need.held" }

// Admit implements rules.Body.
func (b NeedHeld) Admit(c *rules.Context) error {
	if rules.Blank(b.Reason) {
		return rules.Invalid("a hold needs a reason")
	}
	if b.Until <= c.Now || b.Until > c.Now.Add(work.MaxLease) {
		return rules.Invalid("a hold must last from 1 ms to 366 days")
	}
	n, err := writable(c, b.Need)
	if err != nil {
		return err
	}
	n.Hold = work.Hold{By: c.Actor, Reason: b.Reason, Until: b.Until}
	work.SaveNeed(c, n)
	say(c, n.ID, Remark{Word: Hold, Need: n.ID, Text: b.Reason})
	return nil
}

// NeedUnheld ends a hold early.
type NeedUnheld struct {
	Need   string `json:"need"`
	Force  bool   `json:"force,omitzero"` // the hold may be another actor's
	Reason string `json:"reason,omitzero"`
}

// EventType implements rules.Body.
func (NeedUnheld) EventType() string { return "need.unheld" }

// Admit implements rules.Body.
func (b NeedUnheld) Admit(c *rules.Context) error {
	if b.Force && rules.Blank(b.Reason) {
		return rules.Invalid("ending a hold by force needs a reason")
	}
	n, err := work.Touch(c, b.Need)
	if err != nil {
		return err
	}
	if n.Hold.By == "" {
		return rules.Refuse("not-held", "%s is not on hold", n.ID)
	}
	if n.HeldAgainst(c.Actor) && !b.Force {
		return rules.Refuse("held", "%s is on hold by %s until %s; wait, or end the hold on the record: record unhold %[1]s --force --reason R", n.ID, n.Hold.By, n.Hold.Until)
	}
	n.Hold = work.Hold{}
	work.SaveNeed(c, n)
	say(c, n.ID, Remark{Word: Unhold, Need: n.ID, Text: b.Reason})
	return nil
}

// NeedStopped retires a need for good. Results that it has stay, and can still be judged.
type NeedStopped struct {
	Need   string `json:"need"`
	Reason string `json:"reason"`
}

// EventType implements rules.Body.
func (NeedStopped) EventType() string { return "need.stopped" }

// Admit implements rules.Body.
func (b NeedStopped) Admit(c *rules.Context) error {
	if rules.Blank(b.Reason) {
		return rules.Invalid("stopping a need takes a reason")
	}
	n, err := writable(c, b.Need)
	if err != nil {
		return err
	}
	Retire(c, n, b.Reason)
	return nil
}

// Retire stops a need that is up to date, whoever holds it. The needs that one event retires share
// one remark, with the first one's reason.
func Retire(c *rules.Context, n work.Need, reason string) {
	if n.Claim != "" {
		n = work.EndClaim(c, n, work.Stopped, reason)
	}
	n.Status, n.Hold = work.Stopped, work.Hold{}
	work.SaveNeed(c, n)
	if _, said := remarks.Get(c.State, state.ID(RemarkAt(c.Seq))); said {
		listUnder(c, n.ID)
		return
	}
	say(c, n.ID, Remark{Word: Stop, Need: n.ID, Text: reason})
}

// Stranded lists the needs that can never become ready, since they wait for a stopped need with no
// result to build on, or for another of these. Each comes after one that it waits for.
func Stranded(v *rules.View, stopped work.Need) (ids []string) {
	seen := map[string]bool{}
	for todo := []work.Need{stopped}; len(todo) > 0; todo = todo[1:] {
		if todo[0].Serves() {
			continue
		}
		for id := range work.Linked(v, todo[0].ID, work.Precedes) {
			if seen[id] {
				continue
			}
			n, _ := work.GetNeed(v, id)
			if seen[id], todo = true, append(todo, n); n.Status != work.Stopped && !n.Answered() {
				ids = append(ids, id)
			}
		}
	}
	return ids
}
