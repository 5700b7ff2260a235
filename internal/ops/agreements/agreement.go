// Package agreements has the operations by which actors settle who does what.
package agreements

import (
	"slices"
	"time"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/agreement"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// The statuses of a commitment that are not its need's.
const (
	commitmentPending   = "pending"
	commitmentReady     = "ready"
	CommitmentDelivered = "delivered"
	CommitmentWithdrawn = "withdrawn"
)

// An Agreement says who does what, and in which order. Its own fields are its newest version's.
type Agreement struct {
	ID      string   `json:"id"`
	Parties []string `json:"parties"` // the proposer first
	AgreementVersion
	Awaiting []string `json:"awaiting"` // the parties that have yet to accept
	// InForce is an earlier version that all accepted. It stands until all accept the newest.
	InForce *AgreementVersion `json:"in_force,omitzero"`
}

// An AgreementVersion is one plan, and what became of it.
type AgreementVersion struct {
	Version int `json:"version"`
	// Status is proposed, declined, active, lapsed or completed.
	Status        string       `json:"status"`
	Author        string       `json:"author"`
	Text          string       `json:"text"`
	TargetBranch  string       `json:"target_branch"`
	OnLeaseExpiry string       `json:"on_lease_expiry"`
	Expires       time.Time    `json:"expires"`
	Accepted      []string     `json:"accepted"`
	DeclinedBy    string       `json:"declined_by,omitzero"`
	Reason        string       `json:"reason,omitzero"`
	Commitments   []Commitment `json:"commitments"`
}

// A Commitment is one party's piece of an agreement.
type Commitment struct {
	// Its Commit is the one that delivered it, or until then the earlier one that the plan allows.
	PlannedCommitment
	// Base is where the target branch stood when it was first offered, if that is known. Offered is the time of its version.
	Base    []string  `json:"base,omitempty"`
	Offered time.Time `json:"offered"`
	// Status is proposed, and once all have accepted: pending, ready, claimed, parked, delivered,
	// vetoed or withdrawn.
	Status       string   `json:"status"`
	Agreement    string   `json:"agreement"`
	TargetBranch string   `json:"target_branch"`
	Need         string   `json:"need,omitzero"`
	WaitingOn    []string `json:"waiting_on,omitempty"` // those of DependsOn that are not delivered
	Recovered    bool     `json:"recovered,omitzero"`   // the window lapsed, and anyone may deliver it
	DeliveredBy  string   `json:"delivered_by,omitzero"`
	Evidence     string   `json:"evidence,omitzero"` // the artifact
	Marks        []string `json:"marks,omitempty"`   // those of Evidence
}

func commitmentView(v *rules.View, id string, p agreement.Version, m agreement.Commitment) Commitment {
	view := Commitment{
		PlannedCommitment: PlannedCommitment{ID: m.ID, Owner: m.Owner, Text: m.Text, DependsOn: slices.Clone(m.DependsOn), Commit: m.Commit},
		Base:              slices.Clone(m.Base), Offered: p.Made.Std(), Status: agreement.Proposed, Agreement: id, TargetBranch: p.TargetBranch,
	}
	n, err := work.GetNeed(v, p.Needs[m.ID])
	if err != nil {
		return view
	}
	waits := work.WaitingOn(v, n)
	for _, earlier := range m.DependsOn {
		if slices.Contains(waits, p.Needs[earlier]) {
			view.WaitingOn = append(view.WaitingOn, earlier)
		}
	}
	lapsed := p.Status == agreement.Lapsed && !n.Done()
	view.Need, view.Status, view.Recovered = n.ID, n.Status, lapsed && p.OnLeaseExpiry == agreement.Recover
	switch {
	case n.Done():
		standing := work.Results(v, n)
		unvetoed := slices.IndexFunc(standing, func(id string) bool { return !contest.HasVeto(v, id) })
		a, _ := work.GetArtifact(v, standing[max(unvetoed, 0)])
		view.Marks = records.MarksOn(v, a.ID)
		view.Status, view.Evidence, view.DeliveredBy, view.Commit = CommitmentDelivered, a.ID, a.Actor, a.Attrs[agreement.AttrCommit]
	case n.Status == work.Stopped, lapsed && p.OnLeaseExpiry == agreement.Release:
		view.Status = CommitmentWithdrawn
	case n.Waits > 0:
		view.Status = commitmentPending
	case n.Status == work.Open:
		view.Status = commitmentReady
	}
	return view
}

func versionView(v *rules.View, id string, p agreement.Version) AgreementVersion {
	view := AgreementVersion{
		Version: p.Number, Status: p.Status, Author: p.Author, Text: p.Text, TargetBranch: p.TargetBranch, OnLeaseExpiry: p.OnLeaseExpiry,
		Expires: p.Expires.Std(), Accepted: slices.Clone(p.Accepted), DeclinedBy: p.Decliner, Reason: p.Reason,
	}
	for _, m := range p.Commitments {
		view.Commitments = append(view.Commitments, commitmentView(v, id, p, m))
	}
	return view
}

// AgreementView takes an agreement as it is stored.
func AgreementView(v *rules.View, g agreement.Agreement) Agreement {
	g = g.At(v)
	view := Agreement{ID: g.ID, Parties: slices.Clone(g.Parties), AgreementVersion: versionView(v, g.ID, g.Newest())}
	if view.Status == agreement.Proposed {
		view.Awaiting = slices.DeleteFunc(slices.Clone(g.Parties), func(party string) bool { return slices.Contains(view.Accepted, party) })
	}
	if g.Offer.Number != 0 && g.Bound.Number != 0 {
		view.InForce = new(versionView(v, g.ID, g.Bound))
	}
	return view
}

func agreementByID(v *rules.View, id string) (Agreement, error) {
	g, err := agreement.Stored(v, records.CleanID(id))
	if err != nil {
		return Agreement{}, err
	}
	return AgreementView(v, g), nil
}

var GetAgreement = op.Def[op.ID, Agreement]{
	Name: "agree.get", Summary: "Show an agreement and its commitments.", Access: op.ReadAccess,
	Read: func(r op.Reading, ref op.ID) (Agreement, error) { return agreementByID(r.View, ref.ID) },
}

// ListAgreementsRequest chooses agreements.
type ListAgreementsRequest struct {
	Party  string `json:"party,omitzero"`  // the default is anyone
	Limit  int    `json:"limit,omitzero"`  // zero means all
	Cursor string `json:"cursor,omitzero"` // the Next of the page before
}

var ListAgreements = op.Def[ListAgreementsRequest, op.List[Agreement]]{
	Name: "agree.list", Summary: "List agreements, newest first.", Access: op.ReadAccess,
	Read: func(r op.Reading, req ListAgreementsRequest) (op.List[Agreement], error) {
		all := agreement.From(r.View, records.Addressee(r.View, req.Party), r.Window.After)
		return op.Page(r.Window, all, func(g agreement.Agreement) state.Key { return op.NewestFirst(g.ID) }, func(g agreement.Agreement) Agreement { return AgreementView(r.View, g) })
	},
}
