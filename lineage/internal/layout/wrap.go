package layout

import (
	"math"
	"slices"
)

// maxWraps bounds how often ranks are split, since each split adds lanes that may call for another.
const maxWraps = 6

// With more cells than this, the lanes alone are too wide, and a split would only add to them.
const mostCellsWrapped = 5000

// With more boxes than this, no way of sharing the width brings a drawing onto a page.
const mostBoxesShared = 100

// wrapped lays a graph out downwards and within p.MaxWidth. Its connected parts each get the whole
// width, or share it if they are much less tall side by side.
func wrapped(p Problem) Drawing {
	parts := components(p)
	best := wrapParts(p, parts, p.MaxWidth, p.MaxWidth)
	if len(parts) < 2 || len(p.Sizes) > mostBoxesShared {
		return best
	}
	bulk := func(d Drawing) float64 { return d.Size.Y + 2*rankGap*float64(d.Wrapped) }
	for _, share := range []float64{0.64, 0.57, 0.5} {
		room := p.MaxWidth - partGap
		if d := wrapParts(p, parts, share*room, (1-share)*room); d.Size.X <= p.MaxWidth && bulk(d) < bulk(best) {
			best = d
		}
	}
	return best
}

// wrapParts gives the largest part one width, and the others another.
func wrapParts(p Problem, parts [][]int, first, others float64) Drawing {
	problems, edgesOf := make([]Problem, len(parts)), make([][]int, len(parts))
	partOf, place := make([]int, len(p.Sizes)), make([]int, len(p.Sizes))
	for i, part := range parts {
		for at, v := range part {
			partOf[v], place[v], problems[i].Sizes = i, at, append(problems[i].Sizes, p.Sizes[v])
		}
	}
	for at, e := range p.Edges {
		i := partOf[e.From]
		e.From, e.To = place[e.From], place[e.To]
		problems[i].Edges, edgesOf[i] = append(problems[i].Edges, e), append(edgesOf[i], at)
	}
	d := Drawing{Centres: make([]Point, len(p.Sizes)), Routes: make([]Route, len(p.Edges))}
	for i, part := range parts {
		drawn := wrapPart(problems[i], first)
		first = others
		for at, v := range part {
			d.Centres[v] = drawn.Centres[at]
		}
		for at, e := range edgesOf[i] {
			d.Routes[e] = drawn.Routes[at]
		}
		d.Wrapped += drawn.Wrapped
	}
	d.pack(p)
	return d
}

func wrapPart(p Problem, width float64) Drawing {
	arcs := acyclic(len(p.Sizes), p.Edges)
	rank := ranks(len(p.Sizes), arcs)
	unwrapped := slices.Max(rank)
	var l *layers
	for pass := 0; ; pass++ {
		l = newLayers(p.Sizes, p.Edges, arcs, rank)
		if l.order(); pass == maxWraps || len(l.cells) > mostCellsWrapped || !l.split(rank, width+laneGap) {
			break
		}
	}
	l.place()
	if l.relax(); l.span() > width+laneGap {
		l.huddle(max(width+laneGap, l.widestRow()))
	}
	d := l.route(p.Edges, false)
	d.Wrapped = slices.Max(rank) - unwrapped
	return d
}

// split deals the boxes of each rank that is too wide into several, like bricks, so that the edges of
// one pass between the boxes of the next. It reports whether there was such a rank.
func (l *layers) split(rank []int, width float64) bool {
	next := 0
	for _, row := range l.rows {
		boxes := slices.DeleteFunc(slices.Clone(row), func(v int32) bool { return !l.isBox(v) })
		courses := 1
		if room := width - (l.widthOf(row) - l.widthOf(boxes)); l.widthOf(row) > width && room > width/4 {
			courses = max(1, min(len(boxes), int(math.Ceil(l.widthOf(boxes)/room))))
		}
		for i, v := range boxes {
			rank[v] = next + i%courses
		}
		next += courses
	}
	return next > len(l.rows)
}

func (l *layers) span() float64 {
	low, high := math.Inf(1), math.Inf(-1)
	for v, x := range l.x {
		low, high = min(low, x-l.clearance(int32(v))), max(high, x+l.clearance(int32(v)))
	}
	return high - low
}
