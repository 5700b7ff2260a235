package missions

import (
	"time"

	"github.com/record/record/internal/engine/views/recent"
	"github.com/record/record/internal/ops/claims"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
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
	// contested, vetoed or waiting.
	Status   string    `json:"status"`
	Name     string    `json:"name"`
	Actor    string    `json:"actor"` // who started it, and so runs its command verifiers
	Started  time.Time `json:"started"`
	Deadline time.Time `json:"deadline"`

	Budget    Balance       `json:"budget"`
	Verifiers []Verifier    `json:"verifiers"`
	Quorum    int           `json:"quorum"`
	Counts    MissionCounts `json:"counts"`
	// Amendments are oldest first. The ceiling and the deadline above include them.
	Amendments []Amendment `json:"amendments,omitempty"`
}

// A Budget bounds what a mission's claims are granted.
type Budget struct {
	Ceiling records.Amount `json:"ceiling"`
	Reserve records.Amount `json:"reserve"` // what a claim reserves unless it says otherwise
	Unit    string         `json:"unit,omitzero"`
}

// A Balance is a budget, and where it stands.
type Balance struct {
	Budget
	Spent     records.Amount `json:"spent"`     // charged to claims that have ended, and drawn by live ones
	Reserved  records.Amount `json:"reserved"`  // what live claims may still draw
	Available records.Amount `json:"available"` // what new claims can reserve
	Overrun   records.Amount `json:"overrun"`   // what ended claims reported past their reservations, which is not charged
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
			Budget: Budget{Ceiling: records.Amount(m.Budget.Ceiling), Reserve: records.Amount(m.Budget.Reserve), Unit: m.Budget.Unit},
			Spent:  records.Amount(m.Charged.Plus(m.Drawn)), Reserved: records.Amount(m.Reserved.Minus(m.Drawn)),
			Available: records.Amount(m.Available()), Overrun: records.Amount(m.Overrun.String()),
		},
		Counts: MissionCounts{Needs: m.Members, Fulfilled: m.Fulfilled, Claimed: m.Claims, Pending: m.Pending, Rejected: m.Rejected},
	}
	for _, verifier := range m.Verifiers {
		view.Verifiers = append(view.Verifiers, Verifier(verifier))
	}
	for _, a := range m.Amendments {
		view.Amendments = append(view.Amendments, amendmentView(a))
	}
	return view
}

func missionStatus(v *rules.View, m mission.Mission) string {
	underWay := m.Claims+m.Pending > 0
	switch {
	case m.Fulfilled == m.Members && !underWay:
		return missionFulfilled
	case m.Exhausted() && !underWay && claims.HasReadyNeed(v, m, nil):
		return missionOverBudget
	case v.Now >= m.Deadline:
		return missionExpired
	case underWay || claims.HasReadyNeed(v, m, nil):
		return missionRunning
	}
	return missionStalled
}

func MissionByRef(v *rules.View, ref string) (Mission, error) {
	m, err := records.FindMission(v, ref)
	if err != nil {
		return Mission{}, err
	}
	return missionView(v, m), nil
}

var GetMission = op.Def[op.ID, Mission]{
	Name: "mission.get", Summary: "Show one mission, by id or name, with its spend.", Access: op.ReadAccess,
	Read: func(r op.Reading, ref op.ID) (Mission, error) { return MissionByRef(r.View, ref.ID) },
}

// ListMissionsRequest chooses missions.
type ListMissionsRequest struct {
	Running bool   `json:"running,omitzero"` // only those with work left and time for it
	Newest  bool   `json:"newest,omitzero"`  // unless Running is set, start with the one that was started last
	Limit   int    `json:"limit,omitzero"`   // zero means all
	Cursor  string `json:"cursor,omitzero"`  // the Next of the page before
}

// RunningMissions lists the missions with work left and time for it, the nearest deadline first.
// Its cost does not grow with their needs, or with the missions that have ended.
func RunningMissions(v *rules.View, limit int) op.List[Mission] {
	return op.Collect(mission.Unfinished(v), limit, func(m mission.Mission) Mission { return missionView(v, m) })
}

var ListMissions = op.Def[ListMissionsRequest, op.List[Mission]]{
	Name: "mission.list", Summary: "List missions with their spend.", Access: op.ReadAccess,
	Read: func(r op.Reading, req ListMissionsRequest) (op.List[Mission], error) {
		view := func(m mission.Mission) Mission { return missionView(r.View, m) }
		if req.Running {
			return op.Page(r.Window, mission.Unfinished(r.View), func(m mission.Mission) state.Key { return m.Deadline.Key() + state.ID(m.ID) }, view)
		}
		if req.Newest {
			return op.Page(r.Window, recent.Missions(r.View, r.Window.After), op.NewestFirst, func(id string) Mission {
				m, _ := MissionByRef(r.View, id)
				return m
			})
		}
		return op.Page(r.Window, mission.Missions.Rows(r.State, "", r.Window.After), func(m mission.Mission) state.Key { return state.ID(m.ID) }, view)
	},
}
