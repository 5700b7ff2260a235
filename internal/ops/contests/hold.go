package contests

import (
	"cmp"
	"fmt"
	"time"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/work"
)

// DefaultHold is how long a hold lasts unless it asks for another time.
const DefaultHold = 30 * time.Minute

// HoldRequest pauses everyone else's writes to a need.
type HoldRequest struct {
	Need   string        `json:"need"`
	Reason string        `json:"reason"`
	For    time.Duration `json:"for,omitzero"` // the default is [DefaultHold]
}

var HoldNeed = op.Def[HoldRequest, records.Need]{
	Name: "hold", Summary: "Pause everyone else's writes to a need for a time, except vetoes and disputes.", Access: op.WriteAccess,
	Plan: func(w op.Writing, req HoldRequest) error {
		return w.Emit(contest.NeedHeld{Need: records.CleanID(req.Need), Reason: req.Reason, Until: w.Now.Add(cmp.Or(req.For, DefaultHold))})
	},
	Reply: func(v *rules.View, req HoldRequest, _ []rules.Event) (records.Need, error) {
		return records.NeedByID(v, req.Need)
	},
}

// UnholdRequest ends a hold early.
type UnholdRequest struct {
	Need   string `json:"need"`
	Reason string `json:"reason,omitzero"` // breaking another actor's hold needs one
}

func declareUnhold(name, summary string, access op.Access) *op.Def[UnholdRequest, records.Need] {
	return &op.Def[UnholdRequest, records.Need]{
		Name: name, Summary: summary, Access: access,
		Plan: func(w op.Writing, req UnholdRequest) error {
			return w.Emit(contest.NeedUnheld{Need: records.CleanID(req.Need), Force: access == op.AdminAccess, Reason: req.Reason})
		},
		Reply: func(v *rules.View, req UnholdRequest, _ []rules.Event) (records.Need, error) {
			return records.NeedByID(v, req.Need)
		},
	}
}

var (
	Unhold    = declareUnhold("unhold", "End your own hold on a need.", op.WriteAccess)
	BreakHold = declareUnhold("hold.break", "End someone's hold on a need, on the record.", op.AdminAccess)
)

// StopRequest retires a need.
type StopRequest struct {
	Need   string `json:"need"`
	Reason string `json:"reason"`
	// Cascade also stops the needs that would wait for it for ever. The need itself may be stopped already.
	Cascade bool `json:"cascade,omitzero"`
}

var Stop = op.Def[StopRequest, records.Need]{
	Name: "stop", Summary: "Retire a need for good.", Access: op.WriteAccess,
	Plan: planStop,
	Reply: func(v *rules.View, req StopRequest, events []rules.Event) (records.Need, error) {
		n, err := work.GetNeed(v, records.CleanID(req.Need))
		view := records.NeedView(v, n)
		view.Stranded = contest.Stranded(v, n)
		for _, e := range events {
			if stopped, ok := e.Content.(contest.NeedStopped); ok && stopped.Need != n.ID {
				view.Stranded = append(view.Stranded, stopped.Need)
			}
		}
		return view, err
	},
}

func planStop(w op.Writing, req StopRequest) error {
	n, err := work.GetNeed(&w.View, records.CleanID(req.Need))
	if err != nil {
		return err
	}
	var stranded []string
	if req.Cascade {
		stranded = contest.Stranded(&w.View, n)
	}
	if n.Status != work.Stopped || len(stranded) == 0 || rules.Blank(req.Reason) {
		if err := w.Emit(contest.NeedStopped{Need: n.ID, Reason: req.Reason}); err != nil {
			return err
		}
	}
	for _, id := range stranded {
		if err := w.Emit(contest.NeedStopped{Need: id, Reason: fmt.Sprintf("it waits for %s, which is stopped: %.500s", n.ID, req.Reason)}); err != nil {
			return err
		}
	}
	return nil
}
