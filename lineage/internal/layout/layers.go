package layout

import (
	"cmp"
	"slices"

	"github.com/record/record/lineage/internal/digraph"
)

const none = -1

// The two ways to look from a rank.
const (
	above = 0
	below = 1
)

// A cell is a place in a rank: a box, or a piece of a lane. A lane is the line on which
// all the long edges of one style from one box pass through the ranks, leaving it one by one.
type cell struct {
	rank, pos int32
	// lane holds the next piece of the same lane above and below, or none.
	lane [2]int32
}

// layers is a graph in which every edge joins neighbouring ranks. The boxes are its first cells.
type layers struct {
	sizes []Point
	arcs  []digraph.Edge
	cells []cell
	next  [2]adjacency // each cell's neighbours above and below
	rows  [][]int32
	// laneOf holds the top cell of each edge's lane. It is none for an edge between neighbouring
	// ranks, and for one that the ration left without a lane.
	laneOf    []int32
	x         []float64
	lanesBend bool
}

// adjacency holds every cell's neighbours in one array.
type adjacency struct{ start, cells []int32 }

func (a adjacency) of(v int32) []int32 { return a.cells[a.start[v]:a.start[v+1]] }

func newAdjacency(n int, steps [][2]int32, side int) adjacency {
	a := adjacency{start: make([]int32, n+1), cells: make([]int32, len(steps))}
	for _, s := range steps {
		a.start[s[1-side]]++
	}
	for v := range n {
		a.start[v+1] += a.start[v]
	}
	for _, s := range slices.Backward(steps) {
		a.start[s[1-side]]--
		a.cells[a.start[s[1-side]]] = s[side]
	}
	return a
}

func (l *layers) isBox(v int32) bool { return int(v) < len(l.sizes) }

// passes returns how many ranks an edge passes through.
func (l *layers) passes(arc int) int32 {
	return l.cells[l.arcs[arc][1]].rank - l.cells[l.arcs[arc][0]].rank - 1
}

// laneEnd returns the lane cell next to an edge's upper or lower box, or none.
func (l *layers) laneEnd(arc, side int) int32 {
	if side == above || l.laneOf[arc] == none {
		return l.laneOf[arc]
	}
	return l.laneOf[arc] + l.passes(arc) - 1
}

// laneRation is how many lane cells a graph may have. Without one, a deep graph with many long
// edges would need ranks × edges of them.
func laneRation(boxes, edges int) int { return 20_000 + 4*(boxes+edges) }

func newLayers(sizes []Point, edges []Edge, arcs []digraph.Edge, rank []int) *layers {
	l := &layers{sizes: sizes, arcs: arcs, laneOf: make([]int32, len(arcs))}
	for _, r := range rank {
		l.cells = append(l.cells, cell{rank: int32(r), lane: [2]int32{none, none}})
	}
	type laneKey struct {
		box, style int
		turned     bool
	}
	key := func(i int) laneKey {
		if edges[i].Alone {
			return laneKey{box: none, style: i}
		}
		return laneKey{arcs[i][0], edges[i].Style, arcs[i][0] != edges[i].From}
	}
	passes := func(i int) int { return int(l.passes(i)) }

	// Short edges are served first, and an edge pays only for what it adds to its lane.
	shortFirst := make([]int, len(arcs))
	for i := range shortFirst {
		shortFirst[i] = i
	}
	slices.SortStableFunc(shortFirst, func(a, b int) int { return cmp.Compare(passes(a), passes(b)) })
	length, ration := map[laneKey]int{}, laneRation(len(sizes), len(arcs))
	for _, i := range shortFirst {
		if more := passes(i) - length[key(i)]; more > 0 && more <= ration {
			ration -= more
			length[key(i)] += more
		}
	}

	var steps [][2]int32
	top := map[laneKey]int32{}
	for i, a := range arcs {
		from, k := int32(a[0]), key(i)
		l.laneOf[i] = none
		if passes(i) > length[k] {
			continue
		}
		if passes(i) > 0 {
			if _, made := top[k]; !made {
				top[k] = int32(len(l.cells))
				steps = l.addLane(steps, from, length[k])
			}
			l.laneOf[i] = top[k]
			from = top[k] + int32(passes(i)) - 1
		}
		steps = append(steps, [2]int32{from, int32(a[1])})
	}
	for side := range l.next {
		l.next[side] = newAdjacency(len(l.cells), steps, side)
	}
	return l
}

func (l *layers) addLane(steps [][2]int32, from int32, length int) [][2]int32 {
	for range length {
		v := int32(len(l.cells))
		l.cells = append(l.cells, cell{rank: l.cells[from].rank + 1, lane: [2]int32{none, none}})
		if !l.isBox(from) {
			l.cells[from].lane[below], l.cells[v].lane[above] = v, from
		}
		steps = append(steps, [2]int32{from, v})
		from = v
	}
	return steps
}
