package contest

import (
	"iter"
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

var vetoesByAge = state.NewList[string]("vetoage") // newest first

func ageKey(id string) state.Key { return state.Num(^state.Seq(id)) }

// StandingVetoes yields every veto that is in force, newest first.
func StandingVetoes(v *rules.View) iter.Seq[Remark] {
	return remarksOf(v, vetoesByAge.Under(v.State, ""))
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
	check := unheld
	if word == Dispute {
		check = work.Touch
	}
	a, err := artifactOf(c, b.Artifact, since2(c, check, writable))
	if err != nil {
		return err
	}
	if slices.Contains([]string{work.Failed, work.LeaseLost, work.Held, work.Stopped}, a.Status) {
		return rules.Refuse("not-a-result", "%s is %s, so there is no result to %s; see: record page %s", a.ID, a.Status, word, a.Need)
	}
	if produced(c, a) {
		return rules.Refuse("own-result", "%s is the work of %s, so another actor must %s it", a.ID, c.Voice(), word)
	}
	give(c, b.remark(word, a), a)
	return nil
}

// give puts a verdict on some files in the place of its voice's earlier one. A confirmation also takes
// back that voice's disputes of other records of the same claim, which would else go on marking this one.
func give(c *rules.Context, verdict Remark, files ...work.Artifact) {
	a, s := files[0], newSpread(c)
	earlier := verdicts.own(c, a.ID)
	if verdict.Word == Confirm && MarksOf(&c.View, a.ID).Disputed() {
		earlier = append(earlier, slices.DeleteFunc(disputes.own(c, a.ID), func(r Remark) bool { return r.Artifact == a.ID })...)
	}
	for _, r := range earlier {
		s.endRemark(r, Replaced, "")
	}
	verdict.ID, verdict.Author = say(c, a.ID, verdict), c.Author
	verdicts.Put(c.State, stance(a.ID, c.Author), verdict.ID)
	for i := 0; i < len(files) && verdict.Word == Dispute; i++ {
		s.start(verdict.cause(), files[i].ID)
	}
}

// disputeLate keeps a stop from silencing a rival. Work that a stop cut off in a contest is not
// accepted, but if it differs from the one result that stands, it counts as a dispute of that result.
func disputeLate(c *rules.Context, b work.ArtifactSubmitted) {
	k, _ := work.GetClaim(&c.View, b.Claim)
	n, _ := work.GetNeed(&c.View, b.Need)
	if !k.Contest || k.Status != work.Stopped || n.Result == "" || n.Rivals > 0 || c.Format() < 2 {
		return
	}
	late, _ := work.GetArtifact(&c.View, c.NewID('a'))
	standing := work.Files(&c.View, n.Result)
	if !work.Agree(work.Files(&c.View, late.First()), standing) && !produced(c, standing[0]) {
		verdict := Verdict{Source: late.First(), Reason: "a stop kept out a result that differs"}
		give(c, verdict.remark(Dispute, standing[0]), standing...)
	}
}

func (b Verdict) remark(word string, a work.Artifact) Remark {
	return Remark{Word: word, Need: a.Need, Artifact: a.ID, Text: b.Reason, Source: b.Source}
}

// ArtifactVetoed says that nothing should be built on an artifact. Neither a hold nor a stop
// prevents it, as other work may still stand on that need's result.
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
	a, err := artifactOf(c, b.Artifact, since2(c, work.Touch, unheld))
	if err != nil {
		return err
	}
	if earlier := vetoes.own(c, a.ID); len(earlier) > 0 {
		return rules.Refuse("already-vetoed", "%s has vetoed %s already, as %s; to add to that: record note %s", earlier[0].Actor, a.ID, earlier[0].ID, a.Need)
	}
	id := say(c, a.ID, b.remark(Veto, a))
	vetoes.Put(c.State, stance(a.ID, c.Author), id)
	vetoesByAge.Put(c.State, ageKey(id), id)
	s := newSpread(c)
	s.start(cause{ID: id, Kind: Veto, Need: a.Need}, a.ID)
	s.finish()
	return nil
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
	if r.Ledger != "" || !c.SameVoice(r.Author, c.Author) {
		return rules.Refuse("not-author", "the veto on %s is by %s, and only its author or a resolution lifts it: record resolve %s --pick %[1]s --reason R", r.Artifact, r.Actor, r.Need)
	}
	if _, err := since2(c, work.Touch, unheld)(c, r.Need); err != nil {
		return err
	}
	s := newSpread(c)
	s.endRemark(r, Lifted, b.Reason)
	s.finish()
	return nil
}

// endRemark takes a standing verdict or veto out of force.
func (s *spread) endRemark(r Remark, status, reason string) {
	r.Status, r.EndedBy, r.Ended, r.EndReason = status, s.Actor, s.Now, reason
	remarks.Put(s.State, state.ID(r.ID), r)
	if key := stance(r.Artifact, r.Author); r.Word == Veto {
		vetoes.Delete(s.State, key)
		vetoesByAge.Delete(s.State, ageKey(r.ID))
	} else {
		verdicts.Delete(s.State, key)
	}
	s.end(r.cause())
}
