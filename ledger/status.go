package ledger

import (
	"context"

	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
)

const rowsInStatus = 10

// Identity says which ledger this is, and how far it reaches.
type Identity struct {
	ID       string     `json:"id"`
	Format   int        `json:"format"`
	Pressure string     `json:"pressure"`
	Events   uint64     `json:"events"`
	Head     chain.Hash `json:"head"`
}

func identityView(v *rules.View) Identity {
	settings, head := rules.Settings(v.State), rules.Head(v.State)
	return Identity{ID: settings.ID, Format: settings.Format, Pressure: settings.Pressure, Events: head.Seq, Head: head.Hash}
}

var identity = declare(operation[struct{}, Identity]{
	name: "identity", summary: "Give the ledger's id, format and head.", access: ReadAccess,
	read: func(r reading, _ struct{}) (Identity, error) { return identityView(r.View), nil },
})

// Identity returns the ledger's id, format and head.
func (l *Ledger) Identity(ctx context.Context) (Identity, error) {
	return identity.call(ctx, l, struct{}{})
}

// Status is the ledger at a glance. Its lists show their first ten rows.
type Status struct {
	Identity
	Needs     map[string]int `json:"needs"`     // by status
	Artifacts map[string]int `json:"artifacts"` // by status
	Claims    []Claim        `json:"claims"`    // live ones, the soonest to expire first
	Open      []Need         `json:"open"`      // by pressure
	Parked    []Need         `json:"parked"`
}

var status = declare(operation[struct{}, Status]{
	name: "status", summary: "Sum up the ledger: counts, live claims, and the needs that want attention.", access: ReadAccess,
	read: func(r reading, _ struct{}) (Status, error) {
		s := Status{Identity: identityView(r.View), Needs: work.Tally(r.View, 'n'), Artifacts: work.Tally(r.View, 'a')}
		for n := range work.Leased(r.View) {
			if k, _ := work.GetClaim(r.View, n.Claim); k.Status == work.Live {
				if s.Claims = append(s.Claims, claimView(r.View, k)); len(s.Claims) == rowsInStatus {
					break
				}
			}
		}
		for _, n := range work.Top(r.View, work.Search{Pools: work.Pools(r.View), Limit: rowsInStatus}) {
			s.Open = append(s.Open, needView(r.View, n))
		}
		s.Parked = collect(work.WithStatus(r.View, work.Parked), rowsInStatus, func(n work.Need) Need { return needView(r.View, n) }).Items
		return s, nil
	},
})

// Status sums up the ledger.
func (l *Ledger) Status(ctx context.Context) (Status, error) { return status.call(ctx, l, struct{}{}) }
