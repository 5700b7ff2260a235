package ledger

import (
	"context"
	"slices"

	"github.com/record/record/internal/engine/views/recent"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/agreement"
	"github.com/record/record/internal/rules/scope"
	"github.com/record/record/internal/rules/work"
)

const rowsInStatus = 10

// Status is the ledger at a glance. Its lists show their first ten rows.
type Status struct {
	Identity
	Needs     map[string]int `json:"needs"`     // by status
	Artifacts map[string]int `json:"artifacts"` // by status

	Questions  []Message   `json:"questions"` // all that awaits a person, unread notes included
	Claims     []Claim     `json:"claims"`    // live ones, the soonest to expire first
	Scopes     []Scope     `json:"scopes"`
	Overlaps   []Scope     `json:"overlaps"`   // the scopes that overlap an earlier one, each with only those overlaps
	Agreements []Agreement `json:"agreements"` // on offer, active, or lapsed with work left; newest first
	Overdue    []Claim     `json:"overdue"`    // claims whose lease ran out, on needs that nobody has touched since
	Late       []Artifact  `json:"late"`       // work that came after its claim, newest first
	Vetoed     []Remark    `json:"vetoed"`     // standing vetoes, newest first
	Missions   []Mission   `json:"missions"`   // with their spend: the running ones, and then the newest
	Open       []Need      `json:"open"`       // by pressure
	Parked     []Need      `json:"parked"`

	Cut []string `json:"cut"` // the names of the lists that have more
}

var status = declare(operation[struct{}, Status]{
	name: "status", summary: "Sum up the ledger: who holds what, overlaps, late and vetoed work, spend and open questions.", access: ReadAccess,
	read: func(r reading, _ struct{}) (Status, error) {
		s := Status{Identity: identityView(r.View), Needs: work.Tally(r.View, 'n'), Artifacts: work.Tally(r.View, 'a')}
		s.addAgents(r.View)
		s.addWork(r.View)
		return s, nil
	},
})

// Status sums up the ledger.
func (l *Ledger) Status(ctx context.Context) (Status, error) { return status.call(ctx, l, struct{}{}) }

func rowsOf[T any](s *Status, name string, list List[T]) []T {
	if list.Cut {
		s.Cut = append(s.Cut, name)
	}
	return list.Items
}

func (s *Status) addAgents(v *rules.View) {
	active := scope.InForce(v)
	s.Questions = rowsOf(s, "questions", messagesView(v, awaitingPerson(v), rowsInStatus))
	s.Scopes = rowsOf(s, "scopes", collect(slices.Values(active), rowsInStatus, func(one scope.Scope) Scope { return scopeView(one, active) }))
	s.Overlaps = rowsOf(s, "overlaps", collect(func(yield func(Scope) bool) {
		for i, later := range active {
			if view := scopeView(later, active[:i]); len(view.Overlaps) > 0 && !yield(view) {
				return
			}
		}
	}, rowsInStatus, func(view Scope) Scope { return view }))

	unsettled := slices.DeleteFunc(slices.Collect(recentAgreementsOf(v, "")), func(g agreement.Agreement) bool {
		g = g.At(v)
		workLeft := g.Bound.Status == agreement.Active || g.Bound.Status == agreement.Lapsed && g.Bound.OnLeaseExpiry != agreement.Release
		return !workLeft && g.Offer.Status != agreement.Proposed
	})
	s.Agreements = rowsOf(s, "agreements", collect(slices.Values(unsettled), rowsInStatus, func(g agreement.Agreement) Agreement { return agreementView(v, g) }))
}

func (s *Status) addWork(v *rules.View) {
	claimOn := func(n work.Need) Claim {
		k, _ := claimByID(v, n.Claim)
		return k
	}
	need := func(n work.Need) Need { return needView(v, n) }
	s.Claims = rowsOf(s, "claims", collect(func(yield func(work.Need) bool) {
		for n := range work.Leased(v) {
			if v.Now < n.Expires && !yield(n) {
				return
			}
		}
	}, rowsInStatus, claimOn))
	s.Overdue = rowsOf(s, "overdue", collect(work.Overdue(v), rowsInStatus, claimOn))
	s.Late = rowsOf(s, "late", collect(recent.Late(v), rowsInStatus, func(id string) Artifact {
		a, _ := work.GetArtifact(v, id)
		return artifactView(v, a)
	}))
	s.Vetoed = rowsOf(s, "vetoed", standingVetoes(v, rowsInStatus))
	s.Missions = rowsOf(s, "missions", latestMissions(v))
	s.Open = rowsOf(s, "open", collect(slices.Values(work.Top(v, work.Search{Pools: work.Pools(v), Limit: rowsInStatus + 1})), rowsInStatus, need))
	s.Parked = rowsOf(s, "parked", collect(work.WithStatus(v, work.Parked), rowsInStatus, need))
}

func latestMissions(v *rules.View) List[Mission] {
	list := runningMissions(v, rowsInStatus)
	for id := range recent.Missions(v) {
		if slices.ContainsFunc(list.Items, func(m Mission) bool { return m.ID == id }) {
			continue
		}
		if list.Cut = len(list.Items) == rowsInStatus; list.Cut {
			break
		}
		m, _ := missionByRef(v, id)
		list.Items = append(list.Items, m)
	}
	return list
}
