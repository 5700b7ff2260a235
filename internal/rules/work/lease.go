package work

import (
	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/text/amount"
)

// ClaimRenewed moves the end of a live lease. A hold does not stop it.
type ClaimRenewed struct {
	Claim     string          `json:"claim"`
	TokenHash artifact.Digest `json:"token_hash"`
	Expires   rules.Time      `json:"expires"`
}

// EventType implements rules.Body.
func (ClaimRenewed) EventType() string { return "claim.renewed" }

// Admit implements rules.Body.
func (b ClaimRenewed) Admit(c *rules.Context) error {
	k, n, err := Holder(c, b.Claim, b.TokenHash)
	if err != nil {
		return err
	}
	return Extend(c, k, n, b.Expires)
}

// Extend moves the end of k's lease. k must be n's live claim.
func Extend(c *rules.Context, k Claim, n Need, expires rules.Time) error {
	if k.Deadline != 0 && expires > k.Deadline {
		return rules.Refuse("past-deadline", "a claim in %s must end by its deadline, %s", k.Mission, k.Deadline)
	}
	k.Renewed, k.Expires, n.Expires = c.Now, expires, expires
	Claims.Put(c.State, state.ID(k.ID), k)
	SaveNeed(c, n)
	return checkLease(c, expires)
}

// LeaseEnd returns wanted, or the deadline of n's mission if that is sooner. n must have been claimed.
func LeaseEnd(v *rules.View, n Need, wanted rules.Time) rules.Time {
	if n.Mission == "" {
		return wanted
	}
	k, _ := Claims.Get(v.State, state.ID(n.LastClaim))
	return min(wanted, k.Deadline)
}

// ClaimReleased is a holder giving a need back. It does not count as a failed attempt.
type ClaimReleased struct {
	Claim     string          `json:"claim"`
	TokenHash artifact.Digest `json:"token_hash"`
	Reason    string          `json:"reason,omitzero"`
	Cost      amount.Amount   `json:"cost,omitzero"`
}

// EventType implements rules.Body.
func (ClaimReleased) EventType() string { return "claim.released" }

// Admit implements rules.Body.
func (b ClaimReleased) Admit(c *rules.Context) error {
	k, n, err := Holder(c, b.Claim, b.TokenHash)
	if err != nil {
		return err
	}
	if err := SaveCost(c, k, b.Cost); err != nil {
		return err
	}
	SaveNeed(c, EndClaim(c, n, Released, b.Reason))
	return CheckWritable(c, n)
}

// ClaimRevoked frees a need without its token.
type ClaimRevoked struct {
	Claim  string `json:"claim"`
	Reason string `json:"reason"`
}

// EventType implements rules.Body.
func (ClaimRevoked) EventType() string { return "claim.revoked" }

// Admit implements rules.Body.
func (b ClaimRevoked) Admit(c *rules.Context) error {
	if rules.Blank(b.Reason) {
		return rules.Invalid("freeing a need by force needs a reason")
	}
	k, err := GetClaim(&c.View, b.Claim)
	if err != nil {
		return err
	}
	if k.Status != Live {
		return rules.Refuse("not-claimed", "%s has no live claim: %s is %s", k.Need, k.ID, k.Status)
	}
	n, err := Touch(c, k.Need)
	if err != nil {
		return err
	}
	SaveNeed(c, EndClaim(c, n, Revoked, b.Reason))
	return CheckWritable(c, n)
}

// ClaimLapsed makes a lapse final. No lease needs it to lapse: it only spares later claims from
// looking through many overdue leases.
type ClaimLapsed struct {
	Claim string `json:"claim"`
}

// EventType implements rules.Body.
func (ClaimLapsed) EventType() string { return "claim.lapsed" }

// Admit implements rules.Body.
func (b ClaimLapsed) Admit(c *rules.Context) error {
	k, err := GetClaim(&c.View, b.Claim)
	if err != nil {
		return err
	}
	if k.Status != Lapsed || k.EndedAt != 0 {
		return rules.Refuse("not-overdue", "%s has no lease that is overdue", k.ID)
	}
	_, err = Touch(c, k.Need)
	return err
}
