package ledger

import (
	"cmp"
	"context"
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/agreement"
	"github.com/record/record/internal/rules/work"
)

// AcceptRequest says yes to the version that the actor has read.
type AcceptRequest struct {
	ID      string `json:"id"`
	Version int    `json:"version"`
}

var acceptAgreement = declare(operation[AcceptRequest, Agreement]{
	name: "agree.accept", summary: "Accept the version that you have read.", access: WriteAccess,
	plan: planAccept,
	reply: func(v *rules.View, req AcceptRequest, _ []rules.Event) (Agreement, error) {
		return agreementByID(v, req.ID)
	},
})

// Accept accepts the newest version; doing so again changes nothing. With the last acceptance the
// commitments become needs that are reserved for their owners.
func (l *Ledger) Accept(ctx context.Context, req AcceptRequest) (Agreement, error) {
	return acceptAgreement.call(ctx, l, req)
}

func planAccept(w writing, req AcceptRequest) error {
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

// DeclineRequest says no to the newest version.
type DeclineRequest struct {
	ID      string `json:"id"`
	Version int    `json:"version,omitzero"` // if given, this must still be the newest
	Reason  string `json:"reason,omitzero"`
}

var declineAgreement = declare(operation[DeclineRequest, Agreement]{
	name: "agree.decline", summary: "Say no to the version on offer.", access: WriteAccess,
	plan: func(w writing, req DeclineRequest) error {
		g, err := settledAgreement(w, req.ID)
		if err != nil {
			return err
		}
		if err := w.Emit(agreement.Refusal{Agreement: g.ID, Version: cmp.Or(req.Version, g.Newest().Number), Reason: req.Reason}); err != nil {
			return err
		}
		return tellParties(w, g, w.Actor, "I decline version %d of %s: %.500s", g.Offer.Number, g.ID, cmp.Or(req.Reason, "no reason given"))
	},
	reply: func(v *rules.View, req DeclineRequest, _ []rules.Event) (Agreement, error) {
		return agreementByID(v, req.ID)
	},
})

// Decline ends the version on offer. Any party can still amend.
func (l *Ledger) Decline(ctx context.Context, req DeclineRequest) (Agreement, error) {
	return declineAgreement.call(ctx, l, req)
}
