// Package claims has the operations that take, keep and give back a claim.
package claims

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/record/record/internal/ops/due"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/mission"
	"github.com/record/record/internal/rules/work"
)

// Every claim looks through the overdue leases. Past a few it records their lapses, some at a time.
const (
	overdueTolerated = 64
	overdueSwept     = 1024
)

// ClaimRequest asks for one need, or for the best one that fits.
type ClaimRequest struct {
	Need    string         `json:"need,omitzero"`
	Skills  []string       `json:"skills,omitempty"` // the kinds that fit; none means any
	Except  []string       `json:"except,omitempty"` // needs to pass over
	Lease   time.Duration  `json:"lease,omitzero"`   // the default is [DefaultLease]
	Contest bool           `json:"contest,omitzero"` // Need has a result, and this is to give another
	Token   string         `json:"token,omitzero"`   // a fresh random one is made unless the caller brings its own
	Mission string         `json:"mission,omitzero"` // take only this mission's needs; its id or name
	Reserve records.Amount `json:"reserve,omitzero"` // of the budget, if the need is a mission's; the default is the mission's
}

var Claim = op.Def[ClaimRequest, Grant]{
	Name: "claim", Summary: "Take a need under a lease, and get the token that proves it.", Access: op.WriteAccess, ForWorkers: true,
	Prepare: func(ctx context.Context, l *op.Handle, req *ClaimRequest) error {
		return l.EnsureToken(ctx, &req.Token)
	},
	Plan: func(w op.Writing, req ClaimRequest) error {
		if err := due.SettleAgreements(w); err != nil {
			return err
		}
		key, _ := w.Key()
		req, err := req.within(&w.View, key)
		if err != nil {
			return err
		}
		wish, err := req.wish(&w.View)
		if err != nil {
			return err
		}
		n, err := chooseNeed(w, req, wish)
		if err != nil {
			return err
		}
		granted := work.ClaimGranted{
			Need: n.ID, TokenHash: op.HashToken(req.Token), Expires: w.Now.Add(cmp.Or(req.Lease, op.DefaultLease)), Contest: req.Contest,
		}
		if m, in := mission.Of(&w.View, n); in {
			// Past the deadline the lease is left as it is, for the rules to say why they refuse.
			if granted.Reserve = wish.reserveIn(m); w.Now < m.Deadline {
				granted.Expires = min(granted.Expires, m.Deadline)
			}
		}
		return w.Emit(granted)
	},
	Reply: func(v *rules.View, req ClaimRequest, events []rules.Event) (Grant, error) {
		return grantView(v, req.Token, events)
	},
}

func chooseNeed(w op.Writing, req ClaimRequest, wish missionWish) (work.Need, error) {
	if req.Lease < 0 || req.Lease > work.MaxLease {
		return work.Need{}, rules.Invalid("a lease must last from 1 ms to 366 days, not %s", req.Lease)
	}
	for _, skill := range req.Skills {
		if err := rules.CheckName("skill", strings.TrimSpace(skill)); err != nil {
			return work.Need{}, err
		}
	}
	if req.Need != "" {
		return namedNeed(w, req, wish)
	}
	if req.Contest {
		return work.Need{}, rules.Invalid("name the need whose result you contest")
	}
	if err := sweepOverdue(w); err != nil {
		return work.Need{}, err
	}
	pools, short := wish.pools(&w.View, w.Actor)
	key, _ := w.Key()
	top, passedOver, _ := req.best(&w.View, pools, w.Actor, key)
	if len(top) == 0 {
		return work.Need{}, cmp.Or(wish.overBudget(&w.View, short, req.Skills), nothingToClaim(w, req, passedOver))
	}
	return top[0], nil
}

// best returns the need that a claim would get, if any. If there is none, passedOver is the one that
// will be free first, and free is when.
func (req ClaimRequest) best(v *rules.View, pools []work.Pool, actor string, key op.Key) (top []work.Need, passedOver work.Need, free rules.Time) {
	except := slices.Sorted(slices.Values(records.CleanIDs(req.Except)))
	top = work.Top(v, work.Search{
		Pools: pools, Kinds: req.Skills, Limit: 1, Due: true,
		Accept: func(n work.Need) bool {
			if !key.MayWorkOn(v, n) {
				return false
			}
			until := n.RestsUntil(v.Now)
			if n.HeldAgainst(actor) {
				until = max(until, n.Hold.Until)
			}
			if until != 0 && (free == 0 || until < free) {
				passedOver, free = n, until
			}
			_, unwanted := slices.BinarySearch(except, n.ID)
			return until == 0 && !unwanted
		},
	})
	return top, passedOver, free
}

func namedNeed(w op.Writing, req ClaimRequest, wish missionWish) (work.Need, error) {
	n, err := work.GetNeed(&w.View, records.CleanID(req.Need))
	if err == nil && wish.only != "" && wish.only != n.Mission {
		err = rules.Invalid("%s is no need of the mission %.200s", n.ID, req.Mission)
	}
	if err == nil && n.RunsElsewhere() && !req.Contest {
		err = rules.Busy("nothing-to-claim", "%s is an imported job, which runs in another system", n.ID)
	}
	if err == nil && n.Mission != "" {
		err = sweepOverdue(w)
	}
	if err != nil || len(req.Skills) == 0 {
		return n, err
	}
	for _, skill := range req.Skills {
		if n.HasKind(skill) {
			return n, nil
		}
	}
	return n, rules.Busy("nothing-to-claim", "%s is of the kind %s, which is not among your skills", n.ID, n.Kind)
}

func nothingToClaim(w op.Writing, req ClaimRequest, passedOver work.Need) error {
	what := "no need is ready to claim"
	if len(req.Skills) > 0 {
		what = fmt.Sprintf("no need of the kind %s is ready to claim", strings.Join(req.Skills, " or "))
	}
	next := "see: record need list"
	switch {
	case passedOver.HeldAgainst(w.Actor):
		next = fmt.Sprintf("%s is on hold until %s", passedOver.ID, passedOver.Hold.Until)
	case w.Now < passedOver.Start:
		next = fmt.Sprintf("%s starts at %s, and record claim --wait TIME waits for it", passedOver.ID, passedOver.Start)
	case passedOver.ID != "":
		next = fmt.Sprintf("%s rests until %s after a failed attempt, unless you name it: record claim %[1]s", passedOver.ID, passedOver.NotBefore)
	}
	return rules.Busy("nothing-to-claim", "%s; %s", what, next)
}

// sweepOverdue records the lapses of missions' claims however few they are, since what is left of a
// reservation returns only then.
func sweepOverdue(w op.Writing) error {
	var reserving, others []string
	for n := range work.Overdue(&w.View) {
		if n.Mission != "" && len(reserving) < overdueSwept {
			reserving = append(reserving, n.Claim)
		} else if n.Mission == "" && len(others) < overdueSwept {
			others = append(others, n.Claim)
		}
	}
	overdue := reserving
	if len(others) > overdueTolerated {
		overdue = append(overdue, others...)
	}
	for _, id := range overdue {
		if err := w.Emit(work.ClaimLapsed{Claim: id}); err != nil {
			return err
		}
	}
	return nil
}
