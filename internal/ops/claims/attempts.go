package claims

import (
	"iter"
	"slices"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

var GetClaim = op.Def[op.ID, records.Claim]{
	Name: "claim.get", Summary: "Show one claim.", Access: op.ReadAccess, ForWorkers: true,
	Read: func(r op.Reading, ref op.ID) (records.Claim, error) { return records.ClaimByID(r.View, ref.ID) },
}

// ListAttemptsRequest chooses among the claims on a need.
type ListAttemptsRequest struct {
	Need   string `json:"need"`
	Limit  int    `json:"limit,omitzero"`  // keeps the latest; zero means all
	Cursor string `json:"cursor,omitzero"` // a page's Next, which leads to earlier claims
}

var ListAttempts = op.Def[ListAttemptsRequest, op.List[records.Claim]]{
	Name: "need.attempts", Summary: "List the claims on a need, and how each ended.", Access: op.ReadAccess, ForWorkers: true,
	Read: func(r op.Reading, req ListAttemptsRequest) (op.List[records.Claim], error) {
		n, err := records.FindNeed(r.View, req.Need)
		if err != nil {
			return op.List[records.Claim]{}, err
		}
		from := n.LastClaim
		if k, _ := work.Claims.Get(r.State, state.IDAt('c', ^r.Window.After.Num(0))); k.Need == n.ID {
			from = k.ID
		}
		place := func(k work.Claim) state.Key { return op.NewestFirst(k.ID) }
		claims, err := op.Page(r.Window.Whole(), claimsInSight(r.View, from), place, func(k work.Claim) records.Claim { return records.ClaimView(r.View, k) })
		slices.Reverse(claims.Items)
		return claims, err
	},
}

// claimsInSight is work.ClaimsFrom without those that v hides.
func claimsInSight(v *rules.View, id string) iter.Seq[work.Claim] {
	return func(yield func(work.Claim) bool) {
		for k := range work.ClaimsFrom(v, id) {
			if !v.Hides(k.ID) && !yield(k) {
				return
			}
		}
	}
}
