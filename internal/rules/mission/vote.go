package mission

import (
	"slices"
	"strings"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/gate"
	"github.com/record/record/internal/rules/work"
)

// Vote counts a confirm or dispute of a pending result by an actor who sits in its gate. It takes
// the place of that actor's earlier vote. Anyone else's is only a remark, and a producer's was refused
// by the event's own rule.
func Vote(c *rules.Context, b contest.Verdict, pass bool) error {
	a, _ := work.GetArtifact(&c.View, b.Artifact)
	if a.Status != work.Pending {
		return nil
	}
	n, _ := work.GetNeed(&c.View, a.Need)
	m, _ := Of(&c.View, n)
	seat := slices.IndexFunc(m.Verifiers, func(v gate.Verifier) bool { return v.Actor == c.Actor })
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
