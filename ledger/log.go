package ledger

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/rules"
)

const eventsInServedList = 10_000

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
	read: func(r reading, req LogRequest) (List[Event], error) {
		return r.ledger.listEvents(r.ctx, rules.Head(r.State).Seq, req)
	},
})

// Log lists events, oldest first.
func (l *Ledger) Log(ctx context.Context, req LogRequest) (List[Event], error) {
	if l.remote == nil {
		return readLog.call(ctx, l, req)
	}
	// The server streams its chain, so a long list takes only this side's memory.
	tip, err := l.log.Pin(ctx)
	if err != nil {
		return List[Event]{}, asError(err)
	}
	list, err := l.listEvents(ctx, tip.Head.Seq, req)
	return list, asError(err)
}

func (l *Ledger) listEvents(ctx context.Context, head uint64, req LogRequest) (list List[Event], err error) {
	if err := checkLimit(req.Limit); err != nil {
		return list, err
	}
	from, through, limit := max(req.From, 1), head, uint64(req.Limit)
	if list.Cut = limit > 0 && through >= from && through-from >= limit; list.Cut && req.From == 0 {
		from = through - limit + 1
	} else if list.Cut {
		through = from + limit - 1
	}
	if l.holder != nil && through >= from && through-from >= eventsInServedList {
		return list, &Error{Class: BadInput, Code: "too-large", Message: fmt.Sprintf("a server lists at most %d events at a time; give a limit, or follow /v1/events", eventsInServedList)}
	}
	for line, err := range replay.Lines(ctx, l.log, from, through, replay.Bodies) {
		if err != nil {
			return list, err
		}
		if line.Broken != nil || line.Unreadable != nil {
			l.options.Notify(line.Where() + " is damaged and left out. For details: record verify")
			continue
		}
		list.Items = append(list.Items, Event{
			Hash: line.Hash, Seq: line.Seq, Prev: line.Prev, Time: line.Time, Actor: line.Actor, Type: line.Type,
			More: line.More, Request: line.Request, Body: line.Body,
		})
	}
	return list, nil
}
