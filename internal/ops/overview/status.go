// Package overview has the operations that sum up a ledger, or what one actor has on its hands.
package overview

import (
	"slices"

	"github.com/record/record/internal/engine/views/recent"
	"github.com/record/record/internal/ops/agreements"
	"github.com/record/record/internal/ops/messages"
	"github.com/record/record/internal/ops/missions"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/ops/scopes"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/agreement"
	"github.com/record/record/internal/rules/scope"
	"github.com/record/record/internal/rules/work"
)

const rowsInStatus = 10

// Status is the ledger at a glance. Its lists show their first ten rows.
type Status struct {
	op.Identity
	Needs     map[string]int `json:"needs"`     // by status
	Artifacts map[string]int `json:"artifacts"` // by status

	Questions  []messages.Message     `json:"questions"` // all that awaits a person, unread notes included
	Claims     []records.Claim        `json:"claims"`    // live ones, the soonest to expire first
	Scopes     []scopes.Scope         `json:"scopes"`
	Overlaps   []scopes.Scope         `json:"overlaps"`   // the scopes that overlap an earlier one, each with only those overlaps
	Agreements []agreements.Agreement `json:"agreements"` // on offer, active, or lapsed with work left; newest first
	Overdue    []records.Claim        `json:"overdue"`    // claims whose lease ran out, on needs that nobody has touched since
	Ahead      []LeaseAhead           `json:"ahead"`      // leases that a clock which was ahead has made too long
	Late       []records.Artifact     `json:"late"`       // work that came after its claim, newest first
	Vetoed     []records.Remark       `json:"vetoed"`     // standing vetoes, newest first
	Missions   []missions.Mission     `json:"missions"`   // with their spend: the running ones, and then the newest
	Open       []records.Need         `json:"open"`       // by pressure
	Parked     []records.Need         `json:"parked"`

	Cut []string `json:"cut"` // the names of the lists that have more
}

var GetStatus = op.Def[struct{}, Status]{
	Name: "status", Summary: "Sum up the ledger: who holds what, overlaps, late and vetoed work, spend and open questions.", Access: op.ReadAccess,
	Read: func(r op.Reading, _ struct{}) (Status, error) {
		s := Status{Identity: op.IdentityView(r.View), Needs: work.Tally(r.View, 'n'), Artifacts: work.Tally(r.View, 'a')}
		s.addAgents(r.View)
		s.addWork(r.View)
		return s, nil
	},
}

func rowsOf[T any](s *Status, name string, list op.List[T]) []T {
	if list.Cut {
		s.Cut = append(s.Cut, name)
	}
	return list.Items
}

func (s *Status) addAgents(v *rules.View) {
	active := scope.InForce(v)
	s.Ahead = rowsOf(s, "ahead", op.Collect(leasesAhead(v, active), rowsInStatus, func(lease LeaseAhead) LeaseAhead { return lease }))
	s.Questions = rowsOf(s, "questions", messages.ListView(v, messages.AwaitingPerson(v), rowsInStatus))
	s.Scopes = rowsOf(s, "scopes", op.Collect(slices.Values(active), rowsInStatus, func(one scope.Scope) scopes.Scope { return scopes.ScopeView(one, active) }))
	s.Overlaps = rowsOf(s, "overlaps", op.Collect(func(yield func(scopes.Scope) bool) {
		all := scopes.MapOf(active)
		for i, later := range active {
			if view := scopes.ScopeView(later, all.Near(later, i)); len(view.Overlaps) > 0 && !yield(view) {
				return
			}
		}
	}, rowsInStatus, func(view scopes.Scope) scopes.Scope { return view }))

	unsettled := slices.DeleteFunc(slices.Collect(agreements.RecentAgreementsOf(v, "")), func(g agreement.Agreement) bool {
		g = g.At(v)
		workLeft := g.Bound.Status == agreement.Active || g.Bound.Status == agreement.Lapsed && g.Bound.OnLeaseExpiry != agreement.Release
		return !workLeft && g.Offer.Status != agreement.Proposed
	})
	s.Agreements = rowsOf(s, "agreements", op.Collect(slices.Values(unsettled), rowsInStatus, func(g agreement.Agreement) agreements.Agreement { return agreements.AgreementView(v, g) }))
}

func (s *Status) addWork(v *rules.View) {
	claimOn := func(n work.Need) records.Claim {
		k, _ := records.ClaimByID(v, n.Claim)
		return k
	}
	need := func(n work.Need) records.Need { return records.NeedView(v, n) }
	s.Claims = rowsOf(s, "claims", op.Collect(func(yield func(work.Need) bool) {
		for n := range work.Leased(v) {
			if v.Now < n.Expires && !yield(n) {
				return
			}
		}
	}, rowsInStatus, claimOn))
	s.Overdue = rowsOf(s, "overdue", op.Collect(work.Overdue(v), rowsInStatus, claimOn))
	s.Late = rowsOf(s, "late", op.Collect(recent.Late(v), rowsInStatus, func(id string) records.Artifact {
		a, _ := work.GetArtifact(v, id)
		return records.ArtifactView(v, a)
	}))
	s.Vetoed = rowsOf(s, "vetoed", records.StandingVetoes(v, rowsInStatus))
	s.Missions = rowsOf(s, "missions", latestMissions(v))
	s.Open = rowsOf(s, "open", op.Collect(slices.Values(work.Top(v, work.Search{Pools: work.Pools(v), Limit: rowsInStatus + 1})), rowsInStatus, need))
	s.Parked = rowsOf(s, "parked", op.Collect(work.WithStatus(v, work.Parked), rowsInStatus, need))
}

func latestMissions(v *rules.View) op.List[missions.Mission] {
	list := missions.RunningMissions(v, rowsInStatus)
	for id := range recent.Missions(v, "") {
		if slices.ContainsFunc(list.Items, func(m missions.Mission) bool { return m.ID == id }) {
			continue
		}
		if list.Cut = len(list.Items) == rowsInStatus; list.Cut {
			break
		}
		m, _ := missions.MissionByRef(v, id)
		list.Items = append(list.Items, m)
	}
	return list
}
