package lineage

import (
	"cmp"
	"slices"
)

// MaxImpliedEdges bounds the derives edges that [Select] adds for steps that have several inputs
// and several outputs. It spells out the smallest steps first, and counts the rest in [Cut.Derives].
const MaxImpliedEdges = 150_000

// ownEdges returns the edges that no step implies.
func (g *Graph) ownEdges() []Edge {
	implied := func(e Edge) bool { return e.Step != "" }
	if !slices.ContainsFunc(g.Edges, implied) {
		return g.Edges
	}
	return slices.DeleteFunc(slices.Clone(g.Edges), implied)
}

// A span is a step with its inputs and outputs, all as places in a graph's nodes.
type span struct {
	step            int
	inputs, outputs []int
}

func (s *span) implies() int { return len(s.inputs) * len(s.outputs) }

// spans lists the graph's steps, those that imply the fewest edges first.
func (g *Graph) spans(place map[string]int) (spans []*span) {
	byStep := map[string]*span{}
	of := func(id string) *span {
		if byStep[id] == nil {
			byStep[id] = &span{step: place[id]}
			spans = append(spans, byStep[id])
		}
		return byStep[id]
	}
	for _, e := range g.Edges {
		switch e.Kind {
		case Reads:
			s := of(e.To)
			s.inputs = append(s.inputs, place[e.From])
		case Writes:
			s := of(e.From)
			s.outputs = append(s.outputs, place[e.To])
		}
	}
	slices.SortStableFunc(spans, func(a, b *span) int { return cmp.Compare(a.implies(), b.implies()) })
	return spans
}

// spellOut adds the derives edges that steps imply, as far as a budget goes. If they are to replace
// the steps, it removes each step that it has spelled out.
func (g *Graph) spellOut(budget int, replace bool) {
	if !slices.ContainsFunc(g.Edges, func(e Edge) bool { return e.Kind == Writes }) {
		return
	}
	place := make(map[string]int, len(g.Nodes))
	for i := range g.Nodes {
		place[g.Nodes[i].ID] = i
	}
	focus, gone := setOf(g.Focus), map[string]bool{}
	for _, s := range g.spans(place) {
		// One input or one output implies no more edges than the step has.
		if len(s.inputs) > 1 && len(s.outputs) > 1 {
			if budget -= s.implies(); budget < 0 {
				g.Cut.Derives += s.implies()
				continue
			}
		}
		step := &g.Nodes[s.step]
		through := step.ID
		if replace && !focus[step.ID] {
			through, gone[step.ID] = "", true
			g.handOnCuts(s)
		}
		for _, to := range s.outputs {
			for _, from := range s.inputs {
				if from != to {
					g.Edges = append(g.Edges, Edge{From: g.Nodes[from].ID, To: g.Nodes[to].ID, Kind: Derives, Step: through})
				}
			}
		}
	}
	g.Nodes = slices.DeleteFunc(g.Nodes, func(n Node) bool { return gone[n.ID] })
	g.Edges = slices.DeleteFunc(g.Edges, func(e Edge) bool { return gone[e.From] || gone[e.To] })
	slices.SortStableFunc(g.Edges, func(a, b Edge) int {
		return cmp.Or(cmp.Compare(place[a.To], place[b.To]), cmp.Compare(place[a.From], place[b.From]), cmp.Compare(a.Kind, b.Kind))
	})
	g.Edges = slices.CompactFunc(g.Edges, func(a, b Edge) bool { return a.From == b.From && a.To == b.To && a.Kind == b.Kind })
}

// handOnCuts gives a step's loose ends to the artifacts that stay when it goes.
func (g *Graph) handOnCuts(s *span) {
	for _, output := range s.outputs {
		g.Nodes[output].CutUp += g.Nodes[s.step].CutUp
	}
	for _, input := range s.inputs {
		g.Nodes[input].CutDown += g.Nodes[s.step].CutDown
	}
}
