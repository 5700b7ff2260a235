package graph

import (
	"cmp"
	"iter"
	"slices"

	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/lineage"
)

// A sightSource is the part of the graph that a worker sees. Its nodes are made from the views of package
// records alone, which leave out what is hidden.
type sightSource struct{ graphSource }

func (s sightSource) IDs() iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for id, err := range s.graphSource.IDs() {
			if (err != nil || !s.Hides(id)) && !yield(id, err) {
				return
			}
		}
	}
}

func (s sightSource) Count() (needs, artifacts int) {
	for id, err := range s.IDs() {
		if err != nil {
			break // the walk that follows reports it
		}
		if isNeed(id) {
			needs++
		} else {
			artifacts++
		}
	}
	return needs, artifacts
}

func (s sightSource) Node(id string) (lineage.Node, error) {
	if isNeed(id) {
		n, err := records.NeedByID(s.View, id)
		if n.Status == work.Vetoed { // a graph shows the veto on the result
			n.Status = work.Fulfilled
		}
		return lineage.Node{
			ID: id, Kind: lineage.Need, Status: n.Status, Label: n.Subject, Seq: state.Seq(id), Type: n.Kind, Actor: n.Actor, Time: n.Posted, Claim: n.Claim,
		}, cmp.Or(err, s.Ctx.Err())
	}
	stored, err := records.FindArtifact(s.View, id)
	if err != nil {
		return lineage.Node{}, err
	}
	return plainNode(records.ArtifactView(s.View, stored)), s.Ctx.Err()
}

func (s sightSource) In(id string) ([]lineage.Edge, error) { return s.inSight(s.graphSource.In(id)) }

func (s sightSource) Out(id string) ([]lineage.Edge, error) { return s.inSight(s.graphSource.Out(id)) }

func (s sightSource) inSight(edges []lineage.Edge, err error) ([]lineage.Edge, error) {
	return slices.DeleteFunc(edges, func(e lineage.Edge) bool { return s.Hides(e.From) || s.Hides(e.To) }), err
}
