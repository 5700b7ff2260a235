package graph

import (
	"cmp"
	"iter"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/lineage"
)

// graphSource shows the state to the lineage package. Each answer takes a few rows of the index.
type graphSource struct{ op.Reading }

func isNeed(id string) bool { return id[0] == 'n' }

// IDs merges the needs and the artifacts, each of which is stored in the order of the chain.
func (s graphSource) IDs() iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		var needs []string
		for n := range work.Needs.Under(s.State, "") {
			needs = append(needs, n.ID)
		}
		for a := range work.Artifacts.Under(s.State, "") {
			for ; len(needs) > 0 && state.Seq(needs[0]) < state.Seq(a.ID); needs = needs[1:] {
				if !yield(needs[0], nil) {
					return
				}
			}
			if !yield(a.ID, nil) {
				return
			}
		}
		for _, id := range needs {
			if !yield(id, nil) {
				return
			}
		}
	}
}

func (s graphSource) Count() (needs, artifacts int) {
	total := func(letter byte) (n int) {
		for _, count := range work.Tally(s.View, letter) {
			n += count
		}
		return n
	}
	return total('n'), total('a')
}

func (s graphSource) Node(id string) (lineage.Node, error) {
	if isNeed(id) {
		n, err := work.GetNeed(s.View, id)
		return needNode(s.View, n), cmp.Or(err, s.Ctx.Err())
	}
	a, err := work.GetArtifact(s.View, id)
	return artifactNode(s.View, a), cmp.Or(err, s.Ctx.Err())
}

func (s graphSource) In(id string) (edges []lineage.Edge, err error) {
	add := func(kind lineage.EdgeKind, from ...string) {
		for _, from := range from {
			if from != "" {
				edges = append(edges, lineage.Edge{From: from, To: id, Kind: kind})
			}
		}
	}
	if isNeed(id) {
		n, err := work.GetNeed(s.View, id)
		add(lineage.Exposes, n.Parent)
		add(lineage.After, n.After...)
		return edges, cmp.Or(err, s.Ctx.Err())
	}
	a, err := work.GetArtifact(s.View, id)
	add(lineage.Result, a.Need)
	add(lineage.Derives, work.ParentsOf(s.View, a)...)
	add(lineage.Graft, contest.MarksOf(s.View, id).Original)
	return edges, cmp.Or(err, s.Ctx.Err())
}

func (s graphSource) Out(id string) (edges []lineage.Edge, err error) {
	follow := func(kind lineage.EdgeKind, relation work.Relation) {
		for to := range work.Linked(s.View, id, relation) {
			edges = append(edges, lineage.Edge{From: id, To: to, Kind: kind})
		}
	}
	follow(lineage.Exposes, work.Exposes)
	if !isNeed(id) {
		for _, child := range work.ChildrenOf(s.View, id) {
			edges = append(edges, lineage.Edge{From: id, To: child, Kind: lineage.Derives})
		}
		for _, graft := range contest.Grafts(s.View, id) {
			edges = append(edges, lineage.Edge{From: id, To: graft, Kind: lineage.Graft})
		}
		return edges, s.Ctx.Err()
	}
	follow(lineage.After, work.Precedes)
	n, err := work.GetNeed(s.View, id)
	for k := range work.ClaimsFrom(s.View, n.LastClaim) {
		for _, a := range work.ArtifactsOf(s.View, k) {
			edges = append(edges, lineage.Edge{From: id, To: a.ID, Kind: lineage.Result})
		}
	}
	return edges, cmp.Or(err, s.Ctx.Err())
}
