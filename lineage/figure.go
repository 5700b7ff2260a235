package lineage

import (
	"cmp"
	"slices"
)

// A figure is a graph as a person would draw it: current versions and the steps between them, with
// whatever repeats folded. Pictures show a figure, and data formats the graph itself.
type figure struct {
	graph *Graph
	// boxes starts with one for each node, and has nil where a box has gone.
	boxes   []*box
	arrows  []arrow
	in, out [][]int // places in arrows, by box

	// hosts maps the id of a node that is not drawn to that of the node which speaks for it, and
	// newer maps the id of each older version to that of the current one.
	hosts, newer  map[string]string
	older, unused int // artifacts that are left out
	unnamed       int // fulfilled needs that are left out of a bare figure
	terse         bool
}

// A box is a node, or several alike if its Count is set.
type box struct {
	Node
	focus    bool
	command  string // a step's program and script
	madeUp   bool   // a step's label says no more than its command and outputs do
	standsIn string // the id of a posted need that has no box but this
	older    versionCount
	outdated bool   // it is drawn although a newer version exists
	exposed  string // how much work, if it has arrows to only some
	edited   bool   // it is an edit of an older version
}

type arrow struct {
	from, to int
	kind     EdgeKind
	count    int
}

// outdatedRead is the kind of an arrow from a box to something that used an older version of it.
const outdatedRead EdgeKind = "outdated"

func newFigure(g *Graph, index map[string]int, opts Options, depth foldDepth) *figure {
	f := &figure{graph: g, boxes: make([]*box, len(g.Nodes)), hosts: map[string]string{}, newer: map[string]string{}, terse: depth.terse}
	boxes := make([]box, len(g.Nodes))
	for i := range boxes {
		boxes[i].Node, f.boxes[i] = g.Nodes[i], &boxes[i]
	}
	for _, id := range g.Focus {
		if i, ok := index[id]; ok {
			boxes[i].focus = true
		}
	}
	f.arrows = make([]arrow, len(g.Edges))
	for at, e := range g.Edges {
		f.arrows[at] = arrow{index[e.From], index[e.To], e.Kind, e.Count}
	}
	f.relink()
	f.hideReproductions(index)
	f.makeStepsOfRuns()
	f.placeNeeds(depth.bare)
	f.sortOutVersions(opts.Current, opts.AllVersions)
	f.nameSteps(opts.Command)
	f.hideLogs()
	f.fold(depth)
	f.thinArrows()
	return f
}

// relink drops the arrows that have lost an end or that repeat another, and indexes the rest.
func (f *figure) relink() {
	f.arrows = slices.DeleteFunc(f.arrows, func(a arrow) bool { return a.from == a.to || f.boxes[a.from] == nil || f.boxes[a.to] == nil })
	if f.in = f.arrowsBy(func(a arrow) int { return a.to }); f.dropRepeats() {
		f.in = f.arrowsBy(func(a arrow) int { return a.to })
	}
	f.out = f.arrowsBy(func(a arrow) int { return a.from })
}

// arrowsBy lists the arrows at one end of each box. The lists share one array, as this is done often.
func (f *figure) arrowsBy(end func(arrow) int) [][]int {
	lists, lengths, room := make([][]int, len(f.boxes)), make([]int, len(f.boxes)), make([]int, len(f.arrows))
	for _, a := range f.arrows {
		lengths[end(a)]++
	}
	for i, n := range lengths {
		lists[i], room = room[:0:n], room[n:]
	}
	for at, a := range f.arrows {
		lists[end(a)] = append(lists[end(a)], at)
	}
	return lists
}

// dropRepeats keeps one arrow of each look between two boxes, and reports whether there were more.
func (f *figure) dropRepeats() bool {
	seen := make([]struct{ to, styles int }, len(f.boxes)) // by the box that the arrows come from
	for to, arrows := range f.in {
		for _, at := range arrows {
			a := &f.arrows[at]
			from, style := &seen[a.from], 1<<a.kind.style()
			if from.to != to {
				from.to, from.styles = to, 0
			}
			if from.styles&style != 0 {
				a.to = a.from
			}
			from.styles |= style
		}
	}
	all := len(f.arrows)
	f.arrows = slices.DeleteFunc(f.arrows, func(a arrow) bool { return a.from == a.to })
	return len(f.arrows) < all
}

// above and below return the boxes at the other ends of a box's arrows: those of some kinds, or all.
func (f *figure) above(i int, kinds ...EdgeKind) (boxes []int) {
	for _, at := range f.in[i] {
		if a := f.arrows[at]; kinds == nil || slices.Contains(kinds, a.kind) {
			boxes = append(boxes, a.from)
		}
	}
	return boxes
}

func (f *figure) below(i int, kinds ...EdgeKind) (boxes []int) {
	for _, at := range f.out[i] {
		if a := f.arrows[at]; kinds == nil || slices.Contains(kinds, a.kind) {
			boxes = append(boxes, a.to)
		}
	}
	return boxes
}

// absorb removes a box in favour of another, which takes over its claims that came to nothing.
func (f *figure) absorb(host, guest int) {
	f.hosts[f.boxes[guest].ID] = f.boxes[host].ID
	f.boxes[host].Attempts = append(slices.Clip(f.boxes[host].Attempts), f.boxes[guest].Attempts...)
	f.boxes[guest] = nil
}

// redirect gives all the arrows of one box to another.
func (f *figure) redirect(from, to int) {
	for _, at := range f.in[from] {
		f.arrows[at].to = to
	}
	for _, at := range f.out[from] {
		f.arrows[at].from = to
	}
}

func (b *box) is(kind NodeKind) bool { return b != nil && b.Kind == kind }

// unremarkable reports whether nothing would be hidden with an artifact but its name.
func (b *box) unremarkable() bool {
	return b.Status == accepted && b.Marks == Marks{} && b.older.marked == nil && !b.focus && !b.InputsChanged
}

// file is the name by which an artifact is sorted into a folder. A dataset's namespace is no folder.
func (b *box) file() string {
	if b.Namespace != "" {
		return b.Label
	}
	return cmp.Or(b.Path, b.Label)
}

func (f *figure) size() (boxes int) {
	for _, b := range f.boxes {
		if b != nil {
			boxes++
		}
	}
	return boxes
}

// summary says in one line what is drawn, and what is not.
func (f *figure) summary() string {
	kinds := map[NodeKind]int{}
	for _, b := range f.boxes {
		switch {
		case b == nil:
		case b.Kind == Group:
			kinds[Group]++
		default:
			kinds[NodeKind(b.noun())] += max(b.Count, 1)
		}
	}
	cut := f.graph.Cut
	cut.Commands, cut.Derives, cut.Needs = 0, 0, cut.Needs+f.unnamed
	left := cut.phrases()
	if f.unused > 0 {
		left = slices.Insert(left, 0, count(f.unused, "input")+" of earlier runs only")
	}
	if f.older > 0 {
		left = slices.Insert(left, 0, count(f.older, "older version"))
	}
	return summary(kinds, left)
}
