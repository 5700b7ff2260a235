package lineage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// The places of nodes that were read and then left out.
const (
	filtered = -1
	aside    = -2 // a command line, which leaves no loose end
	joint    = -3 // a step that only joins its inputs to its outputs
)

// A gatherer builds a Graph from ids. It keeps whole nodes only for what the graph will show, so
// a collapse of a very large source costs a few words a node.
type gatherer struct {
	src     Source
	sel     Selection
	focus   map[string]bool
	graph   Graph
	place   map[string]int // by id: the index in graph.Nodes of the node or its group
	kept    []string
	needs   []string // around a focus: the needs seen so far, and those of the artifacts seen
	steps   []string // the same for the steps of the artifacts seen
	joints  []Node   // steps whose place depends on that of their inputs and outputs
	listed  map[string]bool
	groups  map[groupKey]int
	members oldestMembers
	seen    map[string]bool // statuses
	tried   map[submission]bool
}

// A submission is the artifacts that one claim brought to one status.
type submission struct{ claim, status string }

func newGatherer(src Source, sel Selection) *gatherer {
	focus := setOf(sel.Focus)
	if sel.To != "" {
		focus[sel.To] = true
	}
	return &gatherer{
		src: src, sel: sel, focus: focus, graph: Graph{Nodes: []Node{}, Edges: []Edge{}},
		place: map[string]int{}, listed: map[string]bool{}, seen: map[string]bool{},
		groups: map[groupKey]int{}, members: oldestMembers{}, tried: map[submission]bool{},
	}
}

func setOf(ids []string) map[string]bool {
	set := map[string]bool{}
	for _, id := range ids {
		set[id] = true
	}
	return set
}

func (g *gatherer) addAll(ids []string) error {
	for _, id := range ids {
		if err := g.add(id); err != nil {
			return err
		}
	}
	return nil
}

func (g *gatherer) add(id string) error {
	if _, done := g.place[id]; done {
		return nil
	}
	n, err := g.src.Node(id)
	if err != nil {
		return err
	}
	g.seen[n.Status] = true
	g.noteCompany(&n)
	if g.sel.Attempts && n.Kind == Artifact && n.Claim != "" {
		g.tried[submission{n.Claim, n.Status}] = true
	}
	g.place[id] = filtered
	switch focus := g.focus[id]; {
	case g.setAside(&n):
		return nil
	case !focus && n.Kind == Need && (g.sel.ArtifactsOnly || g.sel.Collapse == ByPath && n.Implicit):
		if g.graph.Cut.Needs++; !g.sel.ArtifactsOnly {
			g.place[id] = aside
		}
		return nil
	case !focus && n.Kind == Step && (g.sel.Collapse.dissolvesSteps() || len(g.sel.Status) > 0):
		g.place[id], g.joints = joint, append(g.joints, n)
		return nil
	case !focus && !g.sel.wantsStatus(&n):
		g.graph.Cut.Status++
		g.noteFailure(&n)
		return nil
	}
	return g.keep(&n)
}

func (g *gatherer) keep(n *Node) error {
	key, folds, err := g.groupOf(n)
	switch {
	case err != nil:
		return err
	case folds:
		g.place[n.ID] = g.fold(n, key)
	default:
		g.place[n.ID] = len(g.graph.Nodes)
		g.graph.Nodes = append(g.graph.Nodes, *n)
	}
	g.kept = append(g.kept, n.ID)
	if len(g.graph.Nodes) > g.sel.limit() {
		return tooLarge("the graph has more nodes than the limit of %s", humanize.Comma(int64(g.sel.limit())))
	}
	return nil
}

// checkSize refuses a whole graph without reading it, where its size can be known beforehand.
func (g *gatherer) checkSize() error {
	needs, artifacts := g.src.Count()
	least := needs + artifacts
	switch {
	case len(g.sel.Status) > 0 || g.sel.Collapse != "" && (g.sel.Collapse != ByNeed || g.sel.ArtifactsOnly):
		return nil
	case g.sel.Collapse == ByNeed:
		least = needs
	case g.sel.ArtifactsOnly:
		least = artifacts
	}
	if least > g.sel.limit() {
		return tooLarge("the graph has %s nodes, and the limit is %s", humanize.Comma(int64(least)), humanize.Comma(int64(g.sel.limit())))
	}
	g.graph.Nodes = slices.Grow(g.graph.Nodes, least+least/4) // with room for steps
	return nil
}

// noteFailure counts a node that is left out, if it is work that does not stand.
func (g *gatherer) noteFailure(n *Node) {
	if n.Kind == Artifact && n.isLost() {
		g.graph.Cut.Failed++
	}
}

// setAside leaves a node out if it is a command line that was not asked for.
func (g *gatherer) setAside(n *Node) bool {
	if !n.Command || g.sel.Commands || g.focus[n.ID] {
		return false
	}
	g.place[n.ID] = aside
	g.graph.Cut.Commands++
	return true
}

// noteCompany notes the need and the step that a node brings along.
func (g *gatherer) noteCompany(n *Node) {
	need := n.Need
	if n.Kind == Need {
		need = n.ID
	}
	if len(g.focus) > 0 && need != "" && !g.listed[need] {
		g.listed[need] = true
		g.needs = append(g.needs, need)
	}
	if len(g.focus) > 0 && n.Step != "" && !g.listed[n.Step] {
		g.listed[n.Step] = true
		g.steps = append(g.steps, n.Step)
	}
}

func (g *gatherer) finish() (*Graph, error) {
	if err := g.keepJoints(); err != nil {
		return nil, err
	}
	links, err := g.links()
	if err != nil {
		return nil, err
	}
	nodes := g.graph.Nodes
	if g.sel.Collapse != "" {
		g.nameGroups()
	}
	// Nodes are large, so it is their places that are sorted.
	oldestFirst, age := make([]int, len(nodes)), make([]int, len(nodes))
	for i := range oldestFirst {
		oldestFirst[i] = i
	}
	slices.SortFunc(oldestFirst, func(a, b int) int {
		return cmp.Or(cmp.Compare(nodes[a].Seq, nodes[b].Seq), cmp.Compare(nodes[a].ID, nodes[b].ID))
	})
	for rank, i := range oldestFirst {
		age[i] = rank
	}
	g.graph.Edges = slices.Grow(g.graph.Edges, len(links))
	for _, l := range slices.SortedFunc(maps.Keys(links), func(a, b link) int {
		if order := cmp.Or(age[a.to]-age[b.to], age[a.from]-age[b.from]); order != 0 {
			return order
		}
		return cmp.Compare(a.kind, b.kind)
	}) {
		e := Edge{From: nodes[l.from].ID, To: nodes[l.to].ID, Kind: l.kind}
		if nodes[l.from].Kind == Group || nodes[l.to].Kind == Group {
			e.Count = links[l]
		}
		if l.from != l.to {
			g.graph.Edges = append(g.graph.Edges, e)
		}
	}
	focused := map[string]bool{}
	for id := range g.focus {
		focused[nodes[g.place[id]].ID] = true
	}
	for i := range nodes {
		for to := age[i]; to != i; to = age[i] {
			nodes[i], nodes[to], age[i], age[to] = nodes[to], nodes[i], age[to], to
		}
	}
	for i := range nodes {
		if focused[nodes[i].ID] {
			g.graph.Focus = append(g.graph.Focus, nodes[i].ID)
		}
	}
	graph := g.graph
	return &graph, nil
}

// checkStatusWords refuses a word that no node has and that this package does not know either,
// since a misspelt status would otherwise give an empty graph that looks like an answer.
func (g *gatherer) checkStatusWords() error {
	known := slices.Compact(slices.Sorted(slices.Values(append(statusNames(), markNames[:]...))))
	for _, word := range g.sel.Status {
		if !g.seen[word] && !slices.Contains(known, word) {
			return invalid("%q is not a status: use %s", word, strings.Join(known, ", "))
		}
	}
	return nil
}
