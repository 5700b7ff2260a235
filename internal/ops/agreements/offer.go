package agreements

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/record/record/internal/ops/due"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/actor"
	"github.com/record/record/internal/rules/agreement"
	"github.com/record/record/internal/rules/state"
)

// A Plan is what the parties are asked to agree to.
type Plan struct {
	Text         string              `json:"text"`
	Commitments  []PlannedCommitment `json:"commitments"`
	Window       time.Duration       `json:"window"`                 // from now, for accepting and for delivering
	TargetBranch string              `json:"target_branch,omitzero"` // the default is the last version's, or main
	// OnLeaseExpiry says what becomes of undelivered commitments when the window lapses. Under
	// recover anyone may take them over, under release they are withdrawn, and under escalate they
	// stay with their owners and a person is asked.
	OnLeaseExpiry string `json:"on_lease_expiry"`
	// Base holds the commits at which the target branch stands now. A ledger cannot see the repository,
	// so record agree propose and amend fill it in.
	Base []string `json:"base,omitempty"`
}

// A PlannedCommitment is one party's piece of a plan.
type PlannedCommitment struct {
	ID        string   `json:"id"` // a short name, unique in the plan
	Owner     string   `json:"owner"`
	Text      string   `json:"text"`
	DependsOn []string `json:"depends_on,omitempty"`
	// Commit may deliver it, though it was on the target branch before the commitment was offered.
	Commit string `json:"commit,omitzero"`
}

// event returns the plan as the version after last. A commitment keeps the base that it was first offered at.
func (p Plan) event(v *rules.View, last agreement.Plan) agreement.Plan {
	plan := agreement.Plan{
		Text: strings.TrimSpace(p.Text), TargetBranch: cmp.Or(strings.TrimSpace(p.TargetBranch), last.TargetBranch, "main"),
		OnLeaseExpiry: records.CleanID(p.OnLeaseExpiry), Expires: v.Now.Add(p.Window),
	}
	for _, m := range p.Commitments {
		offered := agreement.Commitment{
			ID: records.CleanID(m.ID), Owner: actor.Resolve(v, m.Owner), Text: strings.TrimSpace(m.Text), DependsOn: records.CleanIDs(m.DependsOn),
			Base: p.Base, Commit: m.Commit,
		}
		if at := last.Index(offered.ID); at >= 0 && plan.TargetBranch == last.TargetBranch && len(last.Commitments[at].Base) > 0 {
			offered.Base = last.Commitments[at].Base
		}
		plan.Commitments = append(plan.Commitments, offered)
	}
	return plan
}

// ProposeAgreementRequest starts an agreement.
type ProposeAgreementRequest struct {
	With   []string `json:"with"`
	Plan   Plan     `json:"plan"`
	Accept bool     `json:"accept,omitzero"` // accept it in the same step
}

var ProposeAgreement = op.Def[ProposeAgreementRequest, Agreement]{
	Name: "agree.propose", Access: op.WriteAccess,
	Summary: "Propose who does what in which order. Every party must accept, you too. on_lease_expiry is recover, release or escalate.",
	Plan: func(w op.Writing, req ProposeAgreementRequest) error {
		var with []string
		for _, name := range req.With {
			if name = actor.Resolve(&w.View, name); name != w.Actor && !slices.Contains(with, name) {
				with = append(with, name)
			}
		}
		id := w.NextID('g')
		if err := w.Emit(agreement.Proposal{With: with, Plan: req.Plan.event(&w.View, agreement.Plan{})}); err != nil {
			return err
		}
		return announceOffer(w, id, req.Accept)
	},
	Reply: func(v *rules.View, _ ProposeAgreementRequest, events []rules.Event) (Agreement, error) {
		e, _ := op.Last[agreement.Proposal](events)
		return agreementByID(v, state.MakeID('g', e.Seq))
	},
}

func announceOffer(w op.Writing, id string, accept bool) error {
	g, _ := agreement.Stored(&w.View, id)
	err := due.TellParties(w, g, w.Actor, "I propose version %d of %s: %.200q. To read it: record agree show %[2]s. To agree: record agree accept %[2]s --version %[1]d",
		g.Offer.Number, g.ID, g.Offer.Text)
	if err != nil || !accept {
		return err
	}
	return w.Emit(agreement.Acceptance{Agreement: g.ID, Version: g.Offer.Number})
}

// AmendAgreementRequest makes a new version: another plan, or the same with a new window or commits.
type AmendAgreementRequest struct {
	ID      string            `json:"id"`
	Plan    *Plan             `json:"plan,omitzero"`
	Window  time.Duration     `json:"window,omitzero"`   // in place of the plan's
	Commits map[string]string `json:"commits,omitempty"` // by commitment; see [PlannedCommitment.Commit]
	Version int               `json:"version,omitzero"`  // if given, this must still be the newest
	Accept  bool              `json:"accept,omitzero"`
}

var AmendAgreement = op.Def[AmendAgreementRequest, Agreement]{
	Name: "agree.amend", Summary: "Counter with another plan, or open a new window. All must accept again.", Access: op.WriteAccess,
	Plan: func(w op.Writing, req AmendAgreementRequest) error {
		if req.Plan == nil && req.Window == 0 && len(req.Commits) == 0 {
			return rules.Invalid("an amendment needs a plan, a new window or a commit")
		}
		g, err := settledAgreement(w, req.ID)
		if err != nil {
			return err
		}
		plan := g.Newest().Plan
		if req.Plan != nil {
			plan = req.Plan.event(&w.View, plan)
		}
		if req.Window != 0 {
			plan.Expires = w.Now.Add(req.Window)
		}
		plan.Commitments = slices.Clone(plan.Commitments)
		for _, name := range slices.Sorted(maps.Keys(req.Commits)) {
			at := plan.Index(records.CleanID(name))
			if at < 0 {
				return rules.NotFound("commitment in "+g.ID+" with the id", name)
			}
			plan.Commitments[at].Commit = req.Commits[name]
		}
		if err := w.Emit(agreement.Amendment{Agreement: g.ID, Replaces: cmp.Or(req.Version, g.Newest().Number), Plan: plan}); err != nil {
			return err
		}
		return announceOffer(w, g.ID, req.Accept)
	},
	Reply: func(v *rules.View, req AmendAgreementRequest, _ []rules.Event) (Agreement, error) {
		return agreementByID(v, req.ID)
	},
}

func settledAgreement(w op.Writing, id string) (agreement.Agreement, error) {
	if err := due.SettleDue(w); err != nil {
		return agreement.Agreement{}, err
	}
	return agreement.Stored(&w.View, records.CleanID(id))
}
