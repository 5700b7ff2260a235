package lineage

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
)

// A Source is a graph that can be read a node at a time.
type Source interface {
	// IDs lists every node, oldest first. Only a selection with no focus calls it.
	IDs() iter.Seq2[string, error]
	// Count says how many needs and artifacts IDs would list.
	Count() (needs, artifacts int)
	Node(id string) (Node, error)
	// In and Out return the edges that end and start at a node, but none that a step implies.
	In(id string) ([]Edge, error)
	Out(id string) ([]Edge, error)
}

var (
	// ErrInvalid is matched by errors about a selection, graph or option that makes no sense.
	ErrInvalid = errors.New("invalid lineage request")
	// ErrTooLarge is matched by errors about a graph that is past a limit of size.
	ErrTooLarge = errors.New("graph too large")
)

// refusal is an error that matches a sentinel without repeating its words.
type refusal struct {
	kind    error
	message string
}

func (r refusal) Error() string { return r.message }
func (r refusal) Unwrap() error { return r.kind }

func invalid(format string, args ...any) error {
	return refusal{ErrInvalid, fmt.Sprintf(format, args...)}
}

func tooLarge(format string, args ...any) error {
	return refusal{ErrTooLarge, fmt.Sprintf(format, args...) + ": select part of it, or collapse it"}
}

// Source lets a graph in memory be selected from. The graph must not change afterwards.
func (g *Graph) Source() Source {
	m := memory{nodes: map[string]*Node{}, in: map[string][]Edge{}, out: map[string][]Edge{}}
	for i := range g.Nodes {
		m.nodes[g.Nodes[i].ID] = &g.Nodes[i]
		m.ids = append(m.ids, g.Nodes[i].ID)
	}
	slices.SortStableFunc(m.ids, func(a, b string) int { return cmp.Compare(m.nodes[a].Seq, m.nodes[b].Seq) })
	for _, e := range g.ownEdges() {
		m.in[e.To] = append(m.in[e.To], e)
		m.out[e.From] = append(m.out[e.From], e)
	}
	return m
}

type memory struct {
	ids     []string
	nodes   map[string]*Node
	in, out map[string][]Edge
}

func (m memory) IDs() iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for _, id := range m.ids {
			if !yield(id, nil) {
				return
			}
		}
	}
}

func (m memory) Count() (needs, artifacts int) {
	for _, n := range m.nodes {
		switch n.Kind {
		case Need:
			needs++
		case Artifact, Group:
			artifacts++
		}
	}
	return needs, artifacts
}

func (m memory) Node(id string) (Node, error) {
	if n := m.nodes[id]; n != nil {
		return *n, nil
	}
	return Node{}, invalid("the graph has no node %q", id)
}

func (m memory) In(id string) ([]Edge, error)  { return m.in[id], nil }
func (m memory) Out(id string) ([]Edge, error) { return m.out[id], nil }
