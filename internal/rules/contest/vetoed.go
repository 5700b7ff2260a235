package contest

import (
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

var (
	vetoedIn = state.NewTable[int]("vetoed-files") // by a result's first file
	// hopeful has every result of a contested need that is not vetoed. It may have other records too,
	// and each of those is dropped when it is next looked at.
	hopeful = state.NewList[string]("hopeful") // need, a result's first file
)

// HasVeto reports whether some file of a result is vetoed.
func HasVeto(v *rules.View, first string) bool {
	vetoes, _ := vetoedIn.Get(v.State, state.ID(first))
	return vetoes > 0
}

func countVeto(c *rules.Context, a work.Artifact, by int) {
	before, _ := vetoedIn.Get(c.State, state.ID(a.First()))
	if vetoedIn.Put(c.State, state.ID(a.First()), before+by); before+by == 0 {
		mayServe(c, a)
	}
}

func mayServe(c *rules.Context, a work.Artifact) {
	hopeful.Put(c.State, state.ID(a.Need)+state.ID(a.First()), a.First())
}

// allVetoed reports whether a need has results, and a veto against each.
func allVetoed(c *rules.Context, n work.Need) bool {
	if n.Result == "" || !HasVeto(&c.View, n.Result) {
		return false
	}
	all, dropped := true, []string(nil)
	for id := range hopeful.Under(c.State, state.ID(n.ID)) {
		if a, _ := work.GetArtifact(&c.View, id); a.Stands() && a.Replicates == "" && !HasVeto(&c.View, id) {
			all = false
			break
		}
		dropped = append(dropped, id)
	}
	for _, id := range dropped {
		hopeful.Delete(c.State, state.ID(n.ID)+state.ID(id))
	}
	return all
}
