package ledger

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
)

// A Claim is one attempt at a need.
type Claim struct {
	ID string `json:"id"`
	// Status is live, or how it ended: fulfilled, failed, lapsed, released, revoked, handed-off or
	// stopped. In a mission it is pending until the gate makes it fulfilled or rejected.
	Status    string            `json:"status"`
	Need      string            `json:"need"`
	Actor     string            `json:"actor"`
	Granted   time.Time         `json:"granted"`
	Renewed   time.Time         `json:"renewed,omitzero"` // when Expires last moved
	Expires   time.Time         `json:"expires"`
	Ended     time.Time         `json:"ended,omitzero"`
	Reason    string            `json:"reason,omitzero"`
	Contest   bool              `json:"contest,omitzero"`
	Artifacts []string          `json:"artifacts,omitempty"` // all that was submitted under it
	Attrs     map[string]string `json:"attrs,omitempty"`
	Account
}

// claimView takes a claim that is up to date, as work.GetClaim returns it.
func claimView(v *rules.View, k work.Claim) Claim {
	view := Claim{
		ID: k.ID, Status: k.Status, Need: k.Need, Actor: k.Actor, Granted: k.Granted.Std(), Expires: k.Expires.Std(),
		Renewed: k.Renewed.Std(), Ended: k.Ended.Std(), Reason: k.Reason, Contest: k.Contest, Attrs: maps.Clone(k.Attrs), Account: accountView(k),
	}
	for _, a := range work.ArtifactsOf(v, k) {
		view.Artifacts = append(view.Artifacts, a.ID)
	}
	return view
}

func claimByID(v *rules.View, id string) (Claim, error) {
	k, err := work.GetClaim(v, cleanID(id))
	if err != nil {
		return Claim{}, err
	}
	return claimView(v, k), nil
}

var getClaim = declare(operation[idRequest, Claim]{
	name: "claim.get", summary: "Show one claim.", access: ReadAccess,
	read: func(r reading, ref idRequest) (Claim, error) { return claimByID(r.View, ref.ID) },
})

// GetClaim returns a claim.
func (l *Ledger) GetClaim(ctx context.Context, id string) (Claim, error) {
	return getClaim.call(ctx, l, idRequest{id})
}

// ListAttemptsRequest chooses among the claims on a need.
type ListAttemptsRequest struct {
	Need  string `json:"need"`
	Limit int    `json:"limit,omitzero"` // keeps the latest; zero means all
}

var listAttempts = declare(operation[ListAttemptsRequest, List[Claim]]{
	name: "need.attempts", summary: "List the claims on a need, and how each ended.", access: ReadAccess,
	read: func(r reading, req ListAttemptsRequest) (List[Claim], error) {
		if err := checkLimit(req.Limit); err != nil {
			return List[Claim]{}, err
		}
		n, err := work.GetNeed(r.View, cleanID(req.Need))
		claims := collect(work.ClaimsFrom(r.View, n.LastClaim), req.Limit, func(k work.Claim) Claim { return claimView(r.View, k) })
		slices.Reverse(claims.Items)
		return claims, err
	},
})

// ListAttempts lists the claims on a need, oldest first.
func (l *Ledger) ListAttempts(ctx context.Context, req ListAttemptsRequest) (List[Claim], error) {
	return listAttempts.call(ctx, l, req)
}
