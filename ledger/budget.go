package ledger

import (
	"context"
	"time"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/mission"
	"github.com/record/record/internal/rules/work"
)

// An Account is a claim's part in a mission's budget. Outside a mission it has at most a cost.
type Account struct {
	Mission  string    `json:"mission,omitzero"`
	Deadline time.Time `json:"deadline,omitzero"` // no lease reaches past it
	Reserve  Amount    `json:"reserve,omitzero"`
	Spent    Amount    `json:"spent,omitzero"`   // drawn on the reservation
	Left     Amount    `json:"left,omitzero"`    // of the reservation, while the claim is live
	Cost     Amount    `json:"cost,omitzero"`    // as reported
	Charged  Amount    `json:"charged,omitzero"` // once the claim has ended
	Overrun  Amount    `json:"overrun,omitzero"` // the part of Cost that is past the reservation
}

func accountView(k work.Claim) Account {
	view := Account{Mission: k.Mission, Reserve: Amount(k.Reserve), Spent: Amount(k.Spent), Cost: Amount(k.Cost)}
	if k.Mission == "" {
		return view
	}
	if view.Deadline = k.Deadline.Std(); k.Status == work.Live {
		view.Left, view.Overrun = Amount(k.Reserve.Minus(k.Spent)), Amount(k.Overrun)
		return view
	}
	charge := mission.Charge(k)
	if view.Charged = Amount(charge); charge.Above(k.Reserve) {
		view.Overrun = Amount(charge.Minus(k.Reserve))
	}
	return view
}

// SpendRequest draws on a claim's reservation.
type SpendRequest struct {
	Token  string `json:"token"`
	Amount Amount `json:"amount"`
}

var spend = declare(operation[SpendRequest, Claim]{
	name: "spend", summary: "Draw on a claim's reservation of a mission's budget, before spending.", access: WriteAccess,
	plan: func(w writing, req SpendRequest) error {
		spent, err := req.Amount.parse("amount")
		if err != nil {
			return err
		}
		k, err := work.ByToken(&w.View, hashToken(req.Token))
		if err != nil {
			return err
		}
		return w.Emit(mission.Spent{Proof: work.Proof{Claim: k.ID, TokenHash: hashToken(req.Token)}, Amount: spent})
	},
	reply: func(v *rules.View, _ SpendRequest, events []rules.Event) (Claim, error) {
		_, spent := last[mission.Spent](events)
		return claimByID(v, spent.Claim)
	},
})

// Spend draws on a claim's reservation. Past the reservation the error's code is "over-budget", and
// past the mission's deadline it is "past-deadline".
func (l *Ledger) Spend(ctx context.Context, req SpendRequest) (Claim, error) {
	return spend.call(ctx, l, req)
}
