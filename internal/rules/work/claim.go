package work

import (
	"iter"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/text/amount"
)

// The statuses of a claim, besides Fulfilled, Failed, Stopped, Pending and Rejected.
const (
	Live     = "live"
	Lapsed   = "lapsed"
	Released = "released"
	Revoked  = "revoked"
	Replaced = "replaced" // as seen through a token that a newer one took over from; never stored
)

// MaxLease bounds a lease.
const MaxLease = 366 * 24 * time.Hour

// A Claim is one attempt at a need.
type Claim struct {
	ClaimGranted
	ID string
	rules.Author
	Granted rules.Time
	Renewed rules.Time `json:",omitzero"`
	Lease   int64      // as first granted, in milliseconds
	Status  string
	Reason  string
	Ended   rules.Time
	EndedAt uint64 // the seq of the event that ended it, or that first relied on its lapse

	Prev         string // the claim before it on the same need
	LastArtifact string // its newest artifact, from which Artifact.Prev leads to the others

	Mission  string
	Deadline rules.Time    // the mission's, past which no lease reaches
	Spent    amount.Amount // drawn on the reservation
	Cost     amount.Amount // the most that was reported while it was live
	Overrun  amount.Amount // the part of Cost past the reservation that format 1 charged while it was live
	Capped   bool          // it is charged at most its reservation, as every claim that settles in format 2 is
}

var (
	// Claims holds every claim by id.
	Claims = state.NewTable[Claim]("c")

	tokens = state.NewTable[string]("t")
)

// HashToken returns what the chain stores in a token's place.
func HashToken(token string) artifact.Digest {
	if token == "" {
		return artifact.Digest{}
	}
	return artifact.Digest(chain.Sum([]byte(token)))
}

// At returns the claim as it stands at a time, when its lease may have run out.
func (k Claim) At(now rules.Time) Claim {
	if k.Status == Live && now >= k.Expires {
		k.Status, k.Ended, k.Reason = Lapsed, k.Expires, "the lease ran out"
	}
	return k
}

// GetClaim returns a claim as it stands now.
func GetClaim(v *rules.View, id string) (Claim, error) {
	k, ok := Claims.Get(v.State, state.ID(id))
	if !ok {
		return Claim{}, rules.NotFound("claim", id)
	}
	return k.At(v.Now), nil
}

// ByToken returns the claim that a token was issued for, as it stands now.
func ByToken(v *rules.View, hash artifact.Digest) (Claim, error) {
	if hash == (artifact.Digest{}) {
		return Claim{}, rules.Invalid("the token is missing; record claim gives one")
	}
	id, issued := tokens.Get(v.State, state.Hash(hash))
	if !issued {
		return Claim{}, UnknownToken()
	}
	k, err := GetClaim(v, id)
	if k.Status == Live && k.TokenHash != hash {
		k.Status, k.Reason = Replaced, "the claim was resumed under a newer token"
	}
	return k, err
}

// UnknownToken refuses a token that no claim has.
func UnknownToken() error {
	return rules.Refuse("unknown-token", "this ledger never issued that token; record claim gives one")
}

// Holder returns the live claim that an event proves by its id and token, and that claim's need.
func Holder(c *rules.Context, id string, hash artifact.Digest) (Claim, Need, error) {
	k, err := proven(&c.View, id, hash)
	if err != nil {
		return Claim{}, Need{}, err
	}
	n, err := Touch(c, k.Need)
	if err != nil {
		return Claim{}, Need{}, err
	}
	if k.Status == Stopped {
		return Claim{}, Need{}, CheckWritable(c, n)
	}
	if k.Status != Live {
		return Claim{}, Need{}, rules.Refuse(LeaseLost, "%s on %s is no longer live: it is %s; claim the need again", k.ID, k.Need, k.Status)
	}
	return k, n, nil
}

func proven(v *rules.View, id string, hash artifact.Digest) (Claim, error) {
	k, err := ByToken(v, hash)
	if err != nil {
		return Claim{}, err
	}
	if k.ID != id {
		return Claim{}, rules.Refuse("unknown-token", "the token was issued for %s, not for %.40q", k.ID, id)
	}
	return k, nil
}

// ClaimsFrom yields a claim and those before it on its need, newest first, as they stand now.
func ClaimsFrom(v *rules.View, id string) iter.Seq[Claim] {
	return func(yield func(Claim) bool) {
		for id := id; id != ""; {
			k, ok := Claims.Get(v.State, state.ID(id))
			if !ok || !yield(k.At(v.Now)) {
				return
			}
			id = k.Prev
		}
	}
}

// EndClaim ends n's live claim, and returns n without it for the caller to save. Only Failed
// counts as an attempt.
func EndClaim(c *rules.Context, n Need, status, reason string) Need {
	k, _ := Claims.Get(c.State, state.ID(n.Claim))
	k.Status, k.Reason, k.Ended = status, reason, c.Now
	closeClaim(c, k)
	if status == Failed {
		return n.AfterFailure(c.Now)
	}
	return n.unclaimed()
}

// reportCost notes a cost on a live claim. A later, smaller one takes nothing back.
func reportCost(k Claim, cost amount.Amount) (Claim, error) {
	if !cost.Valid() {
		return k, rules.Invalid("the cost %.40q is no plain decimal of at least zero", string(cost))
	}
	if cost != "" && k.Status == Live {
		k.Cost = amount.Max(k.Cost, cost)
	}
	return k, nil
}

// SaveCost stores the cost that a holder reports as it gives its claim up.
func SaveCost(c *rules.Context, k Claim, cost amount.Amount) error {
	k, err := reportCost(k, cost)
	if err == nil {
		Claims.Put(c.State, state.ID(k.ID), k)
	}
	return err
}

func closeClaim(c *rules.Context, k Claim) {
	k.EndedAt = c.Seq
	Claims.Put(c.State, state.ID(k.ID), k)
	c.Book.ClaimEnded(c, k.ID)
}

func (n Need) unclaimed() Need {
	n.Claim, n.Expires = "", 0
	if n.Status == Claimed {
		n.Status = Open
	}
	return n
}

// AfterFailure counts a failed attempt. A failed contest takes nothing from the result that stands.
func (n Need) AfterFailure(at rules.Time) Need {
	if n = n.unclaimed(); n.Answered() {
		return n
	}
	n.Tried++
	n.Status, n.NotBefore = Open, at+n.backoff().after(n.Tried)
	if n.Tried >= n.ParkAt {
		n.Status = Parked
	}
	return n
}
