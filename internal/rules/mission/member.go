package mission

import (
	"iter"
	"slices"
	"strings"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

var (
	members   = state.NewList[string]("mneed")    // mission, need
	followUps = state.NewTable[string]("mfollow") // the claim's need, kind and subject
	listings  = state.NewTable[listing]("mlisting")
)

// A listing is the needs that must still follow a mission's start or amendment. It never outlives the change.
type listing struct {
	Mission string
	Left    int
}

func expectNeeds(c *rules.Context, mission string, count int) {
	if count > 0 {
		listings.Put(c.State, "", listing{mission, count})
		c.Expect(work.NeedPosted{})
	}
}

// Members yields the ids of a mission's needs, oldest first.
func Members(v *rules.View, id string) iter.Seq[string] { return members.Under(v.State, state.ID(id)) }

// PostedBefore finds the same need as posted under an earlier attempt at the same work, so that a
// second attempt does not double the work.
func PostedBefore(v *rules.View, b work.NeedPosted) (string, bool) {
	if b.Under == nil {
		return "", false
	}
	k, _ := work.ByToken(v, b.Under.TokenHash)
	id, _ := followUps.Get(v.State, followUpKey(k, b))
	n, err := work.GetNeed(v, id)
	return id, err == nil && k.Status == work.Live && n.Under.Claim != k.ID && isMember(v, n)
}

func followUpKey(k work.Claim, b work.NeedPosted) state.Key {
	return state.ID(k.Need) + state.Long(strings.ToLower(b.Kind)+"\x00"+b.Subject)
}

// AdmitNeed judges a need that joins a mission, or that would take a mission's work out of it.
func AdmitNeed(c *rules.Context, b work.NeedPosted) error {
	list, listed := listings.Get(c.State, "")
	if listed && (b.Mission != list.Mission || b.Under != nil) {
		return rules.Invalid("the needs that %s starts with must follow it, and name it", list.Mission)
	}
	if err := checkNoWayOut(c, b); err != nil {
		return err
	}
	if b.Mission == "" && b.Under == nil {
		return nil
	}
	m, ok := Missions.Get(c.State, state.ID(b.Mission))
	if !ok {
		return rules.NotFound("mission", b.Mission)
	}
	if b.Owner != "" {
		return rules.Invalid("a mission's need cannot be reserved for one actor")
	}
	members.Put(c.State, state.ID(m.ID)+state.ID(c.NewID('n')), c.NewID('n'))
	if !listed {
		return admitFollowUp(c, m, b)
	}
	listings.Delete(c.State, "")
	expectNeeds(c, m.ID, list.Left-1)
	return nil
}

func admitFollowUp(c *rules.Context, m Mission, b work.NeedPosted) error {
	if b.Under == nil {
		return rules.Refuse("not-claimed", "a need can join %s only under a live claim on one of its needs", m.ID)
	}
	k, _, err := work.Holder(c, b.Under.Claim, b.Under.TokenHash)
	if err != nil {
		return err
	}
	if k.Mission != m.ID {
		return rules.Refuse("not-claimed", "%s is no claim in %s, so no need can join under it", k.ID, m.ID)
	}
	if b.Attempts > m.Attempts {
		return rules.Invalid("a need that joins %s may have at most %d attempts", m.ID, m.Attempts)
	}
	followUps.Put(c.State, followUpKey(k, b), c.NewID('n'))
	return nil
}

func isMember(v *rules.View, n work.Need) bool {
	_, is := members.Get(v.State, state.ID(n.Mission)+state.ID(n.ID))
	return is
}

// withdrawFollowUps takes out of the mission the needs that attempts at n posted to wait for it. They
// came of work that the gate rejected, and would otherwise start as soon as another attempt passed.
func withdrawFollowUps(c *rules.Context, n work.Need, rejected string) {
	for awaited := []string{n.ID}; len(awaited) > 0; awaited = awaited[1:] {
		for _, id := range slices.Collect(work.Linked(&c.View, awaited[0], work.Precedes)) {
			next, _ := work.GetNeed(&c.View, id)
			if next.Under == nil || !isMember(&c.View, next) {
				continue
			}
			if k, _ := work.GetClaim(&c.View, next.Under.Claim); k.Need != n.ID {
				continue
			}
			if next.Status != work.Stopped {
				contest.Retire(c, next, "it was posted with "+rejected+", which the gate rejected")
			}
			members.Delete(c.State, state.ID(n.Mission)+state.ID(id))
			update(c, n.Mission, func(m *Mission) { m.Members-- })
			awaited = append(awaited, id)
		}
	}
}

// Recount follows a change in the status of a mission's need.
func Recount(c *rules.Context, need, oldStatus string) {
	n, _ := work.Needs.Get(c.State, state.ID(need))
	update(c, n.Mission, func(m *Mission) {
		m.count(oldStatus, -1)
		m.count(n.Status, 1)
	})
	if n.Status == work.Stopped {
		dropPending(c, n)
	}
}

func (m *Mission) count(status string, by int) {
	switch status {
	case "":
		m.Members -= by
	case work.Open, work.Claimed, work.Pending:
		m.Active += by
	case work.Fulfilled:
		m.Fulfilled += by
	}
}
