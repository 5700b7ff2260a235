package ledger

import (
	"context"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/actor"
	"github.com/record/record/internal/rules/work"
)

// ResumeClaimRequest asks for a new token for a live claim of the actor's.
type ResumeClaimRequest struct {
	ID    string `json:"id,omitzero"`    // the claim or its need; it may be left out if the actor has one claim
	Token string `json:"token,omitzero"` // a fresh random one is made unless the caller brings its own
}

var resumeClaim = declare(operation[ResumeClaimRequest, Grant]{
	name: "resume", summary: "Get a new token for your own live claim, after losing the old one.", access: WriteAccess,
	prepare: func(ctx context.Context, l *Ledger, req *ResumeClaimRequest) error {
		return l.ensureToken(ctx, &req.Token)
	},
	plan: func(w writing, req ResumeClaimRequest) error {
		id, err := claimToResume(w, cleanID(req.ID))
		if err != nil {
			return err
		}
		return w.Emit(actor.ClaimResumed{Claim: id, TokenHash: hashToken(req.Token)})
	},
	reply: func(v *rules.View, req ResumeClaimRequest, events []rules.Event) (Grant, error) {
		_, resumed := last[actor.ClaimResumed](events)
		k, err := work.GetClaim(v, resumed.Claim)
		if err != nil {
			return Grant{}, err
		}
		return grantOf(v, k, req.Token)
	},
})

// ResumeClaim gives a live claim a new token, and leaves its lease and reservation as they are. From then
// on, work that is submitted with the old token is kept as lease-lost.
func (l *Ledger) ResumeClaim(ctx context.Context, req ResumeClaimRequest) (Grant, error) {
	return resumeClaim.call(ctx, l, req)
}

func claimToResume(w writing, id string) (string, error) {
	if id == "" {
		needs := collect(actor.Claims(&w.View, w.Actor), idsInMessage+1, func(k work.Claim) string { return k.Need }).Items
		if len(needs) == 0 {
			return "", rules.Busy("not-claimed", "%s has no live claim; take a need with: record claim", w.Actor)
		}
		if len(needs) > 1 {
			return "", ambiguous(w.Actor+" has claims on several needs", needs)
		}
		id = needs[0]
	}
	if id[0] == 'c' {
		return id, nil
	}
	n, err := work.GetNeed(&w.View, id)
	if err == nil && n.LastClaim == "" {
		err = rules.Busy("not-claimed", "%s has never been claimed; take it with: record claim %[1]s", n.ID)
	}
	return n.LastClaim, err
}
