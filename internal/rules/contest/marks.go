package contest

import (
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// Marks are what stands against an artifact. They are counts, so that one cause can go while others
// stay, and so that reading them never walks the lineage.
type Marks struct {
	// These count the causes that reach it, from itself or from another record of what it says.
	Vetoes, Disputes int
	Rivalries        int // results of other needs that are contested, or lost
	Rejections       int // results of other needs that did not pass their gate

	FailedGate      bool // it was pending, and did not pass
	SpoiledParents  int  // parents that are vetoed or tainted, or failed a gate
	VetoedOriginals int  // vetoed artifacts that it is a graft of, at any remove

	Cut           bool // it was pruned itself
	PrunedParents int
	AllPruned     bool // it has parents, and every one is pruned

	Original string // what it is a graft of
}

var (
	marks  = state.NewTable[Marks]("mark")  // most artifacts have no row
	grafts = state.NewList[string]("graft") // original, graft
)

// MarksOf returns an artifact's marks, in one lookup.
func MarksOf(v *rules.View, id string) Marks {
	m, _ := marks.Get(v.State, state.ID(id))
	return m
}

// Vetoed reports whether a veto stands against the artifact, or against what it says.
func (m Marks) Vetoed() bool { return m.Vetoes > 0 }

// Tainted reports whether the artifact is derived from work that is vetoed or failed a gate, or
// records such work again.
func (m Marks) Tainted() bool {
	return m.SpoiledParents > 0 || m.VetoedOriginals > 0 || m.Rejections > 0
}

// Disputed reports whether some voice's standing verdict is a dispute.
func (m Marks) Disputed() bool { return m.Disputes > 0 }

// Pruned reports whether the artifact was pruned, or grows from pruned artifacts alone.
func (m Marks) Pruned() bool { return m.Cut || m.AllPruned }

func (m Marks) spoiled() bool { return m.Vetoed() || m.Tainted() || m.FailedGate }

// Contested reports whether a is, or replicates, one of several results that stand for its need.
// Stopping the need does not settle that. A copy of such a result, or of one that lost, is contested too.
func Contested(v *rules.View, a work.Artifact) bool {
	if a.Status != work.Accepted {
		return false
	}
	n, _ := work.Needs.Get(v.State, state.ID(a.Need))
	return n.Rivals > 0 || MarksOf(v, a.ID).Rivalries > 0
}

// Held reports whether a is a result of a need that is on hold. Format 1 has no such mark.
func Held(v *rules.View, a work.Artifact) bool {
	if a.Status != work.Accepted {
		return false
	}
	n, _ := work.Needs.Get(v.State, state.ID(a.Need))
	return v.Now < n.Hold.Until && v.Format() > 1
}

// InheritMarks gives a new artifact the marks of its parents, and those of what it says.
func InheritMarks(c *rules.Context, b work.ArtifactSubmitted) error {
	inherit(c, c.NewID('a'), work.WithList(b.Parents, b.Inputs))
	followClaim(c, c.NewID('a'))
	if b.Part == b.Parts && b.Status == work.Accepted {
		Welcome(c, b.Need, work.Artifact{ArtifactSubmitted: b, ID: c.NewID('a')}.First())
	} else if b.Part == b.Parts && b.Status == work.Stopped && b.Mode == "" {
		disputeLate(c, b)
	}
	return nil
}

// PassMarksToList lets a list of inputs carry their marks to the outputs, as one parent would.
func PassMarksToList(c *rules.Context, b work.InputsListed) {
	inherit(c, c.NewID('i'), work.WithList(b.Inputs, b.Extends))
}

func inherit(c *rules.Context, id string, parents []string) {
	var m Marks
	for _, parent := range parents {
		above := MarksOf(&c.View, parent)
		m.SpoiledParents += count(above.spoiled())
		m.PrunedParents += count(above.Pruned())
	}
	if m != (Marks{}) {
		m.AllPruned = m.PrunedParents == len(parents)
		marks.Put(c.State, state.ID(id), m)
	}
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

// changeMarks changes an artifact's marks, and passes the change down as far as it makes a difference.
func changeMarks(c *rules.Context, id string, change func(*Marks)) {
	type step struct {
		id     string
		change func(*Marks)
	}
	for todo := []step{{id, change}}; len(todo) > 0; {
		next := todo[len(todo)-1]
		todo = todo[:len(todo)-1]

		old := MarksOf(&c.View, next.id)
		m := old
		if next.change(&m); m.PrunedParents != old.PrunedParents {
			m.AllPruned = m.PrunedParents == work.CountAbove(&c.View, next.id)
		}
		if m == (Marks{}) {
			marks.Delete(c.State, state.ID(next.id))
		} else {
			marks.Put(c.State, state.ID(next.id), m)
		}

		spoiled, pruned := count(m.spoiled())-count(old.spoiled()), count(m.Pruned())-count(old.Pruned())
		if spoiled != 0 || pruned != 0 {
			toChild := func(m *Marks) { m.SpoiledParents, m.PrunedParents = m.SpoiledParents+spoiled, m.PrunedParents+pruned }
			for child := range work.Linked(&c.View, next.id, work.Derives) {
				todo = append(todo, step{child, toChild})
			}
		}
		if vetoed := m.vetoesOnBytes() - old.vetoesOnBytes(); vetoed != 0 {
			for _, graft := range Grafts(&c.View, next.id) {
				todo = append(todo, step{graft, func(m *Marks) { m.VetoedOriginals += vetoed }})
			}
		}
	}
}

// vetoesOnBytes is what a graft takes over. It leaves its original's parents behind, but not a veto.
func (m Marks) vetoesOnBytes() int { return count(m.Vetoed()) + m.VetoedOriginals }

// Grafts lists the grafts of an artifact, oldest first.
func Grafts(v *rules.View, original string) []string {
	return slices.Collect(grafts.Under(v.State, state.ID(original)))
}
