package mission

import (
	"slices"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/gate"
	"github.com/record/record/internal/rules/work"
)

// Judged brings a pending result before the gate, with the verdicts of any commands that were run.
type Judged struct {
	Result   string           `json:"result"`
	Verdicts []CommandVerdict `json:"verdicts,omitempty"`
	// Blank says that every file is only white space. It is for a result of format 1, which could not say so.
	Blank  bool   `json:"blank,omitzero" since:"2"`
	Status string `json:"status"` // what the gate makes of it; stated so that the chain reads without a replay
}

// A CommandVerdict names the command that it came from.
type CommandVerdict struct {
	gate.Verdict
	Command artifact.Digest `json:"command"`
}

// EventType implements rules.Body.
func (Judged) EventType() string { return "gate.judged" }

// Objects implements custody.Holder.
func (b Judged) Objects() (outputs []artifact.Content) {
	for _, v := range b.Verdicts {
		if v.Output != (artifact.Content{}) {
			outputs = append(outputs, v.Output)
		}
	}
	return outputs
}

// Admit implements rules.Body.
func (b Judged) Admit(c *rules.Context) error {
	r, status, err := b.Outcome(&c.View, c.Author)
	if err != nil {
		return err
	}
	if b.Status != status {
		return rules.Refuse("wrong-status", "%s is marked %.40q, but by its verdicts it is %s", b.Result, b.Status, status)
	}
	a, _ := work.GetArtifact(&c.View, b.Result)
	n, err := work.Touch(c, a.Need)
	if err != nil {
		return err
	}
	if err := work.CheckWritable(c, n); err != nil {
		return err
	}
	conclude(c, n, r, status)
	return nil
}

// Outcome returns the review and the status that the event would leave, whatever Status says.
func (b Judged) Outcome(v *rules.View, judge rules.Author) (Review, string, error) {
	a, err := work.GetArtifact(v, b.Result)
	if err != nil {
		return Review{}, "", err
	}
	r, gated := ReviewOf(v, a)
	if !gated || a.Status != work.Pending {
		return Review{}, "", rules.Refuse("not-pending", "%s is %s, and awaits no gate", a.ID, a.Status)
	}
	if a.ID != r.Result {
		return Review{}, "", rules.Invalid("%s is judged together with %s; name that one", a.ID, r.Result)
	}
	n, _ := work.GetNeed(v, a.Need)
	m, _ := Of(v, n)
	if len(b.Verdicts) == 0 && len(r.Ruled) == 0 {
		return Review{}, "", rules.Refuse("voted", "the built-ins have nothing more to say of %s", a.ID)
	}
	if b.Blank && !r.Uninspected {
		return Review{}, "", rules.Invalid("whether %s is blank is settled already", a.ID)
	}
	if b.Blank {
		r = r.overruled(gate.JudgeBuiltin(gate.Output, gate.Result{}))
	}
	var verdicts []gate.Verdict
	for _, verdict := range b.Verdicts {
		if err := verdict.check(m, judge); err != nil {
			return Review{}, "", err
		}
		if err := checkNotProducer(v, a, judge.Actor); err != nil {
			return Review{}, "", err
		}
		if gate.Voted(r.Verdicts, verdict.Verifier) || gate.Voted(verdicts, verdict.Verifier) {
			return Review{}, "", rules.Refuse("voted", "%s has voted on %s already, and each verifier has one vote", verdict.Verifier, a.ID)
		}
		verdicts = append(verdicts, verdict.Verdict)
	}
	r, status := r.with(v, m, verdicts)
	return r, status, nil
}

func (b CommandVerdict) check(m Mission, judge rules.Author) error {
	if !m.startedBy(judge) {
		return rules.Refuse("not-starter", "command verdicts in %s count only from %s, who started it", m.ID, m.Actor)
	}
	if !slices.ContainsFunc(m.Verifiers, func(v gate.Verifier) bool { return v.IsCommand() && v.Name == b.Verifier && v.Command == b.Command }) {
		return rules.Refuse("mission-changed", "%s recorded no verifier %.80q with that command", m.ID, b.Verifier)
	}
	if !b.Pass && rules.Blank(b.Reason) {
		return rules.Invalid("%s must give a reason for its no", b.Verifier)
	}
	return nil
}

func checkNotProducer(v *rules.View, a work.Artifact, actor string) error {
	if k, _ := work.GetClaim(v, a.Claim); actor == k.Actor || actor == a.Actor {
		return rules.Refuse("own-result", "%s produced %s, and a producer's verdict does not count; do the work as %[1]s/1", actor, a.ID)
	}
	return nil
}
