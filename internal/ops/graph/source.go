package graph

import (
	"cmp"
	"iter"
	"slices"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/lineage"
)

// graphSource shows the state to the lineage package. Each answer takes a few rows of the index.
type graphSource struct {
	op.Reading
	steps    map[string][]string // what stepsOf has found
	implicit map[string]bool     // by need, since one may have many files
	// needs and artifacts hold rows that were read, since a selection comes back for their edges.
	needs     map[string]*work.Need
	artifacts map[string]*work.Artifact
}

// mostRowsKept bounds the memory that needs and artifacts each take.
const mostRowsKept = 10_000

// kept returns a row from those that were kept, or else reads it.
func kept[Row any](rows map[string]*Row, v *rules.View, id string, read func(*rules.View, string) (Row, error)) (Row, error) {
	if row := rows[id]; row != nil {
		return *row, nil
	}
	row, err := read(v, id)
	if err == nil {
		keep(rows, id, row)
	}
	return row, err
}

func keep[Row any](rows map[string]*Row, id string, row Row) {
	if len(rows) < mostRowsKept {
		rows[id] = &row
	}
}

func newSource(r op.Reading) graphSource {
	return graphSource{r, map[string][]string{}, map[string]bool{}, map[string]*work.Need{}, map[string]*work.Artifact{}}
}

func isNeed(id string) bool { return id[0] == 'n' }

// IDs merges the needs and the artifacts, each of which is stored in the order of the chain. A step
// comes just before its first output.
func (s graphSource) IDs() iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		var needs []string
		for n := range work.Needs.Under(s.State, "") {
			needs = append(needs, n.ID)
			keep(s.needs, n.ID, n.At(s.Now))
		}
		steps := map[string]bool{"": true}
		for a := range work.Artifacts.Under(s.State, "") {
			keep(s.artifacts, a.ID, a)
			for ; len(needs) > 0 && state.Seq(needs[0]) < state.Seq(a.ID); needs = needs[1:] {
				if !yield(needs[0], nil) {
					return
				}
			}
			if !steps[a.Inputs] && !yield(a.Inputs, nil) || !yield(a.ID, nil) {
				return
			}
			steps[a.Inputs] = true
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
		n, err := kept(s.needs, s.View, id, work.GetNeed)
		return needNode(s.View, n), cmp.Or(err, s.Ctx.Err())
	}
	if work.IsList(id) {
		n, err := stepNode(s.View, id)
		return n, cmp.Or(err, s.Ctx.Err())
	}
	a, err := kept(s.artifacts, s.View, id, work.GetArtifact)
	node := artifactNode(s.View, a)
	if implicit, known := s.implicit[a.Need]; a.Path != "" {
		if !known {
			need, _ := work.GetNeed(s.View, a.Need)
			implicit, s.implicit[a.Need] = need.Implicit, need.Implicit
		}
		node.Implicit = implicit
	}
	return node, cmp.Or(err, s.Ctx.Err())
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
		n, err := kept(s.needs, s.View, id, work.GetNeed)
		add(lineage.Exposes, n.Parent)
		add(lineage.After, n.After...)
		return edges, cmp.Or(err, s.Ctx.Err())
	}
	if work.IsList(id) {
		add(lineage.Reads, work.ListedIn(s.View, id)...)
		return edges, s.Ctx.Err()
	}
	a, err := kept(s.artifacts, s.View, id, work.GetArtifact)
	add(lineage.Result, a.Need)
	add(lineage.Derives, a.Parents...)
	add(lineage.Writes, a.Inputs)
	add(lineage.Graft, contest.MarksOf(s.View, id).Original)
	return edges, cmp.Or(err, s.Ctx.Err())
}

func (s graphSource) Out(id string) (edges []lineage.Edge, err error) {
	follow := func(kind lineage.EdgeKind, relation work.Relation) {
		for to := range work.Linked(s.View, id, relation) {
			edges = append(edges, lineage.Edge{From: id, To: to, Kind: kind})
		}
	}
	if work.IsList(id) {
		follow(lineage.Writes, work.Derives)
		return slices.DeleteFunc(edges, func(e lineage.Edge) bool { return work.IsList(e.To) }), s.Ctx.Err()
	}
	follow(lineage.Exposes, work.Exposes)
	if !isNeed(id) {
		for _, child := range slices.Collect(work.Linked(s.View, id, work.Derives)) {
			if !work.IsList(child) {
				edges = append(edges, lineage.Edge{From: id, To: child, Kind: lineage.Derives})
				continue
			}
			for _, step := range s.stepsOf(child) {
				edges = append(edges, lineage.Edge{From: id, To: step, Kind: lineage.Reads})
			}
		}
		for _, graft := range contest.Grafts(s.View, id) {
			edges = append(edges, lineage.Edge{From: id, To: graft, Kind: lineage.Graft})
		}
		return edges, s.Ctx.Err()
	}
	follow(lineage.After, work.Precedes)
	n, err := kept(s.needs, s.View, id, work.GetNeed)
	for k := range work.ClaimsFrom(s.View, n.LastClaim) {
		for _, a := range work.ArtifactsOf(s.View, k) {
			edges = append(edges, lineage.Edge{From: id, To: a.ID, Kind: lineage.Result})
		}
	}
	return edges, cmp.Or(err, s.Ctx.Err())
}

// stepsOf returns those that have outputs of a list and the lists that extend it. Only they are nodes.
func (s graphSource) stepsOf(list string) []string {
	steps, known := s.steps[list]
	if !known {
		output, longer := firstBelow(s.View, list)
		if output != "" {
			steps = []string{list}
		}
		if longer != "" {
			steps = append(steps, s.stepsOf(longer)...)
		}
		s.steps[list] = steps
	}
	return steps
}
