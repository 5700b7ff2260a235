// Package digraph is a directed graph of numbered nodes for gonum's algorithms. Gonum's own graph
// types keep edges in maps, whose order would make a drawing differ from run to run.
package digraph

import (
	"slices"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/iterator"
)

// A Node is a number from 0.
type Node int

// ID returns the node's number.
func (n Node) ID() int64 { return int64(n) }

// An Edge runs from its first node to its second.
type Edge [2]int

// From returns the edge's first node.
func (e Edge) From() graph.Node { return Node(e[0]) }

// To returns the edge's second node.
func (e Edge) To() graph.Node { return Node(e[1]) }

// ReversedEdge returns the edge turned round.
func (e Edge) ReversedEdge() graph.Edge { return Edge{e[1], e[0]} }

// A Graph lists each node's neighbours in the order in which the edges were given.
type Graph struct{ In, Out [][]int }

// New makes a graph of n nodes.
func New(n int, edges []Edge) *Graph {
	g := &Graph{In: make([][]int, n), Out: make([][]int, n)}
	for _, e := range edges {
		g.Out[e[0]] = append(g.Out[e[0]], e[1])
		g.In[e[1]] = append(g.In[e[1]], e[0])
	}
	return g
}

// Node returns the node with that number, or nil.
func (g *Graph) Node(id int64) graph.Node {
	if id < 0 || id >= int64(len(g.Out)) {
		return nil
	}
	return Node(id)
}

// Nodes returns every node, in order.
func (g *Graph) Nodes() graph.Nodes {
	return iterator.NewImplicitNodes(0, len(g.Out), func(id int) graph.Node { return Node(id) })
}

// From returns the nodes that id has edges to.
func (g *Graph) From(id int64) graph.Nodes { return listed(g.Out[id]) }

// To returns the nodes that have edges to id.
func (g *Graph) To(id int64) graph.Nodes { return listed(g.In[id]) }

func listed(ids []int) graph.Nodes {
	return iterator.NewImplicitNodes(0, len(ids), func(i int) graph.Node { return Node(ids[i]) })
}

// HasEdgeFromTo reports whether an edge runs from u to v.
func (g *Graph) HasEdgeFromTo(u, v int64) bool {
	if len(g.In[v]) < len(g.Out[u]) {
		return slices.Contains(g.In[v], int(u))
	}
	return slices.Contains(g.Out[u], int(v))
}

// HasEdgeBetween reports whether an edge joins x and y either way.
func (g *Graph) HasEdgeBetween(x, y int64) bool {
	return g.HasEdgeFromTo(x, y) || g.HasEdgeFromTo(y, x)
}

// Edge returns the edge from u to v, or nil.
func (g *Graph) Edge(u, v int64) graph.Edge {
	if !g.HasEdgeFromTo(u, v) {
		return nil
	}
	return Edge{int(u), int(v)}
}
