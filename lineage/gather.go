package lineage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// leftOut is the place of a node that was read and then filtered away.
const leftOut = -1

// A gatherer builds a Graph from ids. It keeps whole nodes only for what the graph will show, so
// a collapse of a very large source costs a few words a node.
type gatherer struct {
	src     Source
	sel     Selection
	focus   map[string]bool
	graph   Graph
	place   map[string]int // by id: the index in graph.Nodes of the node or its group, or leftOut
	kept    []string
	needs   []string // around a focus: the needs seen so far, and those of the artifacts seen
	listed  map[string]bool
	groups  map[groupKey]int
	members oldestMembers
	seen    map[string]bool // statuses
}

func newGatherer(src Source, sel Selection) *gatherer {
	focus := map[string]bool{}
	for _, id := range sel.Focus {
		focus[id] = true
	}
	if sel.To != "" {
		focus[sel.To] = true
	}
	return &gatherer{
		src: src, sel: sel, focus: focus, graph: Graph{Nodes: []Node{}, Edges: []Edge{}},
		place: map[string]int{}, listed: map[string]bool{}, seen: map[string]bool{},
		groups: map[groupKey]int{}, members: oldestMembers{},
	}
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
	g.noteNeed(&n)
	g.place[id] = leftOut
	switch focus := g.focus[id]; {
	case !focus && g.sel.ArtifactsOnly && n.Kind == Need:
		g.graph.Cut.Needs++
		return nil
	case !focus && !g.sel.wantsStatus(&n):
		g.graph.Cut.Status++
		return nil
	case g.sel.Collapse != "":
		g.place[id] = g.fold(&n)
	default:
		g.place[id] = len(g.graph.Nodes)
		g.graph.Nodes = append(g.graph.Nodes, n)
	}
	g.kept = append(g.kept, id)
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
	return nil
}

func (g *gatherer) noteNeed(n *Node) {
	need := n.Need
	if n.Kind == Need {
		need = n.ID
	}
	if len(g.focus) > 0 && need != "" && !g.listed[need] {
		g.listed[need] = true
		g.needs = append(g.needs, need)
	}
}

// A link is an edge between two places.
type link struct {
	from, to int
	kind     EdgeKind
}

// links reads the edges of every kept node, and counts those that lead out of the selection.
func (g *gatherer) links() (map[link]int, error) {
	links, beyond := map[link]int{}, map[string]bool{}
	// cut reports whether an edge to id is a loose end. A need that ArtifactsOnly hid is not one:
	// every artifact has a need, so the count would stand on every node and say nothing.
	cut := func(id string, throughNeed bool) bool {
		at, read := g.place[id]
		if !read {
			beyond[id] = true
		}
		return (!read || at == leftOut) && (!throughNeed || !g.sel.ArtifactsOnly)
	}
	whole := len(g.focus) == 0 && g.graph.Cut.Status == 0
	for _, id := range g.kept {
		n := &g.graph.Nodes[g.place[id]]
		in, err := g.src.In(id)
		if err != nil {
			return nil, err
		}
		for _, e := range in {
			if from, read := g.place[e.From]; read && from != leftOut {
				links[link{from, g.place[id], e.Kind}]++
			} else if cut(e.From, e.Kind == Result) {
				n.CutUp++
			}
		}
		if whole {
			continue
		}
		out, err := g.src.Out(id)
		if err != nil {
			return nil, err
		}
		for _, e := range out {
			if cut(e.To, e.Kind == Exposes) {
				n.CutDown++
			}
		}
	}
	g.graph.Cut.Beyond = len(beyond)
	return links, nil
}

func (g *gatherer) finish() (*Graph, error) {
	links, err := g.links()
	if err != nil {
		return nil, err
	}
	nodes := g.graph.Nodes
	oldestFirst := func(a, b *Node) int { return cmp.Or(cmp.Compare(a.Seq, b.Seq), cmp.Compare(a.ID, b.ID)) }
	if g.sel.Collapse != "" {
		g.nameGroups()
	}
	for _, l := range slices.SortedFunc(maps.Keys(links), func(a, b link) int {
		return cmp.Or(oldestFirst(&nodes[a.to], &nodes[b.to]), oldestFirst(&nodes[a.from], &nodes[b.from]), cmp.Compare(a.kind, b.kind))
	}) {
		e := Edge{From: nodes[l.from].ID, To: nodes[l.to].ID, Kind: l.kind}
		if g.sel.Collapse != "" {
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
	slices.SortFunc(nodes, func(a, b Node) int { return oldestFirst(&a, &b) })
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
	known := append(statusNames(), markNames[:]...)
	for _, word := range g.sel.Status {
		if !g.seen[word] && !slices.Contains(known, word) {
			return invalid("%q is not a status: use %s", word, strings.Join(known, ", "))
		}
	}
	return nil
}
