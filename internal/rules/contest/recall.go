package contest

import (
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
)

// The functions in this file store rows that no rule has judged, so that an excerpt can be read. They
// are never used on the state of a ledger.

// RecallMarks gives an artifact the marks with some names, and passes none of them down.
func RecallMarks(c *rules.Context, id string, names []string) {
	has := func(name string) int { return count(slices.Contains(names, name)) }
	if m := (Marks{Vetoes: has("vetoed"), Disputes: has("disputed"), SpoiledParents: has("tainted"), Rivalries: has("contested"), Cut: has("pruned") > 0}); m != (Marks{}) {
		marks.Put(c.State, state.ID(id), m)
	}
}

// RecallGraft ties a graft to its original.
func RecallGraft(c *rules.Context, id, original string) {
	m := MarksOf(&c.View, id)
	m.Original = original
	marks.Put(c.State, state.ID(id), m)
	grafts.Put(c.State, state.ID(original)+state.ID(id), id)
}

// RecallRemark stores a remark as it is given, and lists it under some needs and artifacts.
func RecallRemark(c *rules.Context, r Remark, subjects ...string) {
	remarks.Put(c.State, state.ID(r.ID), r)
	for _, subject := range subjects {
		about.Put(c.State, state.ID(subject)+state.ID(r.ID), r.ID)
	}
	if r.Word == Veto && r.Status == Standing {
		vetoes.Put(c.State, stance(r.Artifact, r.Author), r.ID)
		vetoesByAge.Put(c.State, ageKey(r.ID), r.ID)
	}
}
