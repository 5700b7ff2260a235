// Package signers says who signed each event. It keeps a row for each run of events with one signer and voice.
package signers

import (
	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/pulled"
	"github.com/record/record/internal/rules/state"
)

// A Run is the events from one on, up to the next run.
type Run struct {
	From  uint64
	Key   chain.Signer
	Voice string
}

var (
	latest = state.NewTable[Run]("signer")
	runs   = state.NewList[Run]("signers") // newest first
)

// Apply notes an event.
func Apply(s *state.State, e *rules.Event) {
	if b, ok := e.Content.(pulled.Work); ok {
		notePulled(s, b)
	}
	if run, _ := latest.Get(s, ""); run.Key != e.Signer || (e.Signer != "" && run.Voice != e.Voice) {
		run = Run{From: e.Seq, Key: e.Signer, Voice: e.Voice}
		latest.Put(s, "", run)
		runs.Put(s, state.Num(^e.Seq), run)
	}
}

// Of returns the run that an event is in. Its key is empty if the event is unsigned.
func Of(v *rules.View, seq uint64) Run {
	if run, _ := latest.Get(v.State, ""); seq >= run.From {
		return run
	}
	return earlier(v, seq)
}

func earlier(v *rules.View, seq uint64) Run {
	for _, run := range runs.From(v.State, "", state.Num(^seq)) {
		return run
	}
	return Run{}
}
