package contest

import (
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// VetoFromAfar makes this event's remark a veto that an actor made in another ledger.
func VetoFromAfar(c *rules.Context, ledger, actor string, b Verdict) error {
	a, err := artifactOf(c, b.Artifact, work.Touch)
	if err != nil {
		return err
	}
	r := b.remark(Veto, a)
	r.ID, r.Status, r.Author, r.Time, r.Ledger = RemarkAt(c.Seq), Standing, AuthorAfar(ledger, actor), c.Now, ledger
	remarks.Put(c.State, state.ID(r.ID), r)
	listUnder(c, a.ID)
	vetoesByAge.Put(c.State, ageKey(r.ID), r.ID)
	return ExtendVeto(c, r, []string{a.ID})
}

// AuthorAfar names an actor of another ledger, who is not the actor with that name here.
func AuthorAfar(ledger, actor string) rules.Author { return rules.Author{Actor: actor + "@" + ledger} }

// ExtendVeto lets a standing veto reach more artifacts, as it does in another ledger.
func ExtendVeto(c *rules.Context, veto Remark, ids []string) error {
	s := newSpread(c)
	for _, id := range ids {
		if _, err := artifactOf(c, id, work.Touch); err != nil {
			return err
		}
		s.start(veto.cause(), id)
	}
	s.finish()
	return nil
}

// Unreached returns those of some artifacts that a veto does not mark.
func Unreached(v *rules.View, veto string, ids []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		_, marked := reached.Get(v.State, state.ID(veto)+state.ID(id))
		return marked
	})
}

// LiftFromAfar ends a veto as an actor of its own ledger did, unless a resolution here has ended it already.
func LiftFromAfar(c *rules.Context, veto Remark, actor, reason string) {
	if veto.Status != Standing {
		return
	}
	theirs := *c
	theirs.Author = AuthorAfar(veto.Ledger, actor)
	s := newSpread(&theirs)
	s.endRemark(veto, Lifted, reason)
	s.finish()
}
