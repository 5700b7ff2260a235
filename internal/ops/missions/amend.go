package missions

import (
	"time"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/mission"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// AmendMissionRequest adds to a mission. Nothing changes its gate.
type AmendMissionRequest struct {
	Mission string         `json:"mission"`         // its id or name
	Budget  records.Amount `json:"budget,omitzero"` // to add to the ceiling
	Time    time.Duration  `json:"time,omitzero"`   // to add to the deadline, or to now if that has passed
	Needs   []MissionNeed  `json:"needs,omitempty"` // these may also wait for a need by its id
	Reason  string         `json:"reason,omitzero"`
}

// An Amendment is what a mission's starter added to it.
type Amendment struct {
	Time     time.Time      `json:"time"`
	Ceiling  records.Amount `json:"ceiling,omitzero"`  // the new one
	Deadline time.Time      `json:"deadline,omitzero"` // the new one
	Needs    []string       `json:"needs,omitempty"`
	Reason   string         `json:"reason,omitzero"`
}

func amendmentView(a mission.Amendment) Amendment {
	view := Amendment{Time: a.Time.Std(), Ceiling: records.Amount(a.Ceiling), Deadline: a.Deadline.Std(), Reason: a.Reason}
	for i := range uint64(a.Needs) {
		view.Needs = append(view.Needs, state.MakeID('n', a.Seq+i+1))
	}
	return view
}

var AmendMission = op.Def[AmendMissionRequest, Mission]{
	Name: "mission.amend", Summary: "Add needs, budget or time to a mission that you started.", Access: op.WriteAccess,
	Plan: planAmend,
	Reply: func(v *rules.View, req AmendMissionRequest, _ []rules.Event) (Mission, error) {
		return MissionByRef(v, req.Mission)
	},
}

func planAmend(w op.Writing, req AmendMissionRequest) error {
	m, err := records.FindMission(&w.View, req.Mission)
	if err != nil {
		return err
	}
	amended := mission.Amended{Mission: m.ID, Needs: len(req.Needs), Reason: req.Reason}
	more, err := req.Budget.Parse("budget")
	if err != nil {
		return err
	}
	if more != "" {
		amended.Ceiling = m.Budget.Ceiling.Plus(more)
	}
	if req.Time != 0 {
		amended.Deadline = max(m.Deadline, w.Now).Add(req.Time)
	}
	needs, err := postings(req.Needs, m.ID, m.Attempts, state.Seq(w.NextID('m')), func(id string) bool {
		_, err := work.GetNeed(&w.View, id)
		return err == nil
	})
	if err != nil {
		return err
	}
	return emitWithNeeds(w, amended, needs)
}
