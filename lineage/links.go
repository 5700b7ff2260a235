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
		if err := g.checkEdges(len(links)); err != nil {
			return nil, err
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
				if !g.setAside(&other) {
					g.noteFailure(&other)
				}
			}
			if cut(e.To, e.Kind == Exposes) {
				n.CutDown++
			}
		}
	}
	for i := range g.joints {
		if id := g.joints[i].ID; g.place[id] == joint {
			if err := g.linkAcross(id, links, cut); err != nil {
				return nil, err
			}
		}
	}
	g.graph.Cut.Beyond = len(beyond)
	return links, nil
}

func (g *gatherer) checkEdges(n int) error {
	if most := edgesPerNode * g.sel.limit(); n > most {
		return tooLarge("the graph has more than %s edges", humanize.Comma(int64(most)))
	}
	return nil
}

// sides counts a step's inputs and its outputs by their places, and lists those that have none.
func (g *gatherer) sides(step string) (placed [2]map[int]int, unplaced [2][]string, err error) {
	for side := range placed {
		ids, err := g.neighbours(step, side == 0, nil)
		if err != nil {
			return placed, unplaced, err
		}
		placed[side] = map[int]int{}
		for _, id := range ids {
			if at, read := g.place[id]; read && at >= 0 {
				placed[side][at]++
			} else {
				unplaced[side] = append(unplaced[side], id)
			}
		}
	}
	return placed, unplaced, nil
}

// keepJoints decides on the steps under a filter by status. One stays if an output stays, and
// either an input does or its own status is wanted.
func (g *gatherer) keepJoints() error {
	if g.sel.Collapse.dissolvesSteps() {
		return nil
	}
	for i := range g.joints {
		step := &g.joints[i]
		placed, _, err := g.sides(step.ID)
		if err == nil && len(placed[1]) > 0 && (len(placed[0]) > 0 || g.sel.wantsStatus(step)) {
			err = g.keep(step)
		} else {
			g.place[step.ID] = filtered
			g.graph.Cut.Status++
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// linkAcross joins the groups of a step's inputs to those of its outputs.
func (g *gatherer) linkAcross(step string, links map[link]int, cut func(id string, throughNeed bool) bool) error {
	placed, unplaced, err := g.sides(step)
	if err != nil {
		return err
	}
	var loose [2]int
	for side, ids := range unplaced {
		for _, id := range ids {
			if len(placed[1-side]) > 0 && cut(id, false) {
				loose[side]++
			}
		}
	}
	for to, outputs := range placed[1] {
		g.graph.Nodes[to].CutUp += loose[0] * outputs
	}
	for from, inputs := range placed[0] {
		g.graph.Nodes[from].CutDown += loose[1] * inputs
		for to, outputs := range placed[1] {
			links[link{from, to, Derives}] += inputs * outputs
		}
		if err := g.checkEdges(len(links)); err != nil {
			return err
		}
	}
	return nil
}
