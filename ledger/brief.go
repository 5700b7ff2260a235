package ledger

import (
	"context"
	"slices"

	"github.com/record/record/internal/rules/actor"
	"github.com/record/record/internal/rules/agreement"
	"github.com/record/record/internal/rules/scope"
	"github.com/record/record/internal/rules/work"
)

const rowsInBrief = 10

// A Brief is what one actor has on its hands. Each list shows its first ten rows.
type Brief struct {
	Actor       string           `json:"actor"`
	Claims      List[Need]       `json:"claims"` // the needs on which it has a live claim
	Scopes      List[Scope]      `json:"scopes"`
	Offers      List[Agreement]  `json:"offers"`      // those that await its acceptance
	Commitments List[Commitment] `json:"commitments"` // its own that are undelivered, and those that it may recover
	Mail        List[Message]    `json:"mail"`        // as in [Ledger.Inbox]
}

var readBrief = declare(operation[struct{}, Brief]{
	name: "brief", summary: "Give your claims, scopes, commitments and unread mail.", access: ReadAccess,
	read: func(r reading, _ struct{}) (Brief, error) {
		v, name, active := r.View, r.ledger.actor, scope.InForce(r.View)
		own := slices.DeleteFunc(slices.Clone(active), func(s scope.Scope) bool { return s.Actor != name })
		var offers []agreement.Agreement
		var commitments []Commitment
		for g := range recentAgreementsOf(v, name) {
			if g.Offer.Status == agreement.Proposed && v.Now < g.Offer.Expires && !slices.Contains(g.Offer.Accepted, name) {
				offers = append(offers, g)
			}
			for _, m := range commitmentsOf(v, g, func(_, need string) bool { return need != "" && g.Bound.Status != agreement.Completed }) {
				if (m.Owner == name || m.Recovered) && m.Status != commitmentDelivered && m.Status != commitmentWithdrawn {
					commitments = append(commitments, m)
				}
			}
		}
		return Brief{
			Actor: name,
			Claims: collect(actor.Claims(v, name), rowsInBrief, func(k work.Claim) Need {
				n, _ := needByID(v, k.Need)
				return n
			}),
			Scopes:      collect(slices.Values(own), rowsInBrief, func(s scope.Scope) Scope { return scopeView(s, active) }),
			Offers:      collect(slices.Values(offers), rowsInBrief, func(g agreement.Agreement) Agreement { return agreementView(v, g) }),
			Commitments: collect(slices.Values(commitments), rowsInBrief, func(m Commitment) Commitment { return m }),
			Mail:        messagesView(v, waitingMail(v, name), rowsInBrief),
		}, nil
	},
})

// Brief returns what the actor has on its hands, for one that is starting or has lost its memory.
func (l *Ledger) Brief(ctx context.Context) (Brief, error) { return readBrief.call(ctx, l, struct{}{}) }
