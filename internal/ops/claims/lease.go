package claims

import (
	"cmp"
	"time"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
)

// RenewRequest asks for more time.
type RenewRequest struct {
	Token string        `json:"token"`
	Lease time.Duration `json:"lease,omitzero"` // from now; the default is the claim's first lease
}

var Renew = op.Def[RenewRequest, records.Claim]{
	Name: "renew", Summary: "Extend a live claim's lease.", Access: op.WriteAccess, ForWorkers: true,
	Plan: func(w op.Writing, req RenewRequest) error {
		k, err := records.ClaimByToken(&w.View, req.Token)
		if err != nil {
			return err
		}
		lease := cmp.Or(req.Lease, time.Duration(k.Lease)*time.Millisecond)
		n, _ := work.GetNeed(&w.View, k.Need)
		return w.Emit(work.ClaimRenewed{Claim: k.ID, TokenHash: op.HashToken(req.Token), Expires: work.LeaseEnd(&w.View, n, w.Now.Add(lease))})
	},
	Reply: func(v *rules.View, _ RenewRequest, events []rules.Event) (records.Claim, error) {
		_, renewed := op.Last[work.ClaimRenewed](events)
		k, err := work.GetClaim(v, renewed.Claim)
		k.Expires, k.Status, k.Reason, k.Ended = renewed.Expires, work.Live, "", 0
		return records.ClaimView(v, k), err
	},
}

// UnclaimRequest gives a need back.
type UnclaimRequest struct {
	Token  string         `json:"token"`
	Need   string         `json:"need,omitzero"` // if given, the token must be for it
	Reason string         `json:"reason,omitzero"`
	Cost   records.Amount `json:"cost,omitzero"` // of the work so far; a mission charges a silent claim its whole reservation
}

var Unclaim = op.Def[UnclaimRequest, records.Claim]{
	Name: "unclaim", Summary: "Give a claimed need back.", Access: op.WriteAccess, ForWorkers: true,
	Plan: func(w op.Writing, req UnclaimRequest) error {
		k, err := records.ClaimByToken(&w.View, req.Token)
		if err == nil && req.Need != "" {
			err = work.CheckIssuedFor(k, records.CleanID(req.Need))
		}
		if err != nil {
			return err
		}
		cost, err := req.Cost.Parse("cost")
		if err != nil {
			return err
		}
		return w.Emit(work.ClaimReleased{Claim: k.ID, TokenHash: op.HashToken(req.Token), Reason: req.Reason, Cost: cost})
	},
	Reply: func(v *rules.View, _ UnclaimRequest, events []rules.Event) (records.Claim, error) {
		_, released := op.Last[work.ClaimReleased](events)
		return records.ClaimByID(v, released.Claim)
	},
}

// RevokeClaimRequest frees a need without its token.
type RevokeClaimRequest struct {
	Need   string `json:"need"`
	Reason string `json:"reason"`
}

var RevokeClaim = op.Def[RevokeClaimRequest, records.Claim]{
	Name: "revoke", Summary: "Free a stuck need from someone's claim, on the record.", Access: op.AdminAccess,
	Plan: func(w op.Writing, req RevokeClaimRequest) error {
		n, err := work.GetNeed(&w.View, records.CleanID(req.Need))
		if err != nil {
			return err
		}
		if n.LastClaim == "" {
			return rules.Refuse("not-claimed", "%s has never been claimed", n.ID)
		}
		return w.Emit(work.ClaimRevoked{Claim: n.LastClaim, Reason: req.Reason})
	},
	Reply: func(v *rules.View, _ RevokeClaimRequest, events []rules.Event) (records.Claim, error) {
		_, revoked := op.Last[work.ClaimRevoked](events)
		return records.ClaimByID(v, revoked.Claim)
	},
}
