package ledger

import (
	"bytes"
	"cmp"
	"context"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/record/record/internal/amount"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/mission"
	"github.com/record/record/internal/rules/work"
)

// An Amount is an exact decimal of at least zero, such as "12.5". The empty Amount is none. JSON
// carries it as a string, which no reader rounds; a request may give a number too.
type Amount string

// UnmarshalJSON takes a string, or the digits of a number as they are written.
func (a *Amount) UnmarshalJSON(data []byte) error {
	if len(data) > 0 && bytes.ContainsAny(data[:1], "-0123456789") {
		*a = Amount(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(a))
}

func (a Amount) parse(what string) (amount.Amount, error) {
	if a == "" {
		return "", nil
	}
	parsed, err := amount.Parse(string(a))
	if err != nil {
		return "", rules.Invalid("the %s %v", what, err)
	}
	return parsed, nil
}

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
		view.Left, view.Overrun = Amount(k.Reserve.Less(k.Spent)), Amount(k.Overrun)
		return view
	}
	charge := mission.Charge(k)
	if view.Charged = Amount(charge); charge.Above(k.Reserve) {
		view.Overrun = Amount(charge.Less(k.Reserve))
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

// A missionWish is what a claim asks of missions.
type missionWish struct {
	only    string
	reserve amount.Amount
}

func (req ClaimRequest) wish(v *rules.View) (wish missionWish, err error) {
	if wish.reserve, err = req.Reserve.parse("reservation"); err != nil {
		return wish, err
	}
	if wish.reserve == amount.Zero {
		return wish, rules.Invalid("a reservation must be above zero")
	}
	if req.Mission != "" {
		m, err := findMission(v, req.Mission)
		wish.only = m.ID
		return wish, err
	}
	return wish, nil
}

func (wish missionWish) reserveIn(m mission.Mission) amount.Amount {
	return cmp.Or(wish.reserve, m.Budget.Reserve)
}

// pools returns the pools to claim from, and the missions that were left out for their budget.
func (wish missionWish) pools(v *rules.View, actor string) (pools []work.Pool, short []mission.Mission) {
	if wish.only == "" {
		pools = []work.Pool{work.Anyone, work.OwnedBy(actor)}
	}
	for m := range mission.Unfinished(v) {
		switch {
		case wish.only != "" && wish.only != m.ID:
		case wish.reserveIn(m).Above(m.Available()):
			short = append(short, m)
		default:
			pools = append(pools, work.OfMission(m.ID))
		}
	}
	return pools, short
}

// overBudget gives the refusal of the first of some missions that has a need of the kinds.
func (wish missionWish) overBudget(v *rules.View, short []mission.Mission, kinds []string) error {
	for _, m := range short {
		if hasReadyNeed(v, m, kinds) {
			return m.CheckFits(wish.reserveIn(m))
		}
	}
	return nil
}

func hasReadyNeed(v *rules.View, m mission.Mission, kinds []string) bool {
	return len(work.Top(v, work.Search{Pools: []work.Pool{work.OfMission(m.ID)}, Kinds: kinds, Limit: 1})) > 0
}
