package contest

import (
	"iter"
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// An actor has at most one standing verdict and one standing veto on an artifact.
var (
	verdicts = state.NewList[string]("verdict") // artifact, actor
	vetoes   = state.NewList[string]("veto")    // artifact, actor

	vetoesByAge = state.NewList[string]("vetoage") // newest first
)

func ageKey(remark string) state.Key { return state.Num(^state.Seq(remark)) }

// StandingVetoes yields every veto that is in force, newest first.
func StandingVetoes(v *rules.View) iter.Seq[Remark] {
	return remarksOf(v, vetoesByAge.Under(v.State, ""))
}

func stance(c *rules.Context, artifact string) state.Key {
	return state.ID(artifact) + state.Text(c.Actor)
}

// A Verdict is an actor's word on an artifact, and what it rests on.
type Verdict struct {
	Artifact string `json:"artifact"`
	Source   string `json:"source"`
	Reason   string `json:"reason,omitzero"`
}

// ArtifactConfirmed says that another actor checked a result, and agrees.
type ArtifactConfirmed struct{ Verdict }

// EventType implements rules.Body.
func (ArtifactConfirmed) EventType() string { return "artifact.confirmed" }

// Admit implements rules.Body.
func (b ArtifactConfirmed) Admit(c *rules.Context) error { return b.admit(c, Confirm) }

// ArtifactDisputed says that another actor checked a result, and disagrees.
type ArtifactDisputed struct{ Verdict }

// EventType implements rules.Body.
func (ArtifactDisputed) EventType() string { return "artifact.disputed" }

// Admit implements rules.Body.
func (b ArtifactDisputed) Admit(c *rules.Context) error { return b.admit(c, Dispute) }

func (b Verdict) admit(c *rules.Context, word string) error {
	if rules.Blank(b.Source) {
		return rules.Invalid("to %s a result, give your own source", word)
	}
	a, err := artifactOf(c, b.Artifact, writable)
	if err != nil {
		return err
	}
	if slices.Contains([]string{work.Failed, work.LeaseLost, work.Held, work.Stopped}, a.Status) {
		return rules.Refuse("not-a-result", "%s is %s, so there is no result to %s; see: record page %s", a.ID, a.Status, word, a.Need)
	}
	if produced(c, a) {
		return rules.Refuse("own-result", "%s is the work of %s, so another actor must %s it", a.ID, c.Actor, word)
	}
	if earlier, ok := verdicts.Get(c.State, stance(c, a.ID)); ok {
		end(c, earlier, Replaced, "")
	}
	verdicts.Put(c.State, stance(c, a.ID), say(c, a.ID, b.remark(word, a)))
	if word == Dispute {
		changeMarks(c, a.ID, func(m *Marks) { m.Disputes++ })
	}
	return nil
}

func (b Verdict) remark(word string, a work.Artifact) Remark {
	return Remark{Word: word, Need: a.Need, Artifact: a.ID, Text: b.Reason, Source: b.Source}
}

// ArtifactVetoed says that nothing should be built on an artifact. A stop does not prevent it, as
// other work may still stand on a stopped need's result.
type ArtifactVetoed struct{ Verdict }

// EventType implements rules.Body.
func (ArtifactVetoed) EventType() string { return "artifact.vetoed" }

// Admit implements rules.Body.
func (b ArtifactVetoed) Admit(c *rules.Context) error {
	if rules.Blank(b.Source) {
		return rules.Invalid("a veto needs a source that shows what is wrong")
	}
	if rules.Blank(b.Reason) {
		return rules.Invalid("a veto needs a reason")
	}
	a, err := artifactOf(c, b.Artifact, unheld)
	if err != nil {
		return err
	}
	if earlier, ok := VetoBy(&c.View, a.ID, c.Actor); ok {
		return rules.Refuse("already-vetoed", "%s has vetoed %s already, as %s; to add to that: record note %s", c.Actor, a.ID, earlier, a.Need)
	}
	id := say(c, a.ID, b.remark(Veto, a))
	vetoes.Put(c.State, stance(c, a.ID), id)
	vetoesByAge.Put(c.State, ageKey(id), id)
	changeMarks(c, a.ID, func(m *Marks) { m.Vetoes++ })
	return nil
}

// VetoBy returns the id of an actor's standing veto on an artifact.
func VetoBy(v *rules.View, artifact, actor string) (string, bool) {
	return vetoes.Get(v.State, state.ID(artifact)+state.Text(actor))
}

// AnyVeto returns the id of some standing veto on an artifact.
func AnyVeto(v *rules.View, artifact string) (string, bool) {
	for id := range vetoes.Under(v.State, state.ID(artifact)) {
		return id, true
	}
	return "", false
}

// VetoLifted is an author taking a veto back.
type VetoLifted struct {
	Veto   string `json:"veto"`
	Reason string `json:"reason,omitzero"`
}

// EventType implements rules.Body.
func (VetoLifted) EventType() string { return "veto.lifted" }

// Admit implements rules.Body.
func (b VetoLifted) Admit(c *rules.Context) error {
	r, err := GetRemark(&c.View, b.Veto)
	if err != nil {
		return err
	}
	if r.Word != Veto || r.Status != Standing {
		return rules.Refuse("not-vetoed", "%s is no standing veto", r.ID)
	}
	if r.Actor != c.Actor {
		return rules.Refuse("not-author", "the veto on %s is by %s, and only its author or a resolution lifts it: record resolve %s --pick %[1]s --reason R", r.Artifact, r.Actor, r.Need)
	}
	if _, err := unheld(c, r.Need); err != nil {
		return err
	}
	end(c, r.ID, Lifted, b.Reason)
	return nil
}

// end takes a standing verdict or veto out of force.
func end(c *rules.Context, id, status, reason string) {
	r, _ := remarks.Get(c.State, state.ID(id))
	r.Status, r.EndedBy, r.Ended, r.EndReason = status, c.Actor, c.Now, reason
	remarks.Put(c.State, state.ID(id), r)
	switch key := state.ID(r.Artifact) + state.Text(r.Actor); r.Word {
	case Veto:
		vetoes.Delete(c.State, key)
		vetoesByAge.Delete(c.State, ageKey(id))
		changeMarks(c, r.Artifact, func(m *Marks) { m.Vetoes-- })
	case Dispute:
		verdicts.Delete(c.State, key)
		changeMarks(c, r.Artifact, func(m *Marks) { m.Disputes-- })
	}
}

// objections lists the standing vetoes and disputes on an artifact.
func objections(v *rules.View, artifact string) []string {
	ids := slices.Collect(vetoes.Under(v.State, state.ID(artifact)))
	for id := range verdicts.Under(v.State, state.ID(artifact)) {
		if r, _ := GetRemark(v, id); r.Word == Dispute {
			ids = append(ids, id)
		}
	}
	return ids
}
