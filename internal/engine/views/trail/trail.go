// Package trail finds the events that an excerpt must hold, and whose seq no row of the rules keeps.
package trail

import (
	"iter"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/foreign"
	"github.com/record/record/internal/rules/mission"
	"github.com/record/record/internal/rules/pulled"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/trust"
)

// Ledger is the subject of the events that every excerpt holds.
const Ledger = ""

var events = state.NewList[uint64]("trail") // subject, seq

// Apply notes an event under its subject: the ledger, a veto, the first file of a judged result, or what
// gained a parent or was pulled.
func Apply(s *state.State, e *rules.Event) {
	var subject string
	switch b := e.Content.(type) {
	case rules.LedgerCreated, rules.LedgerUpgraded, trust.Granted, trust.Revoked:
		subject = Ledger
	case contest.VetoLifted:
		subject = b.Veto
	case foreign.ParentsLinked:
		subject = b.Child
	case pulled.Work:
		subject = b.Artifact
	case pulled.Fetched:
		subject = b.Artifact
	case pulled.Lift:
		subject = b.Veto
	case mission.Judged:
		subject = b.Result
	default:
		return
	}
	events.Put(s, state.ID(subject)+state.Num(e.Seq), e.Seq)
}

// Of yields the seqs of the events about a subject.
func Of(v *rules.View, subject string) iter.Seq[uint64] {
	return events.Under(v.State, state.ID(subject))
}
