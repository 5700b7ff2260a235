package claims

import (
	"context"
	"slices"
	"time"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/text/apierr"
)

// AwaitRequest describes a claim, as a [ClaimRequest] does, and how long to wait for its chance.
type AwaitRequest struct {
	Need    string         `json:"need,omitzero"`
	Skills  []string       `json:"skills,omitempty"`
	Except  []string       `json:"except,omitempty"`
	Contest bool           `json:"contest,omitzero"`
	Mission string         `json:"mission,omitzero"`
	Reserve records.Amount `json:"reserve,omitzero"`
	Wait    time.Duration  `json:"wait,omitzero"` // the default, and the most, is 30 seconds
}

// A Chance says whether a claim is worth making. Someone else may still be first.
type Chance struct {
	Ready bool `json:"ready"`
}

// Await only reads, so idle workers neither hold up the writers nor are granted anything after they have gone.
var Await = op.Def[AwaitRequest, Chance]{
	Name: "claim.await", Summary: "Wait up to 30 s until there is something to claim.", Access: op.ReadAccess, ForWorkers: true, Blocks: true,
	Direct: func(ctx context.Context, l *op.Handle, req AwaitRequest) (Chance, error) {
		claim := ClaimRequest{Need: req.Need, Skills: req.Skills, Except: req.Except, Contest: req.Contest, Mission: req.Mission, Reserve: req.Reserve}
		ready, err := l.Until(ctx, req.Wait, func(v *rules.View) (bool, rules.Time, error) { return claim.chance(v, l.Actor(), l.Key()) })
		return Chance{ready}, err
	},
}

// chance reports whether the claim would get an answer other than "not yet". If not, again is when the
// clock alone could change that.
func (req ClaimRequest) chance(v *rules.View, actor string, key op.Key) (ready bool, again rules.Time, err error) {
	if req, err = req.within(v, key); err != nil {
		return false, 0, err
	}
	wish, err := req.wish(v)
	if err != nil {
		return false, 0, err
	}
	pools, short := wish.pools(v, actor)
	if req.Need != "" {
		n, err := work.GetNeed(v, records.CleanID(req.Need))
		if again = n.Expires; n.HeldAgainst(actor) {
			again = max(again, n.Hold.Until)
		}
		if n.Status == work.Open && v.Now < n.Start {
			again = max(again, n.Start)
		}
		unfunded := len(short) > 0 && n.Mission != "" && !slices.Contains(pools, work.OfMission(n.Mission))
		return again == 0 && n.Status != work.Pending && (n.Status != work.Open || n.Waits == 0 && !unfunded), again, err
	}
	top, _, again := req.best(v, pools, actor, key)
	for n := range work.Leased(v) {
		if n.Expires > v.Now {
			if again == 0 || n.Expires < again {
				again = n.Expires
			}
			break
		}
	}
	return len(top) > 0, again, nil
}

// notYet holds the refusals that time or other people's work can end.
var notYet = []string{"nothing-to-claim", "claimed", "waiting", "held", "over-budget", work.Delayed, work.Pending}

// leastAwait keeps a claim that is refused though it looked ready from being made without pause.
const leastAwait = 25 * time.Millisecond

// AwaitChance returns once a claim is worth making, or after a time that is cut to the longest of [Await].
func AwaitChance(ctx context.Context, l *op.Handle, req ClaimRequest, wait time.Duration) error {
	pause := time.After(leastAwait)
	_, err := Await.Call(ctx, l, AwaitRequest{
		Need: req.Need, Skills: req.Skills, Except: req.Except, Contest: req.Contest, Mission: req.Mission, Reserve: req.Reserve, Wait: wait,
	})
	if err == nil {
		<-pause
	}
	return err
}

// ClaimWithin claims as soon as it can. When the time is up, it returns the last refusal.
func ClaimWithin(ctx context.Context, l *op.Handle, req ClaimRequest, wait time.Duration) (Grant, error) {
	for deadline := time.Now().Add(wait); ; {
		grant, err := Claim.Call(ctx, l, req)
		code, left := apierr.Code(err), time.Until(deadline)
		// A need that is named, and is not among the skills, never will be.
		if left <= 0 || !slices.Contains(notYet, code) || req.Need != "" && code == "nothing-to-claim" {
			return grant, err
		}
		if err := AwaitChance(ctx, l, req, left); err != nil {
			return Grant{}, err
		}
	}
}
