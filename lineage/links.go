package lineage

import "github.com/dustin/go-humanize"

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
		return (!read || at == filtered) && (!throughNeed || !g.sel.ArtifactsOnly)
	}
	whole := len(g.focus) == 0 && g.graph.Cut.Status == 0
	for _, id := range g.kept {
		n := &g.graph.Nodes[g.place[id]]
		in, err := g.src.In(id)
		if err != nil {
			return nil, err
		}
		for _, e := range in {
			if from, read := g.place[e.From]; read && from >= 0 {
				links[link{from, g.place[id], e.Kind}]++
			} else if cut(e.From, e.Kind == Result) {
				n.CutUp++
			}
		}
		if most := edgesPerNode * g.sel.limit(); len(links) > most {
			return nil, tooLarge("the graph has more than %s edges", humanize.Comma(int64(most)))
		}
		if whole {
			continue
		}
		out, err := g.src.Out(id)
		if err != nil {
			return nil, err
		}
		for _, e := range out {
			if _, read := g.place[e.To]; !read && e.Kind == Result {
				other, err := g.src.Node(e.To)
				if err != nil {
					return nil, err
				}
				g.setAside(&other)
			}
			if cut(e.To, e.Kind == Exposes) {
				n.CutDown++
			}
		}
	}
	g.graph.Cut.Beyond = len(beyond)
	return links, nil
}
