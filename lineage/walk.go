package lineage

import (
	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/iterator"
	"gonum.org/v1/gonum/graph/traverse"

	"github.com/record/record/lineage/internal/digraph"
)

// lazyGraph shows one direction of a source to gonum, reading edges only when they are asked for.
type lazyGraph struct {
	next   func(id string) ([]string, error)
	ids    []string
	number map[string]digraph.Node
	err    error
}

func (l *lazyGraph) node(id string) digraph.Node {
	n, ok := l.number[id]
	if !ok {
		n = digraph.Node(len(l.ids))
		l.number[id] = n
		l.ids = append(l.ids, id)
	}
	return n
}

func (l *lazyGraph) From(n int64) graph.Nodes {
	var ids []string
	ids, l.err = l.next(l.ids[n])
	nodes := make([]graph.Node, len(ids))
	for i, id := range ids {
		nodes[i] = l.node(id)
	}
	return iterator.NewOrderedNodes(nodes)
}

func (l *lazyGraph) Edge(u, v int64) graph.Edge { return digraph.Edge{int(u), int(v)} }

// walk returns the starts and the ids within the given number of steps of them, nearest first.
func walk(starts []string, steps int, next func(id string) ([]string, error)) ([]string, error) {
	// Gonum walks from one node, so an empty id stands one step before all the starts.
	l := &lazyGraph{number: map[string]digraph.Node{}, next: func(id string) ([]string, error) {
		if id == "" {
			return starts, nil
		}
		return next(id)
	}}
	var search traverse.BreadthFirst
	search.Walk(l, l.node(""), func(_ graph.Node, depth int) bool { return steps != All && depth > steps || l.err != nil })
	return l.ids[1:], l.err
}

// follows reports whether the selection walks along an edge.
func (g *gatherer) follows(e Edge) bool {
	return !g.sel.ArtifactsOnly || e.Kind == Derives || e.Kind == Graft || e.Kind == Reads || e.Kind == Writes ||
		g.focus[e.From] && e.Kind == Result || g.focus[e.To] && e.Kind == Exposes
}

// neighbours returns the other ends of the edges that the selection follows up or down from a node.
// It also looks across each step that is not yet in crossed, unless that is nil.
func (g *gatherer) neighbours(id string, up bool, crossed map[string]bool) (ids []string, err error) {
	read, toStep := g.src.Out, Reads
	if up {
		read, toStep = g.src.In, Writes
	}
	edges, err := read(id)
	for _, e := range edges {
		other := e.To
		if up {
			other = e.From
		}
		if g.follows(e) {
			ids = append(ids, other)
		}
		if e.Kind == toStep && crossed != nil && !crossed[other] {
			crossed[other] = true
			across, err := g.neighbours(other, up, nil)
			if err != nil {
				return nil, err
			}
			ids = append(ids, across...)
		}
	}
	return ids, err
}

// addAroundFocus gathers the focus, the nodes that the selection reaches from it, and their needs and steps.
func (g *gatherer) addAroundFocus() error {
	if err := g.addAll(g.sel.Focus); err != nil {
		return err
	}
	reach := g.relatives
	if g.sel.To != "" {
		reach = g.paths
	}
	ids, err := reach()
	if err != nil {
		return err
	}
	if err := g.addAll(ids); err != nil {
		return err
	}
	if err := g.addAll(g.needs); err != nil {
		return err
	}
	if g.sel.Attempts {
		if err := g.addAttempts(); err != nil {
			return err
		}
	}
	return g.addAll(g.steps)
}

// addAttempts passes over the files that came with a selected one. They are no other attempt.
func (g *gatherer) addAttempts() error {
	var others []string
	for _, need := range g.needs {
		edges, err := g.src.Out(need)
		if err != nil {
			return err
		}
		for _, e := range edges {
			if _, read := g.place[e.To]; read || e.Kind != Result {
				continue
			}
			n, err := g.src.Node(e.To)
			if err != nil {
				return err
			}
			if !g.tried[submission{n.Claim, n.Status}] {
				others = append(others, e.To)
			}
		}
	}
	return g.addAll(others)
}

// climb walks one way from the focus. It gathers each node that it goes on from, and so stops at the limit.
func (g *gatherer) climb(up bool, steps int) ([]string, error) {
	crossed := map[string]bool{}
	return walk(g.sel.Focus, steps, func(id string) ([]string, error) {
		if err := g.add(id); err != nil || crossed[id] {
			return nil, err
		}
		return g.neighbours(id, up, crossed)
	})
}

func (g *gatherer) relatives() ([]string, error) {
	up, down := g.sel.steps()
	ancestors, err := g.climb(true, up)
	if err != nil {
		return nil, err
	}
	descendants, err := g.climb(false, down)
	return append(ancestors, descendants...), err
}

// paths climbs from the later end, no further back in time than the earlier end, and then keeps
// what the earlier end reaches along the edges that it climbed.
func (g *gatherer) paths() ([]string, error) {
	first, err := g.src.Node(g.sel.Focus[0])
	if err != nil {
		return nil, err
	}
	last, err := g.src.Node(g.sel.To)
	if err != nil {
		return nil, err
	}
	if first.Seq > last.Seq {
		first, last = last, first
	}
	ids, err := g.pathsDown(first, last)
	if ids == nil && err == nil && g.sel.LateLinks {
		ids, err = g.pathsDown(last, first)
	}
	if ids == nil && err == nil {
		return nil, invalid("no path joins %s and %s: neither was built on the other", first.ID, last.ID)
	}
	return ids, err
}

func (g *gatherer) pathsDown(first, last Node) ([]string, error) {
	climbed := map[string][]string{}
	_, err := walk([]string{last.ID}, All, func(id string) ([]string, error) {
		if n, err := g.src.Node(id); err != nil || id == first.ID || n.Seq <= first.Seq && !g.sel.LateLinks {
			return nil, err
		}
		parents, err := g.neighbours(id, true, nil)
		for _, parent := range parents {
			climbed[parent] = append(climbed[parent], id)
		}
		return parents, err
	})
	if err != nil || first.ID != last.ID && len(climbed[first.ID]) == 0 {
		return nil, err
	}
	return walk([]string{first.ID}, All, func(id string) ([]string, error) { return climbed[id], nil })
}
