package op

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"iter"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/storage"
)

// An Event is one line of the chain.
type Event struct {
	Hash    chain.Hash      `json:"hash"`
	Seq     uint64          `json:"seq"`
	Prev    chain.Hash      `json:"prev"`
	Time    time.Time       `json:"time"`
	Actor   string          `json:"actor"`
	Voice   string          `json:"voice,omitzero"` // the name that the writer's key was granted to
	Signer  chain.Signer    `json:"signer,omitzero"`
	Type    string          `json:"type"`
	Joins   bool            `json:"joins,omitzero"`
	More    bool            `json:"more,omitzero"`
	Done    bool            `json:"done,omitzero"`
	Request chain.Request   `json:"request,omitzero"`
	Body    json.RawMessage `json:"body"`
	Sig     string          `json:"sig,omitzero"`
}

// EventView returns an event as replies give it.
func EventView(e chain.Event) Event {
	return Event{
		Hash: e.Hash, Seq: e.Seq, Prev: e.Prev, Time: e.Time, Actor: e.Actor, Voice: e.Voice, Signer: e.Signer, Type: e.Type,
		Joins: e.Joins, More: e.More, Done: e.Done, Request: e.Request, Body: e.Body, Sig: base64.RawURLEncoding.EncodeToString(e.Sig),
	}
}

// Pin is that of [storage.Log], with the errors of an operation.
func (l *Handle) Pin(ctx context.Context) (storage.Tip, error) {
	tip, err := l.place.Pin(ctx)
	return tip, AsError(err)
}

// Read is that of [storage.Log], likewise.
func (l *Handle) Read(ctx context.Context, from, through uint64) iter.Seq2[storage.Block, error] {
	return func(yield func(storage.Block, error) bool) {
		for block, err := range l.place.Read(ctx, from, through) {
			if !yield(block, AsError(err)) {
				return
			}
		}
	}
}
