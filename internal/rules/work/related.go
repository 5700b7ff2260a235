package work

import (
	"iter"
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
)

const relatedCap = 3

// A group is the unfinished needs of one subject. Most are small, and fit in their row.
type group struct {
	Few  []string // up to one more than relatedCap, which are all whose score can still change
	Rest int      // how many more are in crowds
}

var (
	groups = state.ForReaders(state.NewTable[group]("subject"))
	crowds = state.ForReaders(state.NewList[string]("crowd")) // subject, need
)

// regroup adds n to the unfinished needs of its subject, or takes it out, and returns its count of
// related needs.
func regroup(c *rules.Context, n *Need) int {
	subject := state.Key(n.Topic[:])
	before, _ := groups.Get(c.State, subject)
	var after group
	if n.unfinished() {
		after = before.with(c, subject, n.ID)
	} else {
		after = before.without(c, subject, n.ID)
	}
	if len(after.Few) > 0 {
		groups.Put(c.State, subject, after)
	} else {
		groups.Delete(c.State, subject)
	}
	related := len(after.Few) - 1
	for _, id := range after.Few {
		if id != n.ID && len(after.Few) != len(before.Few) {
			adjust(c, id, func(other *Need) { other.Related = related })
		}
	}
	if !n.unfinished() {
		return 0
	}
	return related
}

func (g group) with(c *rules.Context, subject state.Key, id string) group {
	if len(g.Few) <= relatedCap {
		return group{Few: append(slices.Clip(g.Few), id)}
	}
	crowds.Put(c.State, subject+state.ID(id), id)
	return group{g.Few, g.Rest + 1}
}

func (g group) without(c *rules.Context, subject state.Key, id string) group {
	leaving := id
	if i := slices.Index(g.Few, id); i >= 0 {
		g.Few = slices.Concat(g.Few[:i], g.Few[i+1:])
		if g.Rest == 0 {
			return g
		}
		for leaving = range crowds.Under(c.State, subject) {
			break
		}
		g.Few = append(g.Few, leaving)
	}
	crowds.Delete(c.State, subject+state.ID(leaving))
	return group{g.Few, g.Rest - 1}
}

// UnfinishedLike returns a posted need of a kind and subject that is still to be done, and that v does not hide.
func UnfinishedLike(v *rules.View, kind, subject string) (Need, bool) {
	key := SubjectKey(subject)
	g, _ := groups.Get(v.State, key)
	for _, ids := range []iter.Seq[string]{slices.Values(g.Few), crowds.Under(v.State, key)} {
		for n := range needsOf(v, ids) {
			if !n.Implicit && !n.Answered() && n.HasKind(kind) && !v.Hides(n.ID) {
				return n.At(v.Now), true
			}
		}
	}
	return Need{}, false
}
