package ledger

import (
	"cmp"
	"context"
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/agreement"
	"github.com/record/record/internal/rules/work"
)

// AcceptAgreementRequest says yes to the version that the actor has read.
type AcceptAgreementRequest struct {
	ID      string `json:"id"`
	Version int    `json:"version"`
}

var acceptAgreement = declare(operation[AcceptAgreementRequest, Agreement]{
	name: "agree.accept", summary: "Accept the version that you have read.", access: WriteAccess,
	plan: planAccept,
	reply: func(v *rules.View, req AcceptAgreementRequest, _ []rules.Event) (Agreement, error) {
		return agreementByID(v, req.ID)
	},
})

// AcceptAgreement accepts the newest version; doing so again changes nothing. With the last acceptance the
// commitments become needs that are reserved for their owners.
func (l *Ledger) AcceptAgreement(ctx context.Context, req AcceptAgreementRequest) (Agreement, error) {
	return acceptAgreement.call(ctx, l, req)
}

func planAccept(w writing, req AcceptAgreementRequest) error {
	if req.Version < 1 {
		return rules.Invalid("name the version that you have read, so that you cannot accept a later one unseen")
	}
	g, err := settledAgreement(w, req.ID)
	if err != nil {
		return err
	}
	body, newest := agreement.Acceptance{Agreement: g.ID, Version: req.Version}, g.Newest()
	stands := req.Version == newest.Number && (newest.Status == agreement.Proposed || newest.Status == agreement.Active)
	if stands && slices.Contains(newest.Accepted, w.Actor) {
		return nil
	}
	if !stands || len(newest.Accepted)+1 < len(g.Parties) {
		return w.Emit(body)
	}
	if body.Needs, err = postCommitments(w, g); err != nil {
		return err
	}
	if err := w.Emit(body); err != nil {
		return err
	}
	return tellParties(w, g, w.Actor, "All have accepted version %d of %s, which runs until %s. For your commitments: record agree show %[2]s", newest.Number, g.ID, newest.Expires)
}

func postCommitments(w writing, g agreement.Agreement) (map[string]string, error) {
	ordered, err := g.Offer.InOrder()
	if err != nil {
		return nil, err
	}
	needs := map[string]string{}
	for _, m := range ordered {
		if carried, ok := g.Carried(&w.View, m, needs); ok {
			needs[m.ID] = carried
			continue
		}
		needs[m.ID] = w.NextID('n')
		if err := w.Emit(work.NeedPosted{
			Kind: agreement.NeedKind, Subject: m.Text, Urgency: DefaultUrgency, Attempts: DefaultAttempts, After: m.After(needs), Owner: m.Owner,
			Provenance: work.Provenance{Attrs: map[string]string{"commitment": g.ID + "/" + m.ID}},
		}); err != nil {
			return nil, err
		}
	}
	return needs, nil
}

// DeclineAgreementRequest says no to the newest version.
type DeclineAgreementRequest struct {
	ID      string `json:"id"`
	Version int    `json:"version,omitzero"` // if given, this must still be the newest
	Reason  string `json:"reason,omitzero"`
}

var declineAgreement = declare(operation[DeclineAgreementRequest, Agreement]{
	name: "agree.decline", summary: "Say no to the version on offer.", access: WriteAccess,
	plan: func(w writing, req DeclineAgreementRequest) error {
		g, err := settledAgreement(w, req.ID)
		if err != nil {
			return err
		}
		if err := w.Emit(agreement.Refusal{Agreement: g.ID, Version: cmp.Or(req.Version, g.Newest().Number), Reason: req.Reason}); err != nil {
			return err
		}
		return tellParties(w, g, w.Actor, "I decline version %d of %s: %.500s", g.Offer.Number, g.ID, cmp.Or(req.Reason, "no reason given"))
	},
	reply: func(v *rules.View, req DeclineAgreementRequest, _ []rules.Event) (Agreement, error) {
		return agreementByID(v, req.ID)
	},
})

// DeclineAgreement ends the version on offer. Any party can still amend.
func (l *Ledger) DeclineAgreement(ctx context.Context, req DeclineAgreementRequest) (Agreement, error) {
	return declineAgreement.call(ctx, l, req)
}
