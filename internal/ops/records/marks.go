package records

import (
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/work"
)

var markNames = []string{"vetoed", "tainted", "disputed", "contested", "held", "pruned"}

// Marks names those of vetoed, tainted, disputed, contested, held and pruned that hold, in that order.
func (a Artifact) Marks() (names []string) {
	for i, holds := range []bool{a.Vetoed, a.Tainted, a.Disputed, a.Contested, a.Held, a.Pruned} {
		if holds {
			names = append(names, markNames[i])
		}
	}
	return names
}

func (a Artifact) withMarks(v *rules.View, stored work.Artifact) Artifact {
	m := contest.MarksOf(v, stored.ID)
	a.Vetoed, a.Tainted, a.Disputed, a.Pruned, a.Original = m.Vetoed(), m.Tainted(), m.Disputed(), m.Pruned(), m.Original
	a.Contested, a.Held = contest.Contested(v, stored), contest.Held(v, stored)
	return a
}

// MarksOn names the marks that any of some artifacts has, for a reply that hands out only their ids.
func MarksOn(v *rules.View, ids ...string) []string {
	var found []string
	for _, id := range ids {
		a, _ := work.GetArtifact(v, id)
		for _, name := range (Artifact{}).withMarks(v, a).Marks() {
			if !slices.Contains(found, name) {
				found = append(found, name)
			}
		}
	}
	slices.SortFunc(found, func(a, b string) int { return slices.Index(markNames, a) - slices.Index(markNames, b) })
	return found
}

// ObjectionsElsewhere returns the standing vetoes and disputes that mark an artifact, though they name
// another record of what it says.
func ObjectionsElsewhere(v *rules.View, a work.Artifact) []contest.Remark {
	if m := contest.MarksOf(v, a.ID); !m.Vetoed() && !m.Disputed() {
		return nil
	}
	return slices.DeleteFunc(contest.Objections(v, a), func(r contest.Remark) bool { return r.Artifact == a.ID })
}
