package work

import (
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/text/amount"
)

// ClaimGranted gives a need to whoever holds a token, until a time.
type ClaimGranted struct {
	Need      string          `json:"need"`
	TokenHash artifact.Digest `json:"token_hash"`
	Expires   rules.Time      `json:"expires"`
	Contest   bool            `json:"contest,omitzero"` // the need has a result, and this seeks another
	Reserve   amount.Amount   `json:"reserve,omitzero"` // of a mission's budget
	Provenance
}

// EventType implements rules.Body.
func (ClaimGranted) EventType() string { return "claim.granted" }

// Admit implements rules.Body.
func (b ClaimGranted) Admit(c *rules.Context) error {
	n, err := Touch(c, b.Need)
	if err != nil {
		return err
	}
	if err := checkLease(c, b.Expires); err != nil {
		return err
	}
	if err := CheckWritable(c, n); err != nil {
		return err
	}
	if err := b.checkClaimable(c, n); err != nil {
		return err
	}
	k := Claim{ClaimGranted: b, ID: c.NewID('c'), Author: c.Author, Granted: c.Now, Lease: int64(b.Expires - c.Now), Status: Live, Prev: n.LastClaim, Mission: n.Mission}
	if err := IssueToken(c, b.TokenHash, k.ID); err != nil {
		return err
	}
	Claims.Put(c.State, state.ID(k.ID), k)
	n.Claim, n.LastClaim, n.Expires = k.ID, k.ID, b.Expires
	if !b.Contest {
		n.Status = Claimed
	}
	SaveNeed(c, n)
	return b.note(c, k.ID)
}

// IssueToken binds a new token to a claim.
func IssueToken(c *rules.Context, hash artifact.Digest, claim string) error {
	if hash == (artifact.Digest{}) {
		return rules.Invalid("a claim must have a token")
	}
	if earlier, used := tokens.Get(c.State, state.Hash(hash)); used {
		return rules.Refuse("token-reused", "that token was issued before, for %s; each claim needs a fresh one", earlier)
	}
	tokens.Put(c.State, state.Hash(hash), claim)
	return nil
}

func checkLease(c *rules.Context, expires rules.Time) error {
	if expires <= c.Now || expires > c.Now.Add(MaxLease) {
		return rules.Invalid("a lease must last from 1 ms to 366 days")
	}
	return nil
}

func (b ClaimGranted) checkClaimable(c *rules.Context, n Need) error {
	if n.Claim != "" {
		live, _ := GetClaim(&c.View, n.Claim)
		return rules.Busy("claimed", "%s has a live claim already: %s by %s, until %s", n.ID, live.ID, live.Actor, live.Expires)
	}
	if b.Contest && !n.Answered() {
		return rules.Refuse("not-fulfilled", "%s is %s and has no result to contest", n.ID, n.Status)
	}
	if b.Contest {
		return nil
	}
	if n.Status == Parked {
		return rules.Busy(Parked, "%s is parked after %d failed attempts; to go on: record need reopen %[1]s", n.ID, n.Tried)
	}
	if n.Status == Pending {
		return rules.Busy(Pending, "%s has a result that awaits the gate of %s; see: record mission report %[2]s", n.ID, n.Mission)
	}
	if n.Status == Vetoed {
		return rules.Busy(Vetoed, "the result of %s is vetoed; to offer another: record claim %[1]s --contest", n.ID)
	}
	if n.Status != Open {
		return rules.Busy(n.Status, "%s is %s already; see: record show %[1]s", n.ID, n.Status)
	}
	if n.Waits > 0 {
		return rules.Busy("waiting", "%s waits for %s", n.ID, strings.Join(WaitingOn(&c.View, n), ", "))
	}
	if c.Now < n.Start {
		return rules.Busy(Delayed, "%s may not start before %s; to wait for that: record claim %[1]s --wait TIME", n.ID, n.Start)
	}
	if n.Owner != "" && n.Owner != c.Actor {
		return rules.Busy("reserved", "%s is reserved for %s", n.ID, n.Owner)
	}
	return nil
}

// WaitingOn lists the needs that n waits for and that have no result to build on.
func WaitingOn(v *rules.View, n Need) (ids []string) {
	for _, id := range n.After {
		if len(ids) == n.Waits {
			break
		}
		if earlier, _ := GetNeed(v, id); !earlier.Serves() {
			ids = append(ids, id)
		}
	}
	return ids
}
