package overview

import (
	"slices"

	"github.com/record/record/internal/ops/agreements"
	"github.com/record/record/internal/ops/messages"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/ops/scopes"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/actor"
	"github.com/record/record/internal/rules/agreement"
	"github.com/record/record/internal/rules/scope"
	"github.com/record/record/internal/rules/work"
)

const rowsInBrief = 10

// A Brief is what one actor has on its hands. Each list shows its first ten rows.
type Brief struct {
	Actor       string                         `json:"actor"`
	Claims      op.List[records.Need]          `json:"claims"` // the needs on which it has a live claim
	Scopes      op.List[scopes.Scope]          `json:"scopes"`
	Offers      op.List[agreements.Agreement]  `json:"offers"`      // those that await its acceptance
	Commitments op.List[agreements.Commitment] `json:"commitments"` // its own that are undelivered, and those that it may recover
	Mail        op.List[messages.Message]      `json:"mail"`        // as in [Ledger.Inbox]
}

var GetBrief = op.Def[struct{}, Brief]{
	Name: "brief", Summary: "Give your claims, scopes, commitments and unread mail.", Access: op.ReadAccess, ForWorkers: true,
	Read: func(r op.Reading, _ struct{}) (Brief, error) {
		if r.Sight != nil {
			return Brief{Actor: r.Handle.Actor(), Claims: claimedBy(r.View, r.Handle.Actor())}, nil
		}
		v, name, active := r.View, r.Handle.Actor(), scope.InForce(r.View)
		own := slices.DeleteFunc(slices.Clone(active), func(s scope.Scope) bool { return s.Actor != name })
		var offers []agreement.Agreement
		var commitments []agreements.Commitment
		for g := range agreements.RecentAgreementsOf(v, name) {
			if g.Offer.Status == agreement.Proposed && v.Now < g.Offer.Expires && !slices.Contains(g.Offer.Accepted, name) {
				offers = append(offers, g)
			}
			for _, m := range agreements.CommitmentsOf(v, g, func(_, need string) bool { return need != "" && g.Bound.Status != agreement.Completed }) {
				if (m.Owner == name || m.Recovered) && m.Status != agreements.CommitmentDelivered && m.Status != agreements.CommitmentWithdrawn {
					commitments = append(commitments, m)
				}
			}
		}
		return Brief{
			Actor:       name,
			Claims:      claimedBy(v, name),
			Scopes:      op.Collect(slices.Values(own), rowsInBrief, func(s scope.Scope) scopes.Scope { return scopes.ScopeView(s, active) }),
			Offers:      op.Collect(slices.Values(offers), rowsInBrief, func(g agreement.Agreement) agreements.Agreement { return agreements.AgreementView(v, g) }),
			Commitments: op.Collect(slices.Values(commitments), rowsInBrief, func(m agreements.Commitment) agreements.Commitment { return m }),
			Mail:        messages.ListView(v, messages.WaitingMail(v, name), rowsInBrief),
		}, nil
	},
}

func claimedBy(v *rules.View, name string) op.List[records.Need] {
	return op.Collect(func(yield func(work.Claim) bool) {
		for k := range actor.Claims(v, name) {
			if !v.Hides(k.ID) && !yield(k) {
				return
			}
		}
	}, rowsInBrief, func(k work.Claim) records.Need {
		n, _ := records.NeedByID(v, k.Need)
		return n
	})
}
