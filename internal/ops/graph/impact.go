package graph

import (
	"cmp"
	"path"
	"slices"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/lineage"
)

// ImpactRequest asks what was built on a need, an artifact, or every record of a digest.
type ImpactRequest struct {
	ID     string `json:"id"`
	Down   int    `json:"down,omitzero"`   // the most steps to follow; zero means all
	Limit  int    `json:"limit,omitzero"`  // zero means all
	Cursor string `json:"cursor,omitzero"` // the Next of the page before
	// SameBytes also follows the other records of the artifact's bytes at its path, or with its name and no path.
	SameBytes bool `json:"same_bytes,omitzero"`
}

// A Dependent is an artifact that was built on something, or an unfinished need that will be. It
// may also be a step, if that has too many affected inputs to repeat for each of its outputs.
type Dependent struct {
	lineage.Node
	Depth int      `json:"depth"` // steps on the shortest path
	Via   []string `json:"via"`   // what it rests on directly, of all that is affected
}

var Impact = op.Def[ImpactRequest, op.List[Dependent]]{
	Name: "impact", Summary: "List everything that was built on an artifact or a need.", Access: op.ReadAccess, Slow: true,
	Read: func(r op.Reading, req ImpactRequest) (op.List[Dependent], error) {
		if req.Down < 0 {
			return op.List[Dependent]{}, rules.Invalid("the number of steps cannot be below zero")
		}
		focus, err := versionsOf(r.View, req.ID)
		if err != nil {
			return op.List[Dependent]{}, err
		}
		if a, _ := work.GetArtifact(r.View, focus[0]); req.SameBytes && a.Path != "" {
			for id := range work.WithDigest(r.View, a.Digest[:]) {
				if twin, _ := work.GetArtifact(r.View, id); twin.Path == a.Path || twin.Path == "" && path.Base(twin.Name) == path.Base(a.Path) {
					focus = append(focus, id)
				}
			}
			focus = records.Distinct(focus)
		}
		// One step more than was asked for shows whether the list is cut.
		steps := lineage.All
		if req.Down > 0 {
			steps = min(req.Down, lineage.MaxNodes) + 1
		}
		g, err := selectLineage(r, lineage.Selection{Focus: focus, Down: &steps, StepsOnly: true, ArtifactsOnly: !isNeed(focus[0])})
		if err != nil {
			return op.List[Dependent]{}, err
		}
		all := dependents(r.View, g)
		near := all
		if req.Down > 0 {
			near = slices.DeleteFunc(all, func(d Dependent) bool { return d.Depth > req.Down })
		}
		place := func(d Dependent) state.Key { return state.Num(uint64(d.Depth)) + state.Num(d.Seq) }
		list, err := op.Page(r.Window, slices.Values(near), place, op.Itself)
		list.Cut = list.Cut || len(near) < len(all)
		return list, err
	},
}

// mostLinksListed bounds the links from one step's inputs to its outputs that Via spells out.
const mostLinksListed = 2500

// dependents lists what lies below a graph's focus. A finished need is left out, as its results
// speak for it.
func dependents(v *rules.View, g *lineage.Graph) []Dependent {
	depth, via, joined := map[string]int{}, map[string][]string{}, map[[2]string]bool{}
	for _, id := range g.Focus {
		depth[id] = 0
	}
	reach := func(from, to string) {
		above, affected := depth[from]
		if !affected || joined[[2]string{from, to}] {
			return
		}
		joined[[2]string{from, to}] = true
		if known, ok := depth[to]; !ok || above+1 < known {
			depth[to] = above + 1
		}
		via[to] = append(via[to], from)
	}
	outputs := map[string]int{}
	for _, e := range g.Edges {
		if e.Kind == lineage.Writes {
			outputs[e.From]++
		}
	}
	listed := func(step string) bool {
		return depth[step] == 0 || len(via[step]) > 1 && outputs[step] > 1 && len(via[step])*outputs[step] > mostLinksListed
	}
	for _, e := range parentsFirst(g.Edges) {
		switch {
		case e.Kind != lineage.Writes:
			reach(e.From, e.To)
		case listed(e.From):
			if reach(e.From, e.To); depth[e.From] > 0 {
				depth[e.To] = min(depth[e.To], depth[e.From]) // a step is as deep as its outputs
			}
		default:
			for _, input := range via[e.From] {
				reach(input, e.To)
			}
		}
	}
	nodes, described := map[string]lineage.Node{}, map[string]bool{}
	for _, n := range g.Nodes {
		nodes[n.ID] = n
		if n.Kind != lineage.Artifact {
			continue
		}
		waiting := slices.Collect(work.Linked(v, n.ID, work.Exposes))
		if n.Status == work.Accepted {
			waiting = slices.AppendSeq(waiting, work.Linked(v, n.Need, work.Precedes))
		}
		for _, id := range waiting {
			if !described[id] {
				need, _ := work.GetNeed(v, id)
				nodes[id], described[id] = needNode(v, need), true
			}
			reach(n.ID, id)
		}
	}
	var list []Dependent
	for id, n := range nodes {
		finished := n.Kind == lineage.Need && slices.Contains([]string{work.Fulfilled, work.Contested, work.Vetoed, work.Stopped}, n.Status)
		if len(via[id]) > 0 && !finished && (n.Kind != lineage.Step || listed(id)) {
			n.CutUp, n.CutDown = 0, 0
			list = append(list, Dependent{Node: n, Depth: max(depth[id], 1), Via: via[id]})
		}
	}
	slices.SortFunc(list, func(a, b Dependent) int { return cmp.Or(cmp.Compare(a.Depth, b.Depth), cmp.Compare(a.Seq, b.Seq)) })
	return list
}
