package records

import (
	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/mission"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// A Finding is something that a result asserts, and what it rests on.
type Finding struct {
	Text     string `json:"text"`
	Evidence string `json:"evidence,omitzero"`
}

// A Verdict is one verifier's vote on one result.
type Verdict struct {
	Verifier string `json:"verifier"`
	Pass     bool   `json:"pass"`
	Reason   string `json:"reason,omitzero"`
	// Output is the object that holds the end of what the verifier's command printed. The ledger sets it.
	Output artifact.Content `json:"output,omitzero"`
}

// A Review is what was reported with a result, and what a mission's gate has said of it.
type Review struct {
	Findings []Finding `json:"findings,omitempty"`
	Cost     Amount    `json:"cost,omitzero"`
	Verdicts []Verdict `json:"verdicts,omitempty"`
	Awaits   []string  `json:"awaits,omitempty"` // the verifiers that have yet to vote on a pending result
	// LastLines holds, by verifier, the last line that its command printed. It is for a worker, who cannot open Output.
	LastLines map[string]string `json:"last_lines,omitempty"`
}

func ReviewView(v *rules.View, a work.Artifact) Review {
	view := Review{Cost: Amount(a.Cost)}
	for _, f := range a.Findings {
		view.Findings = append(view.Findings, Finding(f))
	}
	r, gated := mission.ReviewOf(v, a)
	for _, verdict := range r.Verdicts {
		view.Verdicts = append(view.Verdicts, Verdict(verdict))
	}
	if gated && a.Status == work.Pending {
		m, _ := mission.Missions.Get(v.State, state.ID(r.Mission))
		view.Awaits = r.Awaits(m)
	}
	return view
}
