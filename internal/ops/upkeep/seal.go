package upkeep

import (
	"github.com/record/record/chain"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
)

type SealRequest struct {
	To string `json:"to"`
}

var Seal = op.Def[SealRequest, chain.Head]{
	Name: "ledger.seal", Summary: "End all writing here, as one step of record copy --move.", Access: op.AdminAccess, KeepsFormat: true,
	Plan: func(w op.Writing, req SealRequest) error {
		if earlier, sealed := custody.SealOf(&w.View); sealed && earlier.To == req.To {
			w.Repeat(earlier.Seq)
			return nil
		}
		return w.Emit(custody.LedgerSealed(req))
	},
	Reply: func(_ *rules.View, _ SealRequest, events []rules.Event) (chain.Head, error) {
		e, _ := op.Last[custody.LedgerSealed](events)
		return e.Head, nil
	},
}
