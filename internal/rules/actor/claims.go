package actor

import (
	"iter"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// KeptFor is how long after its start mere activity can keep a claim or a scope alive.
const KeptFor = 8 * time.Hour

var held = state.NewList[string]("held") // actor, claim

// NoteClaim lists the claim that this event grants under its actor.
func NoteClaim(c *rules.Context) {
	id := c.NewID('c')
	held.Put(c.State, state.Text(c.Actor)+state.ID(id), id)
}

// ForgetClaim takes a claim that has ended off its actor's list.
func ForgetClaim(c *rules.Context, k work.Claim) {
	held.Delete(c.State, state.Text(k.Actor)+state.ID(k.ID))
}

// Claims yields an actor's live claims, oldest first.
func Claims(v *rules.View, name string) iter.Seq[work.Claim] {
	return func(yield func(work.Claim) bool) {
		for id := range held.Under(v.State, state.Text(name)) {
			if k, _ := work.GetClaim(v, id); k.Status == work.Live && !yield(k) {
				return
			}
		}
	}
}

// own returns a live claim of the event's actor, and its need.
func own(c *rules.Context, id string) (work.Claim, work.Need, error) {
	k, err := work.GetClaim(&c.View, id)
	if err != nil {
		return k, work.Need{}, err
	}
	if k.Status != work.Live {
		return k, work.Need{}, rules.Refuse(work.LeaseLost, "%s on %s is no longer live: it is %s; claim the need again", k.ID, k.Need, k.Status)
	}
	if k.Actor != c.Actor {
		return k, work.Need{}, rules.Busy("claimed", "%s on %s is the claim of %s, not of %s", k.ID, k.Need, k.Actor, c.Actor)
	}
	n, err := work.Touch(c, k.Need)
	return k, n, err
}

// CheckKept refuses a new end for a lease that is no later than the old one, or is past the cap.
func CheckKept(id string, start, old, expires rules.Time) error {
	if expires <= old || expires > start.Add(KeptFor) {
		return rules.Refuse("not-kept", "activity can only move the end of %s from %s to a later time, up to %s", id, old, start.Add(KeptFor))
	}
	return nil
}

// ClaimKept extends a claim on its actor's word alone, which is why it has a cap.
type ClaimKept struct {
	Claim   string     `json:"claim"`
	Expires rules.Time `json:"expires"`
}

// EventType implements rules.Body.
func (ClaimKept) EventType() string { return "claim.kept" }

// Admit implements rules.Body.
func (b ClaimKept) Admit(c *rules.Context) error {
	k, n, err := own(c, b.Claim)
	if err != nil {
		return err
	}
	if err := CheckKept(k.ID, k.Granted, k.Expires, b.Expires); err != nil {
		return err
	}
	return work.Extend(c, k, n, b.Expires)
}

// ClaimResumed gives a live claim a new token. Whoever has the old one is fenced out.
type ClaimResumed struct {
	Claim     string          `json:"claim"`
	TokenHash artifact.Digest `json:"token_hash"`
}

// EventType implements rules.Body.
func (ClaimResumed) EventType() string { return "claim.resumed" }

// Admit implements rules.Body.
func (b ClaimResumed) Admit(c *rules.Context) error {
	k, _, err := own(c, b.Claim)
	if err != nil {
		return err
	}
	k.TokenHash = b.TokenHash
	work.Claims.Put(c.State, state.ID(k.ID), k)
	return work.IssueToken(c, b.TokenHash, k.ID)
}
