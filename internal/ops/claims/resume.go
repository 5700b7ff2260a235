package claims

import (
	"context"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/actor"
	"github.com/record/record/internal/rules/work"
)

// ResumeClaimRequest asks for a new token for a live claim of the actor's.
type ResumeClaimRequest struct {
	ID    string `json:"id,omitzero"`    // the claim or its need; it may be left out if the actor has one claim
	Token string `json:"token,omitzero"` // a fresh random one is made unless the caller brings its own
}

var ResumeClaim = op.Def[ResumeClaimRequest, Grant]{
	Name: "resume", Summary: "Get a new token for your own live claim, after losing the old one.", Access: op.WriteAccess, ForWorkers: true,
	Prepare: func(ctx context.Context, l *op.Handle, req *ResumeClaimRequest) error {
		return l.EnsureToken(ctx, &req.Token)
	},
	Plan: func(w op.Writing, req ResumeClaimRequest) error {
		id, err := claimToResume(w, records.CleanID(req.ID))
		if err != nil {
			return err
		}
		return w.Emit(actor.ClaimResumed{Claim: id, TokenHash: op.HashToken(req.Token)})
	},
	Reply: func(v *rules.View, req ResumeClaimRequest, events []rules.Event) (Grant, error) {
		_, resumed := op.Last[actor.ClaimResumed](events)
		k, err := work.GetClaim(v, resumed.Claim)
		if err != nil {
			return Grant{}, err
		}
		return grantOf(v, k, req.Token)
	},
}

func claimToResume(w op.Writing, id string) (string, error) {
	if id == "" {
		var needs []string
		for k := range actor.Claims(&w.View, w.Actor) {
			if !w.Hides(k.ID) && len(needs) <= records.IDsInMessage {
				needs = append(needs, k.Need)
			}
		}
		if len(needs) == 0 {
			return "", rules.Busy("not-claimed", "%s has no live claim; take a need with: record claim", w.Actor)
		}
		if len(needs) > 1 {
			return "", records.Ambiguous(w.Actor+" has claims on several needs", needs)
		}
		id = needs[0]
	}
	if id[0] == 'c' {
		_, err := records.FindClaim(&w.View, id)
		return id, err
	}
	n, err := records.FindNeed(&w.View, id)
	if err == nil && n.LastClaim == "" {
		err = rules.Busy("not-claimed", "%s has never been claimed; take it with: record claim %[1]s", n.ID)
	} else if err == nil && w.Hides(n.LastClaim) {
		err = rules.Busy("not-claimed", "%s has no claim of %s to resume", n.ID, w.Actor)
	}
	return n.LastClaim, err
}
