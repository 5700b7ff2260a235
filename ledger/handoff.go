package ledger

import (
	"context"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/work"
)

// A Handoff is what one claimant tells the next. It needs all four parts.
type Handoff struct {
	Objective  string `json:"objective"`  // what the work is to achieve
	Verified   string `json:"verified"`   // what is known so far
	Unresolved string `json:"unresolved"` // what is not
	Next       string `json:"next"`       // the step to take
}

// HandoffRequest gives a need back with a handoff.
type HandoffRequest struct {
	Token string `json:"token"`
	Handoff
	Cost Amount `json:"cost,omitzero"` // of the work so far; a mission charges a silent claim its whole reservation
}

var handOff = declare(operation[HandoffRequest, Claim]{
	name: "handoff", summary: "Give a claimed need back, with a briefing for the next claimant.", access: WriteAccess,
	plan: func(w writing, req HandoffRequest) error {
		k, err := work.ByToken(&w.View, hashToken(req.Token))
		if err != nil {
			return err
		}
		cost, err := req.Cost.parse("cost")
		if err != nil {
			return err
		}
		return w.Emit(contest.ClaimHandedOff{Claim: k.ID, TokenHash: hashToken(req.Token), Briefing: contest.Briefing(req.Handoff), Cost: cost})
	},
	reply: func(v *rules.View, _ HandoffRequest, events []rules.Event) (Claim, error) {
		_, handed := last[contest.ClaimHandedOff](events)
		return claimByID(v, handed.Claim)
	},
})

// Handoff ends a claim and reopens its need. The next claimant's [Grant] carries the handoff. That
// does not count as a failed attempt.
func (l *Ledger) Handoff(ctx context.Context, req HandoffRequest) (Claim, error) {
	return handOff.call(ctx, l, req)
}

func handoffTo(v *rules.View, k work.Claim) *Handoff {
	if r, ok := contest.HandoffTo(v, k); ok {
		return remarkView(r).Handoff
	}
	return nil
}
