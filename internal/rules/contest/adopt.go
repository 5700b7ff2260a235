package contest

import (
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
)

// PassesMarks reports whether what is built on an artifact gets a mark from it.
func PassesMarks(v *rules.View, id string) bool {
	m := MarksOf(v, id)
	return m.spoiled() || m.Pruned()
}

// InheritLate passes on the marks of the parents that an artifact or a list has just gained. Those
// that it lost must have passed on none.
func InheritLate(c *rules.Context, child string, gained []string) {
	changeMarks(c, child, func(m *Marks) {
		for _, parent := range gained {
			above := MarksOf(&c.View, parent)
			m.SpoiledParents += count(above.spoiled())
			m.PrunedParents += count(above.Pruned())
		}
		m.AllPruned = m.PrunedParents > 0 && m.PrunedParents == work.CountAbove(&c.View, child)
	})
	if !work.IsList(child) {
		followClaim(c, child)
	} else if hasCauses(&c.View) {
		for _, output := range work.ChildrenOf(&c.View, child) {
			followClaim(c, output)
		}
	}
}
