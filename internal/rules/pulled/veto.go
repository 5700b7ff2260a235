package pulled

import (
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/state"
)

// A home is what the ledger of a pulled veto has said.
type home struct {
	Seq    uint64 // of the veto there
	Lifted bool
}

var homes = state.NewTable[home]("pulled-veto")

// AwaitsLift reports whether a remark is a pulled veto whose lift has not been pulled.
func AwaitsLift(v *rules.View, veto string) bool {
	h, ok := homes.Get(v.State, state.ID(veto))
	return ok && !h.Lifted
}

// Veto records another ledger's veto of work that is here too. No hold or stop prevents it.
type Veto struct {
	Artifact string `json:"artifact"`
	First
}

// EventType implements rules.Body.
func (Veto) EventType() string { return "veto.pulled" }

// Admit implements rules.Body.
func (b Veto) Admit(c *rules.Context) error {
	id := contest.RemarkAt(c.Seq)
	first, err := b.admit(c, id)
	if err != nil {
		return err
	}
	veto, ok := first.Content.(contest.ArtifactVetoed)
	if !ok || rules.Blank(veto.Source) || rules.Blank(veto.Reason) {
		return rules.Invalid("event %d of %s is no veto with a source and a reason", first.Seq, b.Ledger)
	}
	homes.Put(c.State, state.ID(id), home{Seq: first.Seq})
	veto.Artifact = b.Artifact
	return contest.VetoFromAfar(c, b.Ledger, first.Actor, veto.Verdict)
}

// Reach says that in another ledger a veto marks more artifacts than it does here.
type Reach struct {
	Veto      string   `json:"veto"`
	Artifacts []string `json:"artifacts"`
}

// EventType implements rules.Body.
func (Reach) EventType() string { return "reach.pulled" }

// Admit implements rules.Body.
func (b Reach) Admit(c *rules.Context) error {
	veto, err := contest.GetRemark(&c.View, b.Veto)
	if err != nil {
		return err
	}
	if veto.Word != contest.Veto || veto.Status != contest.Standing {
		return rules.Refuse("not-vetoed", "%s is no standing veto", veto.ID)
	}
	if len(b.Artifacts) == 0 {
		return rules.Invalid("a veto must reach an artifact")
	}
	return contest.ExtendVeto(c, veto, b.Artifacts)
}

// Lift records the event by which a pulled veto's own ledger ended it.
type Lift struct {
	Veto string `json:"veto"`
	Line Line   `json:"line"`
}

// EventType implements rules.Body.
func (Lift) EventType() string { return "lift.pulled" }

// Admit implements rules.Body.
func (b Lift) Admit(c *rules.Context) error {
	if !AwaitsLift(&c.View, b.Veto) {
		return rules.Refuse("not-vetoed", "%.40q is no pulled veto that its own ledger has yet to lift", b.Veto)
	}
	first, err := b.Line.Read()
	if err != nil {
		return err
	}
	h, _ := homes.Get(c.State, state.ID(b.Veto))
	var reason string
	var ends bool
	switch lift := first.Content.(type) {
	case contest.VetoLifted:
		reason, ends = lift.Reason, lift.Veto == contest.RemarkAt(h.Seq)
	case contest.NeedResolved:
		reason, ends = lift.Reason, true
	}
	if !ends || first.Seq <= h.Seq {
		return rules.Invalid("the line does not end the veto %s", b.Veto)
	}
	homes.Put(c.State, state.ID(b.Veto), home{h.Seq, true})
	veto, _ := contest.GetRemark(&c.View, b.Veto)
	contest.LiftFromAfar(c, veto, first.Actor, reason)
	return nil
}
