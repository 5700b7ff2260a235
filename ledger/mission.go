package ledger

import (
	"context"
	"strings"
	"time"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/mission"
	"github.com/record/record/internal/rules/state"
)

// The statuses of a mission.
const (
	missionRunning    = "running"
	missionFulfilled  = "fulfilled"
	missionOverBudget = "over-budget"
	missionExpired    = "expired"
	missionStalled    = "stalled"
)

// A Mission is a set of needs with a gate, a budget and a deadline.
type Mission struct {
	ID string `json:"id"`
	// Status is running while work can go on, and fulfilled once every need is. Otherwise it
	// says why work has ended: over-budget, expired, or stalled on needs that are parked, stopped,
	// contested or waiting.
	Status   string    `json:"status"`
	Name     string    `json:"name"`
	Actor    string    `json:"actor"` // who started it, and so runs its command verifiers
	Started  time.Time `json:"started"`
	Deadline time.Time `json:"deadline"`

	Budget    Balance       `json:"budget"`
	Verifiers []Verifier    `json:"verifiers"`
	Quorum    int           `json:"quorum"`
	Counts    MissionCounts `json:"counts"`
}

// A Budget bounds what a mission's claims are granted.
type Budget struct {
	Ceiling Amount `json:"ceiling"`
	Reserve Amount `json:"reserve"` // what a claim reserves unless it says otherwise
	Unit    string `json:"unit,omitzero"`
}

// A Balance is a budget, and where it stands.
type Balance struct {
	Budget
	Spent     Amount `json:"spent"`     // charged to claims that have ended, and drawn or overrun by live ones
	Reserved  Amount `json:"reserved"`  // what live claims may still draw
	Available Amount `json:"available"` // what new claims can reserve
	Overrun   Amount `json:"overrun"`   // the part of Spent that was reported past a reservation
}

// MissionCounts counts a mission's work.
type MissionCounts struct {
	Needs     int `json:"needs"`
	Fulfilled int `json:"fulfilled"`
	Claimed   int `json:"claimed"`
	Pending   int `json:"pending"`  // results that await the gate
	Rejected  int `json:"rejected"` // results that did not pass it
}

func missionView(v *rules.View, m mission.Mission) Mission {
	m = m.Now(v)
	view := Mission{
		ID: m.ID, Status: missionStatus(v, m), Name: m.Name, Actor: m.Actor, Started: m.Time.Std(), Deadline: m.Deadline.Std(), Quorum: m.Quorum,
		Budget: Balance{
			Budget: Budget{Ceiling: Amount(m.Budget.Ceiling), Reserve: Amount(m.Budget.Reserve), Unit: m.Budget.Unit},
			Spent:  Amount(m.Charged.Plus(m.Drawn)), Reserved: Amount(m.Reserved.Minus(m.Drawn)),
			Available: Amount(m.Available()), Overrun: Amount(m.Overrun.String()),
		},
		Counts: MissionCounts{Needs: m.Members, Fulfilled: m.Fulfilled, Claimed: m.Claims, Pending: m.Pending, Rejected: m.Rejected},
	}
	for _, verifier := range m.Verifiers {
		view.Verifiers = append(view.Verifiers, Verifier(verifier))
	}
	return view
}

func missionStatus(v *rules.View, m mission.Mission) string {
	underWay := m.Claims+m.Pending > 0
	switch {
	case m.Fulfilled == m.Members && !underWay:
		return missionFulfilled
	case m.Exhausted() && !underWay && hasReadyNeed(v, m, nil):
		return missionOverBudget
	case v.Now >= m.Deadline:
		return missionExpired
	case underWay || hasReadyNeed(v, m, nil):
		return missionRunning
	}
	return missionStalled
}

// findMission takes an id or a name.
func findMission(v *rules.View, ref string) (mission.Mission, error) {
	m, ok := mission.Missions.Get(v.State, state.ID(cleanID(ref)))
	if !ok {
		m, ok = mission.Named(v, strings.TrimSpace(ref))
	}
	if !ok {
		return m, rules.NotFound("mission", ref)
	}
	return m, nil
}

func missionByRef(v *rules.View, ref string) (Mission, error) {
	m, err := findMission(v, ref)
	if err != nil {
		return Mission{}, err
	}
	return missionView(v, m), nil
}

var getMission = declare(operation[idRequest, Mission]{
	name: "mission.get", summary: "Show one mission, by id or name, with its spend.", access: ReadAccess,
	read: func(r reading, ref idRequest) (Mission, error) { return missionByRef(r.View, ref.ID) },
})

// GetMission returns a mission, by id or name.
func (l *Ledger) GetMission(ctx context.Context, ref string) (Mission, error) {
	return getMission.call(ctx, l, idRequest{ref})
}

// ListMissionsRequest chooses missions.
type ListMissionsRequest struct {
	Running bool `json:"running,omitzero"` // only those with work left and time for it
	Limit   int  `json:"limit,omitzero"`   // zero means all
}

// runningMissions lists the missions with work left and time for it, the nearest deadline first.
// Its cost does not grow with their needs, or with the missions that have ended.
func runningMissions(v *rules.View, limit int) List[Mission] {
	return collect(mission.Unfinished(v), limit, func(m mission.Mission) Mission { return missionView(v, m) })
}

var listMissions = declare(operation[ListMissionsRequest, List[Mission]]{
	name: "mission.list", summary: "List missions with their spend.", access: ReadAccess,
	read: func(r reading, req ListMissionsRequest) (List[Mission], error) {
		if err := checkLimit(req.Limit); err != nil {
			return List[Mission]{}, err
		}
		if req.Running {
			return runningMissions(r.View, req.Limit), nil
		}
		return collect(mission.Missions.Under(r.State, ""), req.Limit, func(m mission.Mission) Mission { return missionView(r.View, m) }), nil
	},
})

// ListMissions lists missions, oldest first, or the running ones by deadline.
func (l *Ledger) ListMissions(ctx context.Context, req ListMissionsRequest) (List[Mission], error) {
	return listMissions.call(ctx, l, req)
}
