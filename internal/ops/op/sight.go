package op

import (
	"slices"

	"github.com/record/record/internal/engine/views/keyed"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// viewOf returns v as the holder may see it. Only a worker sees less than all.
func (h *keyHolder) viewOf(v *rules.View) *rules.View {
	if h == nil || h.Role != WorkerAccess {
		return v
	}
	s := sight{rules.View{State: v.State, Now: v.Now}, h.Key}
	return &rules.View{State: v.State, Now: v.Now, Sight: s.sees}
}

// A sight is what a worker sees: the needs that it may claim, what it wrote itself, and the inputs of its claims.
type sight struct {
	whole rules.View
	key   Key
}

func (s *sight) sees(id string) bool {
	if state.Seq(id) == 0 {
		return false
	}
	switch id[0] {
	case 'n':
		n, err := work.GetNeed(&s.whole, id)
		return err == nil && (s.tied(id, keyed.Posted|keyed.Claimed) || s.mayClaim(n))
	case 'c':
		k, _ := work.GetClaim(&s.whole, id)
		return k.Vouched == s.key.Actor
	case 'a':
		a, err := work.GetArtifact(&s.whole, id)
		return err == nil && (s.tied(id, keyed.Input) || s.sees(a.Claim) || s.tied(a.Need, keyed.Input) && a.Stands() && a.Replicates == "")
	}
	return false
}

func (s *sight) tied(id string, by keyed.Tie) bool {
	return keyed.TieOf(s.whole.State, s.key.Actor, id)&by != 0
}

func (s *sight) mayClaim(n work.Need) bool {
	return n.Status == work.Open && !n.Implicit && !n.RunsElsewhere() && (n.Owner == "" || s.key.speaksFor(n.Owner)) && s.key.Covers(n.NeedPosted)
}

// MayWorkOn reports whether a claim on a need would come with all its inputs. It would not if a worker
// posted the need itself, to follow one that somebody else has fulfilled.
func (k Key) MayWorkOn(v *rules.View, n work.Need) bool {
	if v.Sight == nil {
		return true
	}
	own := keyed.TieOf(v.State, k.Actor, n.ID)&keyed.Posted != 0
	return !v.Hides(n.ID) && (!own || !slices.ContainsFunc(work.DefaultParents(v, n), v.Hides))
}
