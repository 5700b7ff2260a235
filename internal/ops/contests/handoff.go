package contests

import (
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
)

// HandoffRequest gives a need back with a handoff.
type HandoffRequest struct {
	Token string `json:"token"`
	records.Handoff
	Cost records.Amount `json:"cost,omitzero"` // of the work so far; a mission charges a silent claim its whole reservation
}

var HandOff = op.Def[HandoffRequest, records.Claim]{
	Name: "handoff", Summary: "Give a claimed need back, with a briefing for the next claimant.", Access: op.WriteAccess, ForWorkers: true,
	Plan: func(w op.Writing, req HandoffRequest) error {
		k, err := records.ClaimByToken(&w.View, req.Token)
		if err != nil {
			return err
		}
		cost, err := req.Cost.Parse("cost")
		if err != nil {
			return err
		}
		return w.Emit(contest.ClaimHandedOff{Claim: k.ID, TokenHash: op.HashToken(req.Token), Briefing: contest.Briefing(req.Handoff), Cost: cost})
	},
	Reply: func(v *rules.View, _ HandoffRequest, events []rules.Event) (records.Claim, error) {
		_, handed := op.Last[contest.ClaimHandedOff](events)
		return records.ClaimByID(v, handed.Claim)
	},
}
