package mission

import (
	"slices"
	"strings"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/gate"
	"github.com/record/record/internal/rules/work"
)

// Vote counts a confirm or dispute of a pending result by a voice that sits in its gate. It takes
// the place of that voice's earlier vote. Anyone else's is only a remark, and a producer's was refused
// by the event's own rule.
func Vote(c *rules.Context, b contest.Verdict, pass bool) error {
	a, _ := work.GetArtifact(&c.View, b.Artifact)
	if a.Status != work.Pending {
		return nil
	}
	n, _ := work.GetNeed(&c.View, a.Need)
	m, _ := Of(&c.View, n)
	seat := m.SeatOf(&c.View, c.Author)
	if seat < 0 {
		return nil
	}
	verdict := gate.Verdict{Verifier: m.Verifiers[seat].Name, Pass: pass, Reason: strings.TrimSpace(b.Reason + " (source: " + b.Source + ")")}
	r, _ := ReviewOf(&c.View, a)
	r.Verdicts = slices.DeleteFunc(slices.Clone(r.Verdicts), func(v gate.Verdict) bool { return v.Verifier == verdict.Verifier })
	r, status := r.with(&c.View, m, []gate.Verdict{verdict})
	conclude(c, n, r, status)
	return nil
}

// SeatOf returns the place of an author's voice among the verifiers, or -1. A gate of format 1 may have
// two seats of one voice, so a seat in the very name comes first.
func (m Mission) SeatOf(v *rules.View, a rules.Author) int {
	if seat := slices.IndexFunc(m.Verifiers, func(seat gate.Verifier) bool { return seat.Actor == a.Actor }); seat >= 0 {
		return seat
	}
	return slices.IndexFunc(m.Verifiers, func(seat gate.Verifier) bool {
		return seat.Actor != "" && v.SameVoice(rules.Author{Actor: seat.Actor}, a)
	})
}
