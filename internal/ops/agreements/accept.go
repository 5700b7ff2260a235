package agreements

import (
	"cmp"
	"slices"

	"github.com/record/record/internal/ops/due"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/agreement"
	"github.com/record/record/internal/rules/work"
)

// AcceptAgreementRequest says yes to the version that the actor has read.
type AcceptAgreementRequest struct {
	ID      string `json:"id"`
	Version int    `json:"version"`
}

var AcceptAgreement = op.Def[AcceptAgreementRequest, Agreement]{
	Name: "agree.accept", Summary: "Accept the version that you have read.", Access: op.WriteAccess,
	Plan: planAccept,
	Reply: func(v *rules.View, req AcceptAgreementRequest, _ []rules.Event) (Agreement, error) {
		return agreementByID(v, req.ID)
	},
}

func planAccept(w op.Writing, req AcceptAgreementRequest) error {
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
	return due.TellParties(w, g, w.Actor, "All have accepted version %d of %s, which runs until %s. For your commitments: record agree show %[2]s", newest.Number, g.ID, newest.Expires)
}

func postCommitments(w op.Writing, g agreement.Agreement) (map[string]string, error) {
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
			Kind: agreement.NeedKind, Subject: m.Text, Urgency: op.DefaultUrgency, Attempts: op.DefaultAttempts, After: m.After(needs), Owner: m.Owner,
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

var DeclineAgreement = op.Def[DeclineAgreementRequest, Agreement]{
	Name: "agree.decline", Summary: "Say no to the version on offer.", Access: op.WriteAccess,
	Plan: func(w op.Writing, req DeclineAgreementRequest) error {
		g, err := settledAgreement(w, req.ID)
		if err != nil {
			return err
		}
		if err := w.Emit(agreement.Refusal{Agreement: g.ID, Version: cmp.Or(req.Version, g.Newest().Number), Reason: req.Reason}); err != nil {
			return err
		}
		return due.TellParties(w, g, w.Actor, "I decline version %d of %s: %.500s", g.Offer.Number, g.ID, cmp.Or(req.Reason, "no reason given"))
	},
	Reply: func(v *rules.View, req DeclineAgreementRequest, _ []rules.Event) (Agreement, error) {
		return agreementByID(v, req.ID)
	},
}
