package ledger

import (
	"cmp"
	"context"
	"time"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
)

// DefaultHold is how long a hold lasts unless it asks for another time.
const DefaultHold = 30 * time.Minute

// HoldRequest pauses everyone else's writes to a need.
type HoldRequest struct {
	Need   string        `json:"need"`
	Reason string        `json:"reason"`
	For    time.Duration `json:"for,omitzero"` // the default is [DefaultHold]
}

var holdNeed = declare(operation[HoldRequest, Need]{
	name: "hold", summary: "Pause everyone else's writes to a need for a time.", access: WriteAccess,
	plan: func(w writing, req HoldRequest) error {
		return w.Emit(contest.NeedHeld{Need: cleanID(req.Need), Reason: req.Reason, Until: w.Now.Add(cmp.Or(req.For, DefaultHold))})
	},
	reply: func(v *rules.View, req HoldRequest, _ []rules.Event) (Need, error) { return needByID(v, req.Need) },
})

// Hold pauses everyone else's writes to a need. Holding again moves the end of one's own hold.
func (l *Ledger) Hold(ctx context.Context, req HoldRequest) (Need, error) {
	return holdNeed.call(ctx, l, req)
}

// UnholdRequest ends a hold early.
type UnholdRequest struct {
	Need   string `json:"need"`
	Reason string `json:"reason,omitzero"` // breaking another actor's hold needs one
}

func declareUnhold(name, summary string, access Access) *operation[UnholdRequest, Need] {
	return declare(operation[UnholdRequest, Need]{
		name: name, summary: summary, access: access,
		plan: func(w writing, req UnholdRequest) error {
			return w.Emit(contest.NeedUnheld{Need: cleanID(req.Need), Force: access == AdminAccess, Reason: req.Reason})
		},
		reply: func(v *rules.View, req UnholdRequest, _ []rules.Event) (Need, error) { return needByID(v, req.Need) },
	})
}

var (
	unholdNeed = declareUnhold("unhold", "End your own hold on a need.", WriteAccess)
	breakHold  = declareUnhold("hold.break", "End someone's hold on a need, on the record.", AdminAccess)
)

// Unhold ends the actor's own hold on a need.
func (l *Ledger) Unhold(ctx context.Context, req UnholdRequest) (Need, error) {
	return unholdNeed.call(ctx, l, req)
}

// BreakHold ends whatever hold a need is under.
func (l *Ledger) BreakHold(ctx context.Context, req UnholdRequest) (Need, error) {
	return breakHold.call(ctx, l, req)
}

// StopRequest retires a need.
type StopRequest struct {
	Need   string `json:"need"`
	Reason string `json:"reason"`
}

var stopNeed = declare(operation[StopRequest, Need]{
	name: "stop", summary: "Retire a need for good.", access: WriteAccess,
	plan: func(w writing, req StopRequest) error {
		return w.Emit(contest.NeedStopped{Need: cleanID(req.Need), Reason: req.Reason})
	},
	reply: func(v *rules.View, req StopRequest, _ []rules.Event) (Need, error) { return needByID(v, req.Need) },
})

// Stop retires a need for good, and ends its claim. Work that still arrives is kept as stopped.
func (l *Ledger) Stop(ctx context.Context, req StopRequest) (Need, error) {
	return stopNeed.call(ctx, l, req)
}
