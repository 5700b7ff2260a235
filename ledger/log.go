package ledger

import (
	"context"
	"encoding/json"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/replay"
	"github.com/record/record/internal/rules"
)

// An Event is one line of the chain.
type Event struct {
	Hash    chain.Hash      `json:"hash"`
	Seq     uint64          `json:"seq"`
	Prev    chain.Hash      `json:"prev"`
	Time    time.Time       `json:"time"`
	Actor   string          `json:"actor"`
	Type    string          `json:"type"`
	More    bool            `json:"more,omitzero"`
	Request chain.Request   `json:"request,omitzero"`
	Body    json.RawMessage `json:"body"`
}

// LogRequest chooses a run of events.
type LogRequest struct {
	From  uint64 `json:"from,omitzero"`  // the first seq; the default gives the latest events
	Limit int    `json:"limit,omitzero"` // zero means all
}

var readLog = declare(operation[LogRequest, List[Event]]{
	name: "log", summary: "List events in the order of the chain.", access: ReadAccess,
	read: func(r reading, req LogRequest) (list List[Event], err error) {
		if _, err := checkLimit(req.Limit); err != nil {
			return list, err
		}
		from, through, limit := max(req.From, 1), rules.Head(r.State).Seq, uint64(req.Limit)
		if list.Cut = limit > 0 && through >= from && through-from >= limit; list.Cut && req.From == 0 {
			from = through - limit + 1
		} else if list.Cut {
			through = from + limit - 1
		}
		for line, err := range replay.Lines(r.ctx, r.ledger.log, from, through, replay.Bodies) {
			if err != nil {
				return list, err
			}
			if line.Broken != nil || line.Unreadable != nil {
				r.ledger.options.Notify(line.Where() + " is damaged and left out. For details: record verify")
				continue
			}
			list.Items = append(list.Items, Event{
				Hash: line.Hash, Seq: line.Seq, Prev: line.Prev, Time: line.Time, Actor: line.Actor, Type: line.Type,
				More: line.More, Request: line.Request, Body: line.Body,
			})
		}
		return list, nil
	},
})

// Log lists events, oldest first.
func (l *Ledger) Log(ctx context.Context, req LogRequest) (List[Event], error) {
	return readLog.call(ctx, l, req)
}
