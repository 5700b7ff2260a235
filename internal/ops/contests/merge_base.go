package contests

import (
	"slices"

	"github.com/tidwall/btree"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// MergeBasesRequest names two artifacts that could be merged.
type MergeBasesRequest struct {
	A string `json:"a"`
	B string `json:"b"`
}

var MergeBases = op.Def[MergeBasesRequest, []string]{
	Name: "merge.bases", Summary: "Find the nearest common ancestors of two results.", Access: op.ReadAccess,
	Read: func(r op.Reading, req MergeBasesRequest) ([]string, error) {
		a, b, err := mergeSides(r.View, req.A, req.B)
		if err != nil {
			return nil, err
		}
		return nearestCommon(r.View, a.ID, b.ID), nil
	},
}

// nearestCommon walks up from both, newest first. Parents come earlier in the chain, so an artifact
// has all its colours when it is reached, and the walk ends once one side has nothing new to offer.
func nearestCommon(v *rules.View, a, b string) (ids []string) {
	const fromA, fromB, covered = 1, 2, 4
	var frontier btree.Map[uint64, int]
	var waiting [2 * covered]int // the frontier, counted by colours
	paint := func(id string, colours int) {
		old, _ := frontier.Get(state.Seq(id))
		frontier.Set(state.Seq(id), old|colours)
		waiting[old]--
		waiting[old|colours]++
	}
	paint(a, fromA)
	paint(b, fromB)
	for waiting[fromA|fromB] > 0 || (waiting[fromA] > 0 && waiting[fromB] > 0) {
		seq, colours, _ := frontier.PopMax()
		waiting[colours]--
		id := state.MakeID('a', seq)
		if list, isList := work.GetList(v, state.MakeID('i', seq)); isList {
			id = list.ID
		} else if colours == fromA|fromB {
			ids, colours = append(ids, id), colours|covered
		}
		for _, parent := range work.Above(v, id) {
			paint(parent, colours)
		}
	}
	slices.Reverse(ids)
	return ids
}
