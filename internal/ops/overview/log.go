package overview

import (
	"context"
	"fmt"

	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/text/apierr"
)

const eventsInServedList = 10_000

// LogRequest chooses a run of events.
type LogRequest struct {
	From  uint64 `json:"from,omitzero"`  // the first seq; the default gives the latest events
	Limit int    `json:"limit,omitzero"` // zero means all
}

var Log = op.Def[LogRequest, op.List[op.Event]]{
	Name: "log", Summary: "List events in the order of the chain.", Access: op.ReadAccess,
	Read: func(r op.Reading, req LogRequest) (op.List[op.Event], error) {
		return listEvents(r.Ctx, r.Handle, rules.Head(r.State).Seq, req)
	},
}

// ListEvents is described at ledger.Ledger.Log.
func ListEvents(ctx context.Context, l *op.Handle, req LogRequest) (op.List[op.Event], error) {
	if !l.Traits().Served {
		return Log.Call(ctx, l, req)
	}
	// The server streams its chain, so a long list takes only this side's memory.
	tip, err := l.Place().Pin(ctx)
	if err != nil {
		return op.List[op.Event]{}, op.AsError(err)
	}
	list, err := listEvents(ctx, l, tip.Head.Seq, req)
	return list, op.AsError(err)
}

func listEvents(ctx context.Context, l *op.Handle, head uint64, req LogRequest) (list op.List[op.Event], err error) {
	if err := op.CheckLimit(req.Limit); err != nil {
		return list, err
	}
	from, through, limit := max(req.From, 1), head, uint64(req.Limit)
	if list.Cut = limit > 0 && through >= from && through-from >= limit; list.Cut && req.From == 0 {
		from = through - limit + 1
	} else if list.Cut {
		through = from + limit - 1
	}
	if l.HasKey() && through >= from && through-from >= eventsInServedList {
		return list, &apierr.Error{Class: apierr.BadInput, Code: "too-large", Message: fmt.Sprintf("a server lists at most %d events at a time; give a limit, or follow /v1/events", eventsInServedList)}
	}
	for line, err := range replay.Lines(ctx, l.Place(), from, through, replay.Bodies) {
		if err != nil {
			return list, err
		}
		if line.Broken != nil || line.Unreadable != nil {
			l.Options().Notify(line.Where() + " is damaged and left out. For details: record verify")
			continue
		}
		list.Items = append(list.Items, op.EventView(line.Event.Event))
	}
	return list, nil
}
