package claims

import (
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/mission"
	"github.com/record/record/internal/rules/work"
)

// SpendRequest draws on a claim's reservation.
type SpendRequest struct {
	Token  string         `json:"token"`
	Amount records.Amount `json:"amount"`
}

var Spend = op.Def[SpendRequest, records.Claim]{
	Name: "spend", Summary: "Draw on a claim's reservation of a mission's budget, before spending.", Access: op.WriteAccess, ForWorkers: true,
	Plan: func(w op.Writing, req SpendRequest) error {
		spent, err := req.Amount.Parse("amount")
		if err != nil {
			return err
		}
		k, err := records.ClaimByToken(&w.View, req.Token)
		if err != nil {
			return err
		}
		return w.Emit(mission.Spent{Proof: work.Proof{Claim: k.ID, TokenHash: op.HashToken(req.Token)}, Amount: spent})
	},
	Reply: func(v *rules.View, _ SpendRequest, events []rules.Event) (records.Claim, error) {
		_, spent := op.Last[mission.Spent](events)
		return records.ClaimByID(v, spent.Claim)
	},
}
