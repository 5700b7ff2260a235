// Package work holds the rules of needs, claims and artifacts.
package work

import (
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
)

// The statuses of a need, besides Pending.
const (
	Open      = "open"
	Claimed   = "claimed"
	Parked    = "parked"
	Fulfilled = "fulfilled"
	Contested = "contested"
	Vetoed    = "vetoed" // it has results, and a veto stands against each
	Stopped   = "stopped"
)

// A Need is something that is missing.
type Need struct {
	NeedPosted
	ID     string
	Actor  string
	Posted rules.Time
	Status string

	Topic [16]byte // stands for its subject in the keys of the tables for readers; see [SubjectKey]

	Depth   int // how many needs stand above it
	Related int // how many other unfinished needs share its subject, up to relatedCap
	Waits   int // how many of After have no result to build on

	Tried     int        // attempts that failed or lapsed
	Lapses    int        // those of them that lapsed
	ParkAt    int        // the value of Tried that parks it
	NotBefore rules.Time // the end of its back-off

	Claim     string // the live claim. A contest is one too, and leaves Status as it is.
	Expires   rules.Time
	LastClaim string // the newest claim, from which Claim.Prev leads to the others

	Result     string // the first file of its first standing result; see Results
	Rivals     int    // how many more results stand
	Replicated bool   // see Replications
	DoneAt     uint64 // the seq at which it was first fulfilled
	AllVetoed  bool   // see Vetoed, which a stop hides

	Hold Hold
}

// A Hold pauses the writes of everyone but its holder.
type Hold struct {
	By     string
	Reason string
	Until  rules.Time
}

// Needs holds every need by id. Change one only through SaveNeed.
var Needs = state.NewList[Need]("n")

// Done reports whether the need has a result, so that those waiting for it can go on.
func (n Need) Done() bool { return n.Status == Fulfilled || n.Status == Contested }

// Answered reports whether the need has a result, perhaps a vetoed one, and takes others only by contest.
func (n Need) Answered() bool { return n.Done() || n.Status == Vetoed }

// Serves reports whether the needs that wait for n have a result to build on. A stop takes none back.
func (n Need) Serves() bool { return n.DoneAt != 0 && !n.AllVetoed }

// ByResults returns a need that has results with the status that they give it.
func (n Need) ByResults() Need {
	switch {
	case n.Status == Stopped:
	case n.AllVetoed:
		n.Status = Vetoed
	case n.Rivals > 0:
		n.Status = Contested
	default:
		n.Status = Fulfilled
	}
	return n
}

func (n *Need) unfinished() bool { return n.Status != "" && !n.Done() && n.Status != Stopped }

// HasKind reports whether the need is of a kind, in any letter case.
func (n Need) HasKind(kind string) bool { return Fold(n.Kind) == Fold(kind) }

// HeldAgainst reports whether a hold keeps actor from writing. n must be up to date: see At.
func (n Need) HeldAgainst(actor string) bool { return n.Hold.By != "" && n.Hold.By != actor }

// At returns the need as it stands at a time, when its lease or hold may have run out.
func (n Need) At(now rules.Time) Need {
	if n.Claim != "" && now >= n.Expires {
		tried := n.Tried
		n = n.AfterFailure(n.Expires)
		n.Lapses += n.Tried - tried
	}
	if now >= n.Hold.Until {
		n.Hold = Hold{}
	}
	return n
}

// GetNeed returns a need as it stands now.
func GetNeed(v *rules.View, id string) (Need, error) {
	n, ok := Needs.Get(v.State, state.ID(id))
	if !ok {
		return Need{}, rules.NotFound("need", id)
	}
	return n.At(v.Now), nil
}

// Touch is GetNeed for a rule that goes on to change the need or relies on its claim. A lapse that
// the rule sees is made final, so that a clock that steps back cannot revive the lease or hold.
func Touch(c *rules.Context, id string) (Need, error) {
	stored, ok := Needs.Peek(c.State, state.ID(id))
	if !ok {
		return Need{}, rules.NotFound("need", id)
	}
	if (stored.Claim == "" || c.Now < stored.Expires) && stored.Hold == (Hold{}) {
		return *stored, nil
	}
	n := *stored
	now := n.At(c.Now)
	if now.Claim != n.Claim {
		claim, _ := Claims.Get(c.State, state.ID(n.Claim))
		closeClaim(c, claim.At(c.Now))
	}
	if now.Claim != n.Claim || now.Hold != n.Hold {
		SaveNeed(c, now)
	}
	return now, nil
}

// CheckWritable refuses a write to a need that is stopped, or held by someone else.
func CheckWritable(c *rules.Context, n Need) error {
	if n.Status == Stopped {
		return rules.Refuse("stopped", "%s is stopped and takes no more work; see why with: record show %[1]s", n.ID)
	}
	if n.HeldAgainst(c.Actor) {
		return rules.Refuse("held", "%s is on hold by %s until %s: %.200q", n.ID, n.Hold.By, n.Hold.Until, n.Hold.Reason)
	}
	return nil
}
