package overview

import (
	"cmp"
	"context"

	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/text/apierr"
)

const eventsInServedList = 10_000

// LogRequest chooses a run of events.
type LogRequest struct {
	From   uint64 `json:"from,omitzero"`   // the first seq; the default gives the latest events
	Limit  int    `json:"limit,omitzero"`  // zero means all
	Cursor string `json:"cursor,omitzero"` // a page's Next, which without From leads to earlier events
}

var Log = op.Def[LogRequest, op.List[op.Event]]{
	Name: "log", Summary: "List events in the order of the chain.", Access: op.ReadAccess,
	Read: func(r op.Reading, req LogRequest) (op.List[op.Event], error) {
		return listEvents(r.Ctx, r.Handle, rules.Head(r.State).Seq, req.From, r.Window)
	},
}

// ListEvents is described at ledger.Ledger.Log.
func ListEvents(ctx context.Context, l *op.Handle, req LogRequest) (op.List[op.Event], error) {
	if !l.Traits().Served {
		return Log.Call(ctx, l, req)
	}
	window, err := op.WindowOf(ctx, Log.Name, req)
	if err != nil {
		return op.List[op.Event]{}, op.AsError(err)
	}
	// The server streams its chain, so a long list takes only this side's memory.
	tip, err := l.Place().Pin(ctx)
	if err != nil {
		return op.List[op.Event]{}, op.AsError(err)
	}
	list, err := listEvents(ctx, l, tip.Head.Seq, req.From, window)
	return list, op.AsError(err)
}

func listEvents(ctx context.Context, l *op.Handle, head, first uint64, window op.Window) (op.List[op.Event], error) {
	from, through, limit, backward := max(first, 1), head, uint64(window.Limit), first == 0
	if given := window.After.Num(0); given > 0 && backward {
		through = min(through, given-1)
	} else if given > 0 {
		from = min(given, head) + 1
	}
	var next string
	if cut := limit > 0 && through >= from && through-from >= limit; cut && backward {
		from = through - limit + 1
		next = window.CursorAt(state.Num(from))
	} else if cut {
		through = from + limit - 1
		next = window.CursorAt(state.Num(through))
	}
	if l.HasKey() && through >= from && through-from >= eventsInServedList {
		return op.List[op.Event]{}, apierr.New(apierr.BadInput, "too-large", "a server lists at most %d events at a time; give a limit and follow the cursor, or follow /v1/events", eventsInServedList)
	}
	var unread error
	window.Limit, window.After = 0, "" // from and through stand for them
	list, err := op.Page(window, func(yield func(chain.Event) bool) {
		for line, err := range replay.Lines(ctx, l.Place(), from, through, replay.Bodies) {
			if unread = err; err != nil {
				return
			}
			if line.Broken != nil || line.Unreadable != nil {
				l.Options().Notify(line.Where() + " is damaged and left out. For details: record verify")
			} else if !yield(line.Event.Event) {
				return
			}
		}
	}, nil, op.EventView)
	list.Cut, list.Next = next != "", next
	return list, cmp.Or(err, unread)
}
