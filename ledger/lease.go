package ledger

import (
	"cmp"
	"context"
	"time"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
)

// RenewRequest asks for more time.
type RenewRequest struct {
	Token string        `json:"token"`
	Lease time.Duration `json:"lease,omitzero"` // from now; the default is the claim's first lease
}

var renew = declare(operation[RenewRequest, Claim]{
	name: "renew", summary: "Extend a live claim's lease.", access: WriteAccess,
	plan: func(w writing, req RenewRequest) error {
		k, err := work.ByToken(&w.View, hashToken(req.Token))
		if err != nil {
			return err
		}
		lease := cmp.Or(req.Lease, time.Duration(k.Lease)*time.Millisecond)
		n, _ := work.GetNeed(&w.View, k.Need)
		return w.Emit(work.ClaimRenewed{Claim: k.ID, TokenHash: hashToken(req.Token), Expires: work.LeaseEnd(&w.View, n, w.Now.Add(lease))})
	},
	reply: func(v *rules.View, _ RenewRequest, events []rules.Event) (Claim, error) {
		_, renewed := last[work.ClaimRenewed](events)
		k, err := work.GetClaim(v, renewed.Claim)
		k.Expires, k.Status, k.Reason, k.Ended = renewed.Expires, work.Live, "", 0
		return claimView(v, k), err
	},
})

// Renew extends a live claim's lease. A claim that has lapsed or ended gives "lease-lost".
func (l *Ledger) Renew(ctx context.Context, req RenewRequest) (Claim, error) {
	return renew.call(ctx, l, req)
}

// UnclaimRequest gives a need back.
type UnclaimRequest struct {
	Token  string `json:"token"`
	Need   string `json:"need,omitzero"` // if given, the token must be for it
	Reason string `json:"reason,omitzero"`
	Cost   Amount `json:"cost,omitzero"` // of the work so far; a mission charges a silent claim its whole reservation
}

var unclaim = declare(operation[UnclaimRequest, Claim]{
	name: "unclaim", summary: "Give a claimed need back.", access: WriteAccess,
	plan: func(w writing, req UnclaimRequest) error {
		k, err := work.ByToken(&w.View, hashToken(req.Token))
		if err == nil && req.Need != "" {
			err = work.CheckIssuedFor(k, cleanID(req.Need))
		}
		if err != nil {
			return err
		}
		cost, err := req.Cost.parse("cost")
		if err != nil {
			return err
		}
		return w.Emit(work.ClaimReleased{Claim: k.ID, TokenHash: hashToken(req.Token), Reason: req.Reason, Cost: cost})
	},
	reply: func(v *rules.View, _ UnclaimRequest, events []rules.Event) (Claim, error) {
		_, released := last[work.ClaimReleased](events)
		return claimByID(v, released.Claim)
	},
})

// Unclaim gives a need back. That does not count as a failed attempt.
func (l *Ledger) Unclaim(ctx context.Context, req UnclaimRequest) (Claim, error) {
	return unclaim.call(ctx, l, req)
}

// RevokeClaimRequest frees a need without its token.
type RevokeClaimRequest struct {
	Need   string `json:"need"`
	Reason string `json:"reason"`
}

var revoke = declare(operation[RevokeClaimRequest, Claim]{
	name: "revoke", summary: "Free a stuck need from someone's claim, on the record.", access: AdminAccess,
	plan: func(w writing, req RevokeClaimRequest) error {
		n, err := work.GetNeed(&w.View, cleanID(req.Need))
		if err != nil {
			return err
		}
		if n.LastClaim == "" {
			return rules.Refuse("not-claimed", "%s has never been claimed", n.ID)
		}
		return w.Emit(work.ClaimRevoked{Claim: n.LastClaim, Reason: req.Reason})
	},
	reply: func(v *rules.View, _ RevokeClaimRequest, events []rules.Event) (Claim, error) {
		_, revoked := last[work.ClaimRevoked](events)
		return claimByID(v, revoked.Claim)
	},
})

// RevokeClaim ends whatever claim a need is under. Its holder's later work is kept as lease-lost.
func (l *Ledger) RevokeClaim(ctx context.Context, req RevokeClaimRequest) (Claim, error) {
	return revoke.call(ctx, l, req)
}
