package claims

import (
	"slices"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules/work"
)

var GetClaim = op.Def[op.ID, records.Claim]{
	Name: "claim.get", Summary: "Show one claim.", Access: op.ReadAccess,
	Read: func(r op.Reading, ref op.ID) (records.Claim, error) { return records.ClaimByID(r.View, ref.ID) },
}

// ListAttemptsRequest chooses among the claims on a need.
type ListAttemptsRequest struct {
	Need  string `json:"need"`
	Limit int    `json:"limit,omitzero"` // keeps the latest; zero means all
}

var ListAttempts = op.Def[ListAttemptsRequest, op.List[records.Claim]]{
	Name: "need.attempts", Summary: "List the claims on a need, and how each ended.", Access: op.ReadAccess,
	Read: func(r op.Reading, req ListAttemptsRequest) (op.List[records.Claim], error) {
		if err := op.CheckLimit(req.Limit); err != nil {
			return op.List[records.Claim]{}, err
		}
		n, err := work.GetNeed(r.View, records.CleanID(req.Need))
		claims := op.Collect(work.ClaimsFrom(r.View, n.LastClaim), req.Limit, func(k work.Claim) records.Claim { return records.ClaimView(r.View, k) })
		slices.Reverse(claims.Items)
		return claims, err
	},
}
