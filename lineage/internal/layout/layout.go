// Package layout places boxes and routes the arrows between them, either with its own layered
// method or from Graphviz's answer. It sees sizes only, never text.
//
// The layered method is Sugiyama's: break cycles, give each box a rank, order each rank to reduce
// crossings, and set coordinates after Brandes and Köpf. Each step makes a fixed number of passes,
// and the room kept for long edges is rationed, so the time is near linear in boxes and edges.
package layout

import (
	"math"

	"github.com/record/record/lineage/internal/digraph"
)

// ArrowLength is the distance from a route's last point to its tip.
const ArrowLength = 7.0

const (
	boxGap  = 16.0 // between neighbours in a rank
	laneGap = 10.0 // beside an edge that passes through a rank
	rankGap = 26.0
)

// A Point is a position, with y growing downwards, or a size.
type Point struct{ X, Y float64 }

// Add returns p moved by d.
func (p Point) Add(d Point) Point { return Point{p.X + d.X, p.Y + d.Y} }

func (p Point) transposed() Point { return Point{p.Y, p.X} }

// An Edge joins two different boxes by their numbers.
type Edge struct {
	From, To int
	// Style tells apart edges that look different, and so must not share a line.
	Style int
	// Alone keeps the edge from sharing a line with any other, so that it can carry a label.
	Alone bool
}

// A Problem is a graph to lay out. Older boxes come first.
type Problem struct {
	Sizes []Point
	Edges []Edge
	// Sideways makes edges run left to right instead of downwards.
	Sideways bool
	// MaxWidth, if set, is the width to stay within where that can be done.
	MaxWidth float64
}

// A Route is the line of an edge.
type Route struct {
	// Curve is a starting point and then three points for each cubic Bézier segment.
	Curve []Point
	Tip   Point
	// Direct says that no room was kept for the edge, so it may pass behind boxes.
	Direct bool
}

// A Drawing has the centre of each box and the route of each edge, from (0, 0) to Size.
type Drawing struct {
	Centres []Point
	Routes  []Route
	Size    Point
	// Wrapped counts the ranks that were added to stay within MaxWidth.
	Wrapped int
}

// Layered lays a graph out by itself.
func Layered(p Problem) Drawing {
	if p.MaxWidth > 0 && !p.Sideways {
		return wrapped(p)
	}
	sizes := p.Sizes
	if p.Sideways {
		sizes = make([]Point, len(p.Sizes))
		for i, s := range p.Sizes {
			sizes[i] = s.transposed()
		}
	}
	arcs := acyclic(len(sizes), p.Edges)
	l := newLayers(sizes, p.Edges, arcs, ranks(len(sizes), arcs))
	l.order()
	l.place()
	if l.relax(); l.sprawls() {
		l.huddle(l.widestRow() * huddleSpread)
	}
	d := l.route(p.Edges, p.Sideways)
	if p.Sideways {
		for i := range d.Centres {
			d.Centres[i] = d.Centres[i].transposed()
		}
		for i := range d.Routes {
			d.Routes[i].move(Point.transposed)
		}
	}
	d.pack(p)
	return d
}

func (r *Route) move(to func(Point) Point) {
	for i, p := range r.Curve {
		r.Curve[i] = to(p)
	}
	r.Tip = to(r.Tip)
}

// SuitsSideways reports whether the graph comes closer to the shape of a page when it runs left
// to right. It judges by the largest connected part, since the parts are packed afterwards.
func SuitsSideways(p Problem) bool {
	parts := components(p)
	if len(parts) == 0 || len(parts[0]) == 1 {
		return false
	}
	rank := ranks(len(p.Sizes), acyclic(len(p.Sizes), p.Edges))
	perRank, widest, mean := map[int]int{}, 0, Point{}
	for _, v := range parts[0] {
		perRank[rank[v]]++
		widest = max(widest, perRank[rank[v]])
		mean = mean.Add(Point{p.Sizes[v].X / float64(len(parts[0])), p.Sizes[v].Y / float64(len(parts[0]))})
	}
	across, along := float64(widest), float64(len(perRank))
	misfit := func(w, h float64) float64 { return math.Abs(math.Log(w / h / pageShape)) }
	return misfit(along*(mean.X+2*rankGap), across*(mean.Y+boxGap)) < misfit(across*(mean.X+boxGap), along*(mean.Y+rankGap))
}

func plainEdges(edges []Edge) []digraph.Edge {
	plain := make([]digraph.Edge, len(edges))
	for i, e := range edges {
		plain[i] = digraph.Edge{e.From, e.To}
	}
	return plain
}
