package layout

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/graph/topo"

	"github.com/record/record/lineage/internal/digraph"
)

// acyclic returns the edges with some turned round so that no cycle is left. Only a collapsed
// graph has cycles. Inside each one, the edges from a newer box to an older are those that turn.
func acyclic(n int, edges []Edge) []digraph.Edge {
	arcs := plainEdges(edges)
	cycle := make([]int, n)
	for i, members := range topo.TarjanSCC(digraph.New(n, arcs)) {
		for _, v := range members {
			cycle[v.ID()] = i
		}
	}
	for i, a := range arcs {
		if cycle[a[0]] == cycle[a[1]] && a[0] > a[1] {
			arcs[i] = digraph.Edge{a[1], a[0]}
		}
	}
	return arcs
}

// ranks puts each box below all its parents, then lowers those whose edges get shorter by it.
func ranks(n int, arcs []digraph.Edge) []int {
	g := digraph.New(n, arcs)
	// With no cycles every component is one node, and they come children first.
	childrenFirst := topo.TarjanSCC(g)
	rank := make([]int, n)
	for _, only := range slices.Backward(childrenFirst) {
		v := only[0].ID()
		for _, parent := range g.In[v] {
			rank[v] = max(rank[v], rank[parent]+1)
		}
	}
	// A box with as many edges in as out gains nothing by sinking, unless its parents can follow.
	// So all such boxes sink, and then the ones whose parents stayed rise again.
	for _, only := range childrenFirst {
		if v := only[0].ID(); len(g.Out[v]) > 0 && len(g.Out[v]) >= len(g.In[v]) {
			rank[v] = math.MaxInt
			for _, child := range g.Out[v] {
				rank[v] = min(rank[v], rank[child]-1)
			}
		}
	}
	for _, only := range slices.Backward(childrenFirst) {
		if v := only[0].ID(); len(g.In[v]) > 0 && len(g.In[v]) >= len(g.Out[v]) {
			rank[v] = 0
			for _, parent := range g.In[v] {
				rank[v] = max(rank[v], rank[parent]+1)
			}
		}
	}
	return rank
}
